"""Which workers are there. Each says so from a thread, busy or not."""

import os
import socket
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from webapp.jobs.models import Worker

BEAT_SECONDS = 5
SILENCE = timedelta(seconds=3 * BEAT_SECONDS)
GPU_FACTS = {"uuid": "uuid", "name": "name", "used_mb": "memory.used", "total_mb": "memory.total"}


def own_name() -> str:
    return f"{socket.gethostname()} {os.getpid()}"


def gpus() -> list[dict[str, str]]:
    """Those of this machine, from NVIDIA's own program, which spares importing torch."""
    asking = ["nvidia-smi", f"--query-gpu={','.join(GPU_FACTS.values())}", "--format=csv,noheader,nounits"]
    try:
        lines = subprocess.run(asking, capture_output=True, text=True, check=True, timeout=10).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return []
    return [dict(zip(GPU_FACTS, line.split(", "), strict=False)) for line in lines]


def present() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE)


def served_queues() -> set[str]:
    return {queue for queues in present().values_list("queues", flat=True) for queue in queues}


def announce(queues: Sequence[str], gpu_uuid: str = "") -> None:
    """The sweeper is the one with no queue."""

    def beat() -> None:
        while True:
            gpu = next((each for each in gpus() if each["uuid"] == gpu_uuid), None) if gpu_uuid else None
            facts: dict[str, Any] = {"queues": list(queues), "gpu": gpu, "seen_at": timezone.now()}
            with suppress(Error):
                Worker.objects.update_or_create(name=own_name(), defaults=facts)
            connection.close()
            time.sleep(BEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()
