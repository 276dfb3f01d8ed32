from django.db.models import Exists, OuterRef
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import Pages, View
from webapp.screening.services import may_screen_now
from webapp.slides.access import find_study_slide
from webapp.studies.access import find_study, require_role
from webapp.studies.models import Role
from webapp.worklists.dashboard import figures_for
from webapp.worklists.serializers import (
    DashboardSerializer,
    PlacedSlideSerializer,
    SlideQuerySerializer,
    SlideRowSerializer,
)
from webapp.worklists.slide_list import describe, matching


class SlideListView(View):
    serializer_class = SlideRowSerializer
    pagination_class = Pages

    @extend_schema(parameters=[SlideQuerySerializer], responses=SlideRowSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        slides = matching(self.user, find_study(self.user, study_id), **self.query(SlideQuerySerializer))
        rows = describe(self.user, self.paginate_queryset(slides.values_list("pk", flat=True)) or [])
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)


class SlideView(View):
    serializer_class = PlacedSlideSerializer

    def get(self, request: Request, study_id: int, slide_id: int) -> Response:
        found = find_study_slide(self.user, study_id, slide_id)
        others = found.study.study_slides.order_by("name").values_list("slide", flat=True)
        in_study = found.study.study_slides.filter(slide=OuterRef("pk"))
        placed = {
            "slide": found.slide,
            "case_slides": found.slide.case.slides.filter(Exists(in_study))
            .select_related("case__center")
            .order_by("id"),
            "previous": others.filter(name__lt=found.name).last(),
            "next": others.filter(name__gt=found.name).first(),
            "may_screen": may_screen_now(self.user, found),
        }
        return Response(self.get_serializer(placed).data)


class DashboardView(View):
    serializer_class = DashboardSerializer

    def get(self, request: Request, study_id: int) -> Response:
        require_role(self.user, study := find_study(self.user, study_id), Role.REVIEWER)
        return Response(self.get_serializer(figures_for(self.user, study)).data)
