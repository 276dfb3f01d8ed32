"""How far a center's slides are from what a model knows, and which of their regions are most worth annotating."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.detectors.interface import Scorer
from ml.detectors.score_map import Fate
from ml.errors import NotEnoughData
from ml.progress import Progress, Unwatched
from ml.slides.patch_grid import PatchGrid

CANDIDATES_A_SLIDE, REGIONS_A_SLIDE, MOST_REGIONS = 40, 3, 36
APART_CELLS = 3


@dataclass(frozen=True)
class Spot:
    slide: int  # its place among the grids
    box_px: list[int]
    score: float


@dataclass(frozen=True)
class Survey:
    shift: float  # the share of scored tissue that is unlike the training data, each slide weighing the same
    samples: list[Spot]  # one of each slide, at random
    regions: list[Spot]  # most worth annotating first


def survey(
    scorer: Scorer, grids: Sequence[PatchGrid], is_open: Sequence[bool], threshold: float, progress: Progress
) -> Survey:
    """Regions come only from the slides that are open to annotation."""
    rng, shifts, samples = np.random.default_rng(0), [], []
    spots, doubts, looks = [], [], []
    for number, grid in enumerate(grids):
        progress.advance(number / len(grids), f"Looking at slide {number + 1} of {len(grids)}")
        score_map = scorer.score(grid, Unwatched())
        if not len(places := np.argwhere(score_map.fates == Fate.SCORED)):
            continue
        scores = score_map.patch_scores[tuple(places.T)]
        boxes = np.hstack([places[:, ::-1], places[:, ::-1] + 1]) * grid.cell_px
        doubt = 1 - np.abs(scores - threshold) / max(threshold, 1 - threshold)
        shifts.append((score_map.strangeness > 1).mean())
        # A patch that the slide's edge cuts looks unlike the others, and has little to annotate.
        whole = np.flatnonzero((boxes[:, 2:] <= (grid.slide.width_px, grid.slide.height_px)).all(1))
        doubted = whole[np.argsort(-doubt[whole])[: CANDIDATES_A_SLIDE * is_open[number]]]
        samples += [Spot(number, boxes[index].tolist(), float(scores[index])) for index in rng.permutation(whole)[:1]]
        spots += [Spot(number, boxes[index].tolist(), float(scores[index])) for index in doubted]
        doubts += list(doubt[doubted])
        looks += list(score_map.looks[doubted])
    if not shifts:
        raise NotEnoughData("None of the center's slides has tissue that the model would score.")
    return Survey(float(np.mean(shifts)), samples, _uncertain_and_varied(spots, np.array(doubts), np.array(looks)))


def _uncertain_and_varied(spots: list[Spot], doubts: np.ndarray, looks: np.ndarray) -> list[Spot]:
    """Each next one has the most doubt times distance in looks from all that were chosen before."""
    chosen: list[Spot] = []
    distances, is_left = np.full(len(spots), 1e6), np.ones(len(spots), bool)
    while is_left.any() and len(chosen) < MOST_REGIONS:
        index = int(np.where(is_left, doubts * distances, -1).argmax())
        chosen.append(best := spots[index])
        distances = np.minimum(distances, np.linalg.norm(looks - looks[index], axis=1))
        is_full = sum(spot.slide == best.slide for spot in chosen) == REGIONS_A_SLIDE
        reach = np.inf if is_full else APART_CELLS * (best.box_px[2] - best.box_px[0])
        is_left &= [
            spot.slide != best.slide or np.abs(np.subtract(spot.box_px, best.box_px)).max() >= reach for spot in spots
        ]
    return chosen
