"""Making models, and their records."""

from tempfile import TemporaryFile

from django.conf import settings
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ml.detectors.model_file import LARGEST_BYTES, pack
from webapp.centers.api import FileView, Pages, UploadingView, View, as_download
from webapp.centers.audit import record
from webapp.centers.spreadsheets import csv_of
from webapp.detectors import reports, serializers, services
from webapp.detectors.consent import require_use_at
from webapp.detectors.models import CrossValidation, Evaluation, TrainedModel
from webapp.detectors.readiness import needs_of
from webapp.detectors.settings import Settings
from webapp.detectors.transfer import start_import
from webapp.jobs.models import Job, JobState
from webapp.jobs.serializers import JobSerializer
from webapp.slides.access import in_sight
from webapp.studies.access import find_study, require_role
from webapp.studies.models import Role, Study

STARTED = {202: JobSerializer}


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class AdminView(View):
    @property
    def study(self) -> Study:
        require_role(self.user, study := find_study(self.user, self.kwargs["study_id"]), Role.ADMIN)
        return study

    @property
    def trained(self) -> TrainedModel:
        return get_object_or_404(services.models_of(self.user), pk=self.kwargs["model_id"])


class ModelsView(AdminView):
    @extend_schema(responses=serializers.TrainedModelSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        models = self.study.trained_models.prefetch_related("protocol", "evaluations__center").order_by("-id")
        return Response(serializers.TrainedModelSerializer(models, many=True).data)

    @extend_schema(request=serializers.TrainSerializer, responses=STARTED)
    def post(self, request: Request, study_id: int) -> Response:
        """Start training a model on the approved outlines of some centers, given by short name."""
        study, asked = self.study, self.body(serializers.TrainSerializer)
        return started(services.start_training(self.user, study, asked.pop("centers"), Settings(**asked)))


class CrossValidationsView(AdminView):
    @extend_schema(responses=serializers.CrossValidationSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        found = CrossValidation.objects.filter(job__study=self.study, job__state=JobState.SUCCEEDED)
        return Response(
            serializers.CrossValidationSerializer(found.select_related("job").order_by("-id"), many=True).data
        )

    @extend_schema(request=serializers.CrossValidateSerializer, responses=STARTED)
    def post(self, request: Request, study_id: int) -> Response:
        """Start cross-validating by patient, without the test patients. The time limit is for each fold."""
        study, asked = self.study, self.body(serializers.CrossValidateSerializer)
        centers, folds, refines = (asked.pop(name) for name in ("centers", "folds", "with_hard_negatives"))
        return started(services.start_cross_validation(self.user, study, centers, Settings(**asked), folds, refines))


class ReadinessView(AdminView):
    @extend_schema(request=serializers.CentersSerializer, responses=serializers.NeedSerializer(many=True))
    def post(self, request: Request, study_id: int) -> Response:
        """What these centers have together, and need at least. With less for training, a model is exploratory."""
        needs = needs_of(self.study, self.body(serializers.CentersSerializer)["centers"])
        return Response(serializers.NeedSerializer(needs, many=True).data)


class CalibrationsView(AdminView):
    @extend_schema(request=serializers.CalibrateSerializer, responses=STARTED)
    def post(self, request: Request, model_id: int) -> Response:
        """Start making a new model from this one, for a center. It is then tested at every center."""
        return started(
            services.start_calibration(self.user, self.trained, **self.body(serializers.CalibrateSerializer))
        )


class SurveysView(AdminView):
    @extend_schema(request=serializers.AtCenterSerializer, responses=STARTED)
    def post(self, request: Request, model_id: int) -> Response:
        """Start measuring how far a center's slides are from the model, and finding regions worth annotating."""
        return started(services.start_survey(self.user, self.trained, **self.body(serializers.AtCenterSerializer)))


class EvaluationsView(AdminView):
    @extend_schema(request=serializers.EvaluateSerializer, responses=STARTED)
    def post(self, request: Request, model_id: int) -> Response:
        """Start scoring the model on test patients."""
        model, asked = self.trained, self.body(serializers.EvaluateSerializer)
        start = services.start_evaluation if "center" in asked else services.start_comparison
        return started(start(self.user, model, **asked))


class ErrorsView(AdminView):
    @extend_schema(responses=serializers.ModelErrorSerializer(many=True))
    def get(self, request: Request, evaluation_id: int) -> Response:
        """The worst misses, and then the worst false alarms."""
        evaluation = get_object_or_404(Evaluation, pk=evaluation_id, model__in=services.models_of(self.user))
        return Response(in_sight(self.user, evaluation.model.study, evaluation.errors))


class TrainingSlidesView(AdminView):
    pagination_class = Pages

    @extend_schema(responses=serializers.TrainingSlideSerializer(many=True))
    def get(self, request: Request, model_id: int) -> Response:
        """The exact data behind a model. What its forebears learnt from is on their own records."""
        page = self.paginate_queryset(self.trained.training_slides.select_related("slide").order_by("slide__name"))
        return self.get_paginated_response(serializers.TrainingSlideSerializer(page, many=True).data)


class ReportView(AdminView, FileView):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, study_id: int) -> HttpResponse:
        """Every model's latest test at every center."""
        evaluations = Evaluation.objects.filter(model__study=self.study, model__is_discarded=False).prefetch_related(
            "model", "center"
        )
        rows = [reports.HEADER, *(row for each in reports.latest_of(evaluations) for row in reports.rows_of(each))]
        return HttpResponse(csv_of(rows), content_type="text/csv", headers=as_download(f"{self.study.slug}-models.csv"))


class ModelFileView(AdminView, FileView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, model_id: int) -> FileResponse:
        """The model as one file. It names centers, and no patient or slide."""
        require_use_at(model := self.trained, None)
        file = TemporaryFile(dir=settings.LAMINA_HOME)  # noqa: SIM115 (the response closes it)
        pack(model.folder, model.protocol.source, file)
        file.seek(0)
        record(self.user, "model exported", study=model.study_id, model=model.pk)
        return FileResponse(
            file, as_attachment=True, filename=f"model-{model.pk}.lamina", content_type="application/zip"
        )


class ModelImportView(AdminView, UploadingView):
    largest_bytes = LARGEST_BYTES

    @extend_schema(request=serializers.ModelFileSerializer, responses=STARTED)
    def post(self, request: Request, study_id: int) -> Response:
        """Start taking in a model's file."""
        return started(start_import(self.user, self.study, self.body(serializers.ModelFileSerializer)["file"]))
