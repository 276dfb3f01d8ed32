"""The figures of a test or a validation."""

from typing import Any

from rest_framework import serializers


def pairs_field(about: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=serializers.FloatField()), help_text=about)


class RateSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text="95%, over patients.")


class ConfusionSerializer(serializers.Serializer[Any]):
    true_positives = serializers.IntegerField()
    false_positives = serializers.IntegerField()
    false_negatives = serializers.IntegerField()
    true_negatives = serializers.IntegerField()


class FiguresSerializer(serializers.Serializer[Any]):
    positives = serializers.IntegerField()
    negatives = serializers.IntegerField()
    auc = RateSerializer(allow_null=True)
    accuracy = RateSerializer(allow_null=True)
    precision = RateSerializer(allow_null=True)
    recall = RateSerializer(allow_null=True)
    specificity = RateSerializer(allow_null=True)
    f1 = RateSerializer(allow_null=True)
    confusion = ConfusionSerializer(allow_null=True)
    roc = pairs_field("1 - specificity, and recall.")
    precision_recall = pairs_field("Recall, and precision.")


class ClassFiguresSerializer(serializers.Serializer[Any]):
    confusion_um2 = pairs_field(
        "Rows are outlined classes, columns given ones: lesion, other epithelium, non-epithelium."
    )
    accuracies = serializers.ListField(child=serializers.FloatField(allow_null=True))
    mean_accuracy = serializers.FloatField(allow_null=True)


class FrocSerializer(serializers.Serializer[Any]):
    lesions = serializers.IntegerField()
    slides = serializers.IntegerField(help_text="On which every lesion is marked.")
    sensitivity = serializers.FloatField(help_text="With every finding.")
    false_positives = serializers.FloatField(help_text="A slide, with every finding.")
    score = serializers.FloatField(help_text="CAMELYON's.")
    area = serializers.FloatField(help_text="Up to 8 false positives a slide, scaled to 1.")
    curve = pairs_field("False positives a slide, and sensitivity.")


class PerformanceSerializer(serializers.Serializer[Any]):
    patients = serializers.IntegerField()
    patches = FiguresSerializer(help_text="For the segmenter, cells of 8 µm.")
    slides = FiguresSerializer()
    lesion_patches_kept = serializers.IntegerField(help_text="By the filter, or by the epithelium mask.")
    ratio_auc = serializers.FloatField(required=False, allow_null=True, help_text="Of slides, by the papers' score.")
    dice = serializers.FloatField(required=False, allow_null=True)
    classes = ClassFiguresSerializer(required=False, allow_null=True)
    froc = FrocSerializer(required=False, allow_null=True)
    ignored_under_um = serializers.FloatField(default=0, help_text="The lesions that FROC leaves out.")


class FoldSerializer(serializers.Serializer[Any]):
    plain = PerformanceSerializer()
    refined = PerformanceSerializer(allow_null=True, help_text="After a round of hard negatives.")
