"""What the detectors' networks share in torch."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ml.detectors.networks.blocks import Layout
from ml.errors import LaminaError
from ml.slides.slide import Pixels
from ml.training.precision import NO_GPU_MEMORY, best_device, mixed_precision


class BlockNetwork(nn.Module):
    """`forward` takes blocks with their margin, and gives block x row x column x feature, for each patch."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, layout: Layout, mean: Sequence[float], deviation: Sequence[float]) -> None:
        super().__init__()
        self.layout = layout
        self.register_buffer("mean", torch.tensor(mean)[:, None, None] * 255)
        self.register_buffer("deviation", torch.tensor(deviation)[:, None, None] * 255)

    def standardised(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.deviation

    def on(self, device: torch.device) -> Self:
        return self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def save(self, path: Path) -> None:
        save_file({name: tensor.contiguous() for name, tensor in self.state_dict().items()}, path)

    def restored(self, path: Path) -> Self:
        self.load_state_dict(load_file(path))
        return self.eval()


def drift(log_chances: Tensor, teachers: Tensor) -> Tensor:
    """The loss that holds a network to what its parent says."""
    return nn.functional.kl_div(log_chances, teachers, reduction="none", log_target=True).sum(1).mean()


def draw_back(network: nn.Module, start: nn.Module, share: float) -> None:
    """Weights fitted to a few patients carry over better to new ones when blended with those they started from."""
    for tensor, starting in zip(network.state_dict().values(), start.state_dict().values(), strict=True):
        if tensor.is_floating_point():
            tensor.lerp_(starting, share)


class TorchEngine:
    """The network on a GPU where there is one, in mixed precision."""

    def __init__(self, network: BlockNetwork) -> None:
        self._device = best_device()
        self._network = network.on(self._device)
        self._too_large = math.inf

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]:
        """A block that does not fit in the GPU's memory is halved, which changes no score."""
        if pixels.size < self._too_large:
            try:
                with torch.no_grad(), mixed_precision(self._device):
                    features: Tensor = self._network(torch.from_numpy(pixels)[None].to(self._device))
                return features[0].float().cpu().numpy()
            except torch.OutOfMemoryError:
                self._too_large = pixels.size
        layout, axis = self._network.layout, int(pixels.shape[1] > pixels.shape[0])
        if not (cut := (pixels.shape[axis] - 2 * layout.margin) // layout.patch_side // 2 * layout.patch_side):
            self._too_large = math.inf  # whatever took the memory may have gone by the next slide
            raise LaminaError(NO_GPU_MEMORY)
        halves = (range(cut + 2 * layout.margin), range(cut, pixels.shape[axis]))
        return np.concatenate([self(pixels.take(half, axis)) for half in halves], axis)
