from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ml.outlines.classes import TissueClass
from webapp.centers.serializers import CenterSerializer
from webapp.studies.access import role_in
from webapp.studies.models import Membership, Protocol, Role, Study
from webapp.studies.protocol_format import Label


class LabelSerializer(serializers.Serializer[Label]):
    name = serializers.CharField()
    tissue_class = serializers.SerializerMethodField()
    colour = serializers.CharField()
    definition = serializers.CharField()

    @extend_schema_field(serializers.ChoiceField([member.name.lower() for member in TissueClass]))
    def get_tissue_class(self, label: Label) -> str:
        return label.tissue_class.name.lower()


class ProtocolSerializer(serializers.ModelSerializer[Protocol]):
    detector = serializers.CharField(source="rules.detector")
    stains = serializers.ListField(source="rules.stains", child=serializers.CharField())
    labels = LabelSerializer(source="rules.labels", many=True)

    class Meta:
        model = Protocol
        fields = ("name", "version", "detector", "stains", "labels", "source")


class ReviewRulesSerializer(serializers.Serializer[Any]):
    approvals_needed = serializers.IntegerField(min_value=1, max_value=5)
    tie_breaker = serializers.CharField(max_length=150, allow_null=True, help_text="A username. Null: any admin.")
    is_single_reader = serializers.BooleanField(help_text="People approve their own work, and models say so.")


class StudySerializer(serializers.ModelSerializer[Study]):
    protocol = ProtocolSerializer()
    centers = CenterSerializer(many=True)
    role = serializers.SerializerMethodField()
    review_rules = ReviewRulesSerializer(source="*")

    class Meta:
        model = Study
        fields = read_only_fields = (
            "id",
            "slug",
            "name",
            "protocol",
            "centers",
            "role",
            "review_rules",
            "screens_arrivals",
        )

    @extend_schema_field(serializers.ChoiceField(Role.choices))
    def get_role(self, study: Study) -> Role | None:
        return role_in(self.context["request"].user, study)


class ProtocolSourceSerializer(serializers.Serializer[Any]):
    protocol_source = serializers.CharField(help_text="The text of a protocol file.")


class NewStudySerializer(ProtocolSourceSerializer):
    name = serializers.CharField(max_length=50)


class MemberSerializer(serializers.ModelSerializer[Membership]):
    username = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user.display_name")
    center = serializers.CharField(source="user.center.name", allow_null=True)

    class Meta:
        model = Membership
        fields = ("username", "name", "center", "role")


class RoleChangeSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices, allow_null=True, help_text="Null removes the person.")
