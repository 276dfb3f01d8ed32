"""Choosing slides to screen, and going through the results."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import FileView, Pages, View, as_download
from webapp.centers.audit import record
from webapp.detectors.views import AdminView
from webapp.jobs.serializers import JobSerializer
from webapp.screening import export
from webapp.screening.access import results_of
from webapp.screening.serializers import FindingSerializer, ResultSerializer, ScreenSerializer
from webapp.screening.services import screen_with_active_models
from webapp.slides.models import Shelf, StudySlide
from webapp.slides.serializers import SlideSerializer
from webapp.studies.access import find_study
from webapp.worklists import screened
from webapp.worklists.serializers import SlideFilterSerializer
from webapp.worklists.slide_list import VIEWS, matching


class WorklistQuerySerializer(SlideFilterSerializer):
    list = serializers.ChoiceField(list(screened.LISTS), default="open")
    ranking = serializers.ChoiceField([*screened.RANKINGS], default="finding")
    by_case = serializers.BooleanField(default=False, help_text="Only each case's most suspect slide.")


class WorklistRowSerializer(serializers.Serializer[Any]):
    slide = SlideSerializer()
    result = ResultSerializer(allow_null=True)
    findings = FindingSerializer(many=True, help_text="The strongest four.")
    verdicts = serializers.DictField(child=serializers.IntegerField(), help_text="Confirmed, dismissed and undecided.")
    case_calls = serializers.DictField(child=serializers.IntegerField(), help_text="The case's slides, by call.")


class WorklistCountsSerializer(serializers.Serializer[Any]):
    open = serializers.IntegerField()
    unassessable = serializers.IntegerField()
    signed_off = serializers.IntegerField()
    unscreened = serializers.IntegerField()


class ScreenWhichSerializer(SlideFilterSerializer, ScreenSerializer):
    view = serializers.ChoiceField(list(VIEWS), default="all")


class ScreenedView(View):
    def in_sight(self, search: str = "", center: int | None = None, case: int | None = None) -> QuerySet[StudySlide]:
        return screened.with_results_in_sight(
            self.user, find_study(self.user, self.kwargs["study_id"]), search, center, case
        )


class WorklistView(ScreenedView):
    serializer_class = WorklistRowSerializer
    pagination_class = Pages

    @extend_schema(parameters=[WorklistQuerySerializer], responses=WorklistRowSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        asked = self.query(WorklistQuerySerializer)
        which, ranking, by_case = (asked.pop(name) for name in ("list", "ranking", "by_case"))
        entries = self.in_sight(**asked).filter(screened.LISTS[which])
        if by_case:
            page = screened.leaders_of(
                self.paginate_queryset(screened.cases_by_risk(entries, ranking)) or [], entries, ranking
            )
        else:
            page = list(self.paginate_queryset(screened.by_risk(entries, ranking).values_list("pk", flat=True)) or [])
        rows = screened.rows_for(self.user, page, self.in_sight())
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)


class WorklistCountsView(ScreenedView):
    @extend_schema(parameters=[SlideFilterSerializer], responses=WorklistCountsSerializer)
    def get(self, request: Request, study_id: int) -> Response:
        """Slides in each list."""
        return Response(screened.counts_of(self.in_sight(**self.query(SlideFilterSerializer))))


class ResultsTableView(ScreenedView, FileView):
    @extend_schema(parameters=[SlideFilterSerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request, study_id: int) -> HttpResponse:
        """A row for each slide, screened or not."""
        entries = self.in_sight(**self.query(SlideFilterSerializer))
        record(self.user, "results exported", study=study_id)
        return HttpResponse(
            export.table(entries, results_of(self.user)), content_type="text/csv", headers=as_download("results.csv")
        )


class ResultsArchiveView(ScreenedView, FileView):
    @extend_schema(parameters=[SlideFilterSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request, study_id: int) -> StreamingHttpResponse:
        """The table, with each slide's findings as GeoJSON and its heatmap as TIFF."""
        files = export.archive(self.in_sight(**self.query(SlideFilterSerializer)), results_of(self.user))
        record(self.user, "results exported", study=study_id)
        return StreamingHttpResponse(files, content_type="application/zip", headers=as_download("results.zip"))


class ActiveScreeningsView(AdminView):
    @extend_schema(request=ScreenWhichSerializer, responses={202: JobSerializer(many=True)})
    def post(self, request: Request, study_id: int) -> Response:
        """Start screening the slides that a filter of the slide list finds, each with its center's active model."""
        study, asked = self.study, self.body(ScreenWhichSerializer)
        chosen = {"slide__in": asked.pop("slides")} if "slides" in asked else {}
        entries = matching(self.user, study, order="name", **asked).filter(shelf=Shelf.IN_USE, **chosen)
        return Response(JobSerializer(screen_with_active_models(self.user, study, entries), many=True).data, 202)
