from functools import cached_property
from typing import Any

from rest_framework import serializers

from webapp.jobs.models import Job, JobState, LogLine
from webapp.jobs.presence import served_queues


class CurvePointSerializer(serializers.Serializer[Any]):
    step = serializers.IntegerField()
    training_loss = serializers.FloatField()
    validation_loss = serializers.FloatField()


class JobSerializer(serializers.ModelSerializer[Job]):
    seconds_left = serializers.FloatField(allow_null=True)
    lacks_worker = serializers.SerializerMethodField(help_text="It waits, and no worker that could take it is running.")
    curve = CurvePointSerializer(many=True)
    created_by = serializers.CharField(source="created_by.display_name", allow_null=True)

    class Meta:
        model = Job
        fields = read_only_fields = (
            "id", "kind", "title", "state", "progress", "step", "seconds_left", "attempts", "result", "error",
            "lacks_worker", "curve", "created_by", "created_at", "started_at", "finished_at",
        )  # fmt: skip

    @cached_property
    def _served(self) -> set[str]:
        return served_queues()

    def get_lacks_worker(self, job: Job) -> bool:
        if job.state not in (JobState.QUEUED, JobState.RUNNING) or (job.queue and job.state == JobState.RUNNING):
            return False
        waiting = job if job.queue else job.parts.filter(state=JobState.QUEUED).first()
        return bool(waiting and waiting.queue not in self._served)


class LogLineSerializer(serializers.ModelSerializer[LogLine]):
    class Meta:
        model = LogLine
        fields = ("id", "at", "message")
