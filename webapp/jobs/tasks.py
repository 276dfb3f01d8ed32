from contextlib import suppress

from celery import shared_task
from celery.worker import state
from django.db import close_old_connections
from kombu.exceptions import OperationalError

from webapp.jobs.models import Job, JobState
from webapp.jobs.running import claim_first


@shared_task
def take_jobs() -> None:
    """A message names no job: the rows say which is most urgent."""
    queues, is_first = list(take_jobs.app.amqp.queues.consume_from), True
    waiting = Job.objects.filter(state=JobState.QUEUED, queue__in=queues)
    while state.should_stop is None and (run := claim_first(waiting)):
        for queue in queues * is_first:
            if waiting.filter(queue=queue).exists():
                wake(queue)  # so that one more worker joins in
        is_first = False
        run.execute()
        close_old_connections()


def wake(queue: str) -> None:
    """If the broker is down, the sweeper sends the message again."""
    with suppress(OperationalError, OSError):
        take_jobs.apply_async(queue=queue)
