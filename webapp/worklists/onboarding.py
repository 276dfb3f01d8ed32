"""Bringing a new center to a model: its test patients, and the slides most worth annotating."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from ml.errors import InvalidInput, NotEnoughData
from webapp.annotations.assignments import assign
from webapp.annotations.models import Annotation, Assignment, Duty
from webapp.centers.models import Center, User
from webapp.detectors.models import Survey, TrainingSlide
from webapp.screening.models import Result
from webapp.screening.services import start_screening, unscreened
from webapp.slides.access import in_sight
from webapp.slides.cases import reserve_for_testing
from webapp.slides.models import Case, Stage, StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study


def _patients(study: Study, center: Center) -> QuerySet[Case]:
    return Case.objects.filter(pk__in=study.study_slides.filter(center=center).values("slide__case")).exclude(
        patient_key=""
    )


def drawable(study: Study, center: Center) -> QuerySet[Case]:
    """Those whom no model has learnt from, and who were not annotated, or assigned, with a model's results at hand."""
    worked_on = Q(study_slide__in=Annotation.objects.values("study_slide")) | Q(
        study_slide__in=Assignment.objects.values("study_slide")
    )
    helped = Result.objects.filter(worked_on).values("study_slide__slide__case")
    return (
        _patients(study, center)
        .filter(is_test=False)
        .exclude(pk__in=TrainingSlide.objects.values("case"))
        .exclude(pk__in=helped)
    )


@transaction.atomic
def draw_test_patients(actor: User, study: Study, center: Center, count: int) -> None:
    require_role(actor, study, Role.ADMIN)
    if count > len(cases := list(drawable(study, center))):
        raise NotEnoughData(f"Only {len(cases)} of the center's patients are still untouched by any model.")
    for case in secrets.SystemRandom().sample(cases, count):
        reserve_for_testing(actor, case)


def _open_regions(user: User, survey: Survey) -> list[dict[str, Any]]:
    study = survey.model.study
    waiting = study.study_slides.filter(
        slide__in=[region["slide"] for region in survey.regions], stage=Stage.UNMARKED, is_test=False
    )
    is_open = set(waiting.exclude(assignments__duty__in=[Duty.ANNOTATE, Duty.READ]).values_list("slide", flat=True))
    return [region for region in in_sight(user, study, survey.regions) if region["slide"] in is_open]


def state_of(user: User, study: Study, center: Center) -> dict[str, Any]:
    """For OnboardingSerializer."""
    entries, patients = study.study_slides.filter(center=center), _patients(study, center)
    surveys = Survey.objects.filter(model__study=study, center=center).select_related("model__study").order_by("id")
    return {
        "members": study.memberships.filter(user__center=center).count(),
        "slides": entries.count(),
        "unusable_slides": entries.filter(Q(lacks_patient=True) | Q(lacks_scale=True)).count(),
        "patients": patients.count(),
        "test_patients": patients.filter(is_test=True).count(),
        "drawable_patients": drawable(study, center).count(),
        "unassigned_test_slides": _unassigned_test_slides(study, center).count(),
        "surveys": [
            {
                **vars(survey),
                "model": survey.model_id,
                "samples": in_sight(user, study, survey.samples),
                "known_samples": in_sight(user, study, survey.known_samples),
                "regions": _open_regions(user, survey),
            }
            for survey in {survey.model_id: survey for survey in surveys}.values()
        ],
    }


def _unassigned_test_slides(study: Study, center: Center) -> QuerySet[StudySlide]:
    entries = study.study_slides.filter(center=center, is_test=True, stage=Stage.UNMARKED)
    return entries.exclude(assignments__duty=Duty.ANNOTATE)


@transaction.atomic
def assign_suggestions(actor: User, survey: Survey, usernames: Sequence[str]) -> None:
    """The suggested slides, with their regions and findings to draft from; and the test slides, with neither."""
    study, boxes = survey.model.study, defaultdict(list)
    for region in _open_regions(actor, survey):
        boxes[region["slide"]].append(region["box_px"])
    entries = [*study.study_slides.filter(slide__in=boxes), *_unassigned_test_slides(study, survey.center)]
    if not entries:
        raise InvalidInput("All of these slides are assigned or annotated already.")
    assign(actor, study, entries, Duty.ANNOTATE, usernames, share=True)
    for entry in entries:
        entry.assignments.filter(duty=Duty.ANNOTATE).update(regions_px=boxes.get(entry.slide_id, []))
    if unscreened(survey.model, study.study_slides.filter(slide__in=boxes)).exists():
        start_screening(actor, survey.model, list(boxes))
