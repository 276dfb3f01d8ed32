"""Deciding on annotations, and passing a slide back and forth until all are settled."""

from collections.abc import Mapping

from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass
from webapp.annotations.comments import reopen_review, thread_on
from webapp.annotations.ledger import Ledger, ledger_of
from webapp.annotations.models import LESION_FREE, Annotation, Comparison, Duty
from webapp.annotations.readings import submit_reading
from webapp.annotations.stages import assigned, consensus_of, is_unsettled
from webapp.annotations.states import GONE, UNSETTLED, Action, State
from webapp.centers.audit import record
from webapp.centers.errors import Conflict
from webapp.centers.models import User
from webapp.centers.notifications import notify
from webapp.slides.models import Stage, StudySlide
from webapp.studies.access import has_role, people_with, require_role
from webapp.studies.models import Role


def decide(actor: User, study_slide: StudySlide, action: Action, versions: Mapping[str, int], comment: str) -> None:
    """On the versions, by key, that the reviewer saw. If any has changed since, on none."""
    if action == Action.REQUEST_CHANGES and not comment:
        raise InvalidInput("Say in a comment what should change.")
    with ledger_of(actor, study_slide) as ledger:
        ledger.sight.require_unblinded()
        current = dict(ledger.sight.annotations.values_list("key", "version"))
        if any(current.get(key) != version for key, version in versions.items()):
            raise Conflict("Someone changed this since you opened it. Look at their version first.")
        items = list(ledger.sight.annotations.filter(key__in=versions))
        for item in items:
            if action == Action.APPROVE and item.state != State.REMOVAL_PROPOSED:
                _refuse_contradiction(ledger, item)
            ledger.decide(item, action)
            if comment:
                thread_on(actor, item).comments.create(author=actor, text=comment)
        if action == Action.REQUEST_CHANGES:
            reopen_review(ledger)
        if tied := [item for item in items if item.is_tied]:
            study = study_slide.study
            breakers = (
                people_with(study, Role.ADMIN)
                if study.tie_breaker_id in (None, tied[0].author_id)
                else [study.tie_breaker_id]
            )
            notify(breakers, actor, f"Reviewers disagree on {study_slide.name}.", study_slide.viewer_path)
        record(
            actor,
            f"decision: {action}",
            study=study_slide.study_id,
            slide=study_slide.slide_id,
            versions={item.pk: versions[item.key] for item in items},
        )


def _refuse_contradiction(ledger: Ledger, item: Annotation) -> None:
    if item.key == LESION_FREE:
        lesions = ledger.study_slide.study.protocol.rules.names_in(TissueClass.LESION)
        if ledger.sight.annotations.filter(label__in=lesions, geometry__isnull=False).exclude(state__in=GONE).exists():
            raise InvalidInput("“No lesion here” cannot stand while a lesion is outlined. One of them must go.")


def submit(actor: User, study_slide: StudySlide) -> None:
    with ledger_of(actor, study_slide) as ledger:
        if not ledger.sight.annotations.exclude(state__in=GONE).exists():
            raise InvalidInput("Nothing is marked. Outline something, or state that there is no lesion here.")
        _refuse_own_contradiction(ledger)
        if ledger.sight.reader:
            submit_reading(ledger, actor)
            return
        if study_slide.stage == Stage.BLIND_READING:
            raise Conflict("The slide is being read blind. It can be submitted when all readings are in.")
        if study_slide.stage == Stage.RETURNED:
            study_slide.assignments.filter(duty=Duty.ANNOTATE).update(is_done=True)
        open_round(ledger)
        if study_slide.study.is_single_reader and has_role(ledger.sight.role, Role.REVIEWER):
            for item in consensus_of(study_slide).filter(state__in=UNSETTLED, author=actor):
                ledger.decide(item, Action.APPROVE)
        record(actor, "slide submitted", study=study_slide.study_id, slide=study_slide.slide_id)


def _refuse_own_contradiction(ledger: Ledger) -> None:
    if stated := ledger.sight.annotations.filter(key=LESION_FREE, state=State.PROPOSED).first():
        _refuse_contradiction(ledger, stated)


def open_round(ledger: Ledger) -> None:
    """Put the slide before its reviewers, if anything waits for them."""
    study_slide, actor = ledger.study_slide, ledger.actor
    ledger.write()
    study_slide.assignments.filter(duty=Duty.ANNOTATE, user=actor).update(is_done=True)
    Comparison.objects.filter(study_slide=study_slide).update(is_adjudicated=True)
    if study_slide.stage != Stage.TO_REVIEW and is_unsettled(study_slide):
        told = [*assigned(study_slide, Duty.REVIEW), *study_slide.rounds.values_list("returned_by", flat=True)]
        study_slide.rounds.create(number=ledger.round + 1, submitted_by=actor)
        notify(told, actor, f"{study_slide.name} waits for your review.", study_slide.viewer_path)


def send_back(actor: User, study_slide: StudySlide) -> None:
    with ledger_of(actor, study_slide) as ledger:
        require_role(actor, study_slide.study, Role.REVIEWER)
        if study_slide.stage != Stage.TO_REVIEW:
            raise Conflict("The slide is not under review.")
        study_slide.rounds.filter(number=ledger.round).update(returned_by=actor)
        annotators = assigned(study_slide, Duty.ANNOTATE) or assigned(study_slide, Duty.READ)
        for user_id in set(annotators) - {actor.pk}:
            study_slide.assignments.update_or_create(user_id=user_id, duty=Duty.ANNOTATE, defaults={"is_done": False})
        notify(annotators, actor, f"{actor.display_name} sent {study_slide.name} back.", study_slide.viewer_path)
        record(actor, "slide sent back", study=study_slide.study_id, slide=study_slide.slide_id)
