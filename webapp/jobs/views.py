from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.centers.api import Pages, View
from webapp.jobs import services
from webapp.jobs.serializers import JobSerializer, LogLineSerializer
from webapp.studies.access import find_study, require_role
from webapp.studies.models import Role

LOG_LINES = 1000


class JobsView(View):
    pagination_class = Pages

    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        study = find_study(self.user, study_id)
        require_role(self.user, study, Role.ADMIN)
        page = self.paginate_queryset(
            study.jobs.filter(whole=None).select_related("created_by").defer("parameters").order_by("-id")
        )
        return self.get_paginated_response(JobSerializer(page, many=True).data)


class JobView(View):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        return Response(JobSerializer(get_object_or_404(services.jobs_of(self.user), pk=job_id)).data)


class JobLogView(View):
    @extend_schema(responses=LogLineSerializer(many=True))
    def get(self, request: Request, job_id: int) -> Response:
        """The last 1,000 lines."""
        job = get_object_or_404(services.jobs_of(self.user), pk=job_id)
        return Response(LogLineSerializer(list(job.log.reverse()[:LOG_LINES])[::-1], many=True).data)


class JobControlView(View):
    control = staticmethod(services.cancel)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, job_id: int) -> Response:
        """Cancel a job; or pause or resume a screening, or retry its slides that failed."""
        self.control(self.user, get_object_or_404(services.jobs_of(self.user), pk=job_id))
        return Response(status=204)
