"""Restoring a backup, of this or any earlier version, into an empty installation on either database."""

import json
import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from ml.errors import InvalidInput
from ml.progress import Progress, Stage
from ml.slides.archives import safe_relative_path
from webapp.centers.audit import record
from webapp.centers.errors import Conflict
from webapp.centers.models import AuditEvent, Center, User, WelcomeLink
from webapp.jobs.foreground import prepare_database
from webapp.jobs.models import Job, JobState
from webapp.jobs.services import UNFINISHED
from webapp.operations import tables
from webapp.operations.backup import FILES, FORMAT, MANIFEST, STORED, checksum
from webapp.slides.files import file_problem
from webapp.slides.models import Shelf, Slide
from webapp.studies.models import Study


def restore(folder: Path, progress: Progress) -> dict[str, Any]:
    home = settings.LAMINA_HOME
    has_rows = any(model._base_manager.exists() for model in (User, Center, Study, AuditEvent))
    if has_rows or any(any((home / name).glob("*")) for name in STORED):
        raise Conflict(
            "This installation is not empty. Restore into a new LAMINA_HOME and, if you use one, a new database."
        )
    manifest, targets = _verified(folder, Stage(progress, 0, 0.3))
    WelcomeLink.objects.all().delete()
    for target in targets:
        MigrationExecutor(connection).migrate([target])
    then = tables.tables_in(MigrationExecutor(connection).loader.project_state(targets).apps)
    files = [Path(name).relative_to(FILES) for name in manifest["checksums"] if Path(name).is_relative_to(FILES)]
    try:
        for number, name in enumerate(files):
            progress.advance(0.3 + 0.3 * number / len(files), "Copying files")
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / FILES / name, home / name)
        (home / "secret_key").chmod(0o600)
        with transaction.atomic():
            for number, table in enumerate(then):
                progress.advance(0.6 + 0.4 * number / len(then), "Filling the database")
                tables.load(table, folder / tables.file_of(table))
    except BaseException:
        for part in STORED:
            shutil.rmtree(home / part, ignore_errors=True)
        raise
    prepare_database()
    for part in STORED:
        (home / part).mkdir(exist_ok=True)
        (home / part).chmod(0o700)
    Job.objects.filter(state__in=UNFINISHED).update(state=JobState.CANCELLED, step="", finished_at=timezone.now())
    record(None, "backup restored", made_at=manifest["made_at"])
    slides = Slide.objects.exclude(shelf=Shelf.PURGED).order_by("name")
    return {
        "slides": slides.count(),
        "slides_missing": [slide.name for slide in slides.iterator() if file_problem(slide)],
    }


def _verified(folder: Path, progress: Progress) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """The manifest, and the migrations that the database had."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        targets = [(app, name) for app, name in manifest["migrations"]]
        is_known, checksums = manifest["format"] == FORMAT, dict(manifest["checksums"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InvalidInput(f"{folder} holds no finished backup: {MANIFEST} is missing or damaged.") from error
    loader = MigrationExecutor(connection).loader
    if not is_known or any(target not in loader.graph.nodes for target in targets):
        raise InvalidInput("A later version of Lamina made this backup. Upgrade first.")
    needed = [str(tables.file_of(table)) for table in tables.tables_in(loader.project_state(targets).apps)]
    for number, name in enumerate(names := dict.fromkeys([f"{FILES}/secret_key", *needed, *checksums])):
        progress.advance(number / len(names), "Verifying checksums")
        if not (path := folder / safe_relative_path(name)).is_file() or checksum(path) != checksums.get(name):
            raise InvalidInput(f"The backup is damaged: {name} is missing or has changed. Nothing was restored.")
    return manifest, targets
