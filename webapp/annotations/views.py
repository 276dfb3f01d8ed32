"""Drawing on a slide."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.annotations import serializers
from webapp.annotations.editing import Change, save_changes
from webapp.annotations.examples import choose_example, examples_for
from webapp.annotations.sight import Sight
from webapp.annotations.workbench import progress_of, rows_of
from webapp.centers.api import View
from webapp.slides.access import find_study_slide
from webapp.studies.access import find_study


class SlideView(View):
    @property
    def sight(self) -> Sight:
        return Sight(self.user, find_study_slide(self.user, self.kwargs["study_id"], self.kwargs["slide_id"]))


class AnnotationsView(SlideView):
    @extend_schema(parameters=[serializers.SinceSerializer], responses=serializers.WorkbenchSerializer)
    def get(self, request: Request, study_id: int, slide_id: int) -> Response:
        """A slide's outlines, statements and comments, and how far its review has come."""
        sight = self.sight
        progress = serializers.ProgressSerializer(progress_of(sight)).data
        changed = sight.annotations.filter(revision__gt=self.query(serializers.SinceSerializer)["since"])
        return Response({**progress, "annotations": rows_of(sight, changed)})

    @extend_schema(request=serializers.ChangesSerializer, responses=serializers.SavedSerializer)
    def post(self, request: Request, study_id: int, slide_id: int) -> Response:
        """Add, change, delete or restore annotations. Shapes are repaired, and cut at the slide's edge."""
        sight = self.sight
        changes = [Change(**change) for change in self.body(serializers.ChangesSerializer)["changes"]]
        outcomes = save_changes(self.user, sight.study_slide, changes)
        saved = sight.annotations.filter(key__in=[change.key for change in changes])
        return Response({"outcomes": outcomes, "annotations": rows_of(sight, saved)})


class HistoryView(SlideView):
    @extend_schema(responses=serializers.HistorySerializer)
    def get(self, request: Request, study_id: int, slide_id: int, key: str) -> Response:
        item = get_object_or_404(self.sight.annotations, key=key)
        decisions = item.decisions.select_related("reviewer").order_by("id")
        history = {"versions": item.versions.select_related("author"), "decisions": decisions}
        return Response(serializers.HistorySerializer(history).data)


class ChooseExampleView(SlideView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, study_id: int, slide_id: int, key: str) -> Response:
        """Make an approved outline the example picture of its label."""
        choose_example(self.user, get_object_or_404(self.sight.annotations, key=key))
        return Response(status=204)


class ExamplesView(View):
    @extend_schema(responses=serializers.ExampleSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        examples = examples_for(self.user, find_study(self.user, study_id))
        return Response(serializers.ExampleSerializer(examples, many=True).data)
