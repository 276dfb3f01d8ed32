"""Keeping a backup and the removal of stored files apart."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from filelock import FileLock, Timeout

from webapp.centers.errors import Conflict


@contextmanager
def files_held(wait_seconds: float) -> Iterator[None]:
    try:
        with FileLock(settings.LAMINA_HOME / "backup.lock", timeout=wait_seconds):
            yield
    except Timeout as error:
        raise Conflict("A backup is being made. Try again when it is done.") from error
