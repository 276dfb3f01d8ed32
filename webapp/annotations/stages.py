"""A slide's stage, which follows from its annotations, rounds and readings."""

from django.db.models import QuerySet

from webapp.annotations.models import OPEN_SPOT, Annotation, Comparison, Duty
from webapp.annotations.states import UNSETTLED, State
from webapp.centers.models import User
from webapp.centers.notifications import notify
from webapp.slides.models import Stage, StudySlide


def consensus_of(study_slide: StudySlide) -> QuerySet[Annotation]:
    """All but the blind readings."""
    return study_slide.annotations.filter(reader=None)


def assigned(study_slide: StudySlide, *duties: Duty) -> list[int]:
    return list(study_slide.assignments.filter(duty__in=duties).values_list("user", flat=True))


def is_unsettled(study_slide: StudySlide) -> bool:
    waiting = consensus_of(study_slide).filter(state__in=UNSETTLED)
    return waiting.exists() or study_slide.threads.filter(OPEN_SPOT).exists()


def sum_up(actor: User | None, study_slide: StudySlide) -> None:
    """Set the stage after any change. The caller holds the slide's lock."""
    last = study_slide.rounds.last()
    adjudicating = Comparison.objects.filter(study_slide=study_slide, is_adjudicated=False)
    if study_slide.blinded.exists():
        stage = Stage.BLIND_READING
    elif adjudicating.exists():
        stage = Stage.TO_ADJUDICATE
    elif not is_unsettled(study_slide):
        stage = Stage.AGREED if consensus_of(study_slide).filter(state=State.APPROVED).exists() else Stage.UNMARKED
    elif last is None or last.is_closed:
        stage = Stage.IN_PROGRESS
    else:
        stage = Stage.RETURNED if last.returned_by_id else Stage.TO_REVIEW
    if stage in (Stage.AGREED, Stage.UNMARKED):
        annotators = study_slide.assignments.filter(duty=Duty.ANNOTATE)
        if study_slide.rounds.filter(is_closed=False).update(is_closed=True):
            news = "is agreed" if stage == Stage.AGREED else "was reviewed, and nothing on it was approved"
            notify(assigned(study_slide, Duty.ANNOTATE), actor, f"{study_slide.name} {news}.", study_slide.viewer_path)
            annotators.update(is_done=stage == Stage.AGREED)
        elif stage == Stage.AGREED:
            annotators.filter(is_own_choice=True).update(is_done=True)
        else:
            annotators.filter(is_own_choice=True).delete()
    study_slide.stage = stage
    study_slide.save(update_fields=["stage", "revision"])
