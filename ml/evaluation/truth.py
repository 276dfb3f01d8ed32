"""What agreed outlines say of a slide and of each of its patches."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ml.outlines.classes import FIRST_LABEL, HARD_NEGATIVE, NEVER_NEGATIVE, NOT_LESION, UNMARKED, TissueClass
from ml.outlines.geometry import Shape
from ml.outlines.raster import ClassMap
from ml.slides.box import Box
from ml.slides.opening import Source, open_slide
from ml.slides.patch_grid import PatchGrid
from ml.slides.slide import Pixels
from ml.slides.tissue import tissue_patches

MASK_SIDE = 64
LEAST_LESION_SHARE = 0.25
LEAST_EPITHELIUM_SHARE = 0.1


class PatchTruth(IntEnum):
    """Negatives with epithelium are told apart because they are the rare and hard ones."""

    UNSCORED = 0
    POSITIVE = 1
    NEGATIVE_EPITHELIUM = 2
    NEGATIVE = 3
    HARD_NEGATIVE = 4


@dataclass(eq=False)
class LabelledSlide:
    path: Source
    mpp: float
    patient: str
    outlines: ClassMap
    is_exhaustive: bool  # every lesion is marked, so unmarked tissue is not lesion
    center: str = ""
    colours: Pixels | None = None  # as PatchGrid has them
    kept: NDArray[np.bool_] | None = None  # the patches that pass a detector's filter
    labels: Sequence[str] = ()  # of each of the outlines, where known
    hard_negatives: Sequence[Shape] = ()
    _by_label: dict[tuple[str, ...], ClassMap] = field(default_factory=dict, init=False)

    def seen_with(self, colours: Pixels | None, kept: NDArray[np.bool_] | None = None) -> "LabelledSlide":
        seen = copy.copy(self)  # with what is already cached
        seen.colours, seen.kept = colours, kept
        return seen

    def mask(self, box: Box, downsample: float, labels: tuple[str, ...] = ()) -> NDArray[np.uint8]:
        """What trains, for each pixel of a box in the scaled frame. `labels` are numbered from FIRST_LABEL."""
        mask = self.outlines.mask(box, downsample)
        is_hard = self._hard.mask(box, downsample).astype(bool)
        is_hard[is_hard] = ~np.isin(mask[is_hard], NEVER_NEGATIVE)
        if labels and self.labels:
            if labels not in self._by_label:
                self._by_label[labels] = ClassMap(
                    (shape, FIRST_LABEL + labels.index(label) if label in labels else tissue_class)
                    for (shape, tissue_class), label in zip(self.outlines.outlines, self.labels, strict=True)
                )
            mask = self._by_label[labels].mask(box, downsample)
        if self.is_exhaustive:
            mask[mask == UNMARKED] = NOT_LESION
        mask[is_hard] = HARD_NEGATIVE
        return mask

    def set_hard_negatives(self, shapes: Sequence[Shape]) -> None:
        self.hard_negatives = shapes
        for outdated in ("_hard", "patch_truth"):
            vars(self).pop(outdated, None)

    def is_marked_in(self, box: Box, downsample: float) -> bool:
        return self.outlines.touches(box, downsample) or self._hard.touches(box, downsample)

    @cached_property
    def _hard(self) -> ClassMap:
        return ClassMap((shape, 1) for shape in self.hard_negatives)

    @property
    def taught(self) -> NDArray[np.uint8]:
        """The truth of the patches that train."""
        return self.patch_truth if self.kept is None else self.patch_truth * self.kept

    @property
    def grid(self) -> PatchGrid:
        return PatchGrid(open_slide(self.path), self.mpp, self.colours)

    @property
    def has_lesion(self) -> bool | None:
        """None where the outlines do not say."""
        if TissueClass.LESION in self.outlines.classes:
            return True
        return False if self.is_exhaustive and TissueClass.EXCLUDED not in self.outlines.classes else None

    @cached_property
    def tissue(self) -> NDArray[np.bool_]:
        return tissue_patches(self.grid)

    @cached_property
    def patch_truth(self) -> NDArray[np.uint8]:
        """A PatchTruth for each patch. Those cut by the slide's edge, and unmarked glass, are not scored."""
        grid = self.grid
        truth = np.zeros(grid.shape, np.uint8)
        is_vouched_for = self.tissue if self.is_exhaustive else np.zeros(grid.shape, bool)
        for piece in grid.whole_patches.pieces(16):
            place = piece.scaled(MASK_SIDE), grid.cell_px / MASK_SIDE
            truth[piece.slices] = _judge(self.outlines.mask(*place), is_vouched_for[piece.slices])
            if self._hard.touches(*place):
                patches = self.mask(*place).reshape(piece.height, MASK_SIDE, piece.width, MASK_SIDE)
                is_hard = (patches == HARD_NEGATIVE).mean((1, 3)) >= 0.5
                truth[piece.slices][is_hard & ~np.isin(patches, NEVER_NEGATIVE).any((1, 3))] = PatchTruth.HARD_NEGATIVE
        return truth


def _judge(mask: NDArray[np.uint8], is_vouched_for: NDArray[np.bool_]) -> NDArray[np.uint8]:
    if not mask.any():
        return np.where(is_vouched_for, PatchTruth.NEGATIVE, PatchTruth.UNSCORED).astype(np.uint8)
    rows, columns = is_vouched_for.shape
    patches = mask.reshape(rows, MASK_SIDE, columns, MASK_SIDE)
    lesion, epithelium, excluded, unmarked = (
        (patches == int(value)).mean((1, 3))
        for value in (TissueClass.LESION, TissueClass.OTHER_EPITHELIUM, TissueClass.EXCLUDED, UNMARKED)
    )
    is_negative = (lesion == 0) & (excluded == 0) & ((unmarked == 0) | is_vouched_for)
    return np.select(
        [lesion >= LEAST_LESION_SHARE, is_negative & (epithelium >= LEAST_EPITHELIUM_SHARE), is_negative],
        [PatchTruth.POSITIVE, PatchTruth.NEGATIVE_EPITHELIUM, PatchTruth.NEGATIVE],
        PatchTruth.UNSCORED,
    ).astype(np.uint8)
