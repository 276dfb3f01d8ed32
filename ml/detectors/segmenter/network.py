"""A network that gives a chance of each of its outputs for every cell of 8 µm."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.detectors.networks.backbones import create_backbone
from ml.detectors.networks.network import BlockNetwork
from ml.detectors.segmenter import densenet
from ml.detectors.segmenter.recipes import DENSENET
from ml.detectors.segmenter.tasks import Task
from ml.slides.patch_grid import CELLS_A_SIDE

DEEPEST_STRIDE, DECODER_CHANNELS = 16, 64
LEAST_SHARE_OF_A_BATCH = 0.1  # so that a few stray pixels of a class do not weigh as much as all of another


class Decoder(nn.Module):
    """Adds up the encoder's stages, coarsest first, at the finest one's size."""

    def __init__(self, channels: list[int]) -> None:
        super().__init__()
        self.sides = nn.ModuleList(nn.Conv2d(count, DECODER_CHANNELS, 1, bias=False) for count in channels)
        self.finish = nn.Sequential(nn.BatchNorm2d(DECODER_CHANNELS), nn.ReLU(inplace=True))

    def forward(self, stages: list[Tensor]) -> Tensor:
        total: Tensor = self.sides[-1](stages[-1])
        for side, stage in reversed(list(zip(self.sides, stages[:-1], strict=False))):
            total = side(stage) + functional.interpolate(total, scale_factor=2, mode="bilinear")
        finished: Tensor = self.finish(total)
        return finished


class CellNetwork(BlockNetwork):
    backbone: Any  # timm builds it with no type

    def __init__(self, task: Task, is_pretrained: bool = False, weights: str = "") -> None:
        layout, outputs = task.step.layout, len(task.outputs)
        stride, is_dense = layout.patch_side // CELLS_A_SIDE, task.step.backbone == DENSENET
        strides = [each for each in (4, 8, DEEPEST_STRIDE) if each >= stride]
        encoder: Any = (
            densenet.DenseNet() if is_dense else create_backbone(task.step.backbone, strides, is_pretrained, weights)
        )
        scaling = getattr(encoder, "pretrained_cfg", {"mean": [0.5] * 3, "std": [0.25] * 3})
        super().__init__(layout, scaling["mean"], scaling["std"])
        self.backbone = encoder
        self.task, self.stride = task, stride
        self.rim = layout.margin if is_dense else 0  # pixels at each edge for which it gives nothing
        self.decoder = None if is_dense else Decoder(self.backbone.feature_info.channels())
        self.head = (
            nn.Conv2d(self.backbone.channels, outputs, 3)
            if is_dense
            else nn.Conv2d(DECODER_CHANNELS, outputs, 3, padding=1)
        )

    def _maps(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The logits within the rim, and the deepest features."""
        if self.decoder is None:
            spare = self.rim - (densenet.SEEN_SIDE - densenet.STRIDE) // 2
            (features,) = self.backbone(self.standardised(pixels[:, spare - 1 : -spare, spare - 1 : -spare]))
            return self.head(features), features[:, :, 1:-1, 1:-1]
        stages = self.backbone(self.standardised(pixels))
        return self.head(self.decoder(stages)), stages[-1]

    def forward(self, pixels: Tensor) -> Tensor:
        """For each patch: its cells' chances, by output, row and column; and then its mean features."""

        def inside(image: Tensor, stride: int) -> Tensor:
            cut = (self.layout.margin - self.rim) // stride
            return image[:, :, cut:-cut, cut:-cut] if cut else image

        logits, features = self._maps(pixels)
        chances = functional.pixel_unshuffle(inside(logits, self.stride).float().softmax(1), CELLS_A_SIDE)
        looks = functional.avg_pool2d(inside(features, DEEPEST_STRIDE), self.layout.patch_side // DEEPEST_STRIDE)
        return torch.cat([chances, looks.float()], 1).permute(0, 2, 3, 1)

    def log_chances(self, pixels: Tensor) -> Tensor:
        return self._maps(pixels)[0].float().log_softmax(1)

    def loss(self, log_chances: Tensor, masks: Tensor) -> Tensor:
        """Cross-entropy, each target by its weight and not by its area. Whatever is no target adds nothing."""
        masks = masks[:, self.rim : masks.shape[1] - self.rim, self.rim : masks.shape[2] - self.rim]
        total, weights = log_chances.sum() * 0, log_chances.new_zeros(())
        for target in self.task.targets:
            shares = functional.avg_pool2d((masks == target.value).float(), self.stride)
            weight = target.weight / shares.sum().clamp(min=LEAST_SHARE_OF_A_BATCH * shares.numel())
            total = total - weight * (shares * log_chances[:, target.outputs].logsumexp(1)).sum()
            weights = weights + weight * shares.sum()
        return total / weights.clamp(min=1)
