from typing import Any

from rest_framework import serializers

from ml.slides.slide import checked_mpp
from webapp.centers.api import id_field
from webapp.intake.models import Import, ImportedFile, Outcome, Upload
from webapp.jobs.serializers import JobSerializer


def _text(longest: int, about: str) -> serializers.CharField:
    return serializers.CharField(max_length=longest, default="", allow_blank=True, help_text=about)


class UploadSerializer(serializers.ModelSerializer[Upload]):
    offset = serializers.IntegerField(help_text="Bytes that have arrived.")

    class Meta:
        model = Upload
        fields = read_only_fields = ("id", "name", "length", "offset", "modified")


class ImportSourceSerializer(serializers.Serializer[Any]):
    folder = _text(4000, "On the server, within those allowed for your center. Without it, your uploads.")
    pattern = _text(200, "For file names, such as {patient}_{stain}_*.")
    manifest = _text(4000, "The name of an upload, or of a file in the folder.")
    patient = _text(100, "For slides of which the pattern and the manifest give none.")
    stain = _text(100, "Likewise.")
    diagnosis = _text(100, "Likewise.")
    mpp = _text(30, "In place of what the files say.")

    def validate_mpp(self, typed: str) -> str:
        return str(checked_mpp(typed)) if typed else ""


class StartImportSerializer(ImportSourceSerializer):
    center = id_field(default=None, help_text="Your own, unless a site admin uploads for another.")
    approved = serializers.BooleanField(default=False, help_text="The manifest's outlines are agreed. For admins.")
    exhaustive = serializers.BooleanField(default=False, help_text="Each of its outline files marks every lesion.")


class PreviewRowSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    patient = serializers.CharField()
    stain = serializers.CharField()
    diagnosis = serializers.CharField()
    problem = serializers.CharField()


class PreviewSerializer(serializers.Serializer[Any]):
    rows = PreviewRowSerializer(many=True)
    is_partial = serializers.BooleanField()
    has_outlines = serializers.BooleanField(help_text="The manifest names outline files.")
    manifests = serializers.ListField(child=serializers.CharField(), help_text="Files that could be one.")


class ImportSerializer(serializers.ModelSerializer[Import]):
    job = JobSerializer()

    class Meta:
        model = Import
        fields = ("id", "job")


class ImportedFileSerializer(serializers.ModelSerializer[ImportedFile]):
    slide_name = serializers.CharField(source="slide.name", allow_null=True)

    class Meta:
        model = ImportedFile
        fields = read_only_fields = ("id", "file", "outcome", "message", "slide", "slide_name")


class ReportQuerySerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(Outcome.choices, required=False)


class PathSerializer(serializers.Serializer[Any]):
    path = _text(4000, "On the server.")


class FolderSerializer(serializers.Serializer[Any]):
    above = serializers.CharField(allow_blank=True, help_text="Blank at the top of an allowed folder.")
    folders = serializers.ListField(child=serializers.CharField(), help_text="Whole paths of the first 1,000.")
