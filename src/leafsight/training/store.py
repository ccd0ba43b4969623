"""Photos as square pixels, by number: kept on the device if they all fit, and otherwise read as needed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from leafsight.errors import DataError, PhotoError
from leafsight.photos.loading import load_photo
from leafsight.photos.preprocessing import prepare
from leafsight.photos.threads import in_order
from leafsight.training.hardware import Hardware

HOST_BUDGET_BYTES = 2 * 2**30
READING_CHUNK = 128

type Picture = Path | Callable[[], Image.Image]
type Restore = Callable[[Tensor], Tensor]
type Numbers = NDArray[np.int64]


class PhotoStore:
    def __init__(
        self, pictures: Sequence[Picture], side: int, hardware: Hardware, restore: Restore | None = None
    ) -> None:
        self.pictures, self.side, self.hardware, self.restore = pictures, side, hardware, restore
        self.kept: Tensor | None = None
        device = hardware.device
        budget = torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else HOST_BUDGET_BYTES
        if len(pictures) * side * side * 3 <= budget:
            self.kept = torch.empty((len(pictures), side, side, 3), dtype=torch.uint8, device=device)
            self.is_kept = np.zeros(len(pictures), bool)

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, numbers: Numbers) -> Tensor:
        """Pixels from 0 to 1, shaped (photos, 3, side, side)."""
        if self.kept is None:
            pixels = self._read(numbers)
        else:
            if len(missing := np.unique(numbers[~self.is_kept[numbers]])):
                self.kept[self.hardware.tensor(missing)] = self._read(missing)
                self.is_kept[missing] = True
            pixels = self.kept[self.hardware.tensor(numbers)]
        return pixels.permute(0, 3, 1, 2) / 255

    def batches(self, numbers: Numbers, size: int = READING_CHUNK) -> Iterator[tuple[Numbers, Tensor]]:
        for start in range(0, len(numbers), size):
            chosen = numbers[start : start + size]
            yield chosen, self[chosen]

    def _read(self, numbers: Numbers) -> Tensor:
        pixels = self.hardware.tensor(
            np.stack(list(in_order(self._read_one, numbers, torch.get_num_threads())))
        )
        if self.restore is None:
            return pixels
        return (self.restore(pixels.permute(0, 3, 1, 2) / 255) * 255).round().byte().permute(0, 2, 3, 1)

    def _read_one(self, number: int) -> NDArray[np.uint8]:
        picture = self.pictures[number]
        try:
            image = load_photo(picture, self.side).image if isinstance(picture, Path) else picture()
        except PhotoError as error:
            raise DataError(f"{picture}: {error} Mend or remove it, then train again.") from None
        return prepare(image, self.side)
