"""The installation's status, for Prometheus."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from webapp.jobs.models import Job
from webapp.operations.status import status
from webapp.slides.models import Shelf, Slide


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
