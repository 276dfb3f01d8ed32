"""A model's false alarms on slides where every lesion is marked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ml.detectors.findings import Finding, Findings
from ml.detectors.registry import LoadedModel
from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import NEVER_NEGATIVE
from ml.outlines.geometry import Shape, as_shape
from ml.progress import Progress

MARGIN_UM = 40  # outlines are not exact, and a lesion's edge must not be taught as healthy
MOST_A_SLIDE = 20
LEAST_AREA_UM2 = 500
NEAR_MISS = 0.5  # of the finding threshold: what nearly fools a model on slides that it knows fools it on new ones


def _near_lesions(slide: LabelledSlide) -> Shape:
    return as_shape(shapely.union_all(slide.outlines.shapes_of(*NEVER_NEGATIVE)).buffer(MARGIN_UM / slide.mpp))


def clear_of_lesions(shapes: Sequence[Shape], slide: LabelledSlide) -> list[Shape]:
    """What is left of each, which may be nothing."""
    near = _near_lesions(slide)
    return [as_shape(shape.difference(near)) for shape in shapes]


def harvest(
    model: LoadedModel, slide: LabelledSlide, center: str | None, known: Sequence[Shape], progress: Progress
) -> list[Finding]:
    """Strongest first, without what is `known` from earlier rounds."""
    assert slide.is_exhaustive
    grid = slide.seen_with(model.card.colours_for(center)).grid
    score_map, threshold = model.scorer.score(grid, progress), model.card.finding_threshold(center) * NEAR_MISS
    side, scores = score_map.cell_px, score_map.scores.copy()
    rows, columns = np.nonzero(scores >= max(threshold, 1e-6))
    centres = ((columns + 0.5) * side, (rows + 0.5) * side)
    touching = _near_lesions(slide).buffer(side / 2**0.5)
    is_taken = shapely.intersects_xy(touching, *centres) | shapely.intersects_xy(shapely.union_all(known), *centres)
    scores[rows[is_taken], columns[is_taken]] = 0
    found = Findings(replace(score_map, scores=scores), threshold, grid).strongest(10 * MOST_A_SLIDE)
    return [finding for finding in found if finding.area_um2 >= LEAST_AREA_UM2][:MOST_A_SLIDE]
