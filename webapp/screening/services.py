"""Starting to screen slides. Each slide is a part of the job."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from ml.errors import InvalidInput
from webapp.centers.models import Center, User
from webapp.detectors.consent import open_centers
from webapp.detectors.models import TrainedModel
from webapp.detectors.promotion import active_models
from webapp.detectors.services import require_in_use
from webapp.jobs.models import Job, Priority
from webapp.jobs.services import add_parts, submit
from webapp.slides.access import blinded_slides
from webapp.slides.models import StudySlide
from webapp.studies.access import require_role, role_in
from webapp.studies.models import Role, Study

MOST_THAT_ARE_NO_ARCHIVE = 20


def unscreened(model: TrainedModel, entries: QuerySet[StudySlide]) -> QuerySet[StudySlide]:
    """Those that the model has not screened as they now are, or could not read."""
    finished = model.results.filter(
        study_slide=OuterRef("pk"), slide_revision=F("study_slide__slide__revision"), may_be_retried=False
    )
    return entries.exclude(Exists(finished))


def add_slides(job: Job, entries: Sequence[tuple[int, str]], priority: Priority) -> None:
    """Each by the id of its place in the study, and its name."""
    add_parts(job, "screen_slide", ((name, {"entry": pk}) for pk, name in entries), priority)


def _listed(model: TrainedModel, entries: QuerySet[StudySlide]) -> list[tuple[int, str]]:
    return list(unscreened(model, entries).order_by("name").values_list("pk", "name"))


def _submit(actor: User | None, study: Study, entries: list[tuple[int, str]], how: str, model: int | None) -> Job:
    job = submit(
        actor, study, "screen", f"Screen {len(entries):,} slide{'s' * (len(entries) != 1)} {how}", {"model": model}
    )
    add_slides(job, entries, Priority.ARCHIVE if len(entries) > MOST_THAT_ARE_NO_ARCHIVE else Priority.USUAL)
    return job


@transaction.atomic
def start_screening(actor: User | None, model: TrainedModel, slides: Sequence[int] | None = None) -> Job:
    require_in_use(actor, model)
    entries = model.study.study_slides.all()
    if slides is not None and (entries := entries.filter(slide__in=slides)).count() != len(set(slides)):
        raise InvalidInput("Some of these slides are not in the model's study.")
    if not (waiting := _listed(model, entries.filter(center__in=open_centers(model)))):
        raise InvalidInput(f"Model {model.pk} has already screened all of these slides that it may.")
    return _submit(actor, model.study, waiting, f"with model {model.pk}", model.pk)


@transaction.atomic
def screen_with_active_models(actor: User, study: Study, entries: QuerySet[StudySlide]) -> list[Job]:
    """A job for each center. A slide gets the model that is active when its turn comes."""
    require_role(actor, study, Role.ADMIN)
    if not (active := active_models(study)):
        raise InvalidInput("No center has an active model. Promote one on its page under Models.")
    jobs = [
        _submit(actor, study, waiting, f"of {Center.objects.get(pk=center).name}", None)
        for center, model in active.items()
        if (waiting := _listed(model, entries.filter(center=center)))
    ]
    if not jobs:
        raise InvalidInput("These slides are screened already, or their center has no active model.")
    return jobs


def may_screen_now(user: User, entry: StudySlide) -> bool:
    """Whether there is a result to be had that the person would be shown."""
    model, entries = active_models(entry.study).get(entry.center_id), StudySlide.objects.filter(pk=entry.pk)
    is_hidden = entry.is_test and role_in(user, entry.study) != Role.ADMIN
    return bool(model and not is_hidden and unscreened(model, entries.exclude(slide__in=blinded_slides(user))).exists())


@transaction.atomic
def screen_now(actor: User, entry: StudySlide) -> Job:
    """Ahead of all that waits. Any member may ask."""
    if not may_screen_now(actor, entry):
        raise InvalidInput("The slide is screened already, its center has no active model, or its results are hidden.")
    job = submit(actor, entry.study, "screen", f"Screen {entry.name} now", {"model": None})
    add_slides(job, [(entry.pk, entry.name)], Priority.URGENT)
    return job
