"""One slide's scores beside its agreed outlines, summed up so that thousands fit in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ml.detectors.findings import Findings
from ml.detectors.score_map import Fate, Ratio, ScoreMap
from ml.evaluation.froc import Hits, judge
from ml.evaluation.truth import MASK_SIDE, LabelledSlide, PatchTruth
from ml.outlines.classes import UNMARKED, TissueClass
from ml.slides.box import Box

LEVELS = 256  # of scores, as a heatmap has them
ERRORS_A_SLIDE = 3
LEAST_LESION_OF_A_MISS = 0.02  # of a patch
NO_LESION = [UNMARKED, TissueClass.OTHER_EPITHELIUM, TissueClass.NON_EPITHELIUM]
PIECE_SIDE = 16  # patches


@dataclass(frozen=True)
class Tally:
    slide: LabelledSlide
    cells: tuple[NDArray[Any], NDArray[np.bool_], NDArray[np.int_]]  # scores, whether lesion, and how many such
    lesion_cells_kept: int
    strongest: float
    ratio: Ratio
    is_read: bool
    by_level: NDArray[np.float64]  # µm² of lesion, and of what is known to be none, at each level of score
    confusion: NDArray[np.float64] | None  # µm² of each outlined class, by the class that it was given
    hits: Hits | None
    suspects: list[dict[str, Any]]  # the lesion patches that scored lowest, and the others that scored highest


def tally(
    slide: LabelledSlide, score_map: ScoreMap, finding_threshold: float | None, ignored_under_um: float = 0
) -> Tally:
    """Findings are judged only on a slide where every lesion is marked."""
    grid, is_read = slide.grid, not score_map.share_of_tissue(Fate.UNREAD)
    counts, patch_scores, patch_truth = _overlaid(slide, score_map)
    by_level = np.array([counts[TissueClass.LESION].sum(0), counts[NO_LESION].sum((0, 1))])
    pixel_um2 = (grid.cell_px * grid.mpp / MASK_SIDE) ** 2
    if score_map.classes is None:
        patch_scores, patch_truth = score_map.scores, slide.patch_truth * (score_map.fates != Fate.UNREAD)
        is_known = patch_truth != PatchTruth.UNSCORED
        cells = (patch_scores[is_known], patch_truth[is_known] == PatchTruth.POSITIVE, np.ones(is_known.sum(), int))
        kept = np.count_nonzero(score_map.fates[patch_truth == PatchTruth.POSITIVE] == Fate.SCORED)
    else:
        a_cell = (MASK_SIDE / score_map.cells_a_side) ** 2
        many = np.round(by_level / a_cell).astype(int)
        sides, levels = np.nonzero(many)
        cells = (levels / (LEVELS - 1), sides == 0, many[sides, levels])
        kept = min(many[0].sum(), round(counts[TissueClass.LESION, 1:3].sum() / a_cell))
    hits = None
    if finding_threshold is not None and slide.is_exhaustive and is_read:
        found = Findings(score_map, finding_threshold, grid)
        shapes = map(slide.outlines.shapes_of, (TissueClass.LESION, TissueClass.EXCLUDED))
        hits = judge(found.peaks_px, found.scores, next(shapes), next(shapes), slide.mpp, ignored_under_um)
    return Tally(
        slide,
        cells,
        int(kept),
        float(score_map.scores.max()),
        score_map.ratio,
        is_read,
        by_level * pixel_um2,
        None if score_map.classes is None else counts[1:4, 1:].sum(2) * pixel_um2,
        hits,
        _suspects(patch_scores, patch_truth, score_map.fates, grid.cell_px),
    )


def _overlaid(slide: LabelledSlide, score_map: ScoreMap) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Pixels of 2 µm by true class, given class and level of score; and each patch's best score and truth."""
    grid, across = slide.grid, score_map.cells_a_side
    downsample, counts = grid.cell_px / MASK_SIDE, np.zeros((len(TissueClass) + 1, len(TissueClass), LEVELS))
    patch_scores, patch_truth = np.zeros(grid.shape), np.zeros(grid.shape, np.uint8)

    def enlarged(values: NDArray[Any], piece: Box, a_side: int) -> NDArray[Any]:
        return values[piece.scaled(a_side).slices].repeat(MASK_SIDE // a_side, 0).repeat(MASK_SIDE // a_side, 1)

    def by_patch(values: NDArray[Any]) -> NDArray[Any]:
        return values.reshape(len(values) // MASK_SIDE, MASK_SIDE, -1, MASK_SIDE)

    for piece in grid.box.pieces(PIECE_SIDE):
        box = piece.scaled(MASK_SIDE)
        if not (
            slide.outlines.touches(box, downsample) or (slide.is_exhaustive and score_map.fates[piece.slices].any())
        ):
            continue
        on_slide, fates = box.within(grid.slide.bounds(downsample)), enlarged(score_map.fates, piece, 1)
        truth = np.full(fates.shape, TissueClass.EXCLUDED, np.uint8)
        truth[on_slide.slices_in(box)] = slide.outlines.mask(on_slide, downsample)
        is_unknown = (truth == UNMARKED) & ((fates == int(Fate.GLASS)) | (not slide.is_exhaustive))
        truth[is_unknown | (fates == int(Fate.UNREAD))] = TissueClass.EXCLUDED
        levels = enlarged(score_map.heatmap, piece, across)
        given = 0 if score_map.classes is None else enlarged(score_map.classes, piece, across)
        slots = (truth.astype(np.uint16) * len(TissueClass) + given) * LEVELS + levels
        counts += np.bincount(slots.ravel(), minlength=counts.size).reshape(counts.shape)
        is_lesion, is_known = truth == int(TissueClass.LESION), truth != int(TissueClass.EXCLUDED)
        lesion = by_patch(is_lesion).mean((1, 3))
        patch_truth[piece.slices] = np.select(
            [lesion >= LEAST_LESION_OF_A_MISS, (lesion == 0) & by_patch(is_known).any((1, 3))],
            [PatchTruth.POSITIVE, PatchTruth.NEGATIVE],
        )
        within, anywhere = (by_patch(levels * where).max((1, 3)) for where in (is_lesion, is_known))
        patch_scores[piece.slices] = np.where(lesion > 0, within, anywhere) / (LEVELS - 1)
    return counts, patch_scores, patch_truth


def _suspects(scores: NDArray[Any], truth: NDArray[Any], fates: NDArray[Any], side_px: int) -> list[dict[str, Any]]:
    suspects = []
    for is_miss in (True, False):
        places = np.argwhere(((truth == PatchTruth.POSITIVE) == is_miss) & (truth != PatchTruth.UNSCORED))
        worst_first = np.argsort(scores[tuple(places.T)] * (1 if is_miss else -1))
        for row, column in places[worst_first[:ERRORS_A_SLIDE]].tolist():
            box, fate = Box(column, row, column + 1, row + 1).scaled(side_px), Fate(fates[row, column]).name.lower()
            suspects.append(
                {"is_miss": is_miss, "score": float(scores[row, column]), "box_px": list(box), "fate": fate}
            )
    return suspects
