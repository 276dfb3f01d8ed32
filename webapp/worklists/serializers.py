from typing import Any

from rest_framework import serializers

from webapp.annotations.serializers import AssignmentSerializer
from webapp.centers.api import id_field
from webapp.screening.serializers import ResultSerializer
from webapp.slides.models import STAGE_NAMES
from webapp.slides.serializers import SlideSerializer
from webapp.worklists.slide_list import ORDERS, VIEWS


class SlideFilterSerializer(serializers.Serializer[Any]):
    search = serializers.CharField(default="", allow_blank=True, max_length=100)
    center = id_field(default=None)
    case = id_field(default=None)


class SlideQuerySerializer(SlideFilterSerializer):
    view = serializers.ChoiceField(list(VIEWS), default="all")
    order = serializers.ChoiceField(list(ORDERS), default="name")


class SlideRowSerializer(serializers.Serializer[Any]):
    slide = SlideSerializer()
    stage = serializers.ChoiceField(STAGE_NAMES)
    assignments = AssignmentSerializer(many=True)
    approved = serializers.IntegerField(help_text="Approved outlines.")
    unsettled = serializers.IntegerField(help_text="Outlines that wait for review.")
    is_exhaustive = serializers.BooleanField()
    result = ResultSerializer(allow_null=True, help_text="The active model's, or else the latest.")


class PlacedSlideSerializer(serializers.Serializer[Any]):
    slide = SlideSerializer()
    case_slides = SlideSerializer(many=True, help_text="The case's slides in this study, with this one.")
    previous = serializers.IntegerField(allow_null=True, help_text="The slide before it, by name.")
    next = serializers.IntegerField(allow_null=True)
    may_screen = serializers.BooleanField(help_text="Its center's active model has yet to screen it.")


class CenterProgressSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    stages = serializers.DictField(child=serializers.IntegerField(), help_text="Slides at each stage.")


class PersonProgressSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    center = serializers.CharField()
    to_mark = serializers.IntegerField(help_text="Slides to annotate or read.")
    submitted = serializers.IntegerField()
    to_review = serializers.IntegerField(help_text="Assigned slides that are not yet agreed.")
    approved_outlines = serializers.IntegerField()
    decisions = serializers.IntegerField()


class RoundsSerializer(serializers.Serializer[Any]):
    rounds = serializers.IntegerField()
    slides = serializers.IntegerField()


class LabelTotalsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    outlines = serializers.IntegerField()
    slides = serializers.IntegerField()
    area_mm2 = serializers.FloatField(help_text="Summed over approved outlines on slides with a scale.")
    dice = serializers.FloatField(allow_null=True, help_text="Pooled over slides and pairs of blind readers.")
    slides_read = serializers.IntegerField()


class KappaSerializer(serializers.Serializer[Any]):
    question = serializers.ChoiceField(["lesion", "diagnosis"])
    readers = serializers.ListField(child=serializers.CharField(), help_text="Two for Cohen's; none for Fleiss'.")
    slides = serializers.IntegerField()
    kappa = serializers.FloatField(allow_null=True, help_text="Null where every answer was the same.")


class DashboardSerializer(serializers.Serializer[Any]):
    counted_at = serializers.DateTimeField(allow_null=True, help_text="Null when it was just now.")
    centers = CenterProgressSerializer(many=True)
    people = PersonProgressSerializer(many=True)
    rounds = RoundsSerializer(many=True, help_text="Of the agreed slides that were submitted.")
    labels = LabelTotalsSerializer(many=True)
    kappas = KappaSerializer(many=True)
