"""The room that storing anything takes."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ml.errors import DiskFull

SPARE_BYTES = 2**29  # left free, so that the database can still be written
DISK_FULL = "The server's disk is too full for this. Ask its operator to make room, and try again."


def is_full(folder: Path, size: int = 0) -> bool:
    return shutil.disk_usage(folder).free < size + SPARE_BYTES


def require_room(folder: Path, size: int) -> None:
    if is_full(folder, size):
        raise DiskFull(DISK_FULL)


@contextmanager
def reporting_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFull(DISK_FULL) from error
        raise
