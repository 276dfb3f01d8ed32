"""Scores beside the truth, and the figures and curves that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

CURVE_POINTS = 100
RESAMPLES, SCORE_STEPS = 1000, 1000
RATES = ("auc", "accuracy", "precision", "recall", "specificity", "f1")


@dataclass(frozen=True)
class Scored:
    scores: NDArray[np.float32]
    is_positive: NDArray[np.bool_]
    patients: NDArray[np.int_] | None = None  # a number for each score's patient
    counts: NDArray[np.int_] | None = None  # how many cases each score stands for, if not one

    @classmethod
    def joined(cls, parts: Sequence[tuple[Any, Any, int]], counts: NDArray[np.int_] | None = None) -> "Scored":
        """From scores, truths and their one patient, a part at a time."""
        scores, truths = (np.concatenate([[], *(part[column] for part in parts)]) for column in (0, 1))
        patients = np.repeat([patient for _, _, patient in parts], [len(part[0]) for part in parts] or 0)
        return cls(scores.astype(np.float32), truths.astype(bool), patients.astype(int), counts)

    @property
    def weights(self) -> NDArray[np.int_]:
        return np.ones(len(self.scores), int) if self.counts is None else self.counts

    @property
    def has_both_classes(self) -> bool:
        return bool(self.is_positive.any() and not self.is_positive.all())

    @property
    def auc(self) -> float | None:
        return (
            float(roc_auc_score(self.is_positive, self.scores, sample_weight=self.counts))
            if self.has_both_classes
            else None
        )

    def summary(self, threshold: float | NDArray[Any] | None) -> dict[str, Any]:
        """Counts, curves, and each of RATES with its 95% interval. With no threshold there is only the AUC."""
        truth, weights = self.is_positive, self.weights
        is_called = self.scores >= np.asarray(0 if threshold is None else threshold, np.float32)
        cells = [truth & is_called, ~truth & is_called, truth & ~is_called, ~truth & ~is_called]
        counts = np.array([weights[cell].sum() for cell in cells])
        values = {"auc": self.auc} | ({} if threshold is None else _rates(counts))
        intervals = self._intervals(cells)
        names = ("true_positives", "false_positives", "false_negatives", "true_negatives")
        cases = {"y_true": truth, "y_score": self.scores, "sample_weight": weights}
        summary = {
            "positives": int(weights[truth].sum()),
            "negatives": int(weights[~truth].sum()),
            "confusion": None if threshold is None else dict(zip(names, counts.tolist(), strict=True)),
            "roc": thinned(*roc_curve(**cases)[:2]) if self.has_both_classes else [],
            "precision_recall": thinned(*precision_recall_curve(**cases)[1::-1]) if truth.any() else [],
        }
        for name in RATES:
            is_known = (value := values.get(name)) is not None and not np.isnan(value)
            summary[name] = {"value": float(value or 0), "interval": intervals.get(name)} if is_known else None
        return summary

    def _intervals(self, cells: list[NDArray[np.bool_]]) -> dict[str, list[float] | None]:
        """By drawing patients with replacement: one patient's patches and slides are not independent."""
        patients, owner = np.unique([] if self.patients is None else self.patients, return_inverse=True)
        if (count := len(patients)) < 2:
            return {}
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
        drawn = _rates(np.array([draws @ np.bincount(owner[cell], self.weights[cell], count) for cell in cells]))
        ranks = np.unique(self.scores, return_inverse=True)[1]
        slots = owner * SCORE_STEPS + ranks * min(SCORE_STEPS, ranks.max() + 1) // (ranks.max() + 1)
        positives, negatives = (
            draws @ np.bincount(slots[side], self.weights[side], count * SCORE_STEPS).reshape(count, -1)
            for side in (self.is_positive, ~self.is_positive)
        )
        drawn["auc"] = _ratio(
            (positives * (negatives.cumsum(1) - negatives / 2)).sum(1), positives.sum(1) * negatives.sum(1)
        )
        wholes = {
            "accuracy": owner,
            "precision": owner[cells[0] | cells[1]],
            "recall": owner[self.is_positive],
            "specificity": owner[~self.is_positive],
        }
        return {
            name: _interval(rate, len(np.unique(wholes.get(name, []))))
            for name, rate in drawn.items()
            if not np.isnan(rate).all()
        }


def _interval(drawn: NDArray[np.float64], patients: int) -> list[float] | None:
    """Patients who are all right, or all wrong, give the same in every draw, which is no proof of certainty.

    Then a proportion, over that many patients, gets the exact binomial interval, and another figure gets none.
    """
    low, high = np.nanpercentile(drawn, [2.5, 97.5]).tolist()
    if low < 1 and high > 0:
        return [low, high]
    if not patients:
        return None
    bound = 0.025 ** (1 / patients)
    return [bound, 1.0] if low == 1 else [0.0, 1 - bound]


def _ratio(part: Any, whole: Any) -> Any:
    return part / np.where(whole > 0, whole, np.nan)


def _rates(counts: NDArray[Any]) -> dict[str, Any]:
    hits, alarms, misses, cleared = counts
    return {
        "accuracy": _ratio(hits + cleared, counts.sum(0)),
        "precision": _ratio(hits, hits + alarms),
        "recall": _ratio(hits, hits + misses),
        "specificity": _ratio(cleared, cleared + alarms),
        "f1": _ratio(2 * hits, 2 * hits + alarms + misses),
    }


def thinned(x: NDArray[np.float64], y: NDArray[np.float64]) -> list[list[float]]:
    kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).round().astype(int))
    points: list[list[float]] = np.column_stack([x, y])[kept].round(4).tolist()
    return points
