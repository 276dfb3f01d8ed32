"""Training one of the segmenter's networks."""

import copy
from dataclasses import dataclass
from pathlib import Path

import torch

from ml.detectors.networks.backbones import freeze_first_stage
from ml.detectors.networks.network import draw_back, drift
from ml.detectors.segmenter.network import CellNetwork
from ml.detectors.segmenter.sources import Sources, pools_for
from ml.progress import Curve, Progress
from ml.training.loop import Lesson, Schedule, fit
from ml.training.precision import GPU_BATCH_FACTOR, best_device, fastest_dtype, mixed_precision
from ml.training.sampling import CropSampler, CropSettings

VALIDATION_CROPS = 96


@dataclass(frozen=True)
class Course:
    """What is the same for both steps."""

    training: Sources
    validation: Sources
    labels: tuple[str, ...]
    seed: int
    seconds: float  # for each network
    share: float = 1  # of the recipe's learning rates and steps
    distils: bool = False
    starting_share: float = 0  # of the starting weights, blended back in after training


def train_network(network: CellNetwork, course: Course, checkpoint: Path | None, progress: Progress) -> Curve:
    network, step, targets = network.on(device := best_device()), network.task.step, network.task.targets
    teacher = copy.deepcopy(network).eval().requires_grad_(False)
    if step.is_pretrained:
        freeze_first_stage(network.backbone)
    batch_size = step.batch_size * (GPU_BATCH_FACTOR if device.type == "cuda" else 1)
    cells = sum(source.amount for target in targets for source in course.training.get(target.value, ()))
    cells_a_step = batch_size * ((step.crop_side - 2 * network.rim) / network.stride) ** 2
    steps = round(course.share * max(step.least_steps, step.passes * cells / cells_a_step))
    progress.log(f"{step.backbone} at {step.mpp:g} µm/px on {device.type} in {fastest_dtype(device)}: {steps} steps")

    def sampler(sources: Sources, size: int, stain_strength: float) -> CropSampler:
        crops = CropSettings(step.layout.patch_side, step.crop_side, size, stain_strength, course.labels, network.rim)
        return CropSampler(pools_for(targets, sources), crops, course.seed)

    def loss(pixels: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        said = network.log_chances(pixels)
        return network.loss(said, masks) + (drift(said, teacher.log_chances(pixels)) if course.distils else 0)

    checks = sampler(course.validation, VALIDATION_CROPS, 0).batch(0)

    def validation_loss() -> float:
        pixels, masks = torch.from_numpy(checks.pixels).to(device), torch.from_numpy(checks.masks).to(device)
        with torch.no_grad(), mixed_precision(device):
            said = torch.cat([network.log_chances(some) for some in pixels.split(batch_size)])
            # Capped, or a few sure mistakes on one patient would decide when training stops.
            return network.loss(said.clamp(min=-3), masks).item()

    encoder = {weight for weight in network.backbone.parameters() if weight.requires_grad}
    groups = [
        {
            "params": [w for w in network.parameters() if w.requires_grad and (w in encoder) == is_encoder],
            "lr": rate * course.share,
        }
        for is_encoder, rate in ((True, step.learning_rate), (False, step.head_learning_rate))
    ]
    lesson = Lesson(
        network, groups, sampler(course.training, batch_size, step.stain_strength).batch, loss, validation_loss
    )
    curve = fit(lesson, Schedule(steps, course.seconds, tolerance=step.tolerance), device, progress, checkpoint)
    draw_back(network, teacher, course.starting_share)
    return curve
