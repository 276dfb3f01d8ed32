from celery import shared_task
from celery.worker import state

from webapp.jobs.models import Job, JobState
from webapp.jobs.running import claim_first


@shared_task
def take_jobs(queue: str) -> None:
    """A message names no job: the rows say which is most urgent."""
    waiting, is_first = Job.objects.filter(state=JobState.QUEUED, queue=queue), True
    while state.should_stop is None and (run := claim_first(waiting)):
        if is_first and waiting.exists():
            take_jobs.apply_async((queue,), queue=queue)  # so that one more worker joins in
        is_first = False
        run.execute()
