"""What the forest sees of a patch: its own features, and those of the tissue around it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ml.detectors.networks.blocks import Layout, plan_blocks, read_blocks
from ml.detectors.networks.engine import Engine
from ml.detectors.patch_classifier.recipes import LAYOUT
from ml.progress import Progress
from ml.slides.patch_grid import PatchGrid

# Each neighbour's share of the published 256 px window around a 64 px patch.
WINDOW = np.outer([0.5, 1, 1, 1, 0.5], [0.5, 1, 1, 1, 0.5]).astype(np.float32)
REACH = len(WINDOW) // 2


@dataclass(frozen=True)
class SlideFeatures:
    """The network's output for some patches of a slide. Glass takes no room."""

    table: NDArray[np.float32]  # patch x feature; row 0 is zeros
    row_of: NDArray[np.intp]  # for each patch of the grid, and 0 where it has none
    unread: NDArray[np.bool_]

    def in_context(self, places: NDArray[np.intp]) -> NDArray[np.float32]:
        """For each (row, column): its features, then their mean over the tissue in the window around it.

        Pooling here, after the blocks are joined, costs no margin. Glass is left out of the mean, so that
        the edge of a biopsy scores like its middle.
        """
        rows, columns = places.T
        around = sliding_window_view(np.pad(self.row_of, REACH), WINDOW.shape)[rows, columns].reshape(-1, WINDOW.size)
        weights = WINDOW.ravel() * (around > 0)
        weights /= weights.sum(1, keepdims=True)
        context = np.einsum("pn,pnf->pf", weights, self.table[around])
        return np.hstack([self.table[self.row_of[rows, columns]], context], dtype=np.float32)


def with_neighbours(wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(cv2.dilate(wanted.astype(np.uint8), np.ones(WINDOW.shape, np.uint8)), bool)


def run_network(
    engine: Engine, grid: PatchGrid, wanted: NDArray[np.bool_], progress: Progress, layout: Layout = LAYOUT
) -> SlideFeatures:
    row_of, unread = np.zeros(grid.shape, np.intp), np.zeros(grid.shape, bool)
    parts: list[NDArray[np.float32]] = []
    done, total = 0, wanted.sum()
    for block in read_blocks(grid, plan_blocks(wanted, layout), layout):
        here = block.patches.slices
        is_kept = wanted[here] & ~block.unread
        parts.append(engine(block.pixels)[is_kept])
        row_of[here][is_kept] = done + 1 + np.arange(len(parts[-1]))
        unread[here] = wanted[here] & block.unread
        done += len(parts[-1])
        progress.advance(float(done / total), "Scoring tissue")
    width = parts[0].shape[1] if parts else 0
    return SlideFeatures(np.vstack([np.zeros((1, width), np.float32), *parts]), row_of, unread)
