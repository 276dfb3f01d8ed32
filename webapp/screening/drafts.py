"""A model's findings as draft outlines, for someone to correct and submit as their own."""

from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass
from ml.outlines.geometry import Shape, as_shape, stored_shape
from webapp.annotations.ledger import ledger_of
from webapp.centers.audit import record
from webapp.centers.errors import NotAllowed
from webapp.centers.models import User
from webapp.screening.models import Finding, Region, Result, Verdict

DRAFT_KEY = "draft-"
MOST_DRAFTS = 200


def rounded(region: Region) -> Shape:
    """Without the corners of its cells."""
    squares = as_shape(stored_shape(region.geometry))
    rounding_px = squares.minimum_clearance / 4
    return as_shape(squares.buffer(-rounding_px).buffer(rounding_px, quad_segs=3)) or squares


def draft_from(actor: User, result: Result, only: Finding | None = None) -> None:
    """Each finding once, strongest first, but for those dismissed."""
    study_slide = result.study_slide
    label = study_slide.study.protocol.rules.names_in(TissueClass.LESION)[0]
    with ledger_of(actor, study_slide) as ledger:
        ledger.sight.require_unblinded()
        if study_slide.is_test:
            raise NotAllowed("A test patient is annotated with no model's help.")
        taken = set(ledger.sight.annotations.filter(key__startswith=DRAFT_KEY).values_list("key", flat=True))
        new = {
            f"{DRAFT_KEY}{found.pk}": found
            for found in ([only] if only else result.findings.exclude(verdict=Verdict.DISMISSED)[:MOST_DRAFTS])
        }
        if not (new := {key: found for key, found in new.items() if key not in taken}):
            raise InvalidInput(
                "This finding is an outline already."
                if only
                else "There is no finding that has not already been offered."
            )
        for key, found in new.items():
            ledger.edit(ledger.new(key), label, rounded(found))
        record(actor, "findings drafted", slide=study_slide.slide_id, result=result.pk, count=len(new))
