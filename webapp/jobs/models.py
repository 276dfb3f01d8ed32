from django.db import models

from webapp.centers.models import User
from webapp.studies.models import Study

LEAST_PROGRESS_FOR_ESTIMATE = 0.03


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Priority(models.IntegerChoices):
    URGENT = 0
    USUAL = 1
    ARRIVAL = 2
    ARCHIVE = 3


class Job(models.Model):
    """The row is the truth; a message to a worker is only a nudge."""

    kind = models.CharField(max_length=30)
    queue = models.CharField(max_length=20, blank=True)  # blank where its parts do the work
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.USUAL)
    whole = models.ForeignKey("self", models.PROTECT, null=True, related_name="parts", db_index=False)
    title = models.CharField(max_length=300)
    study = models.ForeignKey(Study, models.PROTECT, related_name="jobs")
    created_by = models.ForeignKey(User, models.PROTECT, null=True)
    parameters = models.JSONField()

    state = models.CharField(max_length=20, choices=JobState, default=JobState.QUEUED)
    claim = models.UUIDField(null=True)
    worker = models.CharField(max_length=300, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    progress_before = models.FloatField(default=0)  # when it was last resumed
    step = models.CharField(max_length=200, blank=True)
    curve = models.JSONField(default=list)  # of training, as it goes
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    nudged_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = (
            models.Index(fields=["state", "queue", "priority", "id"]),
            models.Index(fields=["whole", "state"]),
            models.Index(fields=["study", "-id"], condition=models.Q(whole=None), name="whole_jobs"),
        )

    @property
    def seconds_left(self) -> float | None:
        made = self.progress - self.progress_before
        is_measurable = self.state == JobState.RUNNING and made > (LEAST_PROGRESS_FOR_ESTIMATE if self.queue else 0)
        if not (is_measurable and self.started_at and self.heartbeat_at):
            return None
        return (self.heartbeat_at - self.started_at).total_seconds() * (1 - self.progress) / made


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    at = models.DateTimeField(auto_now_add=True)
    message = models.TextField()

    class Meta:
        ordering = ("id",)


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField()
    gpu = models.JSONField(null=True)
    seen_at = models.DateTimeField()
