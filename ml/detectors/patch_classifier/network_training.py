"""Training the network, from ImageNet's weights or from a parent model's."""

import copy
import math
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight

from ml.detectors.interface import TrainingRequest
from ml.detectors.networks.backbones import freeze_first_stage
from ml.detectors.networks.network import TorchEngine, draw_back, drift
from ml.detectors.patch_classifier.examples import Place, examples_at
from ml.detectors.patch_classifier.network import PatchNetwork
from ml.detectors.patch_classifier.recipes import LAYOUT, Recipe
from ml.evaluation.truth import LabelledSlide
from ml.progress import Curve, Progress, Unwatched
from ml.training.loop import Lesson, Schedule, fit
from ml.training.precision import GPU_BATCH_FACTOR, best_device, fastest_dtype
from ml.training.sampling import CropSampler, CropSettings, patch_pools


def train_network(
    network: PatchNetwork,
    slides: Sequence[LabelledSlide],
    checks: list[Place],
    recipe: Recipe,
    request: TrainingRequest,
    distils: bool,
    progress: Progress,
) -> Curve:
    """With `distils`, the network is also held to what it said at the start."""
    network, whole = network.on(device := best_device()), recipe.labels_whole_crops
    teacher = copy.deepcopy(network).eval().requires_grad_(False)
    if recipe.freezes_first_stage:
        freeze_first_stage(network.backbone)
    batch_size = recipe.batch_size * (GPU_BATCH_FACTOR if device.type == "cuda" else 1)
    patches = sum(np.count_nonzero(slide.taught) for slide in slides)
    patches_a_step = batch_size * (1 if whole else (recipe.crop_side / LAYOUT.patch_side) ** 2)
    steps = max(recipe.least_steps, int(recipe.passes * patches / patches_a_step))
    progress.log(f"{recipe.backbone} on {device.type} in {fastest_dtype(device)}: {patches} patches, {steps} steps")

    def loss(pixels: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        said = network.log_chances(pixels, whole)
        return network.loss(said, masks) + (drift(said, teacher.log_chances(pixels, whole)) if distils else 0)

    def validation_loss() -> float:
        found = examples_at(TorchEngine(network), checks, Unwatched(), own_only=not whole)
        if not np.isfinite(found.features).all():
            return math.inf
        chances = found.features[:, 0]
        if whole:
            around = torch.from_numpy(found.features[:, -network.head.in_channels :, None, None]).to(device)
            chances = network.head(around).detach().softmax(1)[:, 0].flatten().cpu().numpy()
        weights = compute_sample_weight("balanced", found.is_positive)
        return float(log_loss(found.is_positive, chances.clip(0.01, 0.99), sample_weight=weights, labels=[0, 1]))

    groups = [
        {"params": [weight for weight in part.parameters() if weight.requires_grad], "lr": rate}
        for part, rate in ((network.backbone, recipe.learning_rate), (network.head, recipe.head_learning_rate))
    ]
    batches = CropSampler(
        patch_pools(slides),
        CropSettings(LAYOUT.patch_side, recipe.crop_side, batch_size, recipe.stain_strength),
        request.seed,
    )
    lesson = Lesson(network, groups, batches.batch, loss, validation_loss)
    curve = fit(lesson, Schedule(steps, request.minutes * 60), device, progress, request.checkpoint)
    draw_back(network.backbone, teacher.backbone, recipe.starting_share)
    return curve
