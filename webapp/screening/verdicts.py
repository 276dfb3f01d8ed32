"""A pathologist's word on findings, and on the slide. Callers find the result through `results_of`."""

from django.db import transaction
from django.utils import timezone

from ml.errors import InvalidInput
from webapp.centers.audit import record
from webapp.centers.errors import Conflict
from webapp.centers.models import User
from webapp.screening.models import Conclusion, Finding, Result, Verdict
from webapp.screening.shown import show_conclusion
from webapp.slides.models import StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role


def _lock(result: Result) -> None:
    StudySlide.objects.select_for_update().get(pk=result.study_slide_id)


@transaction.atomic
def decide(actor: User, finding: Finding, verdict: str) -> None:
    """A blank verdict takes the last one back."""
    _lock(result := finding.result)
    if verdict == Verdict.CONFIRMED and (signed := result.sign_off) and signed.conclusion == Conclusion.NO_LESION:
        raise Conflict("The slide is signed off as having no lesion. Reopen it first.")
    finding.verdict, finding.decided_by = verdict, actor if verdict else None
    finding.save(update_fields=["verdict", "decided_by"])
    record(actor, f"finding {verdict or 'reopened'}", slide=result.study_slide.slide_id, finding=finding.pk)


@transaction.atomic
def sign_off(actor: User, result: Result, conclusion: str, comment: str) -> None:
    _lock(result)
    if signed := result.sign_off:
        raise Conflict(f"{signed.user.display_name} has already signed this slide off.")
    if conclusion == Conclusion.NO_LESION and result.findings.filter(verdict=Verdict.CONFIRMED).exists():
        raise InvalidInput("A finding is confirmed, so the slide cannot be signed off as having no lesion.")
    result.sign_offs.create(user=actor, conclusion=conclusion, comment=comment)
    show_conclusion(result.study_slide_id)
    record(actor, "slide signed off", slide=result.study_slide.slide_id, result=result.pk, conclusion=conclusion)


@transaction.atomic
def reopen(actor: User, result: Result) -> None:
    _lock(result)
    if (signed := result.sign_off) is None:
        raise Conflict("The slide is not signed off.")
    if signed.user != actor:
        require_role(actor, result.study_slide.study, Role.REVIEWER)
    result.standing_sign_offs.update(withdrawn_at=timezone.now())
    show_conclusion(result.study_slide_id)
    record(actor, "sign-off withdrawn", slide=result.study_slide.slide_id, result=result.pk)
