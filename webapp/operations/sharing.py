"""What a center lets a study do with its slides."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.http import Http404

from webapp.centers.audit import record
from webapp.centers.models import Center, User
from webapp.centers.notifications import notify
from webapp.detectors.consent import confined_by, learnt_from_withdrawn
from webapp.detectors.promotion import standing_promotions
from webapp.screening.shown import choose_shown
from webapp.slides.listing import add_to_study, found_by
from webapp.slides.models import Shelf, Slide, StudySlide
from webapp.studies.access import people_with
from webapp.studies.models import Role, Study


def _entries(center: Center, study: Study) -> QuerySet[StudySlide]:
    return StudySlide.on_any_shelf.filter(study=study, center=center)


def state_of(center: Center, study: Study) -> dict[str, Any]:
    counts = dict(_entries(center, study).values_list("shelf").annotate(Count("id")))
    promoted = dict(standing_promotions(study).values_list("center__name", "model"))
    affected = []
    for model in study.trained_models.filter(is_discarded=False).order_by("id"):
        withdrawn = learnt_from_withdrawn(model).filter(case__center=center).values("slide").distinct().count()
        if (is_confined := center in confined_by(model)) or withdrawn:
            active_at = [name for name, pk in promoted.items() if pk == model.pk]
            affected.append(
                {"id": model.pk, "withdrawn_slides": withdrawn, "is_confined": is_confined, "promoted_at": active_at}
            )
    return {
        "id": study.pk,
        "name": study.name,
        "centers": [each.name for each in study.centers.all()],
        "shared": counts.get(Shelf.IN_USE, 0),
        "withdrawn": counts.get(Shelf.WITHDRAWN, 0),
        "trains_for_others": not study.confining_centers.filter(pk=center.pk).exists(),
        "affected_models": affected,
    }


def own_slides(user: User, center: Center, study: Study, search: str) -> QuerySet[Slide]:
    """All that the center has, each with its `place` in the study, if any."""
    slides = Slide.objects.filter(case__center=center, shelf=Shelf.IN_USE).select_related("case")
    if search:
        # Being found by its diagnosis would tell a blind reader too much.
        is_blinded = Exists(StudySlide.on_any_shelf.filter(slide=OuterRef("pk"), blinded=user))
        slides = slides.filter(pk__in=found_by(user, search)).exclude(is_blinded)
    place = Subquery(StudySlide.on_any_shelf.filter(study=study, slide=OuterRef("pk")).values("shelf"))
    return slides.annotate(place=place).order_by("name")


@transaction.atomic
def set_shared(actor: User, center: Center, study: Study, is_shared: bool, slides: Sequence[int] | None = None) -> None:
    """Without `slides`, all that the study has or had. Outlines and results are kept, hidden, so it can be undone."""
    entries = _entries(center, study)
    if slides is not None:
        chosen = Slide.objects.filter(pk__in=slides, case__center=center, shelf=Shelf.IN_USE)
        if len(chosen) < len(set(slides)):
            raise Http404
        entries = entries.filter(slide__in=slides)
        for slide in chosen.exclude(pk__in=entries.values("slide")) if is_shared else ():
            add_to_study(slide, study)
    if is_shared:
        entries.update(shelf=Subquery(Slide.objects.filter(pk=OuterRef("slide")).values("shelf")))
    else:
        entries.update(shelf=Shelf.WITHDRAWN)
        _tell(actor, study, f"{center.name} has withdrawn slides from {study.name}.")
    record(
        actor,
        "slides shared" if is_shared else "slides withdrawn",
        center=center.pk,
        study=study.pk,
        slides=slides or "all",
    )


@transaction.atomic
def set_trains_for_others(actor: User, center: Center, study: Study, trains_for_others: bool) -> None:
    if trains_for_others:
        study.confining_centers.remove(center)
    else:
        study.confining_centers.add(center)
        _tell(actor, study, f"Models that learnt from {center.name} may now be used only there.")
    choose_shown(study, study.study_slides.exclude(call=""))
    record(actor, "training for others set", center=center.pk, study=study.pk, is_allowed=trains_for_others)


def _tell(actor: User, study: Study, news: str) -> None:
    notify(people_with(study, Role.ADMIN), actor, news, f"/studies/{study.pk}/models")
