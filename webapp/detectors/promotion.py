"""Which model each center screens with."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ml.errors import InvalidInput
from webapp.centers.audit import record
from webapp.centers.errors import Conflict
from webapp.centers.models import Center, User
from webapp.detectors.consent import learnt_from_withdrawn, may_use_at, require_use_at
from webapp.detectors.models import Evaluation, Promotion, TrainedModel
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study

NOTABLE_LOSS = 0.01
COMPARED = {
    ("patches", "auc"): "patch AUC",
    ("slides", "recall"): "share of positive slides found",
    ("slides", "specificity"): "share of negative slides cleared",
}


def standing_promotions(study: Study) -> QuerySet[Promotion]:
    return Promotion.objects.filter(model__study=study, rolled_back_at=None).order_by("id")


def active_models(study: Study) -> dict[int, TrainedModel]:
    """By center's id. One that may no longer be used there is active no more."""
    latest = {promotion.center_id: promotion.model for promotion in standing_promotions(study).select_related("model")}
    return {center: model for center, model in latest.items() if may_use_at(model, center)}


def concerns_about(model: TrainedModel, center: Center) -> list[str]:
    """What speaks against it there, beside the active model or, with none, beside its parent."""
    concerns = ["It is exploratory, so it makes no calls."] * model.facts.fit_for(model.name_for(center)).is_exploratory
    concerns += ["It learnt from slides that their center has since withdrawn."] * learnt_from_withdrawn(model).exists()
    own = model.evaluations.filter(center=center).last()
    if own is None or not (own.performance["patches"]["auc"] and own.performance["slides"]["auc"]):
        return [*concerns, f"It has not been tested on both positive and negative slides of {center.name}."]
    active = active_models(model.study).get(center.pk)
    if (rival := active or model.parent) is None or rival == model:
        return concerns
    if (other := rival.evaluations.filter(center=center, evidence=own.evidence).last()) is None:
        return concerns + [f"It has not been tested on the same slides as model {rival.pk}."] * bool(active)
    for place, name in COMPARED.items():
        if (new := _figure(own, *place)) < (old := _figure(other, *place)) - NOTABLE_LOSS:
            concerns.append(f"Its {name} is {new:.2f}, and that of model {rival.pk} is {old:.2f}.")
    return concerns


def _figure(evaluation: Evaluation, unit: str, rate: str) -> float:
    return float((evaluation.performance[unit][rate] or {"value": 0})["value"])


@transaction.atomic
def promote(actor: User | None, model: TrainedModel, center: Center, reason: str) -> None:
    require_role(actor, model.study, Role.ADMIN)
    require_use_at(model, center.pk)
    model.refresh_from_db(from_queryset=TrainedModel.objects.select_for_update())
    if model.is_discarded or active_models(model.study).get(center.pk) == model:
        raise Conflict(f"Model {model.pk} {'was discarded' if model.is_discarded else 'is already active there'}.")
    if (concerns := concerns_about(model, center)) and not reason:
        raise InvalidInput(f"{' '.join(concerns)} To promote it all the same, state your reason.")
    promotion = model.promotions.create(center=center, promoted_by=actor, concerns=concerns, reason=reason)
    record(actor, "model promoted", study=model.study_id, model=model.pk, center=center.pk, promotion=promotion.pk)


@transaction.atomic
def roll_back(actor: User, study: Study, center: Center) -> None:
    """To the model that was active before, or to none."""
    require_role(actor, study, Role.ADMIN)
    if (latest := standing_promotions(study).filter(center=center).last()) is None:
        raise Conflict(f"{center.name} has no active model.")
    latest.rolled_back_at = timezone.now()
    latest.save()
    record(actor, "promotion rolled back", study=study.pk, model=latest.model_id, center=center.pk, promotion=latest.pk)


@transaction.atomic
def set_discarded(actor: User, model: TrainedModel, is_discarded: bool) -> None:
    """Its record and files stay, for its descendants' sake and so that this can be undone."""
    require_role(actor, model.study, Role.ADMIN)
    if is_discarded and standing_promotions(model.study).filter(model=model).exists():
        raise Conflict("A center uses this model, or would after a rollback.")
    model.is_discarded = is_discarded
    model.save(update_fields=["is_discarded"])
    record(actor, "model discarded" if is_discarded else "model brought back", study=model.study_id, model=model.pk)
