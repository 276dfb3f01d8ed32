"""Running a job: claim it, beat while it works, and record how it ended."""

import logging
import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, close_old_connections, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from ml.disk import DISK_FULL, is_full, require_room
from ml.errors import LaminaError
from ml.progress import Curve, Progress, Unwatched
from webapp.jobs.models import Job, JobState, LogLine
from webapp.jobs.parts import report_failure, sum_up
from webapp.jobs.presence import own_name

HEARTBEAT_SECONDS = 1.0
logger = logging.getLogger(__name__)


class ClaimLost(Exception):
    """The job was cancelled, or given to another worker."""


class Run:
    """One attempt at a job. It is the Progress that the job's work reports to."""

    def __init__(self, job: Job, watcher: Progress) -> None:
        self.job = job
        self.scratch: Path = scratch_of(job) / str(job.claim)
        self._watcher = watcher
        self._fraction, self._step = 0.0, "Starting"
        self._is_lost = False
        self._has_ended = threading.Event()

    def advance(self, fraction: float, step: str) -> None:
        if self._is_lost:
            raise ClaimLost
        self._fraction, self._step = fraction, step[:200]
        self._watcher.advance(fraction, step)

    def log(self, message: str) -> None:
        _reconnect()
        LogLine.objects.create(job_id=self.job.whole_id or self.job.pk, message=message)
        self._watcher.log(message)

    def plot(self, curve: Curve) -> None:
        _reconnect()
        self._own_row().update(curve=curve)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that happens only while this attempt holds the job."""
        _reconnect()
        with transaction.atomic():
            if not self._own_row().update(heartbeat_at=timezone.now()):
                raise ClaimLost
            yield

    def execute(self) -> None:
        heart = threading.Thread(target=self._beat, daemon=True)
        heart.start()
        try:
            require_room(settings.LAMINA_HOME, 0)
            self.scratch.mkdir(mode=0o700, parents=True)
            result = import_string(settings.JOB_KINDS[self.job.kind][1])(self)
            self._end(JobState.SUCCEEDED, result=result, progress=1)
        except ClaimLost:
            pass
        except KeyboardInterrupt:
            self._end(JobState.CANCELLED)
            raise
        except LaminaError as error:
            self._end(JobState.FAILED, error=str(error))
        except Exception as error:
            self._fail(error)
        finally:
            self._has_ended.set()
            heart.join()
            shutil.rmtree(self.scratch, ignore_errors=True)

    def _fail(self, error: Exception) -> None:
        if is_full(settings.LAMINA_HOME):  # each library has its own way of saying so
            self._end(JobState.FAILED, error=DISK_FULL)
        elif isinstance(error, OSError):
            self._end(JobState.FAILED, error=f"A file could not be read or written: {error.strerror}.")
        else:
            logger.exception("Job %s failed", self.job.pk)
            if not isinstance(error, OperationalError | InterfaceError):  # or else the sweeper has it tried again
                self._end(
                    JobState.FAILED, error=f"Unexpected {type(error).__name__}. The server's log has the details."
                )

    def _own_row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim, state=JobState.RUNNING)

    def _end(self, state: JobState, **fields: Any) -> None:
        _reconnect()
        if self._own_row().update(state=state, step="", finished_at=timezone.now(), **fields) and "error" in fields:
            report_failure(self.job, fields["error"])
        if self.job.whole_id:
            sum_up(self.job.whole_id)

    def _beat(self) -> None:
        while not self._has_ended.wait(HEARTBEAT_SECONDS):
            with suppress(Error):  # a busy or restarting database costs beats, not the job
                _reconnect()
                beat = {"heartbeat_at": timezone.now(), "progress": self._fraction, "step": self._step}
                self._is_lost = not self._own_row().update(**beat)
        connection.close()


def _reconnect() -> None:
    """The database may have restarted since this thread last used it."""
    if not connection.in_atomic_block:
        close_old_connections()


def scratch_of(job: Job) -> Path:
    return Path(settings.LAMINA_HOME, "scratch", str(job.pk))


def claim(job_id: int, watcher: Progress | None = None) -> Run | None:
    """Take a queued job, or None where the message was stale or another worker was first."""
    now, token = timezone.now(), uuid.uuid4()
    Job.objects.filter(pk=job_id, state=JobState.QUEUED).update(
        state=JobState.RUNNING,
        claim=token,
        worker=own_name(),
        attempts=F("attempts") + 1,
        started_at=now,
        heartbeat_at=now,
        progress=0,
    )
    job = Job.objects.filter(pk=job_id, claim=token).first()
    return Run(job, watcher or Unwatched()) if job else None


def claim_first(waiting: QuerySet[Job], watcher: Progress | None = None) -> Run | None:
    """The most urgent of some queued jobs."""
    while first := waiting.order_by("priority", "id").values_list("pk", flat=True).first():
        if run := claim(first, watcher):
            return run
    return None


def publish_folder(finished: Path, target: Path) -> None:
    """Make files appear at once. Call it in the transaction that creates the row whose id names `target`."""
    shutil.rmtree(target, ignore_errors=True)  # left by an attempt whose transaction never committed
    target.parent.mkdir(mode=0o700, exist_ok=True)
    finished.rename(target)
