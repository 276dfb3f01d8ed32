from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ml.outlines.classes import TissueClass
from webapp.centers.api import box_field, id_field
from webapp.centers.serializers import CenterSerializer
from webapp.detectors import consent
from webapp.detectors.models import FIT_KINDS, CrossValidation, Evaluation, Promotion, TrainedModel, TrainingSlide
from webapp.detectors.performance_serializers import FoldSerializer, PerformanceSerializer, pairs_field
from webapp.detectors.reports import latest_of
from webapp.detectors.services import DEFAULT_FOLDS
from webapp.detectors.settings import CALIBRATION_MINUTES, DEFAULT_MINUTES
from webapp.jobs.serializers import CurvePointSerializer


class CrossValidationSerializer(serializers.ModelSerializer[CrossValidation]):
    title = serializers.CharField(source="job.title")
    settings = serializers.DictField(source="job.parameters.request")
    groups = serializers.DictField(source="job.parameters.groups", child=serializers.CharField())
    folds = FoldSerializer(many=True)

    class Meta:
        model = CrossValidation
        fields = ("id", "title", "settings", "groups", "folds")


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    center = CenterSerializer()
    performance = PerformanceSerializer()

    class Meta:
        model = Evaluation
        fields = ("id", "model", "center", "evidence", "performance", "created_at")


class SpotSerializer(serializers.Serializer[Any]):
    slide = serializers.IntegerField()
    slide_name = serializers.CharField()
    box_px = box_field()
    score = serializers.FloatField()


class ModelErrorSerializer(SpotSerializer):
    is_miss = serializers.BooleanField(help_text="Or else a false alarm.")
    fate = serializers.CharField(help_text="scored, or why the filter skipped it.")


class CenterFitSerializer(serializers.Serializer[Any]):
    patch_threshold = serializers.FloatField()
    slide_threshold = serializers.FloatField(allow_null=True)
    validation = PerformanceSerializer(allow_null=True)
    is_exploratory = serializers.BooleanField()


class CardSerializer(serializers.Serializer[Any]):
    detector = serializers.CharField()
    settings = serializers.DictField()
    cpu_precision = serializers.CharField()
    centers = serializers.DictField(child=CenterFitSerializer())
    reference = CenterFitSerializer(help_text="Serves the centers that the model is not fitted to.")
    last_center = serializers.CharField()
    calls_by_ratio = serializers.BooleanField()
    curve = CurvePointSerializer(many=True)
    unreplayed_centers = serializers.ListField(child=serializers.CharField(), help_text="Their data was not mixed in.")
    learning_curve = pairs_field("Patients, and AUC.")
    is_single_reader = serializers.BooleanField()
    groups = serializers.DictField(
        child=serializers.CharField(), help_text="Labels in another class than the protocol's."
    )
    hard_negatives = serializers.IntegerField()
    unseen_hard_negatives = serializers.IntegerField()


class TrainedModelSerializer(serializers.ModelSerializer[TrainedModel]):
    fits = serializers.DictField(child=serializers.ChoiceField(FIT_KINDS), help_text="By center's short name.")
    card = CardSerializer(source="facts")
    overall = serializers.SerializerMethodField(help_text="The latest test on all centers' patients together.")
    evaluations = serializers.SerializerMethodField(help_text="The latest at each center.")
    confined_to = serializers.SerializerMethodField(help_text="Centers that do not allow its use elsewhere.")
    learnt_from_withdrawn = serializers.SerializerMethodField()
    finds = serializers.SerializerMethodField()
    stains = serializers.ListField(source="protocol.rules.stains", child=serializers.CharField())

    class Meta:
        model = TrainedModel
        fields = read_only_fields = (
            "id", "parent", "origin", "fits", "recipe", "seed", "finds", "stains", "is_discarded", "created_at", "card",
            "evaluations", "overall", "confined_to", "learnt_from_withdrawn",
        )  # fmt: skip

    @extend_schema_field(EvaluationSerializer(many=True))
    def get_evaluations(self, model: TrainedModel) -> Any:
        return EvaluationSerializer(
            latest_of(each for each in model.evaluations.all() if each.center_id), many=True
        ).data

    @extend_schema_field(PerformanceSerializer(allow_null=True))
    def get_overall(self, model: TrainedModel) -> Any:
        found = latest_of(each for each in model.evaluations.all() if not each.center_id)
        return PerformanceSerializer(found[0].performance).data if found else None

    def get_confined_to(self, model: TrainedModel) -> list[str]:
        return [center.name for center in consent.confined_by(model)]

    def get_learnt_from_withdrawn(self, model: TrainedModel) -> bool:
        return consent.learnt_from_withdrawn(model).exists()

    def get_finds(self, model: TrainedModel) -> list[str]:
        return model.rules.names_in(TissueClass.LESION)


class TrainingSlideSerializer(serializers.ModelSerializer[TrainingSlide]):
    slide_name = serializers.CharField(source="slide.name")
    outline_version_ids = serializers.ListField(child=serializers.IntegerField())

    class Meta:
        model = TrainingSlide
        fields = read_only_fields = ("slide", "slide_name", "use", "was_exhaustive", "outline_version_ids")


class PromotionSerializer(serializers.ModelSerializer[Promotion]):
    promoted_by = serializers.CharField(source="promoted_by.display_name", allow_null=True)
    concerns = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Promotion
        fields = read_only_fields = (
            "id",
            "model",
            "center",
            "promoted_by",
            "promoted_at",
            "concerns",
            "reason",
            "rolled_back_at",
        )


class TrainSerializer(serializers.Serializer[Any]):
    centers = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=100)
    recipe = serializers.CharField(default="default")
    backbone = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="A timm model's name.")
    seed = serializers.IntegerField(default=0)
    minutes = serializers.FloatField(default=DEFAULT_MINUTES, help_text="The time limit for training the networks.")
    groups = serializers.DictField(child=serializers.CharField(), default=dict, help_text="By label, another class.")
    steps = serializers.IntegerField(min_value=1, max_value=2, default=None, help_text="Of the segmenter.")
    class_a_label = serializers.BooleanField(default=False, help_text="The segmenter learns each label apart.")
    ratios = serializers.DictField(
        child=serializers.IntegerField(), default=dict, help_text="How often to sample each class."
    )


class CrossValidateSerializer(TrainSerializer):
    folds = serializers.IntegerField(default=DEFAULT_FOLDS)
    with_hard_negatives = serializers.BooleanField(default=False)


class AtCenterSerializer(serializers.Serializer[Any]):
    center = serializers.CharField(help_text="Its short name.")


class EvaluateSerializer(serializers.Serializer[Any]):
    center = serializers.CharField(
        required=False, help_text="Without it: everywhere, beside its parent and the active model."
    )
    ignored_under_um = serializers.FloatField(default=0, help_text="FROC ignores smaller lesions. CAMELYON has 275.")


class CalibrateSerializer(AtCenterSerializer):
    uses_labels = serializers.BooleanField(default=True, help_text="Without them, only its colours are matched.")
    minutes = serializers.FloatField(default=CALIBRATION_MINUTES)
    wants_learning_curve = serializers.BooleanField(default=False)


class PromoteSerializer(AtCenterSerializer):
    reason = serializers.CharField(max_length=2000, default="", allow_blank=True)


class ConcernsSerializer(serializers.Serializer[Any]):
    concerns = serializers.ListField(child=serializers.CharField(), help_text="With any, promoting needs a reason.")


class DiscardSerializer(serializers.Serializer[Any]):
    is_discarded = serializers.BooleanField()


class ModelFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class NeedSerializer(serializers.Serializer[Any]):
    what = serializers.CharField()
    is_test = serializers.BooleanField()
    has = serializers.FloatField()
    least = serializers.FloatField()


class CentersSerializer(serializers.Serializer[Any]):
    centers = serializers.ListField(child=id_field(), max_length=100)
