"""Importing the files that a manifest gives by their paths, as the operator does. One bad row stops nothing."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from ml.errors import InvalidInput, LaminaError
from ml.progress import Progress
from ml.slides.discovery import the_slide_in
from webapp.centers.models import Center
from webapp.centers.services import create_center, short_name
from webapp.intake.models import Outcome
from webapp.intake.registration import Intake, Report, recognise
from webapp.intake.rows import Row, only_row, split_conflicts


def import_rows(intake: Intake, rows: list[Row], folder: Path, center: str | None, progress: Progress) -> None:
    """Paths count from `folder`, and `center` is for rows that name none."""

    def path_in(row: Row, column: str) -> Path:
        return (folder / row.path(column)).resolve()

    conflicts, by_file = split_conflicts(rows), defaultdict(list)
    for row in rows:
        with suppress(InvalidInput):  # reported below
            by_file[path_in(row, "slide")].append(row)
    for number, row in enumerate(rows):
        progress.advance(number / len(rows), f"Importing slide {number + 1} of {len(rows)}")
        name = row.cells.get("slide", "")
        try:
            if row.line in conflicts:
                raise InvalidInput(conflicts[row.line])
            only_row(by_file[path_in(row, "slide")])
            owner = row.text("center") or center or row.required("center")
            outlines = path_in(row, "annotations") if row.text("annotations") else None
            with the_slide_in(path_in(row, "slide"), intake.scratch) as path:
                intake.take(name, row, partial(center_called, owner), recognise(short_name(owner), path), outlines)
        except LaminaError as error:
            intake.report(Report(name, Outcome.FAILED, str(error), line=row.line))


def center_called(name: str) -> Center:
    return Center.objects.filter(slug=short_name(name)).first() or create_center(None, name, name)
