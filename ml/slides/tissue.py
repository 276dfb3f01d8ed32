"""Which patches hold tissue."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.errors import UnreadableRegion
from ml.slides.patch_grid import PatchGrid
from ml.slides.slide import Pixels

SAMPLES_A_SIDE = 16  # 8 µm/px
# Stain has colour; glass, shadows and unscanned areas are grey. Otsu's threshold would instead split the
# tumour of a slide that it fills.
LEAST_CHROMA = 12
LEAST_TISSUE_SHARE = 0.05


def is_stained(pixels: Pixels) -> NDArray[np.bool_]:
    red, green, blue = cv2.split(pixels)
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return np.asarray(chroma >= LEAST_CHROMA)


def tissue_patches(grid: PatchGrid, least_share: float = LEAST_TISSUE_SHARE) -> NDArray[np.bool_]:
    """Patches that hold tissue, or that cannot be read and so may."""
    tissue = np.ones(grid.shape, bool)
    for piece in grid.box.pieces(32):
        try:
            pixels = grid.slide.read_region(piece.scaled(SAMPLES_A_SIDE), grid.cell_px / SAMPLES_A_SIDE)
        except UnreadableRegion:
            continue
        stained = is_stained(pixels).reshape(piece.height, SAMPLES_A_SIDE, piece.width, SAMPLES_A_SIDE)
        tissue[piece.slices] = stained.mean((1, 3)) >= least_share
    return tissue
