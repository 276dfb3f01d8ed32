"""Recovery, from outside the workers, of jobs whose worker died or whose message was lost."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from webapp.jobs.models import Job, JobState, LogLine, Worker
from webapp.jobs.parts import report_failure, sum_up
from webapp.jobs.services import UNFINISHED, nudge

SILENCE = timedelta(seconds=20)
NUDGE_AGAIN = timedelta(seconds=20)
MOST_ATTEMPTS = 3


def sweep() -> None:
    with transaction.atomic():
        now = timezone.now()
        for job in (
            Job.objects.select_for_update(skip_locked=True)
            .filter(state=JobState.RUNNING, heartbeat_at__lt=now - SILENCE)
            .exclude(queue="")
        ):
            job.claim, job.step = None, ""
            if job.attempts < MOST_ATTEMPTS:
                job.state = JobState.PAUSED if job.whole and job.whole.state == JobState.PAUSED else JobState.QUEUED
                LogLine.objects.create(
                    job=job.whole or job,
                    message=f"The worker stopped. {job.title if job.whole else 'The job'} will be taken up again.",
                )
                nudge(job)
            else:
                job.state, job.finished_at = JobState.FAILED, now
                job.error = (
                    f"The worker stopped during each of {job.attempts} attempts. It may lack memory or the database."
                )
                report_failure(job, job.error)
            job.save()
    for queue in {queue for queue, _ in settings.JOB_KINDS.values()}:
        first = Job.objects.filter(state=JobState.QUEUED, queue=queue).order_by("priority", "id").first()
        if first and first.nudged_at < now - NUDGE_AGAIN:
            nudge(first)
    for whole in Job.objects.filter(state__in=[JobState.QUEUED, JobState.RUNNING], queue="").values_list(
        "pk", flat=True
    ):
        sum_up(whole)
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    for folder in settings.LAMINA_HOME.glob("scratch/[0-9]*"):
        if not Job.objects.filter(pk=int(folder.name), state__in=UNFINISHED).exists():
            shutil.rmtree(folder, ignore_errors=True)
