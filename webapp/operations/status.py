"""How the installation is doing."""

import shutil
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from ml.slides.archives import require_room
from webapp.centers.models import Center
from webapp.jobs.models import Job, JobState
from webapp.jobs.presence import present
from webapp.operations.processes import queues
from webapp.slides.models import Shelf, Slide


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


def _gauge(name: str, about: str, label: str, values: dict[str, Any]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"lamina_{name}", about, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], float(value))
    return gauge


class Metrics(Collector):
    """All from the database, so that any web process gives the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        found = status()
        yield _gauge("up", "Whether a part works.", "part", found["checks"] | {"sweeper": found["has_sweeper"]})
        yield _gauge(
            "disk_bytes",
            "Of LAMINA_HOME.",
            "kind",
            {kind: found["disk"][f"{kind}_bytes"] for kind in ("free", "total")},
        )
        for name in ("workers", "waiting", "running", "longest_wait_seconds"):
            yield _gauge(
                f"queue_{name}", f"A queue's {name}.", "queue", {each["name"]: each[name] for each in found["queues"]}
            )
        cards = [worker["gpu"] for worker in found["workers"] if worker["gpu"] and worker["gpu"]["used_mb"].isdecimal()]
        yield _gauge(
            "gpu_used_bytes",
            "Of a GPU's memory.",
            "gpu",
            {card["uuid"]: int(card["used_mb"]) * 2**20 for card in cards},
        )
        yield _gauge(
            "jobs",
            "All there have been; each screened slide is one.",
            "state",
            dict(Job.objects.exclude(queue="").values_list("state").annotate(Count("id"))),
        )
        slides = Slide.objects.filter(shelf=Shelf.IN_USE).values_list("case__center__slug").annotate(Count("id"))
        yield _gauge("slides", "In use.", "center", dict(slides))


def metrics() -> bytes:
    (registry := CollectorRegistry()).register(Metrics())
    return generate_latest(registry)
