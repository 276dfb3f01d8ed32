"""Hard negatives on their way into a training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ml.detectors.harvesting import clear_of_lesions
from ml.outlines.geometry import as_shape, shape_to_geojson, stored_shape
from webapp.annotations.agreed import agreed_on
from webapp.detectors.data import never_less_than_lesion
from webapp.detectors.models import TrainedModel, Use
from webapp.slides.models import StudySlide


@dataclass(frozen=True)
class HardNegative:
    geometry: Any
    is_unseen: bool  # accepted in bulk
    rests_on_statement: bool  # nobody has looked at it, so only the slide's statement says that it is no lesion


HardNegatives = Mapping[int, list[HardNegative]]  # by slide's id


def learnt_last(model: TrainedModel) -> HardNegatives:
    """Those behind a model's weights, so that calibrating it does not forget them."""
    for each in model.lineage:
        if rows := each.training_slides.filter(use=Use.TRAINING).values_list("slide", "hard_negatives"):
            return {slide: [HardNegative(**stored) for stored in some] for slide, some in rows if some}
    return {}


def still_sound(offered: list[HardNegative], entry: StudySlide, groups: Mapping[str, str]) -> list[HardNegative]:
    """Outlines may have changed since they were accepted."""
    agreed = agreed_on(entry, never_less_than_lesion(groups))
    standing = [each for each in offered if agreed.is_exhaustive or not each.rests_on_statement]
    shapes = clear_of_lesions([as_shape(stored_shape(each.geometry)) for each in standing], agreed.labelled())
    return [
        HardNegative(shape_to_geojson(shape), each.is_unseen, each.rests_on_statement)
        for each, shape in zip(standing, shapes, strict=True)
        if not shape.is_empty
    ]
