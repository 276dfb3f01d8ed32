import os
import tempfile
import warnings
from pathlib import Path
from typing import Any

from celery import current_app
from django.core.management import BaseCommand, CommandError, CommandParser
from filelock import FileLock, Timeout

from webapp.jobs.foreground import prepare_database
from webapp.jobs.presence import announce, gpus
from webapp.jobs.tasks import wake
from webapp.operations.processes import model_queues, queues

NICENESS = 10  # so that tiles stay quick while a model trains


class Command(BaseCommand):
    help = "Run one worker, which does one job at a time."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queues", help=f"some of {','.join(queues())} (default: all, or with --gpu all that use one)"
        )
        parser.add_argument("--gpu", type=int, metavar="N", help="use this GPU, which then takes no other worker")

    def handle(self, *args: Any, **options: Any) -> None:
        served = model_queues() if options["gpu"] is not None else queues()
        served = [name.strip().lower() for name in options["queues"].split(",")] if options["queues"] else served
        if unknown := set(served) - set(queues()):
            raise CommandError(f"There is no queue “{unknown.pop()}”. Queues: {', '.join(queues())}.")
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu = "" if options["gpu"] is None else self._reserve(options["gpu"])
        os.nice(NICENESS)
        prepare_database()
        announce(served, gpu)
        for queue in served:
            wake(queue)
        warnings.filterwarnings("ignore", "You're running the worker with superuser")  # about pickles, which it refuses
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        current_app.worker_main(["--quiet", "worker", f"--queues={','.join(served)}", *alone])

    def _reserve(self, number: int) -> str:
        if not 0 <= number < len(found := gpus()):
            raise CommandError(f"There is no GPU {number}: nvidia-smi lists {len(found)}.")
        self._lock = FileLock(Path(tempfile.gettempdir(), f"lamina-{found[number]['uuid']}.lock"), timeout=0)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise CommandError(f"GPU {number} has a worker already.") from error
        return found[number]["uuid"]
