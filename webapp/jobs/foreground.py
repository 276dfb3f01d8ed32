"""What the `lamina` commands share: a ready database, a progress bar, --json and one-line errors."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from ml.errors import LaminaError
from ml.progress import Curve
from webapp.jobs.models import Job, JobState
from webapp.jobs.running import claim, claim_first
from webapp.jobs.services import cancel_with_parts


def prepare_database() -> None:
    with FileLock(settings.LAMINA_HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("createcachetable")
            call_command("migrate", verbosity=0)


class ProgressBar:
    """Progress on standard error, drawn less often where that is a log."""

    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None

    def advance(self, fraction: float, step: str) -> None:
        if self._bar is None:
            layout = "{percentage:3.0f}%|{bar:25}| {elapsed}, {remaining} left  {desc}"
            pause = 0.2 if sys.stderr.isatty() else 10
            self._bar = tqdm(
                total=1, bar_format=layout, leave=False, smoothing=0, miniters=0, mininterval=pause, delay=pause
            )
        self._bar.set_description_str(step, refresh=False)
        self._bar.update(min(fraction, 0.9999) - self._bar.n)

    def log(self, message: str) -> None:
        tqdm.write(message, sys.stderr)

    def plot(self, curve: Curve) -> None:
        pass  # the log has its figures

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@dataclass(frozen=True)
class Outcome:
    value: Any  # what --json prints
    text: str
    failures: list[str] = field(default_factory=list)  # of single files, when the rest was done


class LaminaCommand(BaseCommand):
    requires_system_checks = ()
    suppressed_base_arguments = {  # noqa: RUF012
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip
    needs_database = True
    progress: ProgressBar

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON value")

    def perform(self, options: dict[str, Any]) -> Outcome:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        self.progress = ProgressBar()
        try:
            with redirect_stdout(sys.stderr):  # libraries that print must not spoil --json
                if self.needs_database:
                    prepare_database()
                outcome = self.perform(options)
        except OperationalError as error:
            cause = f"The database cannot be used: {' '.join(str(error).split())}"
            outcome = Outcome({"error": cause}, "", [cause])
        except (LaminaError, OSError) as error:
            outcome = Outcome({"error": str(error)}, "", [str(error)])
        except KeyboardInterrupt:
            outcome = Outcome({"error": "Interrupted."}, "", ["Interrupted."])
        finally:
            self.progress.close()
        if output := json.dumps(outcome.value) if options["json"] else outcome.text:
            self.stdout.write(output)
        for failure in outcome.failures:
            self.stderr.write(f"Error: {failure}")
        if outcome.failures:
            raise SystemExit(1)

    def run_job(self, submit: Callable[[], Job | None]) -> Any:
        """Run the job, if `submit` makes one, here: claimed before any worker can see it, and return its result."""
        with transaction.atomic():
            run = claim(job.pk, self.progress) if (job := submit()) and job.queue else None
        if job is None:
            return None
        if run:
            run.execute()
        else:
            self._run_parts(job)
        job.refresh_from_db()
        self.progress.close()
        if job.state != JobState.SUCCEEDED:
            raise LaminaError(job.error or f"The job is {job.state}.")
        return job.result

    def _run_parts(self, job: Job) -> None:
        """Workers may be helping."""
        try:
            job.refresh_from_db()
            while job.state in (JobState.QUEUED, JobState.RUNNING):
                self.progress.advance(job.progress, job.step)
                if part := claim_first(job.parts.filter(state=JobState.QUEUED)):
                    part.execute()
                else:
                    time.sleep(0.2)
                job.refresh_from_db()
        except KeyboardInterrupt:
            cancel_with_parts(job)
            raise
