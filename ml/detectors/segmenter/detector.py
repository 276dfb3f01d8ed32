"""The segmenter of van den Hork et al.: first the epithelium, and then the lesion within it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file

from ml.detectors.card import ModelCard
from ml.detectors.interface import Calibration, TrainingRequest
from ml.detectors.networks.blocks import Block
from ml.detectors.networks.engine import engine_of, files_of
from ml.detectors.networks.familiarity import FAMILIARITY_FILE, Familiarity
from ml.detectors.segmenter.recipes import RECIPES, Recipe
from ml.detectors.segmenter.scorer import Runner, SegmentScorer
from ml.detectors.segmenter.tasks import Task, tasks_of
from ml.errors import InvalidInput
from ml.progress import Progress
from ml.slides.box import Box
from ml.training.splits import Split, kinds_of_outline

if TYPE_CHECKING:
    from ml.detectors.segmenter.network import CellNetwork

SCALES_MPP, WIDEST_MARGIN, MOST_SMOOTHING_UM = (0.5, 1, 2), 512, 128


class Segmenter:
    name = "two-step-segmenter"
    recipes = tuple(RECIPES)
    options: tuple[str, ...] = ("steps", "class_a_label", "ratios")
    coarsest_mpp = 1.1
    kinds_in = staticmethod(kinds_of_outline)

    def files(self, card: ModelCard) -> tuple[str, ...]:
        return (
            FAMILIARITY_FILE,
            *(name for task in tasks_of(Recipe.of(card.settings)) for name in files_of(task.file)),
        )

    def train(
        self,
        split: Split,
        request: TrainingRequest,
        folder: Path,
        progress: Progress,
        calibration: Calibration | None = None,
    ) -> ModelCard:
        from ml.detectors.segmenter.training import train

        return train(split, request, folder, progress, calibration)

    def scorer(self, folder: Path, card: ModelCard) -> SegmentScorer:
        recipe = Recipe.of(card.settings)
        return SegmentScorer(recipe, runners_in(folder, recipe), Familiarity(**load_file(folder / FAMILIARITY_FILE)))

    def check(self, folder: Path, card: ModelCard) -> None:
        scorer = self.scorer(folder, card)
        recipe = scorer.recipe
        is_sound = 0 < recipe.epithelium_threshold < 1 and 0 <= recipe.smoothing_um <= MOST_SMOOTHING_UM
        if not (is_sound and recipe.least_epithelium_um2 >= 0 and 0 < recipe.class_threshold < 1):
            raise InvalidInput("Its settings are not a segmenter's.")
        for runner in scorer.runners:
            if (step := runner.task.step).mpp not in SCALES_MPP or not 0 < step.margin <= WIDEST_MARGIN:
                raise InvalidInput("Its settings are not a segmenter's.")
            _network(runner.task).restored(folder / runner.task.file)
            side = step.layout.padded(patch := Box(0, 0, 1, 1)).width
            *chances, features = runner.said_of(
                Block(patch, np.full((side, side, 3), 128, np.uint8), np.zeros((1, 1), bool))
            )
            distances = scorer.familiarity.distances(features[0]) if runner is scorer.runners[0] else 0
            if not (np.isfinite(chances).all() and np.isfinite(distances).all()):
                raise InvalidInput("Its parts do not fit together.")


def runners_in(folder: Path, recipe: Recipe) -> list[Runner]:
    return [Runner(task, engine_of(partial(_network, task), folder / task.file)) for task in tasks_of(recipe)]


def _network(task: Task) -> "CellNetwork":
    from ml.detectors.segmenter.network import CellNetwork

    return CellNetwork(task)
