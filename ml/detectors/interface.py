"""What every detector offers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ml.detectors.card import ModelCard
from ml.detectors.score_map import ScoreMap
from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import TissueClass
from ml.progress import Progress
from ml.slides.patch_grid import PatchGrid
from ml.training.splits import Split


class Scorer(Protocol):
    def score(self, grid: PatchGrid, progress: Progress) -> ScoreMap: ...


@dataclass(frozen=True)
class TrainingRequest:
    recipe: str
    seed: int
    minutes: float
    backbone: str = ""  # in place of the recipe's
    weights: str = ""  # a safetensors file, in place of the backbone's own
    is_exploratory: bool = False
    wants_learning_curve: bool = False
    checkpoint: Path | None = None
    labels: Mapping[str, TissueClass] = field(default_factory=dict)  # the protocol's
    # For a detector that has them among its `options`:
    steps: int | None = None
    class_a_label: bool = False
    ratios: Mapping[str, int] = field(default_factory=dict)  # how often each class is sampled, by its name


@dataclass(frozen=True)
class Calibration:
    """Training that starts from a model, for the sake of one center or, with none, of the slides' hard negatives."""

    parent: Path
    center: str | None


class Detector(Protocol):
    recipes: tuple[str, ...]
    options: tuple[str, ...]
    coarsest_mpp: float

    def files(self, card: ModelCard) -> tuple[str, ...]:
        """Of a model, besides its card."""

    def kinds_in(self, slide: LabelledSlide) -> set[str]:
        """What it could learn from the slide, for drawing validation patients."""

    def train(
        self,
        split: Split,
        request: TrainingRequest,
        folder: Path,
        progress: Progress,
        calibration: Calibration | None = None,
    ) -> ModelCard:
        """Write a model's files, all but its card, into an empty folder."""

    def scorer(self, folder: Path, card: ModelCard) -> Scorer: ...

    def check(self, folder: Path, card: ModelCard) -> None:
        """Raise if files from elsewhere are not a sound model."""
