"""Scores for every patch of a slide that passes the filter."""

from dataclasses import dataclass

import numpy as np

from ml.detectors.networks.engine import Engine
from ml.detectors.networks.familiarity import Familiarity
from ml.detectors.patch_classifier.features import run_network, with_neighbours
from ml.detectors.patch_classifier.forest import Forest
from ml.detectors.patch_classifier.patch_filter import PatchFilter
from ml.detectors.score_map import Fate, ScoreMap
from ml.progress import Progress, Stage
from ml.slides.patch_grid import PatchGrid
from ml.slides.tissue import tissue_patches

PATCHES_AT_ONCE = 256


@dataclass(frozen=True)
class PatchScorer:
    patch_filter: PatchFilter
    engine: Engine
    forest: Forest
    familiarity: Familiarity

    def score(self, grid: PatchGrid, progress: Progress) -> ScoreMap:
        progress.advance(0, "Finding tissue")
        tissue = tissue_patches(grid)
        fates = self.patch_filter.fates(grid, tissue, Stage(progress, 0, 0.3))
        features = run_network(
            self.engine, grid, with_neighbours(fates == Fate.SCORED) & tissue, Stage(progress, 0.3, 1)
        )
        fates[features.unread] = Fate.UNREAD
        everywhere, scores = np.argwhere(fates == Fate.SCORED), np.zeros(grid.shape, np.float32)
        looks = np.zeros((len(everywhere), len(self.familiarity.prototypes)), np.float32)
        for start in range(0, len(everywhere), PATCHES_AT_ONCE):
            described = features.in_context(places := everywhere[start : start + PATCHES_AT_ONCE])
            scores[tuple(places.T)] = self.forest.predict(described)
            looks[start : start + PATCHES_AT_ONCE] = self.familiarity.distances(described)
        return ScoreMap(scores, fates, grid.cell_px, looks, looks.min(1) / self.familiarity.reach)
