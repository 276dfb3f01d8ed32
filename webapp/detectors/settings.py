"""What is asked of a training, checked before it waits for a worker."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ml.detectors.registry import find_detector
from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass
from webapp.studies.protocol_format import ProtocolRules, class_named

DEFAULT_MINUTES, CALIBRATION_MINUTES = 7.0, 3.5
MOST_MINUTES = 7 * 24 * 60
LARGEST_SEED = 2**31 - 1
LARGEST_RATIO = 20


def check_budget(seed: int, minutes: float) -> None:
    if not 0 < minutes <= MOST_MINUTES:
        raise InvalidInput(f"The time limit must be above 0 and at most {MOST_MINUTES} minutes.")
    if not 0 <= seed <= LARGEST_SEED:
        raise InvalidInput(f"The seed must be from 0 to {LARGEST_SEED}.")


@dataclass(frozen=True)
class Settings:
    recipe: str = "default"
    seed: int = 0
    minutes: float = DEFAULT_MINUTES
    backbone: str = ""
    weights: str = ""
    groups: dict[str, str] = field(default_factory=dict)  # by label, another class than the protocol's
    steps: int | None = None
    class_a_label: bool = False
    ratios: dict[str, int] = field(default_factory=dict)

    def checked(self, rules: ProtocolRules) -> dict[str, Any]:
        """As a job's parameters, with names spelled as the protocol has them."""
        detector, request = find_detector(rules.detector), asdict(self)
        if self.recipe not in detector.recipes:
            raise InvalidInput(f"There is no recipe “{self.recipe}”. Recipes: {', '.join(detector.recipes)}.")
        check_budget(self.seed, self.minutes)
        if any(request[name] and name not in detector.options for name in ("steps", "class_a_label", "ratios")):
            raise InvalidInput("Steps, a class for each label and sampling ratios are settings of the segmenter.")
        ratios = {class_named(name): times for name, times in self.ratios.items()}
        if TissueClass.EXCLUDED in ratios or not all(1 <= times <= LARGEST_RATIO for times in ratios.values()):
            raise InvalidInput(f"A class that is not excluded may be sampled from 1 to {LARGEST_RATIO} times.")
        request["ratios"] = {of.name.lower(): times for of, times in ratios.items() if times != 1}
        moved = {rules.label(label): class_named(name) for label, name in request.pop("groups").items()}
        groups = {label.name: to.name.lower() for label, to in moved.items() if to != label.tissue_class}
        if not rules.regrouped(groups).names_in(TissueClass.LESION):
            raise InvalidInput("At least one label must stay a lesion.")
        return {"request": request, "groups": groups}
