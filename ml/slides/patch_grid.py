"""The grid of patches on which slides are scored. It starts at the slide's origin."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from ml.slides.box import Box
from ml.slides.slide import Pixels, Slide

PATCH_UM = 128
CELLS_A_SIDE = 16  # the segmenter's, of 8 µm
SCALE_TOLERANCE = 0.03


@dataclass(frozen=True)
class PatchGrid:
    slide: Slide
    mpp: float
    colours: Pixels | None = field(default=None, compare=False)  # 256 x 1 x RGB: what a detector sees for each value

    def read(self, box: Box, downsample: float) -> Pixels:
        pixels = self.slide.read_region(box, downsample)
        return pixels if self.colours is None else np.asarray(cv2.LUT(pixels, self.colours))

    @property
    def cell_px(self) -> int:
        """A patch's side, in whole cells. Within 3% it is a power of two, so that levels need no resampling."""
        exact = PATCH_UM / self.mpp
        power = int(2 ** round(math.log2(exact)))
        return (
            power if abs(power / exact - 1) <= SCALE_TOLERANCE else CELLS_A_SIDE * max(1, round(exact / CELLS_A_SIDE))
        )

    @property
    def box(self) -> Box:
        """Every patch, including those cut by the right and bottom edges."""
        return self.slide.bounds(self.cell_px)

    @property
    def shape(self) -> tuple[int, int]:
        return self.box.height, self.box.width

    @property
    def whole_patches(self) -> Box:
        return Box(0, 0, self.slide.width_px // self.cell_px, self.slide.height_px // self.cell_px)
