from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import Pages, View, id_field
from webapp.centers.models import Center
from webapp.centers.services import managed_centers
from webapp.operations import sharing
from webapp.slides.access import may_identify
from webapp.slides.models import Shelf, Slide
from webapp.slides.serializers import MOST_AT_ONCE
from webapp.studies.models import Study


class AffectedModelSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    withdrawn_slides = serializers.IntegerField(help_text="That it or its forebears learnt from.")
    is_confined = serializers.BooleanField(help_text="To this center.")
    promoted_at = serializers.ListField(child=serializers.CharField(), help_text="Centers' names.")


class ConsentSerializer(serializers.Serializer[Any]):
    trains_for_others = serializers.BooleanField(help_text="Models that learnt from its slides may be used elsewhere.")


class SharingSerializer(ConsentSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    centers = serializers.ListField(child=serializers.CharField())
    shared = serializers.IntegerField()
    withdrawn = serializers.IntegerField()
    affected_models = AffectedModelSerializer(many=True)


class OwnSlideSerializer(serializers.ModelSerializer[Slide]):
    place = serializers.ChoiceField(Shelf.choices, allow_null=True, help_text="In the study.")
    patient_number = serializers.SerializerMethodField()

    class Meta:
        model = Slide
        fields = read_only_fields = ("id", "name", "stain", "patient_number", "place")

    def get_patient_number(self, slide: Slide) -> str | None:
        return slide.case.patient_number if may_identify(self.context["request"].user, slide) else None


class SearchSerializer(serializers.Serializer[Any]):
    search = serializers.CharField(default="", allow_blank=True, max_length=100)


class ShareSerializer(serializers.Serializer[Any]):
    is_shared = serializers.BooleanField()
    slides = serializers.ListField(
        child=id_field(),
        required=False,
        min_length=1,
        max_length=MOST_AT_ONCE,
        help_text="Without it: all that the study has or had.",
    )


class CenterAdminView(View):
    @property
    def center(self) -> Center:
        return get_object_or_404(managed_centers(self.user), pk=self.kwargs["center_id"])

    @property
    def place(self) -> tuple[Center, Study]:
        return (center := self.center), get_object_or_404(center.studies, pk=self.kwargs["study_id"])


class SharingsView(CenterAdminView):
    @extend_schema(responses=SharingSerializer(many=True))
    def get(self, request: Request, center_id: int) -> Response:
        """The studies that the center takes part in."""
        return Response([sharing.state_of(self.center, study) for study in self.center.studies.all()])


class ConsentView(CenterAdminView):
    @extend_schema(request=ConsentSerializer, responses=SharingSerializer)
    def put(self, request: Request, center_id: int, study_id: int) -> Response:
        sharing.set_trains_for_others(self.user, *self.place, **self.body(ConsentSerializer))
        return Response(sharing.state_of(*self.place))


class SharedSlidesView(CenterAdminView):
    serializer_class = OwnSlideSerializer
    pagination_class = Pages

    @extend_schema(parameters=[SearchSerializer], responses=OwnSlideSerializer(many=True))
    def get(self, request: Request, center_id: int, study_id: int) -> Response:
        """All of the center's slides, in the study or not."""
        page = self.paginate_queryset(sharing.own_slides(self.user, *self.place, **self.query(SearchSerializer)))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=ShareSerializer, responses=SharingSerializer)
    def post(self, request: Request, center_id: int, study_id: int) -> Response:
        """Share slides with the study, or withdraw them. The answer lists the models affected."""
        sharing.set_shared(self.user, *self.place, **self.body(ShareSerializer))
        return Response(sharing.state_of(*self.place))
