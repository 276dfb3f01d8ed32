"""A backup: the database at one moment, the files that it names, and a checksum of each."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from ml.errors import InvalidInput
from ml.progress import Progress
from webapp.centers.audit import record
from webapp.centers.spreadsheets import csv_of
from webapp.detectors.models import TrainedModel
from webapp.jobs.storage import files_held
from webapp.operations import tables
from webapp.screening.models import Result
from webapp.slides.models import Shelf, Slide

FORMAT = 1
MANIFEST, OUTSIDE, FILES = "backup.json", "slides-outside.csv", "home"
STORED = {"models": TrainedModel, "results": Result, "slides": Slide}


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def back_up(folder: Path, progress: Progress) -> dict[str, Any]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInput(f"{folder} is not an empty folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)  # it holds patient numbers and the installation's key
    try:
        with files_held(wait_seconds=60):
            summary = _write(folder, progress)
    except BaseException:
        for part in (FILES, "database"):
            shutil.rmtree(folder / part, ignore_errors=True)
        (folder / OUTSIDE).unlink(missing_ok=True)
        raise
    record(None, "backup made")
    return summary


def _write(folder: Path, progress: Progress) -> dict[str, Any]:
    home, all_tables = settings.LAMINA_HOME, tables.tables_in(apps)
    (folder / "database").mkdir()
    with tables.snapshot():
        for number, table in enumerate(all_tables):
            progress.advance(0.3 * number / len(all_tables), "Copying the database")
            tables.dump(table, folder / tables.file_of(table))
        kept = [
            Path(name, str(pk))
            for name, model in STORED.items()
            for pk in model._base_manager.values_list("pk", flat=True)
        ]
        outside = list(
            Slide.objects.exclude(shelf=Shelf.PURGED)
            .filter(path__startswith="/")
            .order_by("name")
            .values_list("name", "path")
        )
    (folder / OUTSIDE).write_bytes(csv_of([("slide", "path"), *outside]))
    (folder / FILES).mkdir()
    shutil.copy2(home / "secret_key", folder / FILES)
    for number, part in enumerate(kept):
        progress.advance(0.3 + 0.5 * number / len(kept), "Copying files")
        if (home / part).exists():
            shutil.copytree(home / part, folder / FILES / part)
        elif part.parts[0] == "models":
            progress.log(f"The files of model {part.name} are missing.")
    files, checksums = sorted(path for path in folder.rglob("*") if path.is_file()), {}
    for number, path in enumerate(files):
        progress.advance(0.8 + 0.2 * number / len(files), "Taking checksums")
        checksums[str(path.relative_to(folder))] = checksum(path)
    manifest = {
        "format": FORMAT,
        "made_at": timezone.now().isoformat(),
        "migrations": [node for node in MigrationLoader(connection).graph.leaf_nodes() if node[0] in tables.APPS],
        "slides_outside": [name for name, _ in outside],
        "checksums": checksums,
    }
    os.sync()  # the manifest says that the rest is whole, so it reaches the disk last
    with (folder / MANIFEST).open("w") as file:
        json.dump(manifest, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    return {
        "files": len(files),
        "bytes": sum(path.stat().st_size for path in files),
        "slides_outside": manifest["slides_outside"],
    }
