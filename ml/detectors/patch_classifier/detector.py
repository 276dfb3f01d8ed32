"""The patch classifier of Peyret et al.: a filter, and then a ResNet's features into a random forest."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file

from ml.detectors.card import ModelCard
from ml.detectors.interface import Calibration, TrainingRequest
from ml.detectors.networks.engine import engine_of, files_of
from ml.detectors.networks.familiarity import FAMILIARITY_FILE, Familiarity
from ml.detectors.patch_classifier.forest import Forest
from ml.detectors.patch_classifier.patch_filter import NUCLEI_STRIDE, PatchFilter
from ml.detectors.patch_classifier.recipes import LAYOUT, RECIPES, Recipe
from ml.detectors.patch_classifier.scorer import PatchScorer
from ml.errors import InvalidInput
from ml.progress import Progress
from ml.training.splits import Split, kinds_of_patch

if TYPE_CHECKING:
    from ml.detectors.patch_classifier.network import PatchNetwork

NETWORK_FILE, NUCLEI_FILE = "network.safetensors", "nuclei.safetensors"
FOREST_FILE, NUCLEI_LINE_FILE = "forest.safetensors", "line.safetensors"


class PatchClassifier:
    name = "patch-classifier"
    recipes = tuple(RECIPES)
    options: tuple[str, ...] = ()
    coarsest_mpp = 2.1
    kinds_in = staticmethod(kinds_of_patch)

    def files(self, card: ModelCard) -> tuple[str, ...]:
        return (*files_of(NETWORK_FILE), *files_of(NUCLEI_FILE), FOREST_FILE, NUCLEI_LINE_FILE, FAMILIARITY_FILE)

    def train(
        self,
        split: Split,
        request: TrainingRequest,
        folder: Path,
        progress: Progress,
        calibration: Calibration | None = None,
    ) -> ModelCard:
        from ml.detectors.patch_classifier.training import train

        return train(split, request, folder, progress, calibration)

    def scorer(self, folder: Path, card: ModelCard) -> PatchScorer:
        recipe = Recipe(**card.settings)
        nuclei = engine_of(partial(patch_network, recipe.nuclei_backbone, NUCLEI_STRIDE), folder / NUCLEI_FILE)
        return PatchScorer(
            PatchFilter(recipe, nuclei, load_file(folder / NUCLEI_LINE_FILE)["line"]),
            engine_of(partial(patch_network, recipe.backbone, recipe.stride), folder / NETWORK_FILE),
            Forest.load(folder / FOREST_FILE),
            Familiarity(**load_file(folder / FAMILIARITY_FILE)),
        )

    def check(self, folder: Path, card: ModelCard) -> None:
        recipe, side = Recipe(**card.settings), LAYOUT.patch_side + 2 * LAYOUT.margin
        patch_network(recipe.backbone, recipe.stride).restored(folder / NETWORK_FILE)
        patch_network(recipe.nuclei_backbone, NUCLEI_STRIDE).restored(folder / NUCLEI_FILE)
        scorer, block = self.scorer(folder, card), np.full((side, side, 3), 128, np.uint8)
        features = np.tile(scorer.engine(block)[0], 2)
        fits = scorer.forest.feature.max() < features.shape[1] and scorer.patch_filter.engine(block).size + 1 == len(
            scorer.patch_filter.line
        )
        if not (
            fits
            and scorer.forest.is_sound
            and np.isfinite([*scorer.forest.predict(features), *scorer.familiarity.distances(features)[0]]).all()
        ):
            raise InvalidInput("Its parts do not fit together.")


def patch_network(backbone: str, stride: int) -> "PatchNetwork":
    from ml.detectors.patch_classifier.network import PatchNetwork

    return PatchNetwork(backbone, stride)
