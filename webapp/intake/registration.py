"""Taking in one slide: it goes in whole or not at all, and doing it twice changes nothing."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from ml.disk import reporting_a_full_disk
from ml.errors import InvalidInput
from ml.slides.examination import Examined, examine, have_same_bytes
from webapp.centers.audit import record
from webapp.centers.models import Center, User
from webapp.intake.models import Outcome
from webapp.intake.outline_import import import_outlines
from webapp.intake.rows import Row
from webapp.slides.cases import put_in_case, reserve_for_testing
from webapp.slides.files import attach, file_problem, require_same_scan
from webapp.slides.listing import add_to_study, save_slide
from webapp.slides.models import Shelf, Slide
from webapp.slides.services import describe
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study

UNASSIGNED = "unassigned"  # the center of slides for which none was stated; a later import moves them out


@dataclass(frozen=True)
class Report:
    file: str
    outcome: Outcome
    message: str = ""
    slide: Slide | None = None
    line: int | None = None


@dataclass(frozen=True)
class Recognised:
    """A file, and the slide that it already is, if any."""

    slide: Slide | None
    examined: Examined | None = None  # None where the slide keeps the file that it has
    is_duplicate: bool = False


def recognise(center_slug: str, path: Path) -> Recognised:
    """The slow part, which needs no transaction. Slides of other centers are never compared."""
    if str(path).encode(errors="replace").decode() != str(path):
        raise InvalidInput("The file's name is not UTF-8 text. Rename it.")
    if known := Slide.objects.filter(path=str(path)).first():
        if known.case.center.slug not in (center_slug, UNASSIGNED):
            raise InvalidInput(f"The file already belongs to the center “{known.case.center.slug}”.")
        if not file_problem(known):
            return Recognised(known)
        require_same_scan(known, examined := examine(path))
        return Recognised(known, examined)
    examined = examine(path)
    for twin in Slide.objects.filter(fingerprint=examined.fingerprint, case__center__slug=center_slug):
        if file_problem(twin):
            return Recognised(twin, examined)
        if have_same_bytes(twin.files, examined.parts):
            return Recognised(twin, is_duplicate=True)
    return Recognised(None, examined)


@dataclass
class Intake:
    """One import's settings."""

    actor: User | None
    study: Study
    scratch: Path  # a slide that lies here is kept by Lamina; any other stays where it is
    approved: bool = False
    exhaustive: bool = False
    saving: Callable[[], AbstractContextManager[None]] = transaction.atomic
    reports: list[Report] = field(default_factory=list)

    def report(self, report: Report) -> None:
        self.reports.append(report)

    def take(self, name: str, row: Row, center: Callable[[], Center], found: Recognised, outlines: Path | None) -> None:
        if found.slide and found.slide.shelf == Shelf.BIN:
            self.report(Report(name, Outcome.SKIPPED, f"{found.slide.name} is in the bin.", line=row.line))
            return
        slide = found.slide or Slide()
        with self.saving(), reporting_a_full_disk():
            try:
                changes = self._store(slide, row, center(), found)
                remarks: list[str] = []
                changes += self._join_study(slide, row, outlines, remarks)
                if changes:
                    record(self.actor, "slide imported", study=self.study.pk, slide=slide.pk)
                self.report(_report(name, row, slide, found, changes, remarks))
            except BaseException:
                if found.slide is None and slide.pk:
                    shutil.rmtree(slide.folder, ignore_errors=True)
                raise

    def _store(self, slide: Slide, row: Row, center: Center, found: Recognised) -> list[str]:
        changes = []
        if not slide.pk:
            assert found.examined
            opened = found.examined.slide
            slide.width_px, slide.height_px, slide.mpp = opened.width_px, opened.height_px, opened.mpp
            put_in_case(self.actor, slide, center, row.patient)
            slide.save()
            shutil.rmtree(slide.folder, ignore_errors=True)  # left by a transaction that never committed
        else:
            slide.refresh_from_db(from_queryset=Slide.objects.select_for_update().filter(shelf=Shelf.IN_USE))
            patient = row.patient or slide.case.patient_number
            if slide.case.patient_key not in ("", patient.casefold()):
                raise InvalidInput(f"The same slide was imported for another patient, as {slide.name}.")
            if (center, patient.casefold()) != (slide.case.center, slide.case.patient_key):
                put_in_case(self.actor, slide, center, patient)
                changes.append("patient set")
        stated = {"mpp": row.mpp, "stain": row.text("stain"), "diagnosis": row.text("diagnosis")}
        if describe(slide, **{name: value for name, value in stated.items() if value}) and found.slide:
            changes.append("details updated")
        if found.examined:
            attach(slide, found.examined, keep=found.examined.parts[0].is_relative_to(self.scratch))
            changes += ["relinked"] if found.slide else []
        if changes or found.examined:
            save_slide(slide)
        return changes

    def _join_study(self, slide: Slide, row: Row, outlines: Path | None, remarks: list[str]) -> list[str]:
        study_slide, is_added = add_to_study(slide, self.study)
        changes = ["added"] if is_added else []
        if row.is_test is False and slide.case.is_test:
            raise InvalidInput(f"{slide.case.pseudonym} is a test patient, and stays one. Write “test” as the split.")
        if row.is_test and not slide.case.is_test:
            require_role(self.actor, self.study, Role.ADMIN)
            reserve_for_testing(self.actor, slide.case)
            changes.append("reserved for testing")
        # With no outline file, nothing is known of the slide: it must not pass for lesion-free.
        if outlines:
            made, noted = import_outlines(
                self.actor, study_slide, outlines, approved=self.approved, exhaustive=self.exhaustive
            )
            changes += made
            remarks += noted
        return changes


def _report(name: str, row: Row, slide: Slide, found: Recognised, changes: list[str], remarks: list[str]) -> Report:
    if "added" in changes:
        outcome = Outcome.ADDED
        changes += ["no patient"] * (not slide.case.patient_key) + ["scale unknown"] * (slide.mpp is None)
    else:
        outcome = Outcome.UPDATED if changes else Outcome.DUPLICATE if found.is_duplicate else Outcome.UNCHANGED
    changes += [f"the same as {slide.name}, so not stored again"] * found.is_duplicate
    return Report(name, outcome, ", ".join(changes + remarks), slide, row.line)
