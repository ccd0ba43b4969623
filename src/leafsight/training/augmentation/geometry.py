"""Turning, flipping, zooming and stretching."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from leafsight.training.augmentation.dice import Dice
from leafsight.training.recipe import Augmentation

type Matrices = NDArray[np.float64]  # photos, 2, 3; from output to input coordinates, both -1 to 1


def rotations(radians: NDArray[np.float64]) -> NDArray[np.float64]:
    cos, sin = np.cos(radians), np.sin(radians)
    return np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)


def framings(
    boxes: NDArray[np.float64], zoom: NDArray[np.float64], settings: Augmentation, dice: Dice
) -> Matrices:
    """Random views of `boxes`, whose corners are shares of their photos."""
    stretch = np.sqrt(dice.ratio(1 / settings.stretch, settings.stretch))
    signs = np.where(dice.uniform(0, 1, 2) < 0.5 * settings.flips, -1, 1)
    scales = signs * np.stack([stretch, 1 / stretch], axis=1) / zoom[:, None]
    half_sides = boxes[:, 2:] - boxes[:, :2]
    turn = rotations(np.radians(dice.uniform(-settings.rotation, settings.rotation)))
    slack = np.abs(1 - 1 / zoom[:, None]) * 0.7 + 0.03
    centres = boxes[:, :2] + boxes[:, 2:] - 1 + dice.uniform(-1, 1, 2) * slack * half_sides
    return np.concatenate([half_sides[:, :, None] * turn * scales[:, None, :], centres[:, :, None]], axis=2)


def warp(pixels: Tensor, matrices: Tensor, side: int, padding: str = "reflection") -> Tensor:
    grid = functional.affine_grid(matrices, [len(pixels), 1, side, side], align_corners=False)
    return functional.grid_sample(pixels, grid, padding_mode=padding, align_corners=False)
