"""Jobs that are made of parts. Each part is a job that any worker may take; the whole only sums them up."""

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from webapp.jobs.models import Job, JobState, LogLine


def locked(whole_id: int) -> Job:
    """Whoever changes several parts locks the whole first."""
    return Job.objects.select_for_update(no_key=True).get(pk=whole_id)


def report_failure(job: Job, error: str) -> None:
    if job.whole_id:
        LogLine.objects.create(job_id=job.whole_id, message=f"{job.title} failed. {error}")


@transaction.atomic
def sum_up(whole_id: int) -> None:
    whole, now = locked(whole_id), timezone.now()
    counts = dict(whole.parts.values_list("state").annotate(Count("id")))
    done, failed, total = counts.get(JobState.SUCCEEDED, 0), counts.get(JobState.FAILED, 0), sum(counts.values())
    whole.progress, whole.result = (done + failed) / total, {"slides": done, "failed": failed}
    whole.step, whole.heartbeat_at = f"{done:,} of {total:,} done" + f", {failed:,} failed" * bool(failed), now
    if whole.state == JobState.QUEUED and (whole.progress > whole.progress_before or JobState.RUNNING in counts):
        whole.state, whole.started_at = JobState.RUNNING, now
    if done + failed + counts.get(JobState.CANCELLED, 0) == total and whole.state != JobState.CANCELLED:
        whole.state, whole.finished_at = JobState.SUCCEEDED if done else JobState.FAILED, now
        whole.error = f"{failed:,} of {total:,} failed. The log says why." * bool(failed)
    whole.save()
