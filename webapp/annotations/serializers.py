from typing import Any

from rest_framework import serializers

from webapp.annotations.models import Assignment, Comment, Decision, Duty, Thread, Version
from webapp.annotations.states import DECISIONS, Action, State
from webapp.centers.api import box_field, id_field
from webapp.slides.models import STAGE_NAMES
from webapp.slides.serializers import SomeSlidesSerializer

GEOMETRY = "A GeoJSON Polygon, MultiPolygon, Point or MultiPoint, in level-0 pixels. Null for a statement."
KEY = "complete, lesion_free or diagnosis for a statement; for an outline, any other that you choose."
MOST_CHANGES, MOST_DECISIONS, LONGEST_COMMENT = 500, 20_000, 5000


def _count(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**53, **options)


class ContentSerializer(serializers.Serializer[Any]):
    key = serializers.SlugField(max_length=50, help_text=KEY)
    label = serializers.CharField(max_length=100, allow_blank=True, help_text="Or the diagnosis.")  # type: ignore[assignment]
    geometry = serializers.JSONField(allow_null=True, help_text=GEOMETRY)


class AnnotationSerializer(ContentSerializer):
    state = serializers.ChoiceField(State.choices)
    version = serializers.IntegerField()
    revision = serializers.IntegerField()
    round = serializers.IntegerField(help_text="How often the slide had been submitted when this version was made.")
    area_px2 = serializers.FloatField()
    author = serializers.CharField(
        allow_null=True, help_text="Null when imported as agreed or by command, or a majority outline."
    )
    is_own = serializers.BooleanField()
    is_correction = serializers.BooleanField(help_text="By a reviewer. An annotator may accept it.")
    votes = serializers.IntegerField(help_text="On this version, so far.")
    own_vote = serializers.CharField(allow_null=True, help_text="Null while yours is wanted.")
    is_tied = serializers.BooleanField()
    actions = serializers.ListField(child=serializers.ChoiceField(Action.choices), help_text="Those open to you.")


class CommentSerializer(serializers.ModelSerializer[Comment]):
    author = serializers.CharField(source="author.display_name")

    class Meta:
        model = Comment
        fields = ("id", "author", "text", "created_at")


class ThreadSerializer(serializers.ModelSerializer[Thread]):
    key = serializers.CharField(source="annotation.key", allow_null=True)
    spot_px = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    comments = CommentSerializer(many=True)

    class Meta:
        model = Thread
        fields = read_only_fields = ("id", "key", "spot_px", "opener", "is_resolved", "comments")


class AssignmentSerializer(serializers.ModelSerializer[Assignment]):
    username = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user.display_name")

    class Meta:
        model = Assignment
        fields = read_only_fields = ("username", "name", "duty", "is_done")


class ProgressSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Pass it as `since` to get only what has changed.")
    stage = serializers.ChoiceField(STAGE_NAMES)
    round = serializers.IntegerField()
    is_reading = serializers.BooleanField(help_text="The annotations are your blind reading, not the consensus.")
    is_blinded = serializers.BooleanField(help_text="In this study or another. When it changes, fetch all anew.")
    lock = serializers.CharField(help_text="Why you can change nothing, or blank.")
    regions_px = serializers.ListField(child=box_field(), help_text="That a model suggests you annotate.")
    has_readings = serializers.BooleanField()
    assignments = AssignmentSerializer(many=True)
    threads = ThreadSerializer(many=True)


class WorkbenchSerializer(ProgressSerializer):
    annotations = AnnotationSerializer(many=True, help_text="Deleted ones too.")


class SinceSerializer(serializers.Serializer[Any]):
    since = _count(default=0)


class ChangeSerializer(ContentSerializer):
    label = serializers.CharField(max_length=100, allow_blank=True, default="")
    geometry = serializers.JSONField(allow_null=True, default=None, help_text=GEOMETRY)
    version = _count(default=0, help_text="The version that you changed, or 0 for a new annotation.")
    is_deleted = serializers.BooleanField(default=False)
    is_reading = serializers.BooleanField(default=False, help_text="It is for your blind reading.")
    editor = serializers.SlugField(max_length=50, default="", help_text="One editor's changes never conflict.")
    serial = _count(default=0, help_text="Rises with each change of an editor, so that a repeat is ignored.")


class ChangesSerializer(serializers.Serializer[Any]):
    changes = serializers.ListField(child=ChangeSerializer(), min_length=1, max_length=MOST_CHANGES)


class ChangeOutcomeSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    outcome = serializers.ChoiceField(["saved", "conflict", "refused"])
    message = serializers.CharField()


class SavedSerializer(serializers.Serializer[Any]):
    outcomes = ChangeOutcomeSerializer(many=True)
    annotations = AnnotationSerializer(many=True, help_text="Those with the changes' keys, as they now stand.")


class DecideSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField([action.value for action in DECISIONS])
    versions = serializers.DictField(child=_count(), allow_empty=False, help_text="By key, the version that you saw.")
    comment = serializers.CharField(max_length=LONGEST_COMMENT, default="", allow_blank=True)

    def validate_action(self, action: str) -> Action:
        return Action(action)

    def validate_versions(self, versions: dict[str, int]) -> dict[str, int]:
        if len(versions) > MOST_DECISIONS:
            raise serializers.ValidationError(f"At most {MOST_DECISIONS:,} at once.")
        return versions


class NewCommentSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=LONGEST_COMMENT)
    thread = id_field(required=False)
    key = serializers.SlugField(required=False)
    spot_px = serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2, required=False)


class ResolutionSerializer(serializers.Serializer[Any]):
    is_resolved = serializers.BooleanField()


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    reviewer = serializers.CharField(source="reviewer.display_name", allow_null=True)

    class Meta:
        model = Decision
        fields = ("version", "action", "reviewer", "created_at")


class VersionSerializer(serializers.ModelSerializer[Version]):
    author = serializers.CharField(source="author.display_name", allow_null=True)

    class Meta:
        model = Version
        fields = read_only_fields = ("number", "action", "label", "geometry", "author", "round", "created_at")


class HistorySerializer(serializers.Serializer[Any]):
    versions = VersionSerializer(many=True)
    decisions = DecisionSerializer(many=True)


class AssignSerializer(SomeSlidesSerializer):
    duty = serializers.ChoiceField(Duty.choices)
    usernames = serializers.ListField(child=serializers.CharField(max_length=150), min_length=1, max_length=50)
    share = serializers.BooleanField(default=False, help_text="Each case to one of them, in turn.")


class ReadingSerializer(serializers.Serializer[Any]):
    reader = serializers.CharField()
    annotations = ContentSerializer(many=True)


class OverlapSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The label.")
    dice = serializers.FloatField(allow_null=True)
    by_all = serializers.JSONField()
    by_some = serializers.JSONField(help_text="Where the readers differ.")


class ReadingsSerializer(serializers.Serializer[Any]):
    readings = ReadingSerializer(many=True)
    labels = OverlapSerializer(many=True)


class ExampleSerializer(ContentSerializer):
    slide = serializers.IntegerField(source="study_slide.slide_id")
    is_example = serializers.BooleanField(help_text="A reviewer chose it. Otherwise it is any approved outline.")
