"""Keeping the copies that lists and searches read in step with a slide."""

import re
from pathlib import PurePath
from typing import Any

from django.db.models import Case, Q, QuerySet, Value, When

from ml.errors import InvalidInput
from webapp.centers.models import User
from webapp.slides.models import SearchTerm, Shelf, Slide, StudySlide
from webapp.studies.models import Study

LONGEST_TERM = 100


def add_to_study(slide: Slide, study: Study) -> tuple[StudySlide, bool]:
    study.centers.add(slide.case.center_id)
    fields = copied_fields(slide) | {"awaits_screening": Study.objects.get(pk=study.pk).screens_arrivals}
    entry, is_added = StudySlide.on_any_shelf.get_or_create(study=study, slide=slide, defaults=fields)
    if entry.shelf == Shelf.WITHDRAWN:
        raise InvalidInput(
            f"Its center has withdrawn {slide.name} from this study. The center's admin can share it again."
        )
    return entry, is_added


def save_slide(slide: Slide) -> None:
    slide.save()
    shelf = Case(When(shelf=Shelf.WITHDRAWN, then="shelf"), default=Value(slide.shelf))
    StudySlide.on_any_shelf.filter(slide=slide).update(**copied_fields(slide) | {"shelf": shelf})
    slide.search_terms.all().delete()
    SearchTerm.objects.bulk_create(search_terms(slide))


def copied_fields(slide: Slide) -> dict[str, Any]:
    return {
        "shelf": slide.shelf,
        "name": slide.name,
        "center_id": slide.case.center_id,
        "is_test": slide.case.is_test,
        "lacks_patient": not slide.case.patient_key,
        "lacks_scale": slide.mpp is None,
    }


def search_terms(slide: Slide) -> list[SearchTerm]:
    """Patient numbers and file names are found only by the owning center, or searching would give them away."""
    private = _terms(slide.case.patient_number) | _terms(PurePath(slide.file_name).stem)
    public = _terms(slide.name) | _terms(slide.stain) | _terms(slide.diagnosis)
    return [SearchTerm(slide=slide, term=term) for term in public] + [
        SearchTerm(slide=slide, term=term, only_for_id=slide.case.center_id) for term in private - public
    ]


def found_by(user: User, search: str) -> QuerySet[SearchTerm, Any]:
    """The ids of slides with a part of a name that starts with what was typed."""
    start = " ".join(_parts(re.sub(r"\.[a-z]{3,4}$", "", search, flags=re.IGNORECASE)))[:LONGEST_TERM]
    terms = SearchTerm.objects.filter(term__gte=start, term__lt=start + "\U0010ffff" * bool(start))
    return terms.filter(Q(only_for=None) | Q(only_for=user.center_id)).values("slide")


def _parts(text: str) -> list[str]:
    """Runs of letters and runs of digits, so that separators and leading zeros do not matter."""
    return [part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", text.casefold())]


def _terms(text: str) -> set[str]:
    parts = _parts(text)
    return {" ".join(parts[first:])[:LONGEST_TERM] for first in range(len(parts))}
