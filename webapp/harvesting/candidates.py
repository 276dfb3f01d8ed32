"""Candidates for hard negatives: where they may come from, and an expert's word on them."""

from django.db import transaction
from django.db.models import QuerySet

from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass
from webapp.annotations.ledger import ledger_of
from webapp.annotations.review import open_round
from webapp.annotations.states import GONE, State
from webapp.centers.audit import record
from webapp.centers.models import User
from webapp.detectors.consent import open_centers
from webapp.detectors.data import learnt_by
from webapp.detectors.models import TrainedModel, Use
from webapp.harvesting.models import Candidate, Judgement
from webapp.screening import verdicts
from webapp.screening.drafts import rounded
from webapp.screening.models import REGION_FIELDS, Finding, Verdict
from webapp.slides.access import blinded_slides
from webapp.slides.models import StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study
from webapp.studies.protocol_format import ProtocolRules

OUTLINE_KEY = "harvested-"


def harvestable(model: TrainedModel) -> QuerySet[StudySlide]:
    """The rule on splits: no test patient, no validation patient, and no slide that could be either's."""
    validation = learnt_by(model).filter(use=Use.VALIDATION)
    entries = model.study.study_slides.filter(is_test=False, lacks_patient=False, center__in=open_centers(model))
    return entries.exclude(slide__case__in=validation.values("case")).exclude(
        slide__case__in=validation.values("slide__case")
    )


def candidates_of(user: User | None, study: Study) -> QuerySet[Candidate]:
    require_role(user, study, Role.REVIEWER)
    entries = study.study_slides.filter(is_test=False)
    return Candidate.objects.filter(
        study_slide__in=entries.exclude(slide__in=blinded_slides(user)) if user else entries
    )


@transaction.atomic
def decide_finding(actor: User, finding: Finding, verdict: str) -> None:
    """A dismissed finding becomes a candidate. One that no expert has seen goes when the dismissal does."""
    verdicts.decide(actor, finding, verdict)
    result, earlier = finding.result, Candidate.objects.filter(finding=finding)
    if verdict != Verdict.DISMISSED:
        earlier.filter(judgement="").delete()
        earlier.filter(is_unseen=True).delete()
        if verdict == Verdict.CONFIRMED:  # two pathologists disagree, so it must not train as healthy
            earlier.filter(judgement=Judgement.FALSE_ALARM).update(judgement=Judgement.UNSURE)
    elif harvestable(result.model).filter(pk=result.study_slide_id).exists() and not earlier.exists():
        region = {name: getattr(finding, name) for name in REGION_FIELDS}
        Candidate.objects.create(study_slide=result.study_slide, model=result.model, finding=finding, **region)


def judge(actor: User, candidate: Candidate, judgement: str, label: str) -> None:
    """A lesion becomes the actor's outline, and goes to review. A blank judgement takes the last one back."""
    entry, key = candidate.study_slide, f"{OUTLINE_KEY}{candidate.pk}"
    require_role(actor, entry.study, Role.REVIEWER)
    with ledger_of(actor, entry) as ledger:
        outline = ledger.sight.annotations.filter(key=key).first()
        if judgement in (Judgement.LESION, Judgement.OTHER_LESION):
            ledger.edit(
                outline or ledger.new(key), _label_for(judgement, label, entry.study.protocol.rules), rounded(candidate)
            )
            open_round(ledger)
        elif outline and outline.state not in (*GONE, State.REMOVAL_PROPOSED):
            ledger.delete(outline)
        Candidate.objects.filter(pk=candidate.pk).update(judgement=judgement, judged_by=actor, is_unseen=False)
        record(actor, "candidate judged", slide=entry.slide_id, candidate=candidate.pk, judgement=judgement)


def _label_for(judgement: str, asked: str, rules: ProtocolRules) -> str:
    if judgement == Judgement.LESION:
        fitting = rules.names_in(TissueClass.LESION)
    else:
        fitting = rules.names_in(TissueClass.EXCLUDED) + rules.names_in(TissueClass.OTHER_EPITHELIUM)
    if not fitting:
        raise InvalidInput("The protocol has no label for another lesion. Add an excluded one under Settings.")
    if asked and rules.label(asked).name not in fitting:
        raise InvalidInput(f"The label must be one of: {', '.join(fitting)}.")
    return asked or fitting[0]


@transaction.atomic
def accept_unseen(actor: User | None, study: Study, up_to: int | None = None) -> int:
    waiting = candidates_of(actor, study).filter(judgement="")
    count = (waiting.filter(pk__lte=up_to) if up_to else waiting).update(
        judgement=Judgement.FALSE_ALARM, judged_by=actor, is_unseen=True
    )
    record(actor, "candidates accepted unseen", study=study.pk, count=count)
    return count
