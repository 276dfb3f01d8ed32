"""Detectors by the name that protocols use, and trained models by their folder."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ml.detectors.card import ModelCard
from ml.detectors.interface import Detector, Scorer
from ml.detectors.patch_classifier.detector import PatchClassifier
from ml.detectors.segmenter.detector import Segmenter
from ml.errors import InvalidInput

DETECTORS: dict[str, Detector] = {PatchClassifier.name: PatchClassifier(), Segmenter.name: Segmenter()}


def find_detector(name: str) -> Detector:
    if name not in DETECTORS:
        raise InvalidInput(f"This version of Lamina cannot train the detector “{name}”; it has {', '.join(DETECTORS)}.")
    return DETECTORS[name]


@dataclass(frozen=True)
class LoadedModel:
    card: ModelCard
    scorer: Scorer


@lru_cache(maxsize=1)
def load_model(folder: Path) -> LoadedModel:
    """A model ready to score. The last one stays loaded between slides; a model's files never change."""
    card = ModelCard.load(folder)
    return LoadedModel(card, find_detector(card.detector).scorer(folder, card))
