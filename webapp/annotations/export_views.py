from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from webapp.annotations.export import SUFFIXES, Export
from webapp.centers.api import FileView, as_download
from webapp.centers.audit import record
from webapp.slides.access import find_study_slide
from webapp.studies.access import find_study, require_role
from webapp.studies.models import Role


class ExportSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(list(SUFFIXES), default="geojson")
    with_unsettled = serializers.BooleanField(default=False, help_text="Also what is not yet approved.")
    downsample = serializers.IntegerField(min_value=1, max_value=256, default=4, help_text="Of masks.")


class SlideExportView(FileView):
    @extend_schema(parameters=[ExportSerializer], responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, study_id: int, slide_id: int) -> HttpResponse:
        """The outlines as QuPath GeoJSON, ASAP XML or a label mask."""
        entry = find_study_slide(self.user, study_id, slide_id)
        export = Export(self.user, **self.query(ExportSerializer))
        record(self.user, "outlines exported", study=study_id, slide=slide_id)
        headers = as_download(export.name_of(entry))
        return HttpResponse(export.of_slide(entry), content_type="application/octet-stream", headers=headers)


class StudyExportView(FileView):
    @extend_schema(parameters=[ExportSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request, study_id: int) -> StreamingHttpResponse:
        """A file for each annotated slide, with slides.csv and labels.csv."""
        study, export = find_study(self.user, study_id), Export(self.user, **self.query(ExportSerializer))
        require_role(self.user, study, Role.ADMIN)
        record(self.user, "outlines exported", study=study_id)
        headers = as_download(f"{study.slug}-{export.kind}.zip")
        return StreamingHttpResponse(export.of_study(study), content_type="application/zip", headers=headers)
