"""One fold of a cross-validation by patient: train without some patients, and score on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ml.detectors.harvesting import harvest
from ml.detectors.interface import Calibration, Detector, TrainingRequest
from ml.detectors.registry import LoadedModel
from ml.detectors.scoring import assess
from ml.evaluation.truth import LabelledSlide
from ml.progress import Progress, Stage, Unwatched
from ml.training.splits import Split, split_by_patient


def run_fold(
    detector: Detector,
    others: Sequence[LabelledSlide],
    held_out: Sequence[LabelledSlide],
    request: TrainingRequest,
    with_hard_negatives: bool,
    folder: Path,
    progress: Progress,
) -> dict[str, Any]:
    """Validation patients and hard negatives come from the others alone."""

    def trained(split: Split, name: str, start: Calibration | None, stage: Progress) -> tuple[LoadedModel, Any]:
        (folder / name).mkdir(parents=True)
        own = replace(
            request, checkpoint=request.checkpoint and request.checkpoint.with_stem(request.checkpoint.stem + name)
        )
        card = detector.train(split, own, folder / name, Stage(stage, 0, 0.9), start)
        card.save(folder / name)
        scorer, names = detector.scorer(folder / name, card), {slide.center: slide.center for slide in held_out}
        performance, thresholds = assess(card, scorer, held_out, names, Stage(stage, 0.9, 1))
        return LoadedModel(card, scorer), performance.summary(thresholds, card.calls_by_ratio)

    split = split_by_patient(others, request.seed, kinds_in=detector.kinds_in)
    model, plain = trained(split, "plain", None, Stage(progress, 0, 0.7 if with_hard_negatives else 1))
    if not with_hard_negatives:
        return {"plain": plain, "refined": None}
    mined = []
    for slide in split.training:
        progress.advance(0.7, "Harvesting hard negatives")
        found = harvest(model, slide, slide.center, [], Unwatched()) if slide.is_exhaustive else []
        mined.append(replace(slide, hard_negatives=[finding.shape for finding in found]))
    progress.log(f"{sum(len(slide.hard_negatives) for slide in mined)} hard negatives, accepted unseen")
    start = Calibration(folder / "plain", None)
    return {
        "plain": plain,
        "refined": trained(replace(split, training=mined), "refined", start, Stage(progress, 0.75, 1))[1],
    }
