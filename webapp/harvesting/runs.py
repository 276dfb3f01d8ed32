"""The jobs that harvest candidates, and that fine-tune on those accepted."""

from collections import defaultdict

from ml.detectors.harvesting import harvest
from ml.detectors.registry import load_model
from ml.errors import UnreadableSlide
from ml.outlines.geometry import as_shape, stored_shape
from ml.progress import Stage
from webapp.annotations.agreed import agreed_on
from webapp.detectors.data import never_less_than_lesion, why_unusable
from webapp.detectors.hard_negatives import HardNegative
from webapp.detectors.models import TrainedModel
from webapp.detectors.training import learn
from webapp.harvesting.models import Candidate
from webapp.harvesting.services import accepted_for, vouched_for
from webapp.jobs.running import Run
from webapp.screening.models import region_of


def run_harvest(run: Run) -> dict[str, int]:
    """Each slide's candidates are saved as they are found."""
    model, found = TrainedModel.objects.get(pk=run.job.parameters["model"]), Candidate.objects.filter(job=run.job)
    ids = list(
        vouched_for(model).exclude(pk__in=found.values("study_slide")).order_by("name").values_list("pk", flat=True)
    )
    for number, pk in enumerate(ids):
        progress = Stage(run, number / len(ids), (number + 1) / len(ids), f"Slide {number + 1} of {len(ids)}")
        if (entry := vouched_for(model).filter(pk=pk).first()) is None:
            continue
        agreed = agreed_on(entry, never_less_than_lesion(model.facts.groups))
        if cause := why_unusable(entry) or (not agreed.is_exhaustive and "a lesion on it is still under review"):
            run.log(f"Left out {entry.name}: {cause}")
            continue
        known = [as_shape(stored_shape(geometry)) for geometry in entry.candidates.values_list("geometry", flat=True)]
        try:
            alarms = harvest(load_model(model.folder), agreed.labelled(), model.name_for(entry.center), known, progress)
        except UnreadableSlide as error:
            run.log(f"Left out {entry.name}: {error}")
            continue
        with run.saving():
            Candidate.objects.bulk_create(
                Candidate(study_slide=entry, model=model, job=run.job, **region_of(each)) for each in alarms
            )
    run.log(f"New candidates: {found.count()}")
    return {"candidates": found.count()}


def fine_tune(run: Run) -> dict[str, int]:
    offered = defaultdict(list)
    accepted = accepted_for(TrainedModel.objects.get(pk=run.job.parameters["parent"])).order_by("id")
    for slide, geometry, is_unseen, job in accepted.values_list("study_slide__slide", "geometry", "is_unseen", "job"):
        offered[slide].append(HardNegative(geometry, is_unseen, rests_on_statement=is_unseen and job is not None))
    return learn(run, offered)
