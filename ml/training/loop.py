"""The one training loop."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ml.errors import LaminaError
from ml.prefetch import prefetched
from ml.progress import Curve, Progress
from ml.training.checkpoint import Checkpoint
from ml.training.precision import NO_GPU_MEMORY, fastest_dtype, mixed_precision
from ml.training.sampling import Batch

WARM_UP_SHARE = 0.1


@dataclass(frozen=True)
class Schedule:
    steps: int
    seconds: float  # when time runs shorter than steps, the schedule is pressed into it
    checks: int = 8  # of the validation loss, evenly spaced
    patience: int = 4  # checks without a better loss before training stops
    tolerance: float = 1  # a later check counts as better while its loss is within so many times the lowest


@dataclass(frozen=True)
class Lesson:
    """What a detector brings to the loop."""

    network: torch.nn.Module
    parameter_groups: list[dict[str, Any]]  # each with its peak "lr"
    batch: Callable[[int], Batch]
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # of pixels and masks
    validation_loss: Callable[[], float]


def fit(
    lesson: Lesson, schedule: Schedule, device: torch.device, progress: Progress, saved: Path | None = None
) -> Curve:
    """Train, leave the network with the weights that validated best, and return the curve.

    Each check is saved to `saved`, and training goes on from there if that file exists.
    """
    network, state = lesson.network, Checkpoint()
    optimizer = torch.optim.AdamW(lesson.parameter_groups, fused=True)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    scaler = torch.amp.GradScaler(device.type, enabled=fastest_dtype(device) == torch.float16)
    if saved and saved.exists():
        state = Checkpoint.restore(saved, network, optimizer)
        progress.log(f"Going on from the checkpoint of step {state.curve[-1]['step']}")
    curve, started = state.curve, time.monotonic() - state.seconds
    first = int(curve[-1]["step"]) if curve else 0
    losses: list[torch.Tensor] = []
    pieces = 1
    for step, batch in enumerate(
        prefetched(lesson.batch, range(first, schedule.steps), 8 if device.type == "cuda" else 1), first + 1
    ):
        if state.done == 1 or (curve and len(curve) - 1 - _best(curve, schedule) >= schedule.patience):
            break
        network.train()
        for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = peak * _rate(state.done)
        while (loss := _backward(lesson, batch, pieces, scaler, device)) is None:
            if (pieces := 2 * pieces) > len(batch.pixels):
                raise LaminaError(NO_GPU_MEMORY)
            progress.log(f"The GPU ran out of memory, so each batch now goes in {pieces} pieces")
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss)
        state.done = min(1.0, max(step / schedule.steps, _share_of_time(started, schedule.seconds)))
        progress.advance(state.done, "Training the network")
        if state.done * schedule.checks < len(curve) + 1:
            continue
        network.eval()
        training, validation = torch.stack(losses).mean().item(), lesson.validation_loss()
        if not math.isfinite(training + validation):
            raise LaminaError("Training diverged. Try another seed.")
        losses.clear()
        curve.append({"step": step, "training_loss": training, "validation_loss": validation})
        if _best(curve, schedule) == len(curve) - 1:
            state.best_weights = copy.deepcopy(network.state_dict())
        if saved:
            state.seconds = time.monotonic() - started
            state.save(saved, network, optimizer)
        progress.log(f"Step {step}: training loss {training:.3f}, validation loss {validation:.3f}")
        progress.plot(curve)
    network.eval().load_state_dict(state.best_weights)
    progress.log(f"Kept the weights of step {curve[_best(curve, schedule)]['step']}")
    return curve


def _backward(
    lesson: Lesson, batch: Batch, pieces: int, scaler: torch.amp.GradScaler, device: torch.device
) -> torch.Tensor | None:
    """The batch's loss, with its gradients left in the network; or None where the GPU's memory ran out."""
    lesson.network.zero_grad()
    total = torch.zeros((), device=device)
    try:
        for pixels, masks in zip(
            *(torch.from_numpy(part).tensor_split(pieces) for part in (batch.pixels, batch.masks)), strict=True
        ):
            with mixed_precision(device):
                loss = lesson.loss(pixels.to(device), masks.to(device)) / pieces
            torch.autograd.backward(scaler.scale(loss))
            total += loss.detach()
    except torch.OutOfMemoryError:
        return None
    return total


def _best(curve: Curve, schedule: Schedule) -> int:
    losses = [check["validation_loss"] for check in curve]
    return max(at for at, loss in enumerate(losses) if loss <= schedule.tolerance * min(losses))


def _share_of_time(started: float, seconds: float) -> float:
    """Zero at first, so that a slow first step cannot make a seeded run depend on the clock."""
    share = (time.monotonic() - started) / seconds
    return share if share > WARM_UP_SHARE else 0.0


def _rate(done: float) -> float:
    if done < WARM_UP_SHARE:
        return max(done / WARM_UP_SHARE, 0.05)
    return (1 + math.cos(math.pi * (done - WARM_UP_SHARE) / (1 - WARM_UP_SHARE))) / 2
