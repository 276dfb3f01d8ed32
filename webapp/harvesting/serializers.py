from typing import Any

from rest_framework import serializers

from webapp.centers.api import id_field
from webapp.detectors.settings import CALIBRATION_MINUTES
from webapp.harvesting.models import Candidate, Judgement
from webapp.screening.models import REGION_FIELDS, Verdict


class CandidateSerializer(serializers.ModelSerializer[Candidate]):
    slide = serializers.IntegerField(source="study_slide.slide_id")
    slide_name = serializers.CharField(source="study_slide.name")
    mpp = serializers.FloatField(source="study_slide.slide.mpp")
    judgement = serializers.ChoiceField(Judgement.choices, allow_blank=True, read_only=True)
    was_dismissed = serializers.SerializerMethodField(help_text="In screening, and not harvested.")

    class Meta:
        model = Candidate
        fields = read_only_fields = (
            "id", "slide", "slide_name", "mpp", "model", "was_dismissed", "judgement", "is_unseen", *REGION_FIELDS,
        )  # fmt: skip

    def get_was_dismissed(self, candidate: Candidate) -> bool:
        return candidate.job_id is None


class CandidateQuerySerializer(serializers.Serializer[Any]):
    judgement = serializers.ChoiceField(Judgement.choices, default="", allow_blank=True, help_text="Blank: waiting.")


class CountsSerializer(serializers.Serializer[Any]):
    waiting = serializers.IntegerField()
    judged = serializers.DictField(child=serializers.IntegerField(), help_text="By judgement.")
    unseen = serializers.IntegerField(help_text="Of the false alarms.")
    newest = serializers.IntegerField(allow_null=True)


class JudgeSerializer(serializers.Serializer[Any]):
    judgement = serializers.ChoiceField(Judgement.choices, allow_blank=True)
    label = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="Of a lesion's outline.")  # type: ignore[assignment]


class AcceptSerializer(serializers.Serializer[Any]):
    up_to = id_field(help_text="The counts' `newest`, so that none that came since is accepted.")


class FineTuneSerializer(serializers.Serializer[Any]):
    minutes = serializers.FloatField(default=CALIBRATION_MINUTES)


class VerdictSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True, help_text="Blank takes it back.")
    as_outline = serializers.BooleanField(default=False, help_text="Also make a confirmed finding your draft outline.")
