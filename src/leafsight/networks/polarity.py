"""Turns a colour negative back into a photo. A quarter of the corpus's PlantDoc files are negatives."""

import torch
from torch import Tensor, nn
from torch.nn import functional

THUMBNAIL_SIDE = 28
# A real photo must be left alone, so only a plain negative is turned.
NEGATIVE_BELOW = -2.0


class Polarity(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.naturalness = nn.Sequential(
            nn.Conv2d(3, 16, 1),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, 2),
            nn.ReLU(),
            nn.Conv2d(16, 1, 3, 2),
        )
        self.requires_grad_(False)  # it is fitted apart from the network that holds it

    def logit(self, small: Tensor) -> Tensor:
        """Positive for a thumbnail of a photo, and exactly opposite for its negative."""
        # Stressing hue over brightness keeps a black or white ground from deciding.
        centred = 8 * (small - small.mean(1, keepdim=True)) + (small - 0.5)
        difference: Tensor = self.naturalness(centred) - self.naturalness(-centred)
        return difference.mean((2, 3), keepdim=True)

    def forward(self, pixels: Tensor) -> Tensor:
        small = functional.avg_pool2d(pixels, max(1, pixels.shape[-1] // THUMBNAIL_SIDE))
        # A green leaf on a blue tarpaulin has a negative's colours, but for the leaf itself.
        lacks_green = _green_share(small) < 0.02 + _green_share(1 - small) / 2
        return torch.where((self.logit(small) < NEGATIVE_BELOW) & lacks_green, 1 - pixels, pixels)


def _green_share(pixels: Tensor) -> Tensor:
    red, green, blue = pixels.chunk(3, dim=1)
    return ((green > red) & (green > blue + 0.06)).float().mean((2, 3), keepdim=True)
