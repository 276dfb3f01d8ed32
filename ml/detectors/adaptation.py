"""Adapting a model to a center's colours, with no labels. Its weights stay as they are."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ml.detectors.card import ModelCard
from ml.detectors.registry import find_detector
from ml.errors import InvalidInput
from ml.slides.patch_grid import PatchGrid
from ml.training.colour import colours_of


def adapt(parent: Path, center: str, grids: Sequence[PatchGrid], folder: Path) -> ModelCard:
    card = ModelCard.load(parent)
    if not card.settings["matches_colours"]:
        raise InvalidInput("This model's recipe does no colour matching. Calibrate it with labels.")
    for name in find_detector(card.detector).files(card):
        shutil.copyfile(parent / name, folder / name)
    fit = replace(card.reference, colours=colours_of(grids), validation=None)
    return replace(card, centers=card.centers | {center: fit}, last_center=center, learning_curve=[])
