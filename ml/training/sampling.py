"""Batches of augmented crops, read from the slides as they are needed and never held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.errors import NotEnoughData, UnreadableRegion
from ml.evaluation.truth import LabelledSlide, PatchTruth
from ml.outlines.classes import UNMARKED
from ml.slides.box import Box
from ml.slides.slide import Pixels
from ml.training.augmentation import reorient, restain

SCALE_JITTER = 0.15
GLASS_BORDER = 16  # scaled pixels past the slide's edge that a crop may take in
READ_ATTEMPTS = 20


@dataclass(frozen=True)
class CropSettings:
    patch_side: int  # pixels into which a patch is scaled
    crop_side: int
    batch_size: int
    stain_strength: float
    labels: tuple[str, ...] = ()  # that masks tell apart
    rim: int = 0  # pixels at each edge of a crop that the network only looks at


@dataclass(frozen=True)
class Batch:
    pixels: NDArray[np.uint8]  # crop x height x width x RGB
    masks: NDArray[np.uint8]  # crop x height x width: as LabelledSlide.mask gives it, and UNMARKED off the slide


class Source(NamedTuple):
    """Where on one slide there is one kind of tissue."""

    slide: LabelledSlide
    centres_px: NDArray[np.float64]  # y and x
    amount: float


def patch_pools(slides: Sequence[LabelledSlide]) -> list[list[Source]]:
    """For each kind of patch that trains."""

    def source(slide: LabelledSlide, kind: PatchTruth) -> Source:
        patches = np.argwhere(slide.taught == kind)
        return Source(slide, (patches + 0.5) * slide.grid.cell_px, len(patches))

    return [[source(slide, kind) for slide in slides] for kind in PatchTruth if kind != PatchTruth.UNSCORED]


class CropSampler:
    """Centres crops on each pool's tissue in turn, for every center alike. A batch depends only on seed and step."""

    def __init__(self, pools: Sequence[Sequence[Source]], settings: CropSettings, seed: int) -> None:
        self._settings, self._seed, self._pools = settings, seed, []
        for pool in pools:
            centers = np.array([source.slide.center for source in pool])
            # The square root keeps one large outline from crowding out every other slide.
            weights = np.sqrt([source.amount for source in pool])
            for center in set(centers):
                weights[centers == center] /= weights[centers == center].sum() or 1
            if weights.any():
                self._pools.append((pool, weights / weights.sum()))
        if not self._pools:
            raise NotEnoughData("None of the outlined tissue passes the filter for blur, emptiness and nuclei.")

    def batch(self, step: int) -> Batch:
        rng = np.random.default_rng([self._seed, step])
        size = self._settings.batch_size
        crops = [self._readable_crop(step * size + index, rng) for index in range(size)]
        return Batch(np.stack([pixels for pixels, _ in crops]), np.stack([mask for _, mask in crops]))

    def _readable_crop(self, turn: int, rng: np.random.Generator) -> tuple[Pixels, NDArray[np.uint8]]:
        pool, chances = self._pools[turn % len(self._pools)]
        for _ in range(READ_ATTEMPTS):
            try:
                return self._crop(pool[rng.choice(len(chances), p=chances)], rng)
            except UnreadableRegion:
                continue
        raise UnreadableRegion("Most of the outlined tissue cannot be decoded.")

    def _crop(self, source: Source, rng: np.random.Generator) -> tuple[Pixels, NDArray[np.uint8]]:
        grid, side, rim = source.slide.grid, self._settings.crop_side, self._settings.rim
        downsample = float(grid.cell_px / self._settings.patch_side * np.exp(rng.uniform(-1, 1) * SCALE_JITTER))
        bounds = grid.slide.bounds(downsample)
        corner = rng.choice(source.centres_px) / downsample - side / 2 + rng.uniform(-1, 1, 2) * (side - 2 * rim) / 4
        last_corner = np.array([bounds.bottom, bounds.right]) - side + GLASS_BORDER + rim
        top, left = np.maximum(np.minimum(corner, last_corner), -GLASS_BORDER - rim).astype(int).tolist()
        box = Box(left, top, left + side, top + side)

        on_slide = box.within(bounds)
        mask = np.full((side, side), UNMARKED, np.uint8)
        mask[on_slide.slices_in(box)] = source.slide.mask(on_slide, downsample, self._settings.labels)
        pixels, mask = reorient(grid.read(box, downsample), mask, rng)
        return restain(pixels, self._settings.stain_strength, rng), mask
