from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from webapp.centers.audit import record
from webapp.centers.errors import Conflict
from webapp.centers.models import User
from webapp.jobs.models import Job, JobState, Priority
from webapp.jobs.parts import locked, sum_up
from webapp.jobs.tasks import wake
from webapp.studies.access import require_role, studies_of
from webapp.studies.models import Role, Study

UNFINISHED = (JobState.QUEUED, JobState.RUNNING, JobState.PAUSED)


def jobs_of(user: User) -> QuerySet[Job]:
    """An admin's are all of the study's, and another member's those that they started."""
    return Job.objects.filter(
        Q(study__in=studies_of(user, Role.ADMIN)) | Q(study__in=studies_of(user), created_by=user), whole=None
    )


@transaction.atomic
def submit(actor: User | None, study: Study, kind: str, title: str, parameters: dict[str, Any]) -> Job:
    """A kind that has no work of its own is done by its parts, which the caller adds."""
    queue = settings.JOB_KINDS[kind][0] if kind in settings.JOB_KINDS else ""
    job = study.jobs.create(kind=kind, queue=queue, title=title[:300], created_by=actor, parameters=parameters)
    record(actor, "job submitted", study=study.pk, job=job.pk, kind=kind)
    nudge(job)
    return job


def add_parts(whole: Job, kind: str, parts: Iterable[tuple[str, dict[str, Any]]], priority: Priority) -> None:
    """Each by its title and parameters. The caller holds a transaction."""
    same = {"whole": whole, "study_id": whole.study_id, "kind": kind, "queue": settings.JOB_KINDS[kind][0]}
    state = JobState.PAUSED if whole.state == JobState.PAUSED else JobState.QUEUED
    made = (
        Job(title=title, parameters=parameters, priority=priority, state=state, **same) for title, parameters in parts
    )
    nudge(Job.objects.bulk_create(made, 1000)[0])
    sum_up(whole.pk)


def nudge(job: Job) -> None:
    """Tell a worker once the row is committed. If the message is lost, the sweeper sends another."""

    def send() -> None:
        if job.queue and Job.objects.filter(pk=job.pk, state=JobState.QUEUED).update(nudged_at=timezone.now()):
            wake(job.queue)

    transaction.on_commit(send, robust=True)


def _controlled(actor: User, job: Job) -> Job:
    if job.created_by != actor:
        require_role(actor, job.study, Role.ADMIN)
    return locked(job.pk)


@transaction.atomic
def cancel(actor: User, job: Job) -> None:
    """From here on the job saves nothing; its worker notices at the next heartbeat."""
    if _controlled(actor, job).state not in UNFINISHED:
        raise Conflict("The job has already ended.")
    cancel_with_parts(job)
    record(actor, "job cancelled", job=job.pk)


@transaction.atomic
def cancel_with_parts(job: Job) -> None:
    for some in (Job.objects.filter(pk=job.pk), job.parts):
        some.filter(state__in=UNFINISHED).update(state=JobState.CANCELLED, step="", finished_at=timezone.now())


@transaction.atomic
def pause(actor: User, job: Job) -> None:
    """Parts that have begun are finished."""
    if (job := _controlled(actor, job)).queue or job.state not in (JobState.QUEUED, JobState.RUNNING):
        raise Conflict("Only a screening that is under way can be paused.")
    job.parts.filter(state=JobState.QUEUED).update(state=JobState.PAUSED)
    Job.objects.filter(pk=job.pk).update(state=JobState.PAUSED)
    record(actor, "job paused", job=job.pk)


@transaction.atomic
def resume(actor: User, job: Job) -> None:
    if (job := _controlled(actor, job)).state != JobState.PAUSED:
        raise Conflict("The job is not paused.")
    _go_on(job, [JobState.PAUSED])
    record(actor, "job resumed", job=job.pk)


@transaction.atomic
def retry(actor: User, job: Job) -> None:
    """The parts that failed or were cancelled, and any that were paused."""
    again = [JobState.FAILED, JobState.CANCELLED]
    if not (job := _controlled(actor, job)).parts.filter(state__in=again).exists():
        raise Conflict("No part of the job has failed.")
    _go_on(job, [*again, JobState.PAUSED])
    record(actor, "job retried", job=job.pk)


def _go_on(whole: Job, states: list[JobState]) -> None:
    fresh = {"state": JobState.QUEUED, "error": "", "finished_at": None}
    whole.parts.filter(state__in=states).update(attempts=0, claim=None, **fresh)
    Job.objects.filter(pk=whole.pk).update(progress_before=1, **fresh)
    sum_up(whole.pk)
    Job.objects.filter(pk=whole.pk).update(progress_before=locked(whole.pk).progress)
    if first := whole.parts.filter(state=JobState.QUEUED).first():
        nudge(first)
