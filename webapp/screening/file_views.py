"""A result's layers for the viewer, and its files for other programs."""

import cv2
import tifffile
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from ml.detectors.screening import EPITHELIUM_FILE, FINDINGS_FILE, HEATMAP_FILE
from webapp.centers.api import FileView, as_download
from webapp.centers.audit import record
from webapp.screening.access import results_of
from webapp.screening.export import findings_file
from webapp.screening.models import Result


class ResultFileView(FileView):
    file = HEATMAP_FILE

    def scored_result(self, result_id: int) -> Result:
        result = get_object_or_404(results_of(self.user), pk=result_id)
        if result.cell_px is None or (self.file == EPITHELIUM_FILE and not result.has_epithelium):
            raise Http404
        return result

    def download(self, result: Result, content: bytes, content_type: str) -> HttpResponse:
        record(self.user, "results exported", slide=result.study_slide.slide_id, result=result.pk)
        return HttpResponse(
            content, content_type=content_type, headers=as_download(f"{result.study_slide.name}.{self.file}")
        )


class LayerView(ResultFileView):
    @extend_schema(responses={(200, "image/png"): bytes})
    def get(self, request: Request, result_id: int) -> HttpResponse:
        """Pixel (0, 0) is the square of `cell_px` at the slide's origin. In the heatmap, 255 is a score of 1.

        The filter has 0 for glass, 1 scored, 2 unreadable, 3 blurred, 4 empty, 5 no epithelium and 6 no nuclei.
        """
        _, png = cv2.imencode(".png", tifffile.imread(self.scored_result(result_id).folder / self.file))
        return HttpResponse(png.tobytes(), content_type="image/png")


class HeatmapFileView(ResultFileView):
    @extend_schema(operation_id="results_heatmap_download", responses={(200, "image/tiff"): bytes})
    def get(self, request: Request, result_id: int) -> HttpResponse:
        result = self.scored_result(result_id)
        return self.download(result, (result.folder / self.file).read_bytes(), "image/tiff")


class FindingsFileView(ResultFileView):
    file = FINDINGS_FILE

    @extend_schema(operation_id="results_findings_download", responses={(200, "application/geo+json"): bytes})
    def get(self, request: Request, result_id: int) -> HttpResponse:
        """The findings, with their verdicts, as a file for QuPath."""
        return self.download(result := self.scored_result(result_id), findings_file(result), "application/geo+json")
