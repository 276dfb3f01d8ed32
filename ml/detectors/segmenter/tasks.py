"""What each of the segmenter's networks tells apart, and which outlines teach it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.detectors.segmenter.recipes import Recipe, Step
from ml.outlines.classes import FIRST_LABEL, HARD_NEGATIVE, TissueClass

LESION, OTHER, REST = TissueClass.LESION, TissueClass.OTHER_EPITHELIUM, TissueClass.NON_EPITHELIUM
EPITHELIUM_WEIGHTS, LESION_WEIGHTS = "epithelium.safetensors", "lesion.safetensors"


@dataclass(frozen=True)
class Target:
    """A value of the training masks, and the outputs that are right for it."""

    value: int
    tissue_class: TissueClass | None  # None for hard negatives
    outputs: list[int]
    weight: float


@dataclass(frozen=True)
class Task:
    file: str
    step: Step
    outputs: list[tuple[TissueClass, ...]]  # the classes that each stands for
    targets: list[Target]

    @property
    def sums(self) -> NDArray[np.float32]:
        """From the outputs' chances to those of epithelium and of lesion."""
        return np.array([[REST not in classes, classes == (LESION,)] for classes in self.outputs], np.float32)


def tasks_of(recipe: Recipe) -> list[Task]:
    """In the order in which they run. The last one finds lesions, and so learns from hard negatives."""
    if recipe.epithelium is None:
        return [_task(recipe, LESION_WEIGHTS, recipe.lesion, [(LESION,), (OTHER,), (REST,)])]
    return [
        _task(recipe, EPITHELIUM_WEIGHTS, recipe.epithelium, [(LESION, OTHER), (REST,)]),
        _task(recipe, LESION_WEIGHTS, recipe.lesion, [(LESION,), (OTHER,)]),
    ]


def _task(recipe: Recipe, file: str, step: Step, groups: list[tuple[TissueClass, ...]]) -> Task:
    """Groups weigh the same but for the ratios, and within one, classes and then labels do."""
    outputs: list[tuple[TissueClass, ...]] = []
    targets = []
    for group in groups:
        for tissue_class in group:
            values = [FIRST_LABEL + at for at, of in enumerate(recipe.labels.values()) if of == tissue_class]
            weight = recipe.ratios.get(tissue_class.name.lower(), 1) / len(group) / max(1, len(values))
            if values or not (outputs and outputs[-1] == group):
                own = list(range(len(outputs), len(outputs) + max(1, len(values))))
                outputs += [(tissue_class,)] * len(values) or [group]
            targets += [Target(value, tissue_class, [at], weight) for value, at in zip(values, own, strict=False)]
            targets.append(Target(tissue_class, tissue_class, own, weight))  # also for a label that has no output
    if file == LESION_WEIGHTS:
        targets.append(Target(HARD_NEGATIVE, None, [at for at, of in enumerate(outputs) if LESION not in of], 1))
    return Task(file, step, outputs, targets)
