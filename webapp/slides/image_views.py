"""A slide's pixels, for every member of its studies."""

import time

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from ml.slides import deepzoom
from ml.slides.box import Box
from ml.slides.opening import open_slide
from ml.slides.slide import Slide
from webapp.centers.api import FileView
from webapp.centers.audit import record_view
from webapp.slides.access import find_slide
from webapp.slides.files import THUMBNAIL_FILE, source_of
from webapp.slides.serializers import RegionSerializer
from webapp.slides.tiles import grant, jpeg_response

DESCRIPTOR = """<?xml version="1.0" encoding="UTF-8"?>
<Image xmlns="http://schemas.microsoft.com/deepzoom/2008" Format="jpeg" Overlap="0" TileSize="{side}">
<Size Width="{width}" Height="{height}"/>
</Image>
"""


class PixelsView(FileView):
    throttle_classes = ()

    def opened(self, slide_id: int) -> Slide:
        checked_at = time.monotonic()
        slide = open_slide(source_of(find_slide(self.user, slide_id), for_viewing=True))
        record_view(self.user, "slide viewed", slide_id)
        if self.request.auth is None and (session_key := self.request.session.session_key):
            grant(session_key, slide_id, slide, checked_at)
        return slide


class DescriptorView(PixelsView):
    @extend_schema(responses={(200, "application/xml"): str})
    def get(self, request: Request, slide_id: int) -> HttpResponse:
        """The Deep Zoom descriptor."""
        slide = self.opened(slide_id)
        xml = DESCRIPTOR.format(side=deepzoom.tile_side(slide), width=slide.width_px, height=slide.height_px)
        return HttpResponse(xml, content_type="application/xml")


class TileView(PixelsView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, slide_id: int, level: int, column: int, row: int) -> HttpResponse:
        """A Deep Zoom tile."""
        if jpeg := deepzoom.tile_jpeg(self.opened(slide_id), level, column, row):
            return jpeg_response(jpeg)
        raise Http404


class RegionView(PixelsView):
    @extend_schema(parameters=[RegionSerializer], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, slide_id: int) -> HttpResponse:
        """A square of the slide, with glass beyond its edge."""
        slide, asked = self.opened(slide_id), self.query(RegionSerializer)
        box = Box(0, 0, asked["side"], asked["side"]).moved(asked["left"], asked["top"])
        return jpeg_response(deepzoom.region_jpeg(slide, box, 2.0 ** asked["halvings"]))


class ThumbnailView(FileView):
    throttle_classes = ()

    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, slide_id: int) -> HttpResponse:
        """Of the scanned area. There is none while a pyramid is being built."""
        kept = find_slide(self.user, slide_id).folder / THUMBNAIL_FILE
        if not kept.exists():
            raise Http404
        return jpeg_response(kept.read_bytes())
