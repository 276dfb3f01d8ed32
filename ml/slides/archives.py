"""Zip files of slides."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from ml.disk import reporting_a_full_disk, require_room
from ml.errors import InvalidInput

LARGEST_FILE_BYTES = 100 * 10**9  # uploaded, or all of a zip unpacked
MOST_ENTRIES = 20_000
LARGEST_RATIO, RATIO_FREE_BYTES = 100, 10**8  # slides are compressed already


def safe_relative_path(name: str) -> PurePosixPath:
    """A name from a zip or a browser, which must stay inside the folder that it is put in."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or not path.parts or ".." in path.parts or name[1:3] in (":/", ":\\"):
        raise InvalidInput("A file's path leads outside its folder.")
    if "\0" in name or len(name) > 500 or any(len(part.encode(errors="replace")) > 255 for part in path.parts):
        raise InvalidInput("A file's name is too long, or holds a character that no name may.")
    return path


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[PurePosixPath, zipfile.ZipInfo]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
            size = sum(entry.file_size for entry in entries)
            if len(entries) > MOST_ENTRIES:
                raise InvalidInput(f"A zip may hold at most {MOST_ENTRIES:,} files.")
            if size > min(LARGEST_FILE_BYTES, max(RATIO_FREE_BYTES, LARGEST_RATIO * path.stat().st_size)):
                limit = f"{LARGEST_FILE_BYTES // 10**9} GB, and to {LARGEST_RATIO} times its own size"
                raise InvalidInput(f"The zip is too large: it may unpack to at most {limit}.")
            named = {safe_relative_path(entry.filename): entry for entry in entries}
            if len(named) < len(entries):
                raise InvalidInput("The zip holds two files of one name.")
            yield archive, named
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError, FileExistsError, NotADirectoryError) as error:
        raise InvalidInput("The zip is cut off or damaged.") from error
    except RuntimeError as error:
        raise InvalidInput("The zip has a password, or a compression that cannot be read. Send its folder.") from error


def names_in_zip(path: Path) -> list[PurePosixPath]:
    with _opened(path) as (_, entries):
        return list(entries)


def unpack(path: Path, folder: Path) -> None:
    """Into a new folder, which is gone again if anything fails."""
    folder.mkdir(parents=True)
    try:
        with _opened(path) as (archive, entries), reporting_a_full_disk():
            require_room(folder, sum(entry.file_size for entry in entries.values()))
            for name, entry in entries.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as packed, (folder / name).open("xb") as file:
                    shutil.copyfileobj(packed, file, 2**20)
    except BaseException:
        shutil.rmtree(folder)
        raise
