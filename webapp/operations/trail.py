"""Reading the audit trail."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet

from webapp.centers.models import AuditEvent, Center, User
from webapp.centers.spreadsheets import csv_of
from webapp.slides.access import blinded_slides
from webapp.slides.models import Slide
from webapp.studies.models import Study

COLUMNS = ("id", "at", "actor", "actor_center", "action", "slide", "study", "person", "details")
PIECE = 2000


def events(
    user: User, center: Center | None, search: str, since: date | None, until: date | None
) -> QuerySet[AuditEvent]:
    """Newest first: what the center's people did, and what was done with its people, slides and studies."""
    found = AuditEvent.objects.filter(Q(slide_id=None) | ~Q(slide_id__in=blinded_slides(user)))
    if center:
        of_studies = Q(study_id__in=center.studies.values("pk"), slide_id=None, center_id=None)
        of_slides = Q(slide_id__in=Slide.objects.filter(case__center=center).values("pk"))
        found = found.filter(Q(actor_center_id=center.pk) | Q(center_id=center.pk) | of_slides | of_studies)
    for word in search.split():
        people = list(
            User.objects.filter(Q(username__icontains=word) | Q(name__icontains=word)).values_list("pk", flat=True)
        )
        slides = Slide.objects.filter(name__icontains=word).values("pk")
        found = found.filter(
            Q(action__icontains=word) | Q(actor__in=people) | Q(details__person__in=people) | Q(slide_id__in=slides)
        )
    days = {"at__date__gte": since, "at__date__lte": until}
    return found.filter(**{lookup: day for lookup, day in days.items() if day}).order_by("-id")


def described(some: Sequence[AuditEvent]) -> list[dict[str, Any]]:
    def names(model: Any, field: str, ids: Iterator[int | None]) -> dict[int | None, str]:
        return dict(model.objects.filter(pk__in=set(ids)).values_list("pk", field))

    people = names(User, "username", (pk for each in some for pk in (each.actor_id, each.details.get("person"))))
    slides, studies = names(Slide, "name", (x.slide_id for x in some)), names(Study, "name", (x.study_id for x in some))
    centers = names(Center, "name", (each.actor_center_id for each in some))
    rows = (
        (
            each.pk,
            each.at,
            people.get(each.actor_id, ""),
            centers.get(each.actor_center_id, ""),
            each.action,
            slides.get(each.slide_id, ""),
            studies.get(each.study_id, ""),
            people.get(each.details.get("person"), ""),
            ", ".join(f"{key.replace('_', ' ')}: {value}" for key, value in each.details.items() if key not in COLUMNS),
        )
        for each in some
    )
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def as_csv(found: QuerySet[AuditEvent]) -> Iterator[bytes]:
    yield csv_of([COLUMNS])
    waiting = found.iterator(PIECE)
    while some := list(islice(waiting, PIECE)):
        yield csv_of((list(row.values()) for row in described(some)), is_start=False)
