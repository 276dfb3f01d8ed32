from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import FileView, View, as_download, id_field
from webapp.centers.audit import record
from webapp.centers.models import AuditEvent
from webapp.centers.services import managed_centers
from webapp.operations import trail

A_PAGE = 50


class TrailQuerySerializer(serializers.Serializer[Any]):
    center = id_field(default=None, help_text="Without it: your own, or all for a site admin.")
    search = serializers.CharField(
        default="", allow_blank=True, max_length=100, help_text="Actions, people and slides."
    )
    since = serializers.DateField(default=None, help_text="In UTC.")
    until = serializers.DateField(default=None)
    before = id_field(default=None, help_text="The id of the last event that you have.")


class EventSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField(help_text="Blank for the operator, for Lamina itself, and for a failed sign-in.")
    actor_center = serializers.CharField()
    action = serializers.CharField()
    slide = serializers.CharField()
    study = serializers.CharField()
    person = serializers.CharField()
    details = serializers.CharField()


class TrailView(View):
    def events(self) -> QuerySet[AuditEvent]:
        centers, asked = managed_centers(self.user), self.query(TrailQuerySerializer)
        center_id = asked.pop("center") or (None if self.user.is_superuser else self.user.center_id)
        before = asked.pop("before")
        found = trail.events(self.user, get_object_or_404(centers, pk=center_id) if center_id else None, **asked)
        return found.filter(pk__lt=before) if before else found

    @extend_schema(parameters=[TrailQuerySerializer], responses=EventSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest 50."""
        return Response(EventSerializer(trail.described(list(self.events()[:A_PAGE])), many=True).data)


class TrailFileView(TrailView, FileView):
    @extend_schema(operation_id="audit_download", parameters=[TrailQuerySerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> StreamingHttpResponse:  # type: ignore[override]
        rows = trail.as_csv(self.events())
        record(self.user, "audit trail exported", center=self.query(TrailQuerySerializer)["center"])
        return StreamingHttpResponse(rows, content_type="text/csv", headers=as_download("audit.csv"))
