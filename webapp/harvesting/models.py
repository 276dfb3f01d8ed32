from django.db import models

from webapp.centers.models import User
from webapp.detectors.models import TrainedModel
from webapp.jobs.models import Job
from webapp.screening.models import Finding, Region
from webapp.slides.models import StudySlide


class Judgement(models.TextChoices):
    FALSE_ALARM = "false_alarm"
    LESION = "lesion"
    OTHER_LESION = "other_lesion"
    UNSURE = "unsure"


class Candidate(Region):
    """Tissue that may be a hard negative. Once judged a false alarm, it serves every model of its study."""

    study_slide = models.ForeignKey(StudySlide, models.CASCADE, related_name="candidates")
    model = models.ForeignKey(TrainedModel, models.PROTECT, related_name="+")  # that raised the alarm
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")  # none: it is a dismissed finding
    finding = models.OneToOneField(Finding, models.SET_NULL, null=True, related_name="+")
    judgement = models.CharField(max_length=20, choices=Judgement, blank=True)
    judged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_unseen = models.BooleanField(default=False)  # accepted in bulk

    class Meta:
        indexes = (models.Index(fields=["judgement", "-score"]),)
