"""Findings: connected cells that score at or above a threshold."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from ml.detectors.score_map import ScoreMap
from ml.outlines.geometry import Shape, as_shape
from ml.slides.patch_grid import PatchGrid


@dataclass(frozen=True)
class Finding:
    shape: Shape
    score: float  # of its strongest cell
    peak_px: tuple[float, float]
    area_um2: float


class Findings:
    """Strongest first. There may be many thousands, so outlines are traced only on demand."""

    def __init__(self, score_map: ScoreMap, threshold: float, grid: PatchGrid) -> None:
        self._side, self._mpp = score_map.cell_px, grid.mpp
        self._size = np.array([grid.slide.width_px, grid.slide.height_px])
        is_hit = (score_map.scores >= threshold) & (score_map.scores > 0)
        _, self._numbers, self._boxes, _ = cv2.connectedComponentsWithStats(is_hit.view(np.uint8), connectivity=8)
        hits = np.flatnonzero(is_hit)
        scores, owners = score_map.scores.ravel()[hits], self._numbers.ravel()[hits].astype(np.intp)
        best = np.zeros(len(self._boxes), np.float32)
        np.maximum.at(best, owners, scores)
        is_peak = scores == best[owners]
        numbers, firsts = np.unique(owners[is_peak], return_index=True)
        order = np.lexsort((-self._boxes[numbers, cv2.CC_STAT_AREA], -best[numbers]))
        corners = np.column_stack(np.divmod(hits[is_peak][firsts], is_hit.shape[1])[::-1])[order] * self._side
        self._ranked, self.scores = numbers[order], best[numbers][order]
        self.peaks_px: NDArray[np.float64] = (corners + np.minimum(corners + self._side, self._size)) / 2

    def strongest(self, most: int) -> list[Finding]:
        shapes = map(self._outline, self._ranked[:most])
        return [
            Finding(shape, float(score), (x, y), shape.area * self._mpp**2)
            for shape, score, (x, y) in zip(shapes, self.scores, self.peaks_px.tolist(), strict=False)
        ]

    def _outline(self, number: int) -> Shape:
        """Contours pass through the centres of pixels. Traced at twice the size, they round to the cells' edges."""
        left, top, width, height = self._boxes[number, :4]
        inside = self._numbers[top : top + height, left : left + width] == number
        doubled = inside.view(np.uint8).repeat(2, 0).repeat(2, 1)
        contours, links = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        rings = [np.minimum(((each[:, 0] + 1) // 2 + (left, top)) * self._side, self._size) for each in contours]
        outer = rings.pop(int(links[0, :, 3].argmin()))
        valid = shapely.make_valid(shapely.Polygon(outer, rings), method="structure", keep_collapsed=False)
        return as_shape(shapely.remove_repeated_points(valid))
