"""How the installation is doing."""

import shutil
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.utils import timezone

from ml.disk import require_room
from webapp.centers.models import Center
from webapp.jobs.models import Job, JobState
from webapp.jobs.presence import present
from webapp.operations.processes import queues


def _write() -> None:
    require_room(settings.LAMINA_HOME, 0)
    TemporaryFile(dir=settings.LAMINA_HOME).close()


def _reach_broker() -> None:
    with current_app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0, timeout=2)


def readiness() -> dict[str, bool]:
    def passes(check: Callable[[], object]) -> bool:
        try:
            check()
        except Exception:
            return False
        return True

    return {"database": passes(Center.objects.exists), "storage": passes(_write), "broker": passes(_reach_broker)}


def status() -> dict[str, Any]:
    now, workers, disk = timezone.now(), list(present().order_by("name")), shutil.disk_usage(settings.LAMINA_HOME)
    unfinished = Job.objects.filter(state__in=[JobState.QUEUED, JobState.RUNNING]).values_list("queue", "state")
    jobs = {(queue, state): rest for queue, state, *rest in unfinished.annotate(Count("id"), Min("created_at"))}
    doing = dict(Job.objects.filter(state=JobState.RUNNING).values_list("worker", "title"))
    return {
        "database": connection.display_name,
        "checks": readiness(),
        "has_sweeper": any(not worker.queues for worker in workers),
        "disk": {"free_bytes": disk.free, "total_bytes": disk.total},
        "workers": [
            {"name": worker.name, "queues": worker.queues, "gpu": worker.gpu, "job": doing.get(worker.name)}
            for worker in workers
            if worker.queues
        ],
        "queues": [
            {
                "name": queue,
                "workers": sum(queue in worker.queues for worker in workers),
                "waiting": (waiting := jobs.get((queue, JobState.QUEUED), (0, now)))[0],
                "running": jobs.get((queue, JobState.RUNNING), (0,))[0],
                "longest_wait_seconds": (now - waiting[1]).total_seconds(),
            }
            for queue in queues()
        ],
    }
