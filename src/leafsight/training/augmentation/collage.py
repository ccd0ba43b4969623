"""Field photos made from lab photos: leaves on new backgrounds, and lesions on healthy leaves.

A condition with lab photos only is otherwise never named on a farm, and a network that has seen only
advanced disease calls a leaf with one spot healthy.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from leafsight.networks.blocks import resized
from leafsight.training.augmentation.dice import Dice
from leafsight.training.augmentation.geometry import rotations, warp

MASK_SIDE = 112
LESION_RADIUS = 7  # in pixels of a mask
LEAST_LESION_CONTRAST = 0.11
MOST_LESIONS = 3


def _spread(mask: Tensor, radius: int) -> Tensor:
    return functional.max_pool2d(mask, 2 * radius + 1, 1, radius)


def _smooth(values: Tensor, radius: int) -> Tensor:
    return functional.avg_pool2d(values, 2 * radius + 1, 1, radius, count_include_pad=False)


def leaf_mask(pixels: Tensor) -> Tensor:
    """The leaf in a lab photo, by colour: grey, white, violet and shadow are ground. Holes are closed."""
    small = resized(pixels, MASK_SIDE)
    red, green, blue = small.chunk(3, dim=1)
    leafy = (green - torch.minimum(red, blue)) > 0.07 * small.amax(1, keepdim=True) + 0.015
    solid = (_smooth(leafy.float(), 1) > 0.5).float()
    return resized(_smooth(-_spread(-_spread(solid, 4), 5), 1), pixels.shape[-1])


def green_mask(pixels: Tensor) -> Tensor:
    red, green, blue = pixels.chunk(3, dim=1)
    return ((green > red + 0.01) & (green > blue + 0.01)).float()


def _mean_colour(pixels: Tensor, mask: Tensor) -> Tensor:
    return ((pixels * mask).sum((2, 3), keepdim=True) + 0.4) / (mask.sum((2, 3), keepdim=True) + 1)


def paste(leaves: Tensor, masks: Tensor, backgrounds: Tensor, dice: Dice) -> Tensor:
    """Lay leaves on backgrounds, partly taking on the light of the foliage there."""
    light = (_mean_colour(backgrounds, green_mask(backgrounds)) + 0.05) / (_mean_colour(leaves, masks) + 0.05)
    brightness = light.mean(1, keepdim=True)
    gain = brightness ** dice.each(dice.uniform()) * (light / brightness) ** dice.each(dice.uniform(0, 0.6))
    has_leaf = masks.mean((2, 3), keepdim=True) > 0.015
    return torch.where(has_leaf, backgrounds.lerp((leaves * gain).clamp(0, 1), masks), leaves)


def _redness(pixels: Tensor) -> Tensor:
    red, green, _ = pixels.chunk(3, dim=1)
    return (red - green) / (red + green + 0.2)


def _local_green(small: Tensor) -> tuple[Tensor, Tensor]:
    """The colour of the green around each place, and the share of its surroundings that is green."""
    green = green_mask(small)
    share = _smooth(green, LESION_RADIUS + 2)
    return (_smooth(small * green, LESION_RADIUS + 2) + 0.003) / (share + 0.01), share


def _ringed_by_green(small: Tensor) -> Tensor:
    green = functional.pad(_smooth(green_mask(small), 1), (LESION_RADIUS,) * 4)
    angles = np.arange(8) * np.pi / 4
    corners = np.rint(LESION_RADIUS * (1 + np.stack([np.cos(angles), np.sin(angles)], 1))).astype(int)
    return torch.stack([green[..., y : y + MASK_SIDE, x : x + MASK_SIDE] for x, y in corners]).mean(0) > 0.85


def _draw_place(weights: Tensor, dice: Dice, spread: float) -> tuple[Tensor, Tensor]:
    """A place of high weight in each mask: its number, and its coordinates from -1 to 1."""
    luck = resized(dice.hardware.tensor(dice.uniform(1 - spread, 1, 1, 14, 14)), MASK_SIDE)
    number = (weights * luck).flatten(1).argmax(1)
    return number, (torch.stack([number % MASK_SIDE, number // MASK_SIDE], dim=1) + 0.5) * 2 / MASK_SIDE - 1


def _at(values: Tensor, number: Tensor) -> Tensor:
    return values.flatten(2).take_along_dim(number.view(-1, 1, 1), dim=2)[..., None]


def transplant(donors: Tensor, hosts: Tensor, host_masks: Tensor, dice: Dice) -> Tensor:
    """Copy a few brown or yellow spots from each donor to its host. A donor with none is returned itself."""
    side = hosts.shape[-1]
    small, small_hosts = resized(donors, MASK_SIDE), resized(hosts, MASK_SIDE)
    donor_green, _ = _local_green(small)
    host_green, host_share = _local_green(small_hosts)
    contrast = _redness(small) - _redness(donor_green)
    spots = _smooth(contrast, 1) * _ringed_by_green(small) * (small[:, :1] > 1.15 * small[:, 2:])
    spots = spots * (spots > LEAST_LESION_CONTRAST)
    opacity = _smooth(_spread(((contrast - 0.04) / 0.06).clamp(0, 1), 1), 1)
    lesions = torch.cat([donors, resized(opacity, side)], dim=1)

    axis = torch.linspace(-1, 1, MASK_SIDE, device=hosts.device)
    central = torch.exp(-(axis**2 + axis[:, None] ** 2))
    room = central * (host_share > 0.85) * (_smooth(resized(host_masks, MASK_SIDE), 4) > 0.95)
    grid = torch.linspace(-1, 1, side, device=hosts.device)
    for lesion in range(MOST_LESIONS):
        source_number, source = _draw_place(spots, dice, 0.8)
        target_number, target = _draw_place(room, dice, 0.9)
        scale = dice.ratio(0.55, 1.3)
        linear = dice.hardware.tensor(rotations(dice.uniform(0, 2 * np.pi)) / scale[:, None, None])
        offset = source[..., None] - linear @ target[..., None]
        moved = warp(lesions, torch.cat([linear, offset], dim=2), side, "zeros")
        x, y = target[:, None, None, None].unbind(-1)
        distance = torch.hypot(grid - x, grid[:, None] - y) / dice.each(scale * 2 * LESION_RADIUS / MASK_SIDE)
        is_used = dice.each(dice.chance(0.45 if lesion else 1.0).astype(np.float64))
        light = _at(host_green, target_number) / _at(donor_green, source_number)
        relit = (moved[:, :3] * light.mean(1, keepdim=True).clamp(0.5, 2) ** 0.7).clamp(0, 1)
        hosts = hosts.lerp(relit, moved[:, 3:] * (4 - 4 * distance).clamp(0, 1) * is_used)
    took = (spots.amax((2, 3), keepdim=True) > 0) & (room.amax((2, 3), keepdim=True) > 0)
    return torch.where(took, hosts, donors)
