from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from webapp.centers.api import id_field
from webapp.detectors.models import FIT_KINDS, NO_FIT
from webapp.screening.models import REGION_FIELDS, Finding, Result, SignOff, Verdict


class FindingSerializer(serializers.ModelSerializer[Finding]):
    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True, read_only=True)

    class Meta:
        model = Finding
        fields = read_only_fields = ("id", "rank", "verdict", *REGION_FIELDS)


class SignOffSerializer(serializers.ModelSerializer[SignOff]):
    by = serializers.CharField(source="user.display_name", read_only=True)
    comment = serializers.CharField(max_length=2000, default="", allow_blank=True)

    class Meta:
        model = SignOff
        fields = ("conclusion", "comment", "by", "created_at")


class ArrivalsSerializer(serializers.Serializer[Any]):
    screens_arrivals = serializers.BooleanField()


class ResultSerializer(serializers.ModelSerializer[Result]):
    has_epithelium = serializers.BooleanField(help_text="As a layer.")
    sign_off = serializers.SerializerMethodField()
    finding_threshold = serializers.SerializerMethodField()
    slide_threshold = serializers.SerializerMethodField()
    fit = serializers.SerializerMethodField(
        help_text="To the slide's center. Without its labels, trust the result less."
    )

    class Meta:
        model = Result
        fields = read_only_fields = (
            "id", "model", "call", "remark", "score", "ratio", "is_unfamiliar", "cell_px", "seconds", "created_at",
            "finding_threshold", "slide_threshold", "fit", "has_epithelium", "sign_off",
        )  # fmt: skip

    @extend_schema_field(SignOffSerializer(allow_null=True))
    def get_sign_off(self, result: Result) -> Any:
        is_open = result.is_shown and not result.study_slide.conclusion  # which spares a list a query for each row
        return None if is_open or (signed := result.sign_off) is None else SignOffSerializer(signed).data

    def get_finding_threshold(self, result: Result) -> float:
        return result.model.facts.finding_threshold(result.model.name_for(result.study_slide.center))

    def get_slide_threshold(self, result: Result) -> float | None:
        return result.model.facts.fit_for(result.model.name_for(result.study_slide.center)).slide_threshold

    @extend_schema_field(serializers.ChoiceField(FIT_KINDS))
    def get_fit(self, result: Result) -> str:
        return str(result.model.fits.get(result.study_slide.center.slug, NO_FIT))


class ScreenSerializer(serializers.Serializer[Any]):
    slides = serializers.ListField(
        child=id_field(),
        required=False,
        min_length=1,
        max_length=10_000,
        help_text="Without it, every slide of the study. Slides that the model has assessed are skipped.",
    )
