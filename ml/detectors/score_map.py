"""What a detector makes of one slide, cell by cell."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.outlines.classes import TissueClass

# Floors under the ratios, in patches, or one false alarm on a scrap of tissue would top every ranking.
LEAST_PATCHES_OF_A_RATIO, LEAST_EPITHELIUM_OF_A_RATIO = 20, 3


class Fate(IntEnum):
    """What became of a patch."""

    GLASS = 0
    SCORED = 1
    UNREAD = 2
    BLURRED = 3
    EMPTY = 4
    NO_EPITHELIUM = 5
    NO_NUCLEI = 6


class Ratio(NamedTuple):
    """The papers' slide score, at any threshold."""

    scores: NDArray[np.float32]
    shares: NDArray[np.float64]  # what each adds

    def at(self, threshold: float) -> float:
        return float(self.shares[self.scores >= np.float32(threshold)].sum())


@dataclass(frozen=True)
class ScoreMap:
    """A detector's view of one slide. Its cells are the patches, or a whole number of them lie across each."""

    scores: NDArray[np.float32]  # for each cell: 0 to 1, and 0 where it was not scored
    fates: NDArray[np.uint8]  # for each patch
    cell_px: int
    # For each scored patch, row by row: a short description of how it looks, and how far that is from all that trained.
    # The validation patients' patches lie mostly below 1.
    looks: NDArray[np.float32]
    strangeness: NDArray[np.float32]
    classes: NDArray[np.uint8] | None = None  # a TissueClass for each cell, from a detector that segments

    @property
    def cells_a_side(self) -> int:
        return len(self.scores) // len(self.fates)

    @property
    def patch_scores(self) -> NDArray[np.float32]:
        return by_patch(self.scores, self.cells_a_side)

    @cached_property
    def heatmap(self) -> NDArray[np.uint8]:
        return np.round(self.scores * 255).astype(np.uint8)

    def share_of_tissue(self, fate: Fate) -> float:
        return float((self.fates == fate).sum()) / max(1, int((self.fates != Fate.GLASS).sum()))

    @cached_property
    def ratio(self) -> Ratio:
        if self.classes is None:
            scores = self.scores[self.fates == Fate.SCORED]
            return Ratio(scores, scores.astype(float) / max(LEAST_PATCHES_OF_A_RATIO, len(scores)))
        counts = np.bincount(self.heatmap[self.classes != int(TissueClass.NON_EPITHELIUM)], minlength=256)
        least = LEAST_EPITHELIUM_OF_A_RATIO * self.cells_a_side**2
        return Ratio((np.arange(1, 256) / 255).astype(np.float32), counts[1:] / max(least, counts.sum()))

    def slide_score(self, patch_threshold: float, by_ratio: bool) -> float:
        return self.ratio.at(patch_threshold) if by_ratio else float(self.scores.max())


def by_patch(cells: NDArray[Any], a_side: int) -> NDArray[Any]:
    """The greatest of each patch's cells."""
    return np.asarray(
        cells.reshape(len(cells) // a_side, a_side, -1).max(1).reshape(len(cells) // a_side, -1, a_side).max(2)
    )
