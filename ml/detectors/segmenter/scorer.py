"""A slide's epithelium, and the chance that each cell of it is lesion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.detectors.networks.blocks import Block, plan_blocks, read_blocks
from ml.detectors.networks.engine import Engine
from ml.detectors.networks.familiarity import Familiarity
from ml.detectors.networks.focus import blurred_and_empty
from ml.detectors.score_map import Fate, ScoreMap, by_patch
from ml.detectors.segmenter.recipes import Recipe
from ml.detectors.segmenter.tasks import Task
from ml.outlines.classes import TissueClass
from ml.progress import Progress, Stage
from ml.slides.patch_grid import CELLS_A_SIDE, PATCH_UM, PatchGrid
from ml.slides.tissue import tissue_patches

CELL_UM = PATCH_UM / CELLS_A_SIDE
LEAST_TISSUE_SHARE = 0.01  # a sliver of epithelium along a lumen counts
Chances = NDArray[np.float32]


@dataclass(frozen=True)
class Runner:
    task: Task
    engine: Engine

    def said_of(self, block: Block) -> tuple[Chances, Chances, NDArray[np.float32]]:
        """For each cell, the chance of epithelium, and of lesion if it is epithelium; and each patch's features."""
        (rows, columns), count = block.unread.shape, len(self.task.outputs)
        chances, features = np.split(self.engine(block.pixels), [count * CELLS_A_SIDE**2], axis=2)
        cells = chances.reshape(rows, columns, count, CELLS_A_SIDE, CELLS_A_SIDE).transpose(0, 3, 1, 4, 2)
        epithelium, lesion = np.moveaxis(cells.reshape(rows * CELLS_A_SIDE, -1, count) @ self.task.sums, 2, 0)
        return epithelium.clip(0, 1), (lesion / np.maximum(epithelium, 1e-6)).clip(0, 1), features

    def blocks(self, grid: PatchGrid, wanted: NDArray[np.bool_], progress: Progress, step: str) -> Iterator[Block]:
        layout, done, total = self.task.step.layout, 0, wanted.sum()
        for block in read_blocks(grid, plan_blocks(wanted, layout), layout):
            progress.advance(float(done / total), step)
            done += wanted[block.patches.slices].sum()
            yield block


@dataclass(frozen=True)
class SegmentScorer:
    recipe: Recipe
    runners: Sequence[Runner]
    familiarity: Familiarity

    def score(self, grid: PatchGrid, progress: Progress) -> ScoreMap:
        progress.advance(0, "Finding tissue")
        first, *later = self.runners
        tissue, fates = tissue_patches(grid, LEAST_TISSUE_SHARE), np.zeros(grid.shape, np.uint8)
        epithelium, lesion = np.zeros((2, *np.multiply(grid.shape, CELLS_A_SIDE)), np.float32)
        looks = np.zeros((*grid.shape, len(self.familiarity.prototypes)), np.float32)
        for block in first.blocks(grid, tissue, Stage(progress, 0, 1 / len(self.runners)), "Finding epithelium"):
            here, cells = block.patches.slices, block.patches.scaled(CELLS_A_SIDE).slices
            epithelium[cells], lesion[cells], features = first.said_of(block)
            epithelium[cells] *= (tissue[here] & ~block.unread).repeat(CELLS_A_SIDE, 0).repeat(CELLS_A_SIDE, 1)
            looks[here] = self.familiarity.distances(np.vstack(list(features))).reshape(looks[here].shape)
            is_blurred, _ = blurred_and_empty(block, first.task.step.layout)
            fates[here] = tissue[here] * np.select([block.unread, is_blurred], [Fate.UNREAD, Fate.BLURRED], Fate.SCORED)
        bounds = grid.slide.bounds(cell_px := grid.cell_px // CELLS_A_SIDE)
        epithelium[bounds.bottom :], epithelium[:, bounds.right :] = 0, 0
        is_epithelium = epithelium_mask(epithelium, self.recipe)
        has_epithelium = by_patch(is_epithelium, CELLS_A_SIDE)
        fates[(fates == Fate.SCORED) & ~has_epithelium] = Fate.NO_EPITHELIUM
        for second in later:
            for block in second.blocks(grid, has_epithelium, Stage(progress, 0.5, 1), "Scoring epithelium"):
                lesion[block.patches.scaled(CELLS_A_SIDE).slices] = second.said_of(block)[1]
                fates[block.patches.slices][block.unread & has_epithelium[block.patches.slices]] = Fate.UNREAD
        scores, classes = combined(epithelium, is_epithelium, lesion, self.recipe)
        seen = looks[fates == Fate.SCORED]
        return ScoreMap(scores, fates, cell_px, seen, seen.min(1) / self.familiarity.reach, classes)


def epithelium_mask(chances: Chances, recipe: Recipe) -> NDArray[np.bool_]:
    is_above = (chances >= recipe.epithelium_threshold).view(np.uint8)
    _, numbers, facts, _ = cv2.connectedComponentsWithStats(is_above, connectivity=8)
    is_kept = facts[:, cv2.CC_STAT_AREA] * CELL_UM**2 >= recipe.least_epithelium_um2
    is_kept[0] = False
    return np.asarray(is_kept[np.asarray(numbers, np.int32)])


def combined(
    epithelium: Chances, is_epithelium: NDArray[np.bool_], lesion: Chances, recipe: Recipe
) -> tuple[Chances, NDArray[np.uint8]]:
    """The scores, which take the place of `lesion`, and the classes. Only epithelium is smoothed into epithelium."""
    lesion *= is_epithelium
    if sigma := recipe.smoothing_um / CELL_UM:
        share = cv2.GaussianBlur(is_epithelium.astype(np.float32), (0, 0), sigma)
        np.divide(cv2.GaussianBlur(lesion, (0, 0), sigma), share, out=lesion, where=is_epithelium)
    classes = np.full(lesion.shape, TissueClass.NON_EPITHELIUM, np.uint8)
    classes[is_epithelium] = TissueClass.OTHER_EPITHELIUM
    classes[is_epithelium & (lesion >= recipe.class_threshold)] = TissueClass.LESION
    if recipe.weighs_by_epithelium or recipe.epithelium is None:
        lesion *= epithelium
    return np.minimum(lesion, 1, out=lesion), classes
