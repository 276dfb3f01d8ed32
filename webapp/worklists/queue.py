"""The slides that wait for one person."""

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from webapp.annotations.models import OPEN_SPOT, Annotation, Assignment, Duty, Thread, vote_key
from webapp.annotations.states import UNSETTLED
from webapp.centers.models import User
from webapp.slides.models import Stage
from webapp.studies.access import has_role, role_in
from webapp.studies.models import Role, Study


def waits_for(user: User, study: Study) -> Q:
    """What they are to annotate or read, and what a reviewer can now move on, if it is theirs or nobody's."""
    own = Assignment.objects.filter(user=user, is_done=False)
    to_read = Q(pk__in=own.filter(duty=Duty.READ).values("study_slide"))
    to_mark = to_read | Q(pk__in=own.filter(duty=Duty.ANNOTATE).values("study_slide")) & ~Q(stage=Stage.BLIND_READING)
    if not has_role(role := role_in(user, study), Role.REVIEWER):
        return to_mark
    reviewers = Assignment.objects.filter(study_slide=OuterRef("pk"), duty=Duty.REVIEW)
    unsettled = Annotation.objects.filter(study_slide=OuterRef("pk"), reader=None, state__in=UNSETTLED)
    undecided = unsettled.exclude(votes__has_key=vote_key(user)).exclude(author=user, is_correction=False)
    has_work = _any(undecided) | Exists(Thread.objects.filter(OPEN_SPOT, study_slide=OuterRef("pk")))
    is_theirs = Exists(reviewers.filter(user=user)) | ~Exists(reviewers)
    ties = unsettled.filter(is_tied=True).exclude(author=user)
    if study.tie_breaker_id != user.pk:
        ties = (
            ties.filter(Q(author=study.tie_breaker_id) if study.tie_breaker_id else Q())
            if role == Role.ADMIN
            else ties.none()
        )
    to_review = Q(stage=Stage.TO_REVIEW) & ((is_theirs & has_work) | _any(ties))
    return to_mark | to_review | (Q(stage=Stage.TO_ADJUDICATE) & is_theirs)


def _any(annotations: QuerySet[Annotation]) -> Q:
    """Asked slide by slide. Given EXISTS, PostgreSQL reads every annotation of the server first."""
    return Q(IsNull(Subquery(annotations.values("study_slide")[:1]), False))
