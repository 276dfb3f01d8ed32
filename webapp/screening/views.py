from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import View
from webapp.detectors.services import models_of
from webapp.jobs.serializers import JobSerializer
from webapp.screening import verdicts
from webapp.screening.access import results_of
from webapp.screening.arrivals import set_screens_arrivals
from webapp.screening.drafts import draft_from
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
