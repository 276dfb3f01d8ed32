from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import FileView, View
from webapp.centers.services import require_site_admin
from webapp.operations import status
from webapp.operations.metrics import metrics


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


@login_not_required
def ready(request: HttpRequest) -> JsonResponse:
    return JsonResponse(checks := status.readiness(), status=200 if all(checks.values()) else 503)


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Its machine and process.")
    queues = serializers.ListField(child=serializers.CharField())
    gpu = serializers.DictField(child=serializers.CharField(), allow_null=True)
    job = serializers.CharField(allow_null=True)


class QueueSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    workers = serializers.IntegerField()
    waiting = serializers.IntegerField()
    running = serializers.IntegerField()
    longest_wait_seconds = serializers.FloatField()


class DiskSerializer(serializers.Serializer[Any]):
    free_bytes = serializers.IntegerField()
    total_bytes = serializers.IntegerField()


class StatusSerializer(serializers.Serializer[Any]):
    database = serializers.CharField()
    checks = serializers.DictField(child=serializers.BooleanField())
    has_sweeper = serializers.BooleanField()
    disk = DiskSerializer()
    workers = WorkerSerializer(many=True)
    queues = QueueSerializer(many=True)


class StatusView(View):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        require_site_admin(self.user)
        return Response(status.status())


class MetricsView(FileView):
    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """For Prometheus, with a site admin's token."""
        require_site_admin(self.user)
        return HttpResponse(metrics(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
