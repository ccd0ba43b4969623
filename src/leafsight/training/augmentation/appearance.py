"""Light and cameras: what differs between farms when the leaf does not."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor
from torch.nn import functional

from leafsight.networks.blocks import resized
from leafsight.training.augmentation.dice import Dice
from leafsight.training.recipe import Augmentation

MOST_STRIPS = 16


def sometimes(
    change: Callable[[Tensor, Dice], Tensor], probability: float, pixels: Tensor, dice: Dice
) -> None:
    chosen = dice.chance(probability)
    own_dice = dice.among(chosen)
    if chosen.any():
        rows = dice.hardware.tensor(np.flatnonzero(chosen))
        pixels[rows] = change(pixels[rows], own_dice).clamp(0, 1)


def vary_appearance(pixels: Tensor, settings: Augmentation, dice: Dice) -> Tensor:
    mean = pixels.mean((2, 3), keepdim=True)
    contrast = dice.each(dice.uniform(1 - settings.contrast, 1 + settings.contrast))
    pixels = mean.lerp(pixels, contrast).clamp_(0, 1)
    sometimes(dappled, settings.light * 0.4, pixels, dice)
    sometimes(relit, settings.light, pixels, dice)
    sometimes(hazy, settings.light * 0.2, pixels, dice)
    sometimes(blurred, settings.degrade, pixels, dice)
    sometimes(noisy, settings.degrade * 0.7, pixels, dice)
    sometimes(compressed, settings.degrade, pixels, dice)
    sometimes(crossed, settings.occlude, pixels, dice)
    return pixels


def relit(pixels: Tensor, dice: Dice) -> Tensor:
    """Exposure, white balance, tone curve and saturation."""
    gain = dice.ratio(0.65, 1.35)[:, None] * dice.ratio(0.87, 1.15, 3)
    pixels = (pixels * dice.each(gain)).clamp(1e-4, 1) ** dice.each(dice.ratio(0.6, 1.4))
    return pixels.mean(1, keepdim=True).lerp(pixels, dice.each(dice.ratio(0.7, 1.45)))


def hazy(pixels: Tensor, dice: Dice) -> Tensor:
    return pixels.lerp(dice.each(dice.uniform(0.2, 0.8)), dice.each(dice.uniform(0.1, 0.6)))


def blobs(side: int, dice: Dice, cells: int = 6) -> Tensor:
    """A smooth random field, from about -1 to 1."""
    coarse = dice.hardware.tensor(dice.uniform(-1, 1, 1, cells, cells))
    return functional.interpolate(coarse, side, mode="bicubic")


def dappled(pixels: Tensor, dice: Dice) -> Tensor:
    """Patches of warm sun and cool shade."""
    edge = dice.each(dice.ratio(2, 25))
    sun = torch.sigmoid((blobs(pixels.shape[-1], dice) - dice.each(dice.uniform(-0.3, 0.6))) * edge)
    sunlight = dice.uniform(1.1, 1.8)[:, None] ** np.array([1.15, 1.0, 0.6])
    return pixels * dice.each(dice.uniform(0.6, 1.0)).lerp(dice.each(sunlight), sun)


def crossed(pixels: Tensor, dice: Dice) -> Tensor:
    """Stalks, twigs and wires in front of the leaf: curved strips of plain colour."""
    axis = torch.linspace(-1, 1, pixels.shape[-1], device=pixels.device)
    crowding = dice.uniform(0.1, 1.0)
    for _ in range(MOST_STRIPS):
        angle = dice.each(dice.uniform(0, np.pi))
        x, y = axis - dice.each(dice.uniform(-1, 1)), axis[:, None] - dice.each(dice.uniform(-1, 1))
        along = x * angle.cos() + y * angle.sin()
        across = y * angle.cos() - x * angle.sin() + dice.each(dice.uniform(-0.3, 0.3)) * along**2
        taper = 1 - (along / dice.each(dice.uniform(0.5, 1.6))) ** 2
        width = dice.each(dice.ratio(0.008, 0.06) * (dice.uniform() < crowding)) * taper
        colour = dice.each(dice.uniform(0.15, 0.85)[:, None] * dice.uniform(0, 1, 3) ** [0.3, 0.1, 0.8])
        pixels = torch.where(across.abs() < width, colour * (1 + 3 * across), pixels)
    return pixels


def blurred(pixels: Tensor, dice: Dice, widest: float = 0.007) -> Tensor:
    """Gaussian blur, with a deviation of up to `widest` as a share of the side."""
    side = pixels.shape[-1]
    places = torch.arange(side, device=pixels.device)
    deviation = dice.each(dice.uniform(0.2, 1.0) * widest * side)
    weights = (-0.5 * ((places[:, None] - places) / deviation) ** 2).softmax(-1)
    return weights @ pixels @ weights.mT


def noisy(pixels: Tensor, dice: Dice) -> Tensor:
    side = pixels.shape[-1]
    grain = dice.hardware.tensor(
        dice.generator.standard_normal((1, 3, side * 3 // 4, side * 3 // 4), np.float32)
    )
    return pixels + resized(grain, side) * dice.each(dice.ratio(0.015, 0.12))


def compressed(pixels: Tensor, dice: Dice) -> Tensor:
    """JPEG's loss: coarse steps in the cosine transform of 8x8 blocks, coarser still for colour."""
    side = pixels.shape[-1]
    basis = dice.hardware.tensor(dct(np.eye(8), axis=0, norm="ortho"))
    frequency = dice.hardware.tensor(1 + 0.5 * np.add.outer(np.arange(8), np.arange(8)))
    step = dice.each(dice.ratio(0.01, 0.12))[..., None, None] * frequency

    def quantised(planes: Tensor) -> Tensor:
        planes = functional.pad(planes, (0, -planes.shape[-1] % 8) * 2, mode="replicate")
        blocks = basis @ planes.unfold(2, 8, 8).unfold(3, 8, 8) @ basis.T
        blocks = basis.T @ ((blocks / step).round() * step) @ basis
        return blocks.transpose(3, 4).reshape(planes.shape)

    grey = pixels.mean(1, keepdim=True)
    colour = quantised(resized(pixels - grey, side // 2))[..., : side // 2, : side // 2]
    return quantised(grey)[..., :side, :side] + resized(colour, side)
