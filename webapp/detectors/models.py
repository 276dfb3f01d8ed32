from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import models

from ml.detectors.card import ModelCard
from webapp.centers.models import Center, User
from webapp.jobs.models import Job
from webapp.slides.models import Case, Slide
from webapp.studies.models import Protocol, Study
from webapp.studies.protocol_format import ProtocolRules

LABELS, COLOURS, NO_FIT = FIT_KINDS = ("labels", "colours", "none")
EVERYWHERE = 0  # in place of a center's id


class Origin(models.TextChoices):
    TRAINED = "trained"
    CALIBRATED = "calibrated"
    ADAPTED = "adapted"  # to a center's colours, with no labels
    FINE_TUNED = "fine_tuned"  # on hard negatives
    IMPORTED = "imported"


class TrainedModel(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="trained_models")
    protocol = models.ForeignKey(Protocol, models.PROTECT)
    job = models.OneToOneField(Job, models.PROTECT)  # so a job that runs twice makes one model
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    origin = models.CharField(max_length=20, choices=Origin, default=Origin.TRAINED)
    # LABELS or COLOURS, by center's short name. An imported card's centers are another site's.
    fits = models.JSONField(default=dict)
    recipe = models.CharField(max_length=50)
    seed = models.PositiveIntegerField()
    card = models.JSONField()  # a copy of the card in the model's folder
    is_discarded = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def folder(self) -> Path:
        return Path(settings.LAMINA_HOME, "models", str(self.pk))

    @cached_property
    def facts(self) -> ModelCard:
        return ModelCard.of(self.card)

    @property
    def rules(self) -> ProtocolRules:
        return self.protocol.rules.regrouped(self.facts.groups)

    def name_for(self, center: Center) -> str | None:
        """Under which the card has the center's colours and thresholds, if it has."""
        return center.slug if center.slug in self.fits else None

    @property
    def lineage(self) -> list["TrainedModel"]:
        """Itself, then its parent, and so on."""
        return [self, *(self.parent.lineage if self.parent else ())]


class Use(models.TextChoices):
    TRAINING = "training"
    VALIDATION = "validation"
    COLOURS = "colours"


class TrainingSlide(models.Model):
    """Exactly what a model learnt from one slide."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="training_slides")
    slide = models.ForeignKey(Slide, models.PROTECT, related_name="+")
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")  # the slide's, at the time
    use = models.CharField(max_length=20, choices=Use)
    was_exhaustive = models.BooleanField(default=False)
    outline_version_ids = models.JSONField(default=list)
    hard_negatives = models.JSONField(default=list)


class Evaluation(models.Model):
    """A model's scores on one center's test patients or, with no center, on all of them."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="evaluations")
    center = models.ForeignKey(Center, models.PROTECT, null=True, related_name="+")
    job = models.ForeignKey(Job, models.PROTECT)
    evidence = models.CharField(max_length=64)  # a digest of the slides and outlines, to compare like with like
    performance = models.JSONField()
    errors = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["job", "model", "center"], name="one_evaluation_a_job"),)


class CrossValidation(models.Model):
    """Its job has the settings."""

    job = models.OneToOneField(Job, models.PROTECT)
    evidence = models.CharField(max_length=64)
    folds = models.JSONField(default=list)  # for each, the performance: "plain", and "refined" with hard negatives


class Promotion(models.Model):
    """A center's active model in a study is that of its latest promotion that was not rolled back."""

    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="promotions")
    center = models.ForeignKey(Center, models.PROTECT, related_name="+")
    promoted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    promoted_at = models.DateTimeField(auto_now_add=True)
    concerns = models.JSONField()
    reason = models.TextField(blank=True)
    rolled_back_at = models.DateTimeField(null=True)


class Survey(models.Model):
    """A model's look at a center's slides, with no labels. Each spot has a slide, a box_px and a score."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="surveys")
    center = models.ForeignKey(Center, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT)
    slides = models.PositiveIntegerField()
    shift = models.FloatField()
    samples = models.JSONField()
    known_samples = models.JSONField()  # from slides that trained the model
    regions = models.JSONField()
