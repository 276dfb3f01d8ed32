"""Screening slides as they arrive. One whose center has no active model waits until it has."""

from django.db import transaction

from webapp.centers.audit import record
from webapp.centers.models import User
from webapp.detectors.promotion import active_models
from webapp.jobs.models import Priority
from webapp.jobs.services import UNFINISHED, submit
from webapp.screening.services import add_slides
from webapp.slides.models import StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study

TITLE = "Screen slides as they arrive"
MOST_AT_ONCE = 5000


@transaction.atomic
def set_screens_arrivals(actor: User, study: Study, screens_arrivals: bool) -> None:
    require_role(actor, study, Role.ADMIN)
    Study.objects.filter(pk=study.pk).update(screens_arrivals=screens_arrivals)
    if not screens_arrivals:
        StudySlide.on_any_shelf.filter(study=study, awaits_screening=True).update(awaits_screening=False)
    record(actor, "screening of arrivals set", study=study.pk, is_on=screens_arrivals)


def screen_arrivals() -> None:
    for study in Study.objects.filter(screens_arrivals=True):
        waiting = study.study_slides.filter(awaits_screening=True, center__in=active_models(study))
        ready = waiting.exclude(slide__pyramid_job__state__in=UNFINISHED).values_list("pk", "name")
        if entries := list(ready[:MOST_AT_ONCE]):
            with transaction.atomic():
                begun = study.jobs.select_for_update().filter(kind="screen", title=TITLE, state__in=UNFINISHED).first()
                add_slides(begun or submit(None, study, "screen", TITLE, {"model": None}), entries, Priority.ARRIVAL)
                StudySlide.objects.filter(pk__in=[pk for pk, _ in entries]).update(awaits_screening=False)
