"""The job that scores models on test patients."""

from dataclasses import dataclass, field
from itertools import groupby

from ml.detectors.registry import load_model
from ml.detectors.scoring import Performance, Thresholds, assess
from ml.errors import NotEnoughData
from ml.evaluation.truth import LabelledSlide
from ml.progress import Progress, Stage
from webapp.annotations.agreed import Agreed
from webapp.centers.models import Center
from webapp.detectors.consent import open_centers
from webapp.detectors.data import digest_of, testing_candidates, usable
from webapp.detectors.models import EVERYWHERE, TrainedModel
from webapp.jobs.running import Run


def evaluate(run: Run) -> dict[str, list[int]]:
    pairs, done = sorted(run.job.parameters["pairs"]), []
    by_model = [(pk, [center for _, center in some]) for pk, some in groupby(pairs, lambda pair: pair[0])]
    for number, (model_id, center_ids) in enumerate(by_model):
        progress = Stage(run, number / len(by_model), (number + 1) / len(by_model), f"Testing model {model_id}")
        done += Test(run, TrainedModel.objects.get(pk=model_id), progress).at(center_ids)
    if not done:
        raise NotEnoughData("None of the test slides can be scored. The log says why.")
    return {"evaluations": done}


@dataclass
class Test:
    run: Run
    model: TrainedModel
    progress: Progress
    slides: dict[LabelledSlide, Agreed] = field(default_factory=dict)

    def at(self, center_ids: list[int]) -> list[int]:
        """The latest evaluations serve where all their slides and outlines are still the same."""
        model, centers = self.model, Center.objects.filter(pk__in=open_centers(self.model))
        centers = centers if EVERYWHERE in center_ids else centers.filter(pk__in=center_ids)
        candidates = testing_candidates(model, [center.pk for center in centers])
        self.slides = usable(candidates, Stage(self.progress, 0, 0.02), model.facts.groups)
        tested = [center for center in centers if any(slide.center == center.slug for slide in self.slides)]
        places: list[Center | None] = [*[None] * (EVERYWHERE in center_ids and bool(tested)), *tested]
        ignored_under_um = self.run.job.parameters.get("ignored_under_um", 0)
        latest = [
            each.pk
            for place in places
            if (each := model.evaluations.filter(center=place).last())
            and (each.evidence, each.performance.get("ignored_under_um")) == (self._evidence(place), ignored_under_um)
        ]
        if len(latest) == len(places):
            return latest
        names, scorer = {center.slug: model.name_for(center) for center in tested}, load_model(model.folder).scorer
        measured = assess(
            model.facts, scorer, list(self.slides), names, Stage(self.progress, 0.02, 1), ignored_under_um
        )
        return [self._save(place, *measured, ignored_under_um) for place in places]

    def _evidence(self, place: Center | None) -> str:
        here = (agreed for slide, agreed in self.slides.items() if place is None or slide.center == place.slug)
        return digest_of(here, self.model.facts.groups)

    def _save(self, place: Center | None, everywhere: Performance, thresholds: Thresholds, ignored_um: float) -> int:
        performance = everywhere.at(place.slug) if place else everywhere
        ids = {
            each.slide: agreed.study_slide.slide_id
            for each, agreed in zip(everywhere.tallies, self.slides.values(), strict=True)
        }
        summary = performance.summary(thresholds, self.model.facts.calls_by_ratio)
        measured = {
            "evidence": self._evidence(place),
            "performance": summary | {"ignored_under_um": ignored_um},
            "errors": [{"slide": ids[slide], **error} for slide, error in performance.worst_errors(thresholds)],
        }
        with self.run.saving():
            return self.model.evaluations.update_or_create(job=self.run.job, center=place, defaults=measured)[0].pk
