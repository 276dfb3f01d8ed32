"""Which patches are worth scoring: tissue, in focus, not empty, with epithelium, and with nuclei."""

from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.detectors.networks.blocks import plan_blocks, read_blocks
from ml.detectors.networks.engine import Engine
from ml.detectors.networks.focus import blurred_and_empty
from ml.detectors.patch_classifier.recipes import LAYOUT, Recipe
from ml.detectors.score_map import Fate
from ml.errors import UnreadableRegion
from ml.progress import Progress
from ml.slides.patch_grid import PatchGrid
from ml.slides.tissue import LEAST_TISSUE_SHARE, SAMPLES_A_SIDE

NUCLEI_STRIDE = 16


@dataclass(frozen=True)
class PatchFilter:
    recipe: Recipe
    engine: Engine  # the nuclei network
    line: NDArray[np.float32]  # a weight for each of its features and then a constant: above 0 there are nuclei

    def fates(self, grid: PatchGrid, wanted: NDArray[np.bool_], progress: Progress) -> NDArray[np.uint8]:
        """For the wanted tissue patches. A patch's fate does not depend on which others are wanted."""
        fates, by_darkness = np.zeros(grid.shape, np.uint8), self._by_darkness(grid)
        boxes = plan_blocks(wanted, LAYOUT)
        for number, block in enumerate(read_blocks(grid, boxes, LAYOUT)):
            progress.advance(number / len(boxes), "Filtering tissue")
            here = block.patches.slices
            is_blurred, is_empty = blurred_and_empty(block, LAYOUT)
            found = (
                np.select(
                    [block.unread, is_blurred, is_empty], [Fate.UNREAD, Fate.BLURRED, Fate.EMPTY], by_darkness[here]
                )
                * wanted[here]
            )
            if (found == Fate.SCORED).any():
                found[(found == Fate.SCORED) & (self.engine(block.pixels) @ self.line[:-1] + self.line[-1] < 0)] = (
                    Fate.NO_NUCLEI
                )
            fates[here] = found
        return fates

    def _by_darkness(self, grid: PatchGrid) -> NDArray[np.int_]:
        """Otsu's threshold parts tissue from glass, and within the tissue, epithelium from the rest."""
        grey = np.zeros(np.multiply(grid.shape, SAMPLES_A_SIDE), np.uint8)
        for piece in grid.box.scaled(SAMPLES_A_SIDE).pieces(512):
            with suppress(UnreadableRegion):  # it stays black, so that it is not skipped for being pale
                grey[piece.slices] = cv2.cvtColor(grid.read(piece, grid.cell_px / SAMPLES_A_SIDE), cv2.COLOR_RGB2GRAY)
        smooth = cv2.GaussianBlur(grey, (0, 0), 1)
        is_tissue = grey <= _otsu(grey)
        is_dark = smooth <= max(_otsu(smooth[is_tissue]), self.recipe.darkest_epithelium_cut)
        tissue, dark = (
            mask.reshape(grid.shape[0], SAMPLES_A_SIDE, -1, SAMPLES_A_SIDE).mean((1, 3))
            for mask in (is_tissue, is_dark)
        )
        is_glass = (tissue < LEAST_TISSUE_SHARE) & self.recipe.finds_tissue_by_otsu
        return np.select(
            [is_glass, dark < self.recipe.least_epithelium_share], [Fate.EMPTY, Fate.NO_EPITHELIUM], Fate.SCORED
        )


def _otsu(greys: np.ndarray) -> float:
    return cv2.threshold(greys.reshape(1, -1), 0, 255, cv2.THRESH_OTSU)[0] if greys.size else 0
