"""The result that stands for a slide in lists: that of its center's active model, or else the latest."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from webapp.detectors.promotion import active_models
from webapp.screening.models import Result
from webapp.slides.models import NO_SCORE, StudySlide
from webapp.studies.models import Study


def choose_shown(study: Study, entries: QuerySet[StudySlide]) -> None:
    """After a new result, or a change of the active models. The caller holds a transaction."""
    active = {center: model.pk for center, model in active_models(study).items()}
    results = Result.objects.filter(study_slide__in=entries)
    valid = results.filter(model__is_discarded=False, slide_revision=F("study_slide__slide__revision"))
    rows = valid.values_list("study_slide", "pk", "model", "study_slide__center")
    chosen = {entry: pk for entry, pk, _, _ in sorted(rows, key=lambda row: (row[2] == active.get(row[3]), row[1]))}
    shown = set(results.filter(is_shown=True).values_list("pk", flat=True))
    _mark(shown - set(chosen.values()), False)
    _mark(set(chosen.values()) - shown, True)


def _mark(ids: Iterable[int], is_shown: bool) -> None:
    for pk in ids:
        (result := Result.objects.get(pk=pk)).is_shown = is_shown
        result.save(update_fields=["is_shown"])
        facts = {"call": "", "score": NO_SCORE, "ratio": NO_SCORE, "conclusion": ""}
        if is_shown:
            facts |= {
                name: value for name in ("call", "score", "ratio") if (value := getattr(result, name)) is not None
            }
            facts["conclusion"] = _conclusion(result)
        StudySlide.on_any_shelf.filter(pk=result.study_slide_id).update(**facts)


def show_conclusion(study_slide_id: int) -> None:
    if shown := Result.objects.filter(study_slide=study_slide_id, is_shown=True).first():
        StudySlide.on_any_shelf.filter(pk=study_slide_id).update(conclusion=_conclusion(shown))


def _conclusion(result: Result) -> str:
    return signed.conclusion if (signed := result.sign_off) else ""
