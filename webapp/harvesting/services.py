from django.db.models import QuerySet

from ml.errors import InvalidInput, NotEnoughData
from webapp.annotations.models import VOUCHING, Annotation
from webapp.annotations.states import State
from webapp.centers.models import User
from webapp.detectors.data import learnt_by
from webapp.detectors.models import TrainedModel, Use
from webapp.detectors.services import require_in_use
from webapp.detectors.settings import check_budget
from webapp.harvesting.candidates import harvestable
from webapp.harvesting.models import Candidate, Judgement
from webapp.jobs.models import Job
from webapp.jobs.services import submit
from webapp.slides.models import StudySlide


def vouched_for(model: TrainedModel) -> QuerySet[StudySlide]:
    """Whether the statement is suspended is for `agreed_on` to say."""
    stated = Annotation.objects.filter(key__in=VOUCHING, reader=None, state=State.APPROVED)
    return harvestable(model).filter(pk__in=stated.values("study_slide"))


def accepted_for(model: TrainedModel) -> QuerySet[Candidate]:
    return Candidate.objects.filter(study_slide__in=harvestable(model), judgement=Judgement.FALSE_ALARM)


def _require_local_data(actor: User | None, model: TrainedModel) -> None:
    require_in_use(actor, model)
    if not learnt_by(model).filter(use=Use.VALIDATION).exists():
        raise InvalidInput(f"Model {model.pk} has learnt from no outlines here. Calibrate it for a center first.")


def start_harvest(actor: User | None, model: TrainedModel) -> Job:
    _require_local_data(actor, model)
    if not vouched_for(model).exists():
        raise NotEnoughData("No training patient has a slide that is approved as fully marked or as lesion-free.")
    return submit(actor, model.study, "harvest", f"Harvest the false alarms of model {model.pk}", {"model": model.pk})


def start_fine_tuning(actor: User | None, model: TrainedModel, minutes: float, seed: int | None = None) -> Job:
    _require_local_data(actor, model)
    check_budget(seed := model.seed if seed is None else seed, minutes)
    if not (count := accepted_for(model).count()):
        raise NotEnoughData("No candidate on a training patient's slide has been accepted as a false alarm.")
    parameters = {
        "parent": model.pk,
        "centers": [],
        "request": {"recipe": model.recipe, "seed": seed, "minutes": minutes},
    }
    title = f"Fine-tune model {model.pk} on {count:,} hard negative{'s' * (count != 1)}"
    return submit(actor, model.study, "fine_tune", title, parameters)
