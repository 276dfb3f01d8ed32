"""A detector's scores set beside agreed outlines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ml.detectors.card import CenterFit, ModelCard
from ml.detectors.interface import Scorer
from ml.detectors.tally import LEVELS, Tally, tally
from ml.errors import NotEnoughData
from ml.evaluation.classes import class_figures
from ml.evaluation.froc import froc
from ml.evaluation.roc import Scored
from ml.evaluation.thresholds import best_f1_threshold, sensitive_threshold
from ml.evaluation.truth import LabelledSlide
from ml.progress import Progress, Unwatched
from ml.training.colour import Colours

ERRORS_A_KIND = 30
Thresholds = Mapping[str, tuple[float, float | None]]  # by center: of cells, and of slides


@dataclass(frozen=True)
class Performance:
    """What a detector skips scores 0, so its misses count."""

    tallies: list[Tally]

    def at(self, center: str) -> "Performance":
        return Performance([each for each in self.tallies if each.slide.center == center])

    @property
    def _numbers(self) -> dict[str, int]:
        return {patient: number for number, patient in enumerate(sorted({each.slide.patient for each in self.tallies}))}

    @property
    def _callable(self) -> list[Tally]:
        return [each for each in self.tallies if each.slide.has_lesion is not None and each.is_read]

    @property
    def patches(self) -> Scored:
        """The detector's own cells, whatever their size."""
        numbers = self._numbers
        parts = [(*each.cells[:2], numbers[each.slide.patient]) for each in self.tallies]
        return Scored.joined(parts, np.concatenate([np.zeros(0, int), *(each.cells[2] for each in self.tallies)]))

    def slides(self, thresholds: Thresholds | None = None) -> Scored:
        """By their strongest cell or, given thresholds, by the papers' ratio."""
        numbers, parts = self._numbers, []
        for each in self._callable:
            score = each.ratio.at(thresholds[each.slide.center][0]) if thresholds else each.strongest
            parts.append(([score], [each.slide.has_lesion], numbers[each.slide.patient]))
        return Scored.joined(parts)

    def summary(self, thresholds: Thresholds, by_ratio: bool) -> dict[str, Any]:
        of_cells = [thresholds[each.slide.center][0] for each in self.tallies]
        of_slides = [thresholds[each.slide.center][1] for each in self._callable]
        confusions = [each.confusion for each in self.tallies if each.confusion is not None]
        return {
            "patients": len(self._numbers),
            "patches": self.patches.summary(np.repeat(of_cells, [len(each.cells[0]) for each in self.tallies])),
            "slides": self.slides(thresholds if by_ratio else None).summary(
                None if None in of_slides or not of_slides else np.array(of_slides)
            ),
            "lesion_patches_kept": sum(each.lesion_cells_kept for each in self.tallies),
            "ratio_auc": self.slides(thresholds).auc,
            "dice": self._dice(of_cells),
            "classes": class_figures(np.sum(confusions, 0)) if confusions else None,
            "froc": froc([each.hits for each in self.tallies if each.hits]),
        }

    def _dice(self, thresholds: list[float]) -> float | None:
        """Of the lesion, pooled over the slides on which every lesion is marked."""
        shared = total = 0.0
        for each, threshold in zip(self.tallies, thresholds, strict=True):
            if each.slide.is_exhaustive:
                found = each.by_level[:, max(1, int(np.ceil(threshold * (LEVELS - 1)))) :].sum(1)
                shared, total = shared + found[0], total + found.sum() + each.by_level[0].sum()
        return float(2 * shared / total) if total else None

    def fit(self, center: str, colours: Colours, by_ratio: bool, is_exploratory: bool, least: float) -> CenterFit:
        """Thresholds from the center's own validation patients. The others' can only make calls more sensitive."""
        if not self.patches.has_both_classes:
            raise NotEnoughData("The validation patients' outlined tissue cannot be read.")
        own = self.at(center)
        patch_threshold = max(least, best_f1_threshold((own if own.patches.has_both_classes else self).patches))
        slides, slide_threshold = own.slides({center: (patch_threshold, None)} if by_ratio else None), None
        if slides.has_both_classes and not is_exploratory:
            sensitive = min(sensitive_threshold(slides), sensitive_threshold(self.slides()))
            # A slide that scores nothing has nothing to show.
            slide_threshold = max(best_f1_threshold(slides) if by_ratio else sensitive, 1e-6)
        summary = own.summary({center: (patch_threshold, slide_threshold)}, by_ratio)
        return CenterFit(colours, patch_threshold, slide_threshold, summary, is_exploratory)

    def worst_errors(self, thresholds: Thresholds) -> list[tuple[LabelledSlide, dict[str, Any]]]:
        """The lesion patches that scored lowest, and then the others that scored highest; a few from any one slide."""
        errors = []
        for is_miss in (True, False):
            found = [
                (each.slide, suspect)
                for each in self.tallies
                for suspect in each.suspects
                if suspect["is_miss"] == is_miss == (suspect["score"] < thresholds[each.slide.center][0])
            ]
            errors += sorted(found, key=lambda error: error[1]["score"], reverse=not is_miss)[:ERRORS_A_KIND]
        return errors


def measure(
    scorer: Scorer,
    slides: Sequence[LabelledSlide],
    progress: Progress,
    finding_thresholds: Mapping[str, float] | None = None,
    ignored_under_um: float = 0,
) -> Performance:
    tallies = []
    for number, slide in enumerate(slides):
        progress.advance(number / len(slides), f"Scoring slide {number + 1} of {len(slides)}")
        threshold = finding_thresholds[slide.center] if finding_thresholds else None
        tallies.append(tally(slide, scorer.score(slide.grid, Unwatched()), threshold, ignored_under_um))
    return Performance(tallies)


def assess(
    card: ModelCard,
    scorer: Scorer,
    slides: Sequence[LabelledSlide],
    names: Mapping[str, str | None],
    progress: Progress,
    ignored_under_um: float = 0,
) -> tuple[Performance, Thresholds]:
    """As screening would see the slides. `names` says under which name, if any, the card has each slide's center."""
    seen = [slide.seen_with(card.colours_for(names[slide.center])) for slide in slides]
    fits = {center: card.fit_for(name) for center, name in names.items()}
    of_findings = {center: card.finding_threshold(name) for center, name in names.items()}
    return (
        measure(scorer, seen, progress, of_findings, ignored_under_um),
        {center: (fit.patch_threshold, fit.slide_threshold) for center, fit in fits.items()},
    )
