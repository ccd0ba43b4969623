"""Measures of whether a photo shows enough to judge."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

MEASURED_SIDE = 128
ROUNDING_POWER = 20 / 12  # what rounding to whole grey levels adds to the squared Laplacian
BLANK_CONTRAST = 0.6
LEAST_SIDE = 80
LEAST_BRIGHTNESS = 35
LEAST_SHARPNESS = 0.135
LEAST_COLOUR = 0.5
GRAIN_SHARPNESS = 0.62  # a black frame's grain is finer than any scene
LEAFY_GREEN_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Quality:
    short_side: int  # of the original, in pixels
    brightness: float  # of the brightest hundredth, 0 to 255
    contrast: float  # standard deviation of brightness
    sharpness: float  # fine detail as a share of coarse detail
    colour: float  # mean spread between a pixel's channels
    green: float  # share of pixels in which green is the strongest channel

    @property
    def is_blank(self) -> bool:
        return self.contrast < BLANK_CONTRAST

    @property
    def may_hide_leaf(self) -> bool:
        """Spoiled, with green or with dim shapes in it, so that a network could miss a leaf there."""
        has_dim_shapes = self.brightness < LEAST_BRIGHTNESS and self.sharpness < GRAIN_SHARPNESS
        return has_dim_shapes or (self.fault is not None and self.green >= LEAFY_GREEN_SHARE)

    @property
    def fault(self) -> str | None:
        """What makes the photo unfit to judge, and how to retake it."""
        if self.short_side < LEAST_SIDE:
            return "The leaf is too small to judge. Move closer, or use the full-size photo."
        if self.brightness < LEAST_BRIGHTNESS:
            return "The photo is too dark to judge. Take it again in daylight."
        if self.sharpness < LEAST_SHARPNESS:
            return "The photo is too blurred to judge. Hold still, tap the leaf to focus, and take it again."
        if self.colour < LEAST_COLOUR:
            return "The photo has no colour, and symptoms are told apart by it. Take it again in colour."
        return None


def measure_quality(pixels: NDArray[np.uint8], original_size: tuple[int, int]) -> Quality:
    """Measure prepared `pixels` at one fixed size, so that the limits suit every model."""
    small = Image.fromarray(pixels).resize((MEASURED_SIDE, MEASURED_SIDE), Image.Resampling.BOX)
    grey = np.asarray(small.convert("L"), np.float32)
    red, green, blue = np.asarray(small, np.int16)[::4, ::4].transpose(2, 0, 1)
    return Quality(
        short_side=min(original_size),
        brightness=float(np.quantile(grey[::4, ::4], 0.99, method="lower")),
        contrast=float(grey.std()),
        sharpness=_curvature(grey, 1) / max(_curvature(grey, 4), 1e-3),
        colour=float((np.abs(red - green) + np.abs(green - blue)).mean()),
        green=float(((green > red) & (green > blue)).mean()),
    )


def _curvature(grey: NDArray[np.float32], step: int) -> float:
    """Root mean square of the Laplacian, with neighbours `step` pixels away."""
    inner, before, after = slice(step, -step), slice(None, -2 * step), slice(2 * step, None)
    around = grey[before, inner] + grey[after, inner] + grey[inner, before] + grey[inner, after]
    power = float(np.square(around - 4 * grey[inner, inner]).mean())
    return math.sqrt(max(power - ROUNDING_POWER, 0))
