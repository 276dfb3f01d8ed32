"""A study's slides with their review counts and latest result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet, Value

from ml.detectors.calls import Call
from webapp.annotations.models import STATEMENTS, VOUCHING, Annotation, Assignment
from webapp.annotations.states import UNSETTLED, State
from webapp.centers.models import User
from webapp.screening.access import results_of
from webapp.screening.models import Result
from webapp.slides.access import blinded_slides, on_shelf
from webapp.slides.listing import found_by
from webapp.slides.models import Shelf, Slide, Stage, StudySlide
from webapp.studies.access import role_in
from webapp.studies.models import Role, Study
from webapp.worklists.queue import waits_for

FEW = 2000
CALLS = (Call.POSITIVE.value, Call.NEGATIVE.value, Call.UNASSESSABLE.value)
VIEWS = {
    "all": Q(),
    "queue": Q(),
    **{stage.name.lower(): Q(stage=stage) for stage in Stage},
    **{call: Q(call=call) for call in CALLS},
    # With a bare True, Django writes no comparison, and SQLite uses no index.
    "no_patient": Q(lacks_patient=Value(True)),
    "no_scale": Q(lacks_scale=Value(True)),
    "bin": Q(),
}
ORDERS = {"name": ["name"], "score": ["-score", "name"], "review": ["stage", "name"], "newest": ["-id"]}


@dataclass(frozen=True)
class SlideRow:
    slide: Slide
    stage: str
    assignments: list[Assignment]
    approved: int
    unsettled: int
    is_exhaustive: bool
    result: Result | None


def matching(
    user: User, study: Study, search: str, center: int | None, case: int | None, view: str, order: str
) -> QuerySet[StudySlide]:
    slides = on_shelf(user, study, Shelf.BIN if view == "bin" else Shelf.IN_USE).filter(VIEWS[view])
    if view == "queue":
        slides, order = slides.filter(waits_for(user, study)), "review" if order == "name" else order
    if (search or view in CALLS or order == "score") and (blinded := blinded_slides(user)).exists():
        # Their place in the list would give a result away, and being found a diagnosis.
        is_named = Q(name__icontains=search) if search and view not in CALLS and order != "score" else Q(pk=None)
        slides = slides.filter(~Q(slide__in=blinded) | is_named)
    if center is not None:
        slides = slides.filter(center=center)
    if (view in CALLS or order == "score") and role_in(user, study) != Role.ADMIN:
        slides = slides.filter(is_test=False)  # or their place in the list would give their results away
    if case is not None:
        slides = _among_few(slides, Slide.objects.filter(case=case))
    if search:
        found = found_by(user, search)
        slides = slides.filter(slide__in=found) if found[FEW:].exists() else _among_few(slides, found)
    return slides.order_by(*ORDERS[order])


def _among_few(entries: QuerySet[StudySlide], slides: QuerySet[Any]) -> QuerySet[StudySlide]:
    """Starting from the slides, or SQLite walks the whole study in order of name to spare itself a sort."""
    return StudySlide.on_any_shelf.filter(Exists(entries.filter(pk=OuterRef("pk"))), slide__in=slides)


def describe(user: User, page: Sequence[int]) -> list[SlideRow]:
    """Rows for the study slides of one page, in a fixed number of queries."""
    entries = StudySlide.on_any_shelf.select_related("slide__case__center").prefetch_related(
        "slide__pyramid_job", Prefetch("assignments", Assignment.objects.select_related("user"))
    )
    in_sight = StudySlide.on_any_shelf.filter(pk__in=page).exclude(slide__in=blinded_slides(user))
    seen = Annotation.objects.filter(study_slide__in=in_sight, reader=None)
    counted = seen.exclude(key__in=STATEMENTS).values_list("study_slide", "state").annotate(Count("id"))
    counts = Counter({(study_slide, state): count for study_slide, state, count in counted})
    stated = seen.filter(key__in=VOUCHING, state=State.APPROVED)
    exhaustive = set(stated.values_list("study_slide", flat=True))
    results = results_of(user).filter(study_slide__in=page, is_shown=True).select_related("study_slide__center")
    by_slide = {result.study_slide_id: result for result in results.prefetch_related("model")}
    return [
        SlideRow(
            slide=entry.slide,
            stage=entry.stage_name,
            assignments=list(entry.assignments.all()),
            approved=counts[entry.pk, State.APPROVED],
            unsettled=sum(counts[entry.pk, state] for state in UNSETTLED),
            is_exhaustive=entry.pk in exhaustive,
            result=by_slide.get(entry.pk),
        )
        for entry in map(entries.in_bulk(page).__getitem__, page)
    ]
