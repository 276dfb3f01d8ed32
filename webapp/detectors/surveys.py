"""The job in which a model looks at a center's slides, with no labels."""

from dataclasses import replace
from typing import Any

from ml.detectors.registry import load_model
from ml.detectors.survey import Spot, survey
from ml.progress import Stage
from ml.slides.opening import open_slide
from ml.slides.patch_grid import PatchGrid
from webapp.centers.models import Center
from webapp.detectors.data import learnt_by, unlabelled_sample
from webapp.detectors.models import Survey, TrainedModel, Use
from webapp.jobs.running import Run
from webapp.slides.files import file_problem, source_of
from webapp.slides.models import Slide
from webapp.slides.models import Stage as SlideStage

MOST_SLIDES, SAMPLES = 60, 6


def run_survey(run: Run) -> dict[str, int]:
    model = TrainedModel.objects.get(pk=run.job.parameters["model"])
    center = Center.objects.get(pk=run.job.parameters["center"])
    card, name, scorer = model.facts, model.name_for(center), load_model(model.folder).scorer
    sample = unlabelled_sample(model.study, center.pk, MOST_SLIDES)
    grids = [replace(grid, colours=card.colours_for(name)) for grid in sample.values()]
    is_open = [entry.stage == SlideStage.UNMARKED for entry in sample]
    found = survey(scorer, grids, is_open, card.fit_for(name).patch_threshold, Stage(run, 0, 0.9))
    slides = [entry.slide for entry in sample]

    taught = model.study.study_slides.filter(
        slide__in=learnt_by(model).filter(use=Use.TRAINING).values("slide")
    ).exclude(center=center)
    known = [
        entry.slide
        for entry in taught.select_related("slide__case__center").order_by("?")[:SAMPLES]
        if not file_problem(entry.slide)
    ]
    known_grids = [
        PatchGrid(open_slide(source_of(slide)), slide.mpp or 0, card.colours_for(model.name_for(slide.case.center)))
        for slide in known
    ]
    known_samples = survey(scorer, known_grids, [False] * len(known), 0.5, Stage(run, 0.9, 1)).samples if known else []
    facts = {
        "slides": len(slides),
        "shift": found.shift,
        "samples": _stored(found.samples[:SAMPLES], slides),
        "known_samples": _stored(known_samples, known),
        "regions": _stored(found.regions, slides),
    }
    with run.saving():
        return {"survey": Survey.objects.get_or_create(job=run.job, model=model, center=center, defaults=facts)[0].pk}


def _stored(spots: list[Spot], slides: list[Slide]) -> list[dict[str, Any]]:
    return [{"slide": slides[spot.slide].pk, "box_px": spot.box_px, "score": spot.score} for spot in spots]
