"""The worklist: screened slides, or their cases, most suspect first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from ml.detectors.calls import Call
from webapp.centers.models import User
from webapp.screening.access import results_of
from webapp.screening.models import Finding
from webapp.slides.access import blinded_slides
from webapp.slides.models import StudySlide
from webapp.studies.access import role_in
from webapp.studies.models import Role, Study
from webapp.worklists.slide_list import matching

SHOWN_FINDINGS = 4
ASSESSED = (Call.POSITIVE, Call.NONE, Call.NEGATIVE)
LISTS = {
    "open": Q(conclusion="", call__in=ASSESSED),
    "unassessable": Q(conclusion="", call=Call.UNASSESSABLE),
    "signed_off": ~Q(conclusion="") & ~Q(call=""),
    "unscreened": Q(call=""),
}
# Centers' thresholds differ, so the call comes before the score. Backwards, calls are in the order of ASSESSED.
RANKINGS = {"finding": ("call", "score"), "ratio": ("ratio",)}


def with_results_in_sight(
    user: User, study: Study, search: str, center: int | None, case: int | None
) -> QuerySet[StudySlide]:
    """A slide's place in these lists gives its result away, so they hide the slides whose results are hidden."""
    entries = matching(user, study, search, center, case, "all", "name")
    if (blinded := blinded_slides(user)).exists():  # asked first, as the index alone cannot exclude them
        entries = entries.exclude(slide__in=blinded)
    return entries if role_in(user, study) == Role.ADMIN else entries.filter(is_test=False)


def counts_of(entries: QuerySet[StudySlide]) -> dict[str, int]:
    return entries.aggregate(**{name: Count("id", filter=which) for name, which in LISTS.items()})


def by_risk(entries: QuerySet[StudySlide], ranking: str) -> QuerySet[StudySlide]:
    return entries.order_by(*(f"-{field}" for field in RANKINGS[ranking]), "name")


def cases_by_risk(entries: QuerySet[StudySlide], ranking: str) -> QuerySet[Any]:
    worst = {f"worst_{field}": Max(field) for field in RANKINGS[ranking]}
    cases = entries.values("slide__case").annotate(**worst)
    return cases.order_by(*(f"-{name}" for name in worst), "slide__case").values_list("slide__case", flat=True)


def leaders_of(cases: Sequence[int], entries: QuerySet[StudySlide], ranking: str) -> list[int]:
    """Each case's most suspect slide."""
    ranked = by_risk(entries.filter(slide__case__in=cases), ranking).values_list("slide__case", "pk")
    first = dict(list(ranked)[::-1])
    return [first[case] for case in cases if case in first]


def rows_for(user: User, page: Sequence[int], in_sight: QuerySet[StudySlide]) -> list[dict[str, Any]]:
    entries = (
        StudySlide.objects.select_related("slide__case__center").prefetch_related("slide__pyramid_job").in_bulk(page)
    )
    results = results_of(user).filter(study_slide__in=page, is_shown=True).select_related("study_slide__center")
    by_entry = {result.study_slide_id: result for result in results.prefetch_related("model")}
    findings, strongest = Finding.objects.filter(result__in=by_entry.values()), defaultdict(list)
    for finding in findings.filter(rank__lte=SHOWN_FINDINGS):
        strongest[finding.result_id].append(finding)
    verdicts: dict[int, dict[str, int]] = defaultdict(dict)
    for result_id, verdict, count in findings.order_by().values_list("result", "verdict").annotate(Count("id")):
        verdicts[result_id][verdict or "undecided"] = count
    calls: dict[int, Counter[str]] = defaultdict(Counter)
    for case, call in in_sight.filter(slide__case__in={each.slide.case_id for each in entries.values()}).values_list(
        "slide__case", "call"
    ):
        calls[case][call or "unscreened"] += 1
    return [
        {
            "slide": entry.slide,
            "result": (result := by_entry.get(entry.pk)),
            "findings": strongest[result.pk] if result else [],
            "verdicts": verdicts[result.pk] if result else {},
            "case_calls": calls[entry.slide.case_id],
        }
        for entry in (entries[pk] for pk in page if pk in entries)
    ]
