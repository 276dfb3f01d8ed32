"""Outlines as class masks. This is the one place where overlaps are settled."""

from collections.abc import Iterable

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from ml.outlines.classes import UNMARKED
from ml.outlines.geometry import Shape
from ml.slides.box import Box

SUBPIXEL_BITS = 4


class ClassMap:
    """The outlines of one slide, each with its TissueClass or another number. Where they overlap, the smaller wins."""

    def __init__(self, outlines: Iterable[tuple[Shape, int]]) -> None:
        self.outlines = outlines = list(outlines)
        # Between equal areas the lesion is drawn last, so that order in a file decides nothing.
        self._outlines = sorted(outlines, key=lambda outline: (-outline[0].area, -outline[1]))
        self._tree = shapely.STRtree([shape for shape, _ in self._outlines])
        self.classes = {tissue_class for _, tissue_class in self._outlines}

    def shapes_of(self, *classes: int) -> list[Shape]:
        return [shape for shape, tissue_class in self.outlines if tissue_class in classes]

    def touches(self, box: Box, downsample: float) -> bool:
        """Whether the bounds of any outline reach into a box in the scaled frame."""
        return bool(self._tree.query(shapely.box(*np.multiply(box, downsample).tolist())).size)

    def mask(self, box: Box, downsample: float) -> NDArray[np.uint8]:
        """The class of each pixel of a box in the scaled frame."""
        mask = np.full((box.height, box.width), UNMARKED, np.uint8)
        left, top, right, bottom = (edge * downsample for edge in box)
        first_centre = np.array([box.left + 0.5, box.top + 0.5])
        for index in sorted(self._tree.query(shapely.box(left, top, right, bottom))):
            shape, tissue_class = self._outlines[index]
            rings = [
                np.round((shapely.get_coordinates(ring) / downsample - first_centre) * 2**SUBPIXEL_BITS).astype("i4")
                for ring in shapely.get_rings(shapely.get_parts(shape))
            ]
            cv2.fillPoly(mask, rings, (int(tissue_class),), shift=SUBPIXEL_BITS)  # even-odd, so holes stay
        return mask
