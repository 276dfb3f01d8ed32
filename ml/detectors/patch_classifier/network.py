"""The network in torch: a backbone whose feature map is pooled patch by patch."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.detectors.networks.backbones import create_backbone
from ml.detectors.networks.network import BlockNetwork
from ml.detectors.patch_classifier.recipes import LAYOUT
from ml.evaluation.truth import LEAST_LESION_SHARE
from ml.outlines.classes import HARD_NEGATIVE, NOT_LESION, TissueClass

TAUGHT_CLASSES = (TissueClass.LESION, TissueClass.OTHER_EPITHELIUM, TissueClass.NON_EPITHELIUM)


class PatchNetwork(BlockNetwork):
    def __init__(self, backbone: str, stride: int, is_pretrained: bool = False, weights: str = "") -> None:
        encoder = create_backbone(backbone, [stride], is_pretrained, weights)
        super().__init__(LAYOUT, encoder.pretrained_cfg["mean"], encoder.pretrained_cfg["std"])
        self.backbone: Any = encoder  # timm builds it with no type
        self.stride, self.head = stride, nn.Conv2d(encoder.feature_info.channels()[0], len(TAUGHT_CLASSES), 1)
        nn.init.zeros_(self.head.weight)

    def feature_map(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.backbone(self.standardised(pixels))[0]
        return features

    def forward(self, pixels: Tensor) -> Tensor:
        """From blocks with their margin to block x row x column x feature. Feature 0 is the network's own score."""
        cut, cells = LAYOUT.margin // self.stride, LAYOUT.patch_side // self.stride
        features = self.feature_map(pixels)[:, :, cut:-cut, cut:-cut]
        lesion = self.head(features).softmax(1)[:, :1]
        return torch.cat([functional.avg_pool2d(part, cells).permute(0, 2, 3, 1) for part in (lesion, features)], 3)

    def log_chances(self, pixels: Tensor, of_whole_crops: bool) -> Tensor:
        features = self.feature_map(pixels)
        logits: Tensor = self.head(features.mean((2, 3), keepdim=True) if of_whole_crops else features)
        return logits.float().log_softmax(1)

    def loss(self, log_chances: Tensor, masks: Tensor) -> Tensor:
        """Cross-entropy with the classes' shares in each cell of the map. Unknown tissue adds nothing.

        With one cell a crop, it is binary, and the patch at the crop's centre gives the label.
        """
        log_chances = torch.cat([log_chances, log_chances[:, 1:].logsumexp(1, keepdim=True)], 1)
        masks = masks.masked_fill(masks == HARD_NEGATIVE, NOT_LESION)
        is_class = torch.stack([masks == int(value) for value in (*TAUGHT_CLASSES, NOT_LESION)], 1).float()
        if log_chances.shape[2] > 1:
            shares = functional.avg_pool2d(is_class, self.stride)
        else:
            centre = slice((masks.shape[1] - LAYOUT.patch_side) // 2, (masks.shape[1] + LAYOUT.patch_side) // 2)
            found = is_class[:, :, centre, centre].mean((2, 3), keepdim=True)
            shares = torch.zeros_like(found)
            shares[:, 0], shares[:, -1] = found[:, 0] >= LEAST_LESION_SHARE, (found[:, 0] == 0) & (found.sum(1) > 0.5)
        return -(shares * log_chances).sum() / shares.sum().clamp(min=1)
