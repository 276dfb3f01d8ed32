from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models

from ml.detectors import findings
from ml.detectors.calls import Call
from ml.detectors.segmenter.detector import Segmenter
from ml.outlines.geometry import shape_to_geojson
from webapp.centers.models import User
from webapp.detectors.models import TrainedModel
from webapp.jobs.models import Job
from webapp.slides.models import StudySlide


class Result(models.Model):
    """One model's screening of one slide. With no `cell_px` nothing was scored, and there are no files."""

    study_slide = models.ForeignKey(StudySlide, models.PROTECT, related_name="results")
    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="results")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")  # none from `lamina screen`
    call = models.CharField(max_length=20, choices=[(call.value, call.value) for call in Call])
    remark = models.TextField(blank=True)
    score = models.FloatField(null=True)
    ratio = models.FloatField(null=True)  # the paper's slide score
    is_unfamiliar = models.BooleanField(default=False)
    may_be_retried = models.BooleanField(default=False)  # some or all of the slide could not be read
    is_shown = models.BooleanField(default=False)  # the one that stands for its slide in lists
    slide_revision = models.PositiveIntegerField()
    cell_px = models.PositiveIntegerField(null=True)
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["job", "study_slide"], name="one_result_a_job_and_slide"),)

    @property
    def folder(self) -> Path:
        return Path(settings.LAMINA_HOME, "results", str(self.pk))

    @property
    def has_epithelium(self) -> bool:
        return self.cell_px is not None and self.model.facts.detector == Segmenter.name

    @property
    def standing_sign_offs(self) -> models.QuerySet["SignOff"]:
        return SignOff.objects.filter(result__study_slide=self.study_slide_id, withdrawn_at=None)

    @property
    def sign_off(self) -> "SignOff | None":
        """The slide's latest, unless this is another result that finds something where it found no lesion."""
        latest = self.standing_sign_offs.select_related("user").order_by("id").last()
        is_news = latest and latest.result_id != self.pk and latest.conclusion != Conclusion.LESION
        return None if is_news and self.call != Call.NEGATIVE else latest


class Region(models.Model):
    """Tissue that a model suspects."""

    score = models.FloatField()
    area_um2 = models.FloatField()
    peak_x_px = models.FloatField()
    peak_y_px = models.FloatField()
    geometry = models.JSONField()

    class Meta:
        abstract = True


REGION_FIELDS = tuple(field.name for field in Region._meta.fields)


def region_of(found: findings.Finding) -> dict[str, Any]:
    values = (found.score, found.area_um2, *found.peak_px, shape_to_geojson(found.shape))
    return dict(zip(REGION_FIELDS, values, strict=True))


class Verdict(models.TextChoices):
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


class Finding(Region):
    result = models.ForeignKey(Result, models.CASCADE, related_name="findings")
    rank = models.PositiveIntegerField()
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        ordering = ("rank",)


class Conclusion(models.TextChoices):
    LESION = "lesion"
    NO_LESION = "no_lesion"
    UNSURE = "unsure"


class SignOff(models.Model):
    """A pathologist's conclusion on a screened slide. It is no consensus, and trains nothing."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="sign_offs")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    conclusion = models.CharField(max_length=20, choices=Conclusion)
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    withdrawn_at = models.DateTimeField(null=True)
