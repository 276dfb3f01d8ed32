"""Which patches of a block are out of focus, and which hold next to nothing."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.detectors.networks.blocks import Block, Layout

SIDE = 64  # pixels of a patch, so 2 µm/px
# The Laplacian's variance over the grey's, so that a pale stain does not pass for blur. Sharp H&E gave 0.3 to 5.7,
# and the same under a Gaussian blur of 8 µm at most 0.11.
LEAST_SHARPNESS = 0.15
PALE = 215
GREY_STEP, EMPTY_SHARE = 8, 0.95  # a patch is empty with so many of its pixels in two neighbouring steps of grey


def blurred_and_empty(block: Block, layout: Layout) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    (rows, columns), shrink = block.unread.shape, layout.patch_side // SIDE
    grey, inside = cv2.cvtColor(block.pixels, cv2.COLOR_RGB2GRAY), slice(edge := layout.margin // shrink, -edge)
    if shrink > 1:
        grey = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    greys, edges = (
        image[inside, inside].reshape(rows, SIDE, columns, SIDE).swapaxes(1, 2)
        for image in (grey, cv2.Laplacian(grey, cv2.CV_32F))
    )
    spread = greys.var((2, 3), dtype=np.float32)
    steps = 256 // GREY_STEP
    slots = greys[:, :, ::2, ::2] // GREY_STEP + np.arange(rows * columns).reshape(rows, columns, 1, 1) * steps
    counts = np.bincount(slots.ravel(), minlength=rows * columns * steps).reshape(rows, columns, steps)
    is_empty = (counts[..., 1:] + counts[..., :-1]).max(2) >= EMPTY_SHARE * counts.sum(2)
    # A flat patch is empty where it is pale. Where it is not, it is tissue that has lost all detail.
    is_pale = greys.mean((2, 3)) > PALE
    return np.where(is_empty, ~is_pale, edges.var((2, 3)) < LEAST_SHARPNESS * np.maximum(spread, 1)), is_empty
