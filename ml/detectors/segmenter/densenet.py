"""The thesis's network: a DenseNet with no padding, which sees 279 px and has a stride of 16."""

import torch
from torch import Tensor, nn

SEEN_SIDE, STRIDE = 279, 16
STEM_CHANNELS, BOTTLENECK, GROWTH, BLOCKS, LAYERS_A_BLOCK = 64, 64, 32, 3, 4


def _convolution(before: int, after: int, side: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm2d(before), nn.ReLU(inplace=True), nn.Conv2d(before, after, side, bias=False))


class DenseLayer(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.new = nn.Sequential(_convolution(channels, BOTTLENECK, 1), _convolution(BOTTLENECK, GROWTH, 3))

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([features[:, :, 1:-1, 1:-1], self.new(features)], 1)


class DenseNet(nn.Module):
    """All but the last 3 x 3 convolution."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(3, channels := STEM_CHANNELS, 7, 2, bias=False), nn.MaxPool2d(3, 2)]
        for block in range(BLOCKS):
            if block:
                layers += [_convolution(channels, channels := channels // 2, 1), nn.AvgPool2d(2)]
            layers += [DenseLayer(channels + GROWTH * layer) for layer in range(LAYERS_A_BLOCK)]
            channels += GROWTH * LAYERS_A_BLOCK
        self.layers, self.channels = nn.Sequential(*layers, nn.BatchNorm2d(channels), nn.ReLU()), channels

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return [self.layers(pixels)]
