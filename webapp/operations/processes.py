"""The command lines of the web server and of the workers."""

import os
import sys

from django.conf import settings

from webapp.jobs.presence import gpus

LIGHT_QUEUE = "intake"
PYTHON = [sys.executable, "-m"]


def queues() -> list[str]:
    return sorted({queue for queue, _ in settings.JOB_KINDS.values()})


def model_queues() -> list[str]:
    return [queue for queue in queues() if queue != LIGHT_QUEUE]


def web_server(address: str, processes: int | None = None) -> list[str]:
    return [
        *PYTHON, "gunicorn", "webapp.config.wsgi", f"--bind={address}", "--preload", "--threads=4", "--keep-alive=30",
        f"--workers={processes or min(os.cpu_count() or 1, 8)}", "--graceful-timeout=7", "--log-level=warning",
        "--no-control-socket",
    ]  # fmt: skip


def workers() -> dict[str, list[str]]:
    """For this machine. Beside GPUs, a CPU screens too, so that an urgent slide does not wait for a training."""
    on_gpus = {f"worker of GPU {number}": [f"--gpu={number}"] for number in range(len(gpus()))}
    on_cpus = {
        f"{queue} worker": [f"--queues={queue}"] for queue in ([LIGHT_QUEUE, "screening"] if on_gpus else queues())
    }
    return {name: [*PYTHON, "django", "worker", *options] for name, options in (on_gpus | on_cpus).items()}
