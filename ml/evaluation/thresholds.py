"""Operating points, chosen on validation patients. A score at or above a threshold is positive."""

import numpy as np
from sklearn.metrics import precision_recall_curve

from ml.evaluation.roc import Scored

SLIDE_SENSITIVITY = 0.95


def best_f1_threshold(scored: Scored) -> float:
    precision, recall, candidates = precision_recall_curve(
        scored.is_positive, scored.scores, sample_weight=scored.counts
    )
    f1 = precision * recall / np.maximum(precision + recall, 1e-12)
    return _midway_down(float(candidates[f1[:-1].argmax()]), scored)


def sensitive_threshold(slides: Scored) -> float:
    """A threshold that keeps 95% of the positive slides that any could keep: none keeps a score of 0."""
    if not (scores := slides.scores[slides.is_positive & (slides.scores > 0)]).size:
        return 0
    weakest_kept = np.quantile(scores, 1 - SLIDE_SENSITIVITY, method="inverted_cdf")
    return _midway_down(float(weakest_kept), slides)


def _midway_down(score: float, scored: Scored) -> float:
    """Halfway to the next negative below: as specific on these data, and more sensitive on new data."""
    lower = scored.scores[~scored.is_positive & (scored.scores < score)]
    return (score + float(lower.max(initial=0))) / 2
