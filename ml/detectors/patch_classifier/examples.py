"""Labelled patches, with the features that screening would give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from ml.detectors.networks.engine import Engine
from ml.detectors.patch_classifier.features import run_network, with_neighbours
from ml.errors import NotEnoughData
from ml.evaluation.truth import LabelledSlide, PatchTruth
from ml.progress import Progress, Unwatched
from ml.slides.box import Box

BLOCK_SIDE = 8  # patches
KINDS = (PatchTruth.HARD_NEGATIVE, PatchTruth.POSITIVE, PatchTruth.NEGATIVE_EPITHELIUM, PatchTruth.NEGATIVE)

Place = tuple[LabelledSlide, Box]


def choose_places(slides: Sequence[LabelledSlide], most: int, rng: np.random.Generator) -> list[Place]:
    """Up to `most` blocks with labelled patches, taken for each kind of patch and from each slide in turn."""
    ranked: list[tuple[int, int, float, Place]] = []
    for slide in slides:
        by_kind: dict[int, list[Box]] = {kind: [] for kind in KINDS}
        for piece in Box(0, 0, *(taught := slide.taught).shape[::-1]).pieces(BLOCK_SIDE):
            if (truth := taught[piece.slices]).any():
                by_kind[next(kind for kind in KINDS if kind in truth)].append(piece)  # the rarest that it holds
        for kind, pieces in by_kind.items():
            for turn, index in enumerate(rng.permutation(len(pieces))[:most]):
                ranked.append((kind, turn, rng.random(), (slide, pieces[index])))
    ranked.sort(key=lambda entry: entry[:3])
    queues = [[place for kind, _, _, place in ranked if kind == wanted] for wanted in KINDS]
    in_turn = (place for places in zip_longest(*queues) for place in places if place)
    return list(islice(in_turn, most))


@dataclass(frozen=True)
class Examples:
    features: NDArray[np.float32]
    truths: NDArray[np.uint8]  # a PatchTruth for each
    patients: NDArray[np.str_]
    centers: NDArray[np.str_]

    @property
    def is_positive(self) -> NDArray[np.bool_]:
        return np.asarray(self.truths == PatchTruth.POSITIVE)

    def where(self, is_kept: NDArray[np.bool_]) -> "Examples":
        return Examples(*(column[is_kept] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def examples_at(engine: Engine, places: Sequence[Place], progress: Progress, *, own_only: bool = False) -> Examples:
    """The labelled patches at these places that pass the filter.

    `own_only` saves running the network on their neighbours, and leaves the context features meaningless.
    """
    parts = []
    for number, (slide, box) in enumerate(places):
        progress.advance(number / len(places), "Describing patches")
        wanted = np.zeros_like(slide.tissue)
        wanted[box.slices] = slide.taught[box.slices] != PatchTruth.UNSCORED
        needed = wanted if own_only else with_neighbours(wanted)
        features = run_network(engine, slide.grid, needed & slide.tissue, Unwatched())
        if count := (wanted := wanted & (features.row_of > 0)).sum():
            owners = np.full(count, slide.patient), np.full(count, slide.center)
            parts.append(Examples(features.in_context(np.argwhere(wanted)), slide.patch_truth[wanted], *owners))
    if not parts:
        raise NotEnoughData("The approved outlines cover no stained tissue that can be read and passes the filter.")
    return Examples.joined(parts)
