from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from ml.detectors.patch_classifier.detector import PatchClassifier
from ml.errors import InvalidInput, NotEnoughData
from webapp.centers.errors import Conflict, NotAllowed
from webapp.centers.models import Center, User
from webapp.detectors.consent import open_centers, require_use_at
from webapp.detectors.data import testing_candidates, training_candidates
from webapp.detectors.models import EVERYWHERE, LABELS, TrainedModel
from webapp.detectors.promotion import active_models
from webapp.detectors.settings import Settings, check_budget
from webapp.jobs.models import Job
from webapp.jobs.services import submit
from webapp.studies.access import require_role, studies_of
from webapp.studies.models import Role, Study
from webapp.studies.services import center_named

DEFAULT_FOLDS, MOST_FOLDS = 5, 20


def models_of(user: User) -> QuerySet[TrainedModel]:
    return TrainedModel.objects.filter(study__in=studies_of(user, Role.ADMIN))


def model_numbered(number: int) -> TrainedModel:
    if model := TrainedModel.objects.filter(pk=number).first():
        return model
    known = ", ".join(str(pk) for pk in TrainedModel.objects.values_list("pk", flat=True)) or "none yet"
    raise InvalidInput(f"There is no model {number}. Models: {known}.")


def require_in_use(actor: User | None, model: TrainedModel) -> None:
    require_role(actor, model.study, Role.ADMIN)
    if model.is_discarded:
        raise Conflict(f"Model {model.pk} was discarded.")


def _center_for(model: TrainedModel, name: str) -> Center:
    require_use_at(model, (center := center_named(model.study, name)).pk)
    return center


def start_training(actor: User | None, study: Study, centers: Sequence[str], settings: Settings) -> Job:
    names, parameters = _asked(actor, study, centers, settings)
    return submit(actor, study, "train", f"Train on {names}", parameters)


def start_cross_validation(
    actor: User | None, study: Study, centers: Sequence[str], settings: Settings, folds: int, with_hard_negatives: bool
) -> Job:
    names, parameters = _asked(actor, study, centers, settings)
    if not 2 <= folds <= MOST_FOLDS:
        raise InvalidInput(f"There may be from 2 to {MOST_FOLDS} folds.")
    parameters |= {"folds": folds, "with_hard_negatives": with_hard_negatives}
    return submit(actor, study, "cross_validate", f"Cross-validate on {names}, in {folds} folds", parameters)


def _asked(actor: User | None, study: Study, centers: Sequence[str], settings: Settings) -> tuple[str, dict[str, Any]]:
    require_role(actor, study, Role.ADMIN)
    parameters = settings.checked(study.protocol.rules)
    chosen = list(dict.fromkeys(center_named(study, name) for name in centers))
    if len(chosen) > 1 and (keeping := study.confining_centers.filter(pk__in=[each.pk for each in chosen]).first()):
        raise NotAllowed(f"{keeping.name} does not let its slides train a model for other centers. Train on it alone.")
    return ", ".join(center.name for center in chosen), parameters | {"centers": _with_outlines(study, chosen)}


def start_calibration(
    actor: User | None,
    model: TrainedModel,
    center: str,
    uses_labels: bool,
    minutes: float,
    wants_learning_curve: bool,
    seed: int | None = None,
) -> Job:
    require_in_use(actor, model)
    chosen = _center_for(model, center)
    if wants_learning_curve and model.facts.detector != PatchClassifier.name:
        raise InvalidInput("The learning curve refits a forest, which only the patch classifier has.")
    if not uses_labels:
        if model.fits.get(chosen.slug) == LABELS:
            raise InvalidInput(f"Model {model.pk} has learnt from {chosen.name}, so it knows its colours already.")
        title = f"Adapt model {model.pk} to the colours of {chosen.name}"
        return submit(actor, model.study, "adapt", title, {"parent": model.pk, "center": chosen.pk})
    check_budget(seed := model.seed if seed is None else seed, minutes)
    request = {"recipe": model.recipe, "seed": seed, "minutes": minutes, "wants_learning_curve": wants_learning_curve}
    parameters = {"parent": model.pk, "centers": _with_outlines(model.study, [chosen]), "request": request}
    return submit(actor, model.study, "train", f"Calibrate model {model.pk} for {chosen.name}", parameters)


def _with_outlines(study: Study, centers: list[Center]) -> list[int]:
    for center in centers:
        if not training_candidates(study, [center.pk]).exists():
            raise NotEnoughData(f"{center.name} has no approved outlines outside its test patients.")
    return [center.pk for center in centers]


def start_evaluation(actor: User | None, model: TrainedModel, center: str, ignored_under_um: float = 0) -> Job:
    require_role(actor, model.study, Role.ADMIN)
    chosen = _center_for(model, center)
    if not testing_candidates(model, [chosen.pk]).exists():
        raise NotEnoughData(f"{chosen.name} has no test patients with approved outlines that are new to this model.")
    return _test(actor, model, f"on {chosen.name}", [[model.pk, chosen.pk]], ignored_under_um)


def start_comparison(actor: User | None, model: TrainedModel, ignored_under_um: float = 0) -> Job:
    """Test the model and its parent on all test patients, and each center's active model on its own."""
    require_role(actor, model.study, Role.ADMIN)
    if not testing_candidates(model, open_centers(model)).exists():
        raise NotEnoughData("No center has test patients with approved outlines that are new to this model.")
    pairs = [[each.pk, EVERYWHERE] for each in (model, model.parent) if each]
    pairs += [[active.pk, center] for center, active in active_models(model.study).items()]
    return _test(actor, model, "at every center", pairs, ignored_under_um)


def _test(actor: User | None, model: TrainedModel, where: str, pairs: list[list[int]], ignored_under_um: float) -> Job:
    if not 0 <= ignored_under_um <= 10_000:
        raise InvalidInput("The size under which lesions are ignored must be from 0 to 10,000 µm.")
    parameters = {"pairs": pairs, "ignored_under_um": ignored_under_um}
    return submit(actor, model.study, "evaluate", f"Test model {model.pk} {where}", parameters)


def start_survey(actor: User | None, model: TrainedModel, center: str) -> Job:
    require_in_use(actor, model)
    chosen = _center_for(model, center)
    title = f"Look at the slides of {chosen.name} with model {model.pk}"
    return submit(actor, model.study, "survey", title, {"model": model.pk, "center": chosen.pk})
