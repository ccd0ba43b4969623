"""Blocks that several networks share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Normalise(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, mean: Sequence[float] = IMAGENET_MEAN, std: Sequence[float] = IMAGENET_STD) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).view(1, -1, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(std).view(1, -1, 1, 1), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.std


def conv_block(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class MultiScale(nn.Module):
    """MS-HAN's four parallel branches, each a quarter of the output."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        quarter = outputs // 4
        self.branches = nn.ModuleList(
            [
                conv_block(inputs, quarter, 1),
                nn.Sequential(conv_block(inputs, quarter, 1), conv_block(quarter, quarter, 3)),
                nn.Sequential(conv_block(inputs, quarter // 2, 1), conv_block(quarter // 2, quarter, 5)),
                nn.Sequential(nn.MaxPool2d(3, 1, 1), conv_block(inputs, quarter, 1)),
            ]
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self.branches], dim=1)


class ChannelAttention(nn.Module):
    def __init__(self, channels: int, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(channels // reduction, 4)
        self.shared = nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))

    def forward(self, features: Tensor) -> Tensor:
        weights: Tensor = self.shared(torch.stack([features.mean((2, 3)), features.amax((2, 3))])).sum(0)
        return features * weights.sigmoid()[..., None, None]


class SpatialAttention(nn.Module):
    """A 7x7 convolution over the channel average and maximum, as in both papers."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, features: Tensor) -> Tensor:
        summary = torch.cat([features.mean(1, keepdim=True), features.amax(1, keepdim=True)], dim=1)
        return features * torch.sigmoid(self.conv(summary))


def hierarchical_attention(channels: int) -> nn.Sequential:
    """CBAM: what to look at, then where."""
    return nn.Sequential(ChannelAttention(channels), SpatialAttention())


def multi_scale_attention(inputs: int, outputs: int) -> nn.Sequential:
    """One MS-HAN block."""
    return nn.Sequential(MultiScale(inputs, outputs), hierarchical_attention(outputs))


def resized(pixels: Tensor, side: int) -> Tensor:
    if pixels.shape[-1] == side:
        return pixels
    return functional.interpolate(pixels, side, mode="bilinear", antialias=side < pixels.shape[-1])


def at_each_place(head: nn.Module, features: Tensor) -> Tensor:
    """Apply a head for vectors at every position of a feature map."""
    placed: Tensor = head(features.permute(0, 2, 3, 1))
    return placed.permute(0, 3, 1, 2)
