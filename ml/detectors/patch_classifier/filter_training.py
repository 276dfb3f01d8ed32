"""The nuclei check: ImageNet's MobileNetV2 with a linear head, learnt from the protocol's epithelium classes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from ml.detectors.networks.cpu_export import float_graph, save_graph
from ml.detectors.networks.engine import engine_of
from ml.detectors.patch_classifier.detector import NUCLEI_FILE, NUCLEI_LINE_FILE
from ml.detectors.patch_classifier.examples import choose_places, examples_at
from ml.detectors.patch_classifier.network import PatchNetwork
from ml.detectors.patch_classifier.patch_filter import NUCLEI_STRIDE, PatchFilter
from ml.detectors.patch_classifier.recipes import Recipe
from ml.detectors.score_map import Fate
from ml.evaluation.truth import LabelledSlide, PatchTruth
from ml.progress import Progress, Unwatched

BLOCKS = 150
HIGHEST_OWN_THRESHOLD = 0.02
SAFETY = 1.5  # in logits, below the weakest lesion


def logit(chance: float) -> float:
    return float(np.log(chance / (1 - chance)))


def train_filter(
    slides: Sequence[LabelledSlide], recipe: Recipe, parent: Path | None, folder: Path, progress: Progress
) -> PatchFilter:
    name = recipe.nuclei_backbone
    network = (
        PatchNetwork(name, NUCLEI_STRIDE).restored(parent / NUCLEI_FILE)
        if parent
        else PatchNetwork(name, NUCLEI_STRIDE, recipe.is_pretrained)
    )
    network.save(folder / NUCLEI_FILE)
    save_graph(float_graph(network), folder / NUCLEI_FILE)
    engine = engine_of(lambda: network, folder / NUCLEI_FILE)
    found = examples_at(engine, choose_places(slides, BLOCKS, np.random.default_rng(0)), progress, own_only=True)
    features, has_epithelium = found.features[:, : found.features.shape[1] // 2], found.truths != PatchTruth.NEGATIVE
    line = np.append(np.zeros(features.shape[1]), 1)  # with only one kind to learn from, it keeps everything
    if found.is_positive.any() and not has_epithelium.all():
        mean, spread = features.mean(0), features.std(0) + 1e-3
        fitted = LogisticRegression(C=0.05, class_weight="balanced", max_iter=500).fit(
            (features - mean) / spread, has_epithelium
        )
        weights = fitted.coef_[0] / spread
        constant = fitted.intercept_[0] - mean @ weights
        weakest = (features[found.is_positive] @ weights).min() + constant
        cut = (
            logit(recipe.nuclei_threshold)
            if recipe.nuclei_threshold
            else min(logit(HIGHEST_OWN_THRESHOLD), weakest - SAFETY)
        )
        line = np.append(weights, constant - cut)
    save_file({"line": line.astype(np.float32)}, folder / NUCLEI_LINE_FILE)
    return PatchFilter(recipe, engine, line.astype(np.float32))


def filtered(slides: Sequence[LabelledSlide], patch_filter: PatchFilter, progress: Progress) -> list[LabelledSlide]:
    passed = []
    for number, slide in enumerate(slides):
        progress.advance(number / len(slides), "Filtering the outlined tissue")
        fates = patch_filter.fates(slide.grid, slide.tissue & (slide.patch_truth != PatchTruth.UNSCORED), Unwatched())
        passed.append(slide.seen_with(slide.colours, fates == Fate.SCORED))
    return passed
