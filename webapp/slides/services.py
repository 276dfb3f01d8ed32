"""Changing what is known of slides, and the bin."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from webapp.centers.audit import record
from webapp.centers.errors import NotAllowed
from webapp.centers.models import User
from webapp.slides.access import may_identify, require_keeper
from webapp.slides.cases import put_in_case, reserve_for_testing
from webapp.slides.listing import save_slide
from webapp.slides.models import NO_SCORE, Shelf, Slide, StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study


def describe(slide: Slide, **facts: Any) -> bool:
    """Set the scale, stain or diagnosis, and say whether any was new. The caller saves the slide."""
    changed = {name for name, value in facts.items() if getattr(slide, name) != value}
    for name in changed:
        setattr(slide, name, facts[name])
    if changed - {"diagnosis"}:
        slide.revision += 1
        entries = StudySlide.on_any_shelf.filter(slide=slide)
        entries.update(call="", score=NO_SCORE, ratio=NO_SCORE)
        entries.filter(study__screens_arrivals=True).update(awaits_screening=True)
    return bool(changed)


@transaction.atomic
def change_slides(actor: User, study: Study, slides: Sequence[Slide], changes: dict[str, Any]) -> None:
    facts = {name: changes[name] for name in ("mpp", "stain", "diagnosis") if name in changes}
    if changes.get("reserve_for_testing"):
        require_role(actor, study, Role.ADMIN)
    for slide in slides:
        slide.refresh_from_db(from_queryset=Slide.objects.select_for_update())
        require_keeper(actor, slide)
        if "patient" in changes:
            if not may_identify(actor, slide):
                raise NotAllowed(f"Only the people of its center can say whose {slide.name} is.")
            if changes["patient"].casefold() != slide.case.patient_key:
                put_in_case(actor, slide, slide.case.center, changes["patient"])
        if changes.get("reserve_for_testing") and not slide.case.is_test:
            reserve_for_testing(actor, slide.case)
        describe(slide, **facts)
        save_slide(slide)
        record(actor, "slide changed", slide=slide.pk, case=slide.case_id, fields=sorted(changes), mpp=slide.mpp)


@transaction.atomic
def shelve(actor: User, slides: Sequence[Slide], shelf: Shelf) -> None:
    """Move slides to the bin, which hides them in every study, or back."""
    for slide in slides:
        slide.refresh_from_db(from_queryset=Slide.objects.select_for_update())
        require_keeper(actor, slide)
        if slide.shelf != Shelf.PURGED:
            slide.shelf = shelf
            save_slide(slide)
            record(actor, "slide binned" if shelf == Shelf.BIN else "slide restored", slide=slide.pk)
