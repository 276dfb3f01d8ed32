"""Whether there is enough agreed data to trust a model's calls, and to test it."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Subquery, Sum

from ml.outlines.classes import NEVER_NEGATIVE, TissueClass
from webapp.annotations.models import VOUCHING, Annotation
from webapp.annotations.states import GONE, State
from webapp.detectors.data import why_unusable, with_approvals
from webapp.studies.models import Study

# Floors below which a threshold means nothing, and not amounts that make a good model.
LEAST = {
    "patients": (5, 2),
    "slides": (12, 4),
    "positive slides": (3, 2),
    "negative slides": (3, 2),
    "patients with a positive slide": (2, 1),
    "patients with a negative slide": (2, 1),
    "mm² of lesion": (0.25, 0.05),
}


@dataclass(frozen=True)
class Need:
    what: str
    is_test: bool  # or else for training and validation
    has: float
    least: float

    @property
    def is_met(self) -> bool:
        return self.has >= self.least


def needs_of(study: Study, center_ids: Iterable[int]) -> list[Need]:
    rules = study.protocol.rules
    own = Annotation.objects.filter(study_slide=OuterRef("pk"), reader=None)
    approved, outlines = own.filter(state=State.APPROVED), own.filter(geometry__isnull=False)
    lesions = outlines.filter(state=State.APPROVED, label__in=rules.names_in(TissueClass.LESION))
    entries = with_approvals(study, center_ids).annotate(
        lesion_px2=Subquery(lesions.values("study_slide").annotate(total=Sum("area_px2")).values("total")),
        is_vouched_for=Exists(approved.filter(key__in=VOUCHING)),
        may_have_lesion=Exists(outlines.filter(label__in=rules.names_in(*NEVER_NEGATIVE)).exclude(state__in=GONE)),
    )
    usable, needs = [entry for entry in entries if not why_unusable(entry)], []
    for is_test in (False, True):
        part = [entry for entry in usable if entry.is_test == is_test]
        positive = [entry for entry in part if entry.lesion_px2]
        negative = [entry for entry in part if entry.is_vouched_for and not entry.may_have_lesion]
        patients = [len({entry.slide.case_id for entry in some}) for some in (part, positive, negative)]
        mm2 = sum(entry.lesion_px2 * (entry.slide.mpp or 0) ** 2 for entry in positive) / 1e6
        counts = (patients[0], len(part), len(positive), len(negative), *patients[1:], round(mm2, 2))
        needs += [
            Need(what, is_test, has, least[is_test]) for (what, least), has in zip(LEAST.items(), counts, strict=True)
        ]
    return needs


def missing_for_calls(study: Study, center_ids: Iterable[int]) -> str:
    """Blank where there is enough."""
    unmet = (need for need in needs_of(study, center_ids) if not (need.is_test or need.is_met))
    return ", ".join(f"{need.has:g} of {need.least:g} {need.what}" for need in unmet)
