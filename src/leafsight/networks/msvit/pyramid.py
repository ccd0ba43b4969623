"""From the four stages to four fused scales: the paper's equations 4 to 7."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from leafsight.networks.msvit.layers import BCSP, CBL, SPP, cbl_stack
from leafsight.networks.msvit.shape import Shape

FIRST_FUSION_GAIN = 0.1


def resized_like(features: Tensor, like: Tensor) -> Tensor:
    return (
        features if features.shape[2:] == like.shape[2:] else functional.interpolate(features, like.shape[2:])
    )


class Pyramid(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        widths = shape.scale_widths
        self.scales = nn.ModuleList(
            nn.Sequential(
                nn.Identity() if stage == width else CBL(stage, width),
                BCSP(width, width, 1 if stride == 1 else stride + 1, stride),
            )
            for stage, width, stride in zip(shape.widths, widths, shape.strides, strict=True)
        )
        top = widths[-1]
        self.top = nn.Sequential(cbl_stack(top, top, 2), SPP(top), cbl_stack(top, top, 2))
        self.descend = nn.ModuleList(CBL(coarse, fine) for fine, coarse in pairwise(widths))
        self.fuse_down = nn.ModuleList(cbl_stack(2 * width, width, 5) for width in widths[:-1])
        self.ascend = nn.ModuleList(
            CBL(width, width, 3, coarse // fine)
            for width, (fine, coarse) in zip(widths[:-1], pairwise(shape.strides), strict=True)
        )
        self.fuse_up = nn.ModuleList(cbl_stack(fine + coarse, coarse, 3) for fine, coarse in pairwise(widths))
        self.shortcuts = shape.shortcuts
        if shape.shortcuts:
            for fusion in (self.top, *self.fuse_down, *self.fuse_up):
                *_, last_norm = (part for part in fusion.modules() if isinstance(part, nn.BatchNorm2d))
                nn.init.constant_(last_norm.weight, FIRST_FUSION_GAIN)

    def _fused(self, fusion: nn.Module, level: Tensor, *others: Tensor) -> Tensor:
        fused: Tensor = fusion(torch.cat([level, *others], 1))
        return level + fused if self.shortcuts else fused

    def forward(self, stages: list[Tensor]) -> list[Tensor]:
        """Finest scale first."""
        levels = [scale(stage) for scale, stage in zip(self.scales, stages, strict=True)]
        levels[-1] = self._fused(self.top, levels[-1])
        for fine in reversed(range(len(levels) - 1)):
            above = resized_like(self.descend[fine](levels[fine + 1]), levels[fine])
            levels[fine] = self._fused(self.fuse_down[fine], levels[fine], above)
        for fine in range(len(levels) - 1):
            levels[fine + 1] = self._fused(
                self.fuse_up[fine], levels[fine + 1], self.ascend[fine](levels[fine])
            )
        return levels
