"""What can identify a slide's patient, for the owning center alone. No browser keeps it."""

from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.utils.decorators import method_decorator
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from zipstream import ZipStream

from ml.slides.deepzoom import encode_jpeg
from ml.slides.opening import open_slide
from webapp.centers.api import FileView, View
from webapp.centers.audit import record, record_view
from webapp.slides.access import find_own_slide
from webapp.slides.files import file_problem, source_of
from webapp.slides.serializers import IdentitySerializer

LONGEST_VALUE = 10_000


@method_decorator(never_cache, "get")
class IdentityView(View):
    @extend_schema(responses=IdentitySerializer)
    def get(self, request: Request, slide_id: int) -> Response:
        """Where the file is, and what it holds besides the tissue."""
        slide = find_own_slide(self.user, slide_id)
        record_view(self.user, "slide identity viewed", slide.pk)
        opened = None if file_problem(slide) else open_slide(slide.file)
        identity = {
            "path": None if slide.is_kept_by_lamina else slide.path,
            "bytes": sum(size for _, size, _ in slide.parts),
            "images": opened.associated_names if opened else [],
            "metadata": {name: value[:LONGEST_VALUE] for name, value in opened.metadata.items()} if opened else {},
        }
        return Response(IdentitySerializer(identity).data)


@method_decorator(never_cache, "get")
class AssociatedImageView(FileView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, slide_id: int, number: int) -> HttpResponse:
        """One of the identity's `images`, counted from 0."""
        slide = find_own_slide(self.user, slide_id)
        source_of(slide)
        opened = open_slide(slide.file)
        if number >= len(opened.associated_names):
            raise Http404
        record_view(self.user, "slide identity viewed", slide.pk)
        pixels = opened.associated_image(opened.associated_names[number])
        return HttpResponse(encode_jpeg(pixels), content_type="image/jpeg")


@method_decorator(never_cache, "get")
class OriginalView(FileView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, slide_id: int) -> StreamingHttpResponse:
        """The file as it came, or a zip where the slide is several files."""
        slide = find_own_slide(self.user, slide_id)
        source_of(slide)
        record(self.user, "original downloaded", slide=slide.pk)
        if len(slide.parts) == 1:
            return FileResponse(slide.file.open("rb"), as_attachment=True, content_type="application/octet-stream")
        archive = ZipStream(sized=True)
        for file in slide.files:
            archive.add_path(file, str(file.relative_to(slide.file.parent)))
        disposition = content_disposition_header(True, f"{slide.file.stem}.zip")
        headers = {"Content-Length": len(archive), "Content-Disposition": disposition}
        return StreamingHttpResponse(archive, content_type="application/zip", headers=headers)
