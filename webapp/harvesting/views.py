from django.db import transaction
from django.db.models import Count, Max
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ml.errors import InvalidInput
from webapp.centers.api import Pages, View
from webapp.detectors.views import STARTED, AdminView, started
from webapp.harvesting import candidates, serializers, services
from webapp.screening.access import results_of
from webapp.screening.drafts import draft_from
from webapp.screening.models import Finding, Verdict
from webapp.studies.access import find_study


class HarvestsView(AdminView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, model_id: int) -> Response:
        """Start looking for the model's false alarms on training patients' fully marked slides."""
        return started(services.start_harvest(self.user, self.trained))


class FineTuningsView(AdminView):
    @extend_schema(request=serializers.FineTuneSerializer, responses=STARTED)
    def post(self, request: Request, model_id: int) -> Response:
        """Start making a new model from this one and the accepted hard negatives. Both are then tested."""
        return started(services.start_fine_tuning(self.user, self.trained, **self.body(serializers.FineTuneSerializer)))


class CandidatesView(View):
    pagination_class = Pages

    @extend_schema(
        parameters=[serializers.CandidateQuerySerializer], responses=serializers.CandidateSerializer(many=True)
    )
    def get(self, request: Request, study_id: int) -> Response:
        """Strongest first."""
        found = candidates.candidates_of(self.user, find_study(self.user, study_id))
        found = found.filter(**self.query(serializers.CandidateQuerySerializer)).select_related("study_slide__slide")
        page = self.paginate_queryset(found.order_by("-score", "id"))
        return self.get_paginated_response(serializers.CandidateSerializer(page, many=True).data)


class CountsView(View):
    @extend_schema(responses=serializers.CountsSerializer)
    def get(self, request: Request, study_id: int) -> Response:
        found = candidates.candidates_of(self.user, find_study(self.user, study_id))
        judged = dict(found.values_list("judgement").annotate(Count("id")))
        counts = {"waiting": judged.pop("", 0), "judged": judged, "unseen": found.filter(is_unseen=True).count()}
        return Response(counts | found.aggregate(newest=Max("id")))


class AcceptView(View):
    @extend_schema(request=serializers.AcceptSerializer, responses={204: None})
    def post(self, request: Request, study_id: int) -> Response:
        """Accept all that wait as false alarms, unseen. A model's card counts them."""
        candidates.accept_unseen(self.user, find_study(self.user, study_id), **self.body(serializers.AcceptSerializer))
        return Response(status=204)


class JudgementView(View):
    @extend_schema(request=serializers.JudgeSerializer, responses={204: None})
    def put(self, request: Request, study_id: int, candidate_id: int) -> Response:
        found = get_object_or_404(candidates.candidates_of(self.user, find_study(self.user, study_id)), pk=candidate_id)
        candidates.judge(self.user, found, **self.body(serializers.JudgeSerializer))
        return Response(status=204)


class VerdictView(View):
    @extend_schema(request=serializers.VerdictSerializer, responses={204: None})
    @transaction.atomic
    def put(self, request: Request, finding_id: int) -> Response:
        """Confirm or dismiss a finding. A dismissed one becomes a candidate for hard negatives."""
        finding = get_object_or_404(Finding, pk=finding_id, result__in=results_of(self.user))
        asked = self.body(serializers.VerdictSerializer)
        if asked["as_outline"] and asked["verdict"] != Verdict.CONFIRMED:
            raise InvalidInput("Only a confirmed finding can become an outline.")
        candidates.decide_finding(self.user, finding, asked["verdict"])
        if asked["as_outline"]:
            draft_from(self.user, finding.result, finding)
        return Response(status=204)
