"""What surrounds any detector's training: each center's colours before it, and thresholds and the card after it."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ml.detectors.card import ModelCard
from ml.detectors.interface import Calibration, Scorer, TrainingRequest
from ml.detectors.scoring import measure
from ml.progress import Curve, Progress
from ml.training.colour import colours_of, matching
from ml.training.splits import Split


class Fitting:
    """`training` and `validation` are the split's slides, in the colours that the detector is to see."""

    def __init__(
        self, split: Split, request: TrainingRequest, calibration: Calibration | None, settings: dict[str, Any]
    ) -> None:
        self._request, self._settings = request, settings
        self.parent = parent = ModelCard.load(calibration.parent) if calibration else None
        self.is_refining = bool(calibration and calibration.center is None)
        slides = split.training + split.validation
        sizes = Counter(slide.center for slide in slides)
        earlier = [name for name, fit in parent.centers.items() if fit.validation] if parent else []
        self._unreplayed = sorted({*earlier, *(parent.unreplayed_centers if parent else ())} - set(sizes))
        self.distils = bool(self._unreplayed) and (settings["replays"] or self.is_refining)
        if parent and self.is_refining:  # hard negatives may come from centers that have no other labels
            self.center, self._fitted = parent.last_center, [name for name in earlier if name in sizes]
            self._colours = {name: parent.fit_for(name).colours for name in sizes}
        else:
            self.center, self._fitted = (calibration and calibration.center) or sizes.most_common(1)[0][0], list(sizes)
            self._colours = {
                name: colours_of([slide.grid for slide in slides if slide.center == name]) for name in sizes
            }
        self._reference = parent.reference.colours if parent else self._colours[self.center]
        tables = {
            name: matching(own, self._reference) if settings["matches_colours"] else None
            for name, own in self._colours.items()
        }
        self.training, self.validation = (
            [slide.seen_with(tables[slide.center]) for slide in part] for part in (split.training, split.validation)
        )

    def card(self, detector: str, scorer: Scorer, precision: str, curve: Curve, progress: Progress) -> ModelCard:
        parent, by_ratio, fits = self.parent, self._settings["calls_by_ratio"], {}
        performance = measure(scorer, self.validation, progress)
        for name in self._fitted:
            is_exploratory = self._request.is_exploratory
            if parent and (self.is_refining or name != self.center):
                is_exploratory = parent.fit_for(name).is_exploratory
            fits[name] = performance.fit(
                name, self._colours[name], by_ratio, is_exploratory, self._settings.get("least_threshold", 0)
            )
        progress.log(f"AUC within the validation patients' slides: {performance.patches.auc:.3f}")
        stand_in = replace(fits.get(self.center) or fits[self._fitted[0]], colours=self._reference)
        anchor = next((fit for fit in fits.values() if fit.colours == self._reference), stand_in)
        # A center whose data was not to be had keeps its colours, but its thresholds were another network's.
        others = {
            name: replace(anchor, colours=fit.colours, validation=None)
            for name, fit in (parent.centers if parent else {}).items()
        }
        centers = others | fits
        return ModelCard(
            detector, self._settings, precision, centers, anchor, self.center, by_ratio, curve, self._unreplayed
        )
