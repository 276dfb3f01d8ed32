from django.db import models

from webapp.annotations.states import Action, State
from webapp.centers.models import User
from webapp.slides.models import StudySlide

COMPLETE, LESION_FREE, DIAGNOSIS = STATEMENTS = ("complete", "lesion_free", "diagnosis")
VOUCHING = (COMPLETE, LESION_FREE)  # either says that unmarked tissue holds no lesion


class Content(models.Model):
    label = models.CharField(max_length=100, blank=True)  # or the diagnosis
    geometry = models.JSONField(null=True)  # GeoJSON in level-0 pixels; a statement has none
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: imported, or a majority
    round = models.PositiveIntegerField(default=0)  # how often the slide had been submitted by then

    class Meta:
        abstract = True


class Annotation(Content):
    """An outline, or a statement on the whole slide, as it now stands. Its versions hold all that it has been."""

    study_slide = models.ForeignKey(StudySlide, models.CASCADE, related_name="annotations", db_index=False)
    reader = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # whose blind reading it is in
    key = models.CharField(max_length=50)  # one of STATEMENTS, or chosen by whoever drew it, so that saving can repeat
    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED)
    version = models.PositiveIntegerField(default=0)
    agreed_version = models.PositiveIntegerField(null=True)  # to which rejecting a change goes back
    creator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_correction = models.BooleanField(default=False)
    votes = models.JSONField(default=dict)  # on this version, by `vote_key`, until they settle it
    is_tied = models.BooleanField(default=False)
    is_self_approved = models.BooleanField(default=False)
    is_example = models.BooleanField(default=False)  # of its label
    area_px2 = models.FloatField(default=0)
    revision = models.PositiveIntegerField()  # the slide's, when this last changed

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["study_slide", "key"], condition=models.Q(reader=None), name="one_a_key"),
            models.UniqueConstraint(fields=["study_slide", "key", "reader"], name="one_a_key_and_reader"),
        )
        indexes = (
            models.Index(fields=["study_slide", "reader", "state", "label", "area_px2"]),
            models.Index(fields=["study_slide", "revision"]),
            models.Index(fields=["label"], condition=models.Q(is_example=True), name="examples"),
        )


def vote_key(user: User) -> str:
    return f"user {user.pk}"


class Version(Content):
    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    action = models.CharField(max_length=20, choices=Action)  # edit, delete or revert
    editor = models.CharField(max_length=50, blank=True)  # the browser tab that sent it,
    serial = models.PositiveBigIntegerField(default=0)  # and which of that tab's changes it was
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=["annotation", "number"], name="one_version_a_number"),)


class Decision(models.Model):
    """One person's word on one version. No reviewer means "imported as agreed"."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="decisions")
    version = models.PositiveIntegerField()
    action = models.CharField(max_length=20, choices=Action)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class Thread(models.Model):
    """Comments on an annotation, or on a spot. An open one on a spot may be a missed lesion, so it bars consensus."""

    study_slide = models.ForeignKey(StudySlide, models.CASCADE, related_name="threads")
    annotation = models.ForeignKey(Annotation, models.CASCADE, null=True, related_name="threads")
    spot_px = models.JSONField(null=True)
    opener = models.ForeignKey(User, models.PROTECT, related_name="+")
    is_resolved = models.BooleanField(default=False)


OPEN_SPOT = models.Q(annotation=None, is_resolved=False)


class Comment(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("id",)


class Duty(models.TextChoices):
    ANNOTATE = "annotate"
    REVIEW = "review"
    READ = "read"  # blind


class Assignment(models.Model):
    """Whether a reviewer has work on the slide follows from its stage, so theirs is never done."""

    study_slide = models.ForeignKey(StudySlide, models.CASCADE, related_name="assignments", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    duty = models.CharField(max_length=10, choices=Duty)
    is_done = models.BooleanField(default=False)
    regions_px = models.JSONField(default=list)  # boxes that a model found most worth annotating
    is_own_choice = models.BooleanField(default=False)  # they began to draw unasked

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study_slide", "duty", "user"], name="one_duty_once"),)


class Round(models.Model):
    """From a slide's submission to its being sent back or agreed."""

    study_slide = models.ForeignKey(StudySlide, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    submitted_at = models.DateTimeField(auto_now_add=True)
    returned_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_closed = models.BooleanField(default=False)  # as nothing was left unsettled

    class Meta:
        ordering = ("number",)


class Comparison(models.Model):
    """What a slide's blind readings came to, once all were in."""

    study_slide = models.OneToOneField(StudySlide, models.CASCADE, related_name="comparison")
    areas = models.JSONField()  # by label, the shared and the mean area in px², summed over pairs of readers
    answers = models.JSONField()  # by reader's id: whether there is a lesion, and the diagnosis
    is_adjudicated = models.BooleanField(default=False)
