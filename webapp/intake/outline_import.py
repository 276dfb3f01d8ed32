"""Bringing a file's outlines onto a slide, so that doing it twice changes nothing."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from django.db.models import F

from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass
from ml.outlines.formats.marks import Mark, at
from ml.outlines.formats.reading import OutlineFile, read_outline_file
from ml.outlines.geometry import Shape, Spots
from ml.slides.opening import open_slide
from webapp.annotations.ledger import Ledger, ledger_of
from webapp.annotations.models import COMPLETE, Annotation
from webapp.annotations.review import open_round
from webapp.annotations.sight import Sight
from webapp.annotations.states import UNSETTLED, Action, State
from webapp.centers.audit import record
from webapp.centers.models import User
from webapp.slides.files import source_of
from webapp.slides.models import Slide, StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role

FROM_A_FILE, MANIFEST = "file-", "a manifest"  # no browser can name itself so
Drawn = tuple[str, Shape | Spots]


def marks_on(slide: Slide, file: OutlineFile) -> list[Mark]:
    source_of(slide)
    return file.placed_on(open_slide(slide.file))


def keyed(outlines: Iterable[Drawn]) -> dict[str, Drawn]:
    """By label and shape, since no file's ids can be trusted."""
    return {
        FROM_A_FILE + hashlib.sha256(label.encode() + shape.normalize().wkb).hexdigest()[:40]: (label, shape)
        for label, shape in outlines
    }


def imported_before(ledger: Ledger) -> dict[str, Annotation]:
    return {item.key: item for item in ledger.sight.annotations.filter(key__startswith=FROM_A_FILE)}


def import_outlines(
    actor: User | None, study_slide: StudySlide, path: Path, *, approved: bool, exhaustive: bool
) -> tuple[list[str], list[str]]:
    """For a manifest's row: make the slide's imported outlines those of the file. Gives the changes, and remarks."""
    marks = marks_on(study_slide.slide, read_outline_file(path))
    in_file = keyed(_usable(study_slide, marks))
    if approved:  # agreed elsewhere, so they are nobody's own work here
        require_role(actor, study_slide.study, Role.ADMIN)
        Sight(actor, study_slide).require_unblinded()
    with ledger_of(None if approved else actor, study_slide) as ledger:
        earlier = imported_before(ledger)
        # What people have changed or deleted here since is theirs, and stays so.
        by_manifest = ledger.sight.annotations.filter(versions__number=F("version"), versions__editor=MANIFEST)
        untouched = {key: earlier[key] for key in by_manifest.values_list("key", flat=True) if key in earlier}
        new = [key for key in in_file if key not in earlier or (key in untouched and _is_gone(earlier[key]))]
        dropped = [item for key, item in untouched.items() if key not in in_file and not _is_gone(item)]
        for key in new:
            untouched[key] = earlier.get(key) or ledger.new(key)
            ledger.edit(untouched[key], *in_file[key], editor=MANIFEST)
        for item in dropped:
            ledger.delete(item, editor=MANIFEST)
        statement = ledger.sight.annotations.filter(key=COMPLETE).first() or ledger.new(COMPLETE)
        if is_newly_stated := exhaustive and not statement.pk:  # one that a reviewer has removed is not made again
            ledger.edit(statement, "", None, editor=MANIFEST)
        offered = [*untouched.values(), *[statement] * (exhaustive and statement.version == 1)]
        agreed = [
            item for item in offered if approved and item.state in UNSETTLED and item.state != State.CHANGES_REQUESTED
        ]
        for item in agreed:
            ledger.decide(item, Action.APPROVE)
        if agreed:
            record(
                actor, "imported as agreed", study=study_slide.study_id, slide=study_slide.slide_id, count=len(agreed)
            )
        if new or dropped or is_newly_stated:
            open_round(ledger)
    counts = {
        f"outline{'s' * (len(new) > 1)} added": len(new),
        "repaired": sum(mark.was_repaired for mark in marks) if new else 0,
        "no longer in the file": len(dropped),
    }
    changes = [f"{count} {what}" for what, count in counts.items() if count]
    changes += ["every lesion marked"] * is_newly_stated + ["taken as agreed"] * bool(agreed)
    lines = sum(mark.shape is None for mark in marks)
    return changes, [f"{lines} lines or rulers left out"] * bool(lines)


def _is_gone(item: Annotation) -> bool:
    return item.state in (State.DELETED, State.REMOVAL_PROPOSED)


def _usable(study_slide: StudySlide, marks: list[Mark]) -> list[Drawn]:
    """Any outline that cannot be used refuses the whole file: left out, it would pass for healthy tissue."""
    rules, outlines = study_slide.study.protocol.rules, []
    lesions = {name.casefold() for name in rules.names_in(TissueClass.LESION)}
    for mark in marks:
        with at(mark.place):
            if mark.shape:
                outlines.append((rules.label(mark.called).name, mark.shape))
            elif not mark.is_line or mark.called.casefold() in lesions:
                raise InvalidInput(mark.problem)
    return outlines
