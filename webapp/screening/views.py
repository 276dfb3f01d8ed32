import cv2
import tifffile
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ml.detectors.screening import EPITHELIUM_FILE, FINDINGS_FILE, HEATMAP_FILE
from webapp.centers.api import FileView, View, as_download
from webapp.centers.audit import record
from webapp.detectors.services import models_of
from webapp.jobs.serializers import JobSerializer
from webapp.screening import verdicts
from webapp.screening.access import results_of
from webapp.screening.arrivals import set_screens_arrivals
from webapp.screening.drafts import draft_from
from webapp.screening.export import findings_file
from webapp.screening.models import Result
from webapp.screening.serializers import (
    ArrivalsSerializer,
    FindingSerializer,
    ResultSerializer,
    ScreenSerializer,
    SignOffSerializer,
)
from webapp.screening.services import screen_now, start_screening
from webapp.slides.access import find_study_slide
from webapp.studies.access import find_study


class ScreeningsView(View):
    @extend_schema(request=ScreenSerializer, responses={202: JobSerializer})
    def post(self, request: Request, model_id: int) -> Response:
        """Start screening slides of the model's study."""
        model = get_object_or_404(models_of(self.user), pk=model_id)
        return Response(JobSerializer(start_screening(self.user, model, **self.body(ScreenSerializer))).data, 202)


class ScreenNowView(View):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, study_id: int, slide_id: int) -> Response:
        """Screen one slide with its center's active model, ahead of all that wait."""
        return Response(JobSerializer(screen_now(self.user, find_study_slide(self.user, study_id, slide_id))).data, 202)


class ArrivalsView(View):
    @extend_schema(request=ArrivalsSerializer, responses={204: None})
    def put(self, request: Request, study_id: int) -> Response:
        """Whether new slides are screened as they arrive, each with its center's active model."""
        set_screens_arrivals(self.user, find_study(self.user, study_id), **self.body(ArrivalsSerializer))
        return Response(status=204)


class SignOffView(View):
    @extend_schema(request=SignOffSerializer, responses={204: None})
    def post(self, request: Request, result_id: int) -> Response:
        result = get_object_or_404(results_of(self.user), pk=result_id)
        verdicts.sign_off(self.user, result, **self.body(SignOffSerializer))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, result_id: int) -> Response:
        """Reopen the slide. Only a reviewer can withdraw someone else's sign-off."""
        verdicts.reopen(self.user, get_object_or_404(results_of(self.user), pk=result_id))
        return Response(status=204)


class DraftsView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, result_id: int) -> Response:
        """Make the findings your draft outlines."""
        draft_from(self.user, get_object_or_404(results_of(self.user), pk=result_id))
        return Response(status=204)


class ResultsView(View):
    @extend_schema(responses=ResultSerializer(many=True))
    def get(self, request: Request, study_id: int, slide_id: int) -> Response:
        """A slide's results: that of its center's active model, and then the newest first."""
        results = results_of(self.user).filter(study_slide=find_study_slide(self.user, study_id, slide_id))
        results = results.select_related("study_slide__center").prefetch_related("model")
        return Response(ResultSerializer(results.order_by("-is_shown", "-id"), many=True).data)


class FindingsView(View):
    @extend_schema(responses=FindingSerializer(many=True))
    def get(self, request: Request, result_id: int) -> Response:
        """Strongest first."""
        result = get_object_or_404(results_of(self.user), pk=result_id)
        return Response(FindingSerializer(result.findings, many=True).data)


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
