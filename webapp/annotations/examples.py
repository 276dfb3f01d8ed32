"""An example picture for each label: the outline that a reviewer chose, or else an approved one of a telling size."""

import math

from django.db import transaction
from django.db.models import QuerySet

from ml.errors import InvalidInput
from webapp.annotations.models import Annotation
from webapp.annotations.states import State
from webapp.centers.models import User
from webapp.slides.access import blinded_slides
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study

LOOKED_AT, TELLING_AREA_PX2 = 100, 400**2


def _candidates(study: Study) -> QuerySet[Annotation]:
    return Annotation.objects.filter(
        study_slide__in=study.study_slides.all(), reader=None, state=State.APPROVED, area_px2__gt=0
    )


def _telling(outlines: QuerySet[Annotation]) -> Annotation | None:
    """Neither a sliver nor a whole slide."""
    some = outlines.defer("geometry")[:LOOKED_AT]
    return min(some, key=lambda item: abs(math.log(item.area_px2 / TELLING_AREA_PX2)), default=None)


def examples_for(user: User, study: Study) -> list[Annotation]:
    seen = _candidates(study).exclude(study_slide__slide__in=blinded_slides(user)).select_related("study_slide")
    chosen = {item.label: item for item in seen.filter(is_example=True)}
    found = (chosen.get(label.name) or _telling(seen.filter(label=label.name)) for label in study.protocol.rules.labels)
    return [item for item in found if item]


@transaction.atomic
def choose_example(actor: User, item: Annotation) -> None:
    require_role(actor, study := item.study_slide.study, Role.REVIEWER)
    Annotation.objects.filter(study_slide__study=study, label=item.label, is_example=True).update(is_example=False)
    if not _candidates(study).filter(pk=item.pk).update(is_example=True):
        raise InvalidInput("Only an approved outline can be its label's example.")
