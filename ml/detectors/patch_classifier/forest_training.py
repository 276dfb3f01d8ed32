"""Training the forest, and how it gains with the number of a center's patients."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.class_weight import compute_sample_weight

from ml.detectors.patch_classifier.examples import Examples
from ml.detectors.patch_classifier.forest import Forest
from ml.detectors.patch_classifier.recipes import Recipe
from ml.errors import NotEnoughData
from ml.evaluation.roc import Scored
from ml.evaluation.truth import PatchTruth

HARD_NEGATIVE_WEIGHT = 4
CURVE_POINTS, CURVE_ORDERS, CURVE_TREES = 6, 3, 60


def train_forest(found: Examples, recipe: Recipe, seed: int, trees: int | None = None) -> Forest:
    """Every center weighs the same, however few its patches."""
    if len(set(found.is_positive)) < 2:
        raise NotEnoughData(
            "Approved outlines must cover tissue that passes the filter both with and without a lesion."
        )
    first = found.features.shape[1] // 2 + 1 if recipe.labels_whole_crops else 0
    classifier = RandomForestClassifier(
        trees or recipe.trees, min_samples_leaf=2, max_features="log2", n_jobs=-1, random_state=seed
    )
    weights = compute_sample_weight("balanced", found.centers)
    weights[found.truths == PatchTruth.HARD_NEGATIVE] *= HARD_NEGATIVE_WEIGHT
    classifier.fit(found.features[:, first:], found.is_positive, weights)
    return Forest.from_classifier(classifier, first)


def learning_curve(training: Examples, validation: Examples, center: str, recipe: Recipe) -> list[list[float]]:
    """The AUC on the center's validation patients of forests that learn from ever more of its others.

    The features must be those of a network that has learnt from none of them.
    """
    validation, is_other = validation.where(validation.centers == center), training.centers != center
    patients, rng = np.unique(training.patients[~is_other]), np.random.default_rng(0)
    orders, curve = [rng.permutation(patients) for _ in range(CURVE_ORDERS)], []
    for count in np.unique(np.linspace(0, len(patients), CURVE_POINTS).round().astype(int)).tolist():
        parts = (training.where(is_other | np.isin(training.patients, order[:count])) for order in orders)
        forests = (
            train_forest(part, recipe, seed, CURVE_TREES)
            for seed, part in enumerate(parts)
            if len(set(part.is_positive)) > 1
        )
        aucs = [Scored(forest.predict(validation.features), validation.is_positive).auc for forest in forests]
        if known := [auc for auc in aucs if auc is not None]:
            curve.append([count, float(np.mean(known))])
    return curve
