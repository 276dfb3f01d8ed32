"""Files that arrive in pieces, and wait to be imported."""

import fcntl
import os
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ml.disk import reporting_a_full_disk, require_room
from ml.errors import InvalidInput
from ml.slides.archives import LARGEST_FILE_BYTES, MOST_ENTRIES, safe_relative_path
from webapp.centers.errors import Conflict, NotAllowed, TooLarge
from webapp.centers.models import User
from webapp.intake.models import Upload
from webapp.jobs.services import UNFINISHED
from webapp.studies.models import Study

PIECE_BYTES = 2**20
LIFETIME = timedelta(days=7)


def idle_uploads() -> QuerySet[Upload]:
    """Those that no import is working on."""
    return Upload.objects.exclude(batch__job__state__in=UNFINISHED)


def waiting_uploads(user: User, study: Study) -> QuerySet[Upload]:
    return idle_uploads().filter(user=user, study=study).order_by("name")


@transaction.atomic
def begin(user: User, study: Study, name: str, length: int, modified: str) -> Upload:
    """A new upload, or the one that this same file began earlier."""
    if user.center is None and not user.is_superuser:
        raise NotAllowed("Slides belong to a center, and you are in none. Ask a site admin.")
    if length > LARGEST_FILE_BYTES:
        raise TooLarge(f"A file may be at most {LARGEST_FILE_BYTES // 10**9} GB.")
    name, modified, own = str(safe_relative_path(name)), modified[:100], user.uploads.filter(study=study)
    if earlier := own.filter(name=name).first():
        if (earlier.length, earlier.modified) != (length, modified):
            raise InvalidInput("Another file of this name is waiting. Add or remove that one first.")
        return earlier
    if own.count() >= MOST_ENTRIES:
        raise TooLarge(f"At most {MOST_ENTRIES:,} files may wait. Add or remove them first.")
    upload = Upload.objects.create(user=user, study=study, name=name, length=length, modified=modified)
    with reporting_a_full_disk():
        upload.file.parent.mkdir(mode=0o700, exist_ok=True)
        require_room(upload.file.parent, length)
        upload.file.touch()
    return upload


def append(upload: Upload, offset: int, size: int, read: Callable[[int], bytes]) -> None:
    """Store `size` more bytes, or as many as come before the connection drops."""
    if offset != upload.offset:
        raise Conflict(f"The upload is at byte {upload.offset}.")
    if offset + size > upload.length:
        raise TooLarge("This is more than the length that the upload stated.")
    Upload.objects.filter(pk=upload.pk).update(touched_at=timezone.now())
    with reporting_a_full_disk(), open(os.open(upload.file, os.O_WRONLY | os.O_APPEND), "wb") as file:
        while piece := read(PIECE_BYTES):
            require_room(upload.file.parent, len(piece))
            # Locked for one piece only, so that a connection which died unnoticed cannot block the one that resumes.
            fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_size != offset:
                raise Conflict("The upload went on over another connection.")
            offset += file.write(piece)
            file.flush()
            fcntl.flock(file, fcntl.LOCK_UN)
        os.fsync(file.fileno())


def remove(uploads: Iterable[Upload]) -> None:
    for upload in list(uploads):
        upload.file.unlink(missing_ok=True)
        upload.delete()


def remove_abandoned() -> None:
    remove(idle_uploads().filter(touched_at__lt=timezone.now() - LIFETIME))
