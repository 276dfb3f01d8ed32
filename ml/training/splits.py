"""Training and validation patients."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ml.errors import NotEnoughData
from ml.evaluation.truth import LabelledSlide, PatchTruth
from ml.outlines.classes import TissueClass

VALIDATION_SHARE = 0.2
DRAWS = 500
Kinds = Callable[[LabelledSlide], set[str]]


@dataclass(frozen=True)
class Split:
    training: list[LabelledSlide]
    validation: list[LabelledSlide]


def kinds_of_patch(slide: LabelledSlide) -> set[str]:
    present = set(np.unique(slide.patch_truth).tolist())
    has_epithelium = PatchTruth.NEGATIVE_EPITHELIUM in present
    return _kinds(slide, PatchTruth.POSITIVE in present, has_epithelium, PatchTruth.NEGATIVE in present)


def kinds_of_outline(slide: LabelledSlide) -> set[str]:
    """However small they are."""
    classes = (TissueClass.LESION, TissueClass.OTHER_EPITHELIUM, TissueClass.NON_EPITHELIUM)
    return _kinds(slide, *(tissue_class in slide.outlines.classes for tissue_class in classes))


def _kinds(slide: LabelledSlide, has_lesion: bool, has_epithelium: bool, has_the_rest: bool) -> set[str]:
    holds = {
        "lesion": has_lesion,
        "no lesion": has_epithelium or has_the_rest,
        "other epithelium": has_epithelium,
        "negative slide": slide.has_lesion is False,
    }
    return {kind for kind, is_held in holds.items() if is_held}


def split_by_patient(
    slides: Sequence[LabelledSlide],
    seed: int,
    inherited: Mapping[str, bool] | None = None,
    kinds_in: Kinds = kinds_of_patch,
) -> Split:
    """Each center gets validation patients of its own, where it has enough. `inherited` says who is one already."""
    centers = sorted({slide.center for slide in slides})
    try:
        parts = [
            _draw([slide for slide in slides if slide.center == name], seed, inherited or {}, kinds_in)
            for name in centers
        ]
    except NotEnoughData:
        parts = []
    parts = parts or [_draw(slides, seed, inherited or {}, kinds_in)]
    return Split(
        [slide for part in parts for slide in part.training], [slide for part in parts for slide in part.validation]
    )


def _draw(slides: Sequence[LabelledSlide], seed: int, inherited: Mapping[str, bool], kinds_in: Kinds) -> Split:
    """Of many random draws of a fifth of the patients, the one closest to a fifth of every class."""
    found: dict[str, set[str]] = defaultdict(set)
    for slide in slides:
        found[slide.patient] |= kinds_in(slide)
    for needed, name in (("lesion", "a lesion"), ("no lesion", "tissue known to hold no lesion")):
        if (count := sum(needed in classes for classes in found.values())) < 2:
            raise NotEnoughData(
                f"Training needs approved outlines of {name} in at least 2 patients who are not test patients, "
                f"and has {count}." + " Outlines should be wider than a patch of 128 µm." * (kinds_in is kinds_of_patch)
            )
    patients = sorted(patient for patient, classes in found.items() if classes)
    kinds = ("lesion", "no lesion", "other epithelium", "negative slide")
    has = np.array([[kind in found[patient] for kind in kinds] for patient in patients])
    total = has.sum(0)

    def imbalance(chosen: list[int]) -> tuple[int, int, float]:
        taken = has[chosen].sum(0)
        is_one_sided = ((taken == 0) & (total > 1)) | ((taken == total) & (total > 0))
        return is_one_sided[:2].sum(), is_one_sided.sum(), np.abs(taken - total * VALIDATION_SHARE).sum()

    rng = np.random.default_rng(seed)
    held = [index for index, patient in enumerate(patients) if inherited.get(patient)]
    free = np.array([index for index, patient in enumerate(patients) if patient not in inherited], int)
    size = max(0, max(1, round(len(patients) * VALIDATION_SHARE)) - len(held))
    # One patient more is needed where some have only lesions and the others none.
    for count in (size, size + 1):
        best = min((held + rng.permutation(free)[:count].tolist() for _ in range(DRAWS)), key=imbalance)
        if imbalance(best)[0] == 0:
            break
    else:
        raise NotEnoughData("Too few patients have approved outlines to keep some for validation. Add more.")
    held_out = {patients[index] for index in best}
    return Split(
        training=[slide for slide in slides if found[slide.patient] and slide.patient not in held_out],
        validation=[slide for slide in slides if slide.patient in held_out],
    )


def deal_folds(slides: Sequence[LabelledSlide], count: int, seed: int, kinds_in: Kinds) -> dict[str, int]:
    """Each patient's fold, dealt out in turn to those who have the same kinds of tissue, center by center."""
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    for slide in slides:
        found[slide.center, slide.patient] |= kinds_in(slide)
    if len(found) < count:
        raise NotEnoughData(
            f"{count} folds need as many patients who are not test patients, and there are {len(found)}."
        )
    patients = [sorted(found)[index] for index in np.random.default_rng(seed).permutation(len(found))]
    patients.sort(key=lambda patient: ("other epithelium" in found[patient], patient[0], sorted(found[patient])))
    return {patient: turn % count for turn, (_, patient) in enumerate(patients)}
