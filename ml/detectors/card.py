"""The description saved with each model. It names centers, and no patient or slide."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ml.errors import InvalidInput
from ml.progress import Curve
from ml.slides.slide import Pixels
from ml.training.colour import Colours, matching

MODEL_FORMAT = 1
CARD_FILE = "model.json"


@dataclass(frozen=True)
class CenterFit:
    """How a model is set for one center."""

    colours: Colours
    patch_threshold: float
    slide_threshold: float | None  # None gives scores but no calls
    validation: dict[str, Any] | None  # None where only its colours are known, and the thresholds are the reference's
    is_exploratory: bool = False


@dataclass(frozen=True)
class ModelCard:
    detector: str
    settings: dict[str, Any]  # the recipe in full
    cpu_precision: str
    centers: dict[str, CenterFit]
    reference: CenterFit  # every center's colours are matched to its, and it serves any center that has no fit
    last_center: str
    calls_by_ratio: bool  # as the papers do, and not by the strongest finding
    curve: Curve
    unreplayed_centers: list[str] = field(default_factory=list)  # whose data was not to be had in calibrating
    learning_curve: list[list[float]] = field(default_factory=list)  # patients, and AUC
    is_single_reader: bool = False  # some of its outlines had no second opinion
    groups: dict[str, str] = field(default_factory=dict)  # labels that it puts in another class than its protocol does
    hard_negatives: int = 0
    unseen_hard_negatives: int = 0  # of those, accepted in bulk
    format: int = MODEL_FORMAT

    def fit_for(self, center: str | None) -> CenterFit:
        return self.centers.get(center or "", self.reference)

    def colours_for(self, center: str | None) -> Pixels | None:
        return (
            matching(self.fit_for(center).colours, self.reference.colours) if self.settings["matches_colours"] else None
        )

    def finding_threshold(self, center: str | None) -> float:
        """Low enough that a positive slide always has a finding to show."""
        fit = self.fit_for(center)
        return min(fit.patch_threshold, 1.0 if self.calls_by_ratio else fit.slide_threshold or 1.0)

    def save(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "ModelCard":
        if fields["format"] != MODEL_FORMAT:
            raise InvalidInput(f"The model has format {fields['format']}; upgrade Lamina to use it.")
        centers = {name: CenterFit(**fit) for name, fit in fields["centers"].items()}
        return replace(cls(**fields), centers=centers, reference=CenterFit(**fields["reference"]))

    @classmethod
    def load(cls, folder: Path) -> "ModelCard":
        try:
            return cls.of(json.loads((folder / CARD_FILE).read_bytes()))
        except OSError as error:
            raise InvalidInput(f"The model's files cannot be opened: {error.strerror}.") from error
