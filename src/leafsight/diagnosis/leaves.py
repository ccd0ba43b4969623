"""Finding the leaves in a photo, and cutting each from enough of the original's pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from leafsight.diagnosis.boxes import find_boxes
from leafsight.errors import ModelError
from leafsight.modelfile.session import open_model, run_model
from leafsight.photos.loading import Photo, PhotoSource, load_photo
from leafsight.photos.preprocessing import prepare

MAX_LEAVES = 12
# Keeps one far-off leaf from forcing a 200-megapixel photo to be decoded whole.
MAX_DECODED_SIDE = 2048


@dataclass(frozen=True, slots=True)
class FoundLeaf:
    box: tuple[int, int, int, int]  # in pixels of the upright original
    score: float

    @classmethod
    def within(cls, photo: Photo, corners: Sequence[float], score: float) -> FoundLeaf:
        """`corners` are shares of the photo's sides."""
        (x1, y1, x2, y2), (width, height) = corners, photo.size
        box = int(x1 * width), int(y1 * height), math.ceil(x2 * width), math.ceil(y2 * height)
        return cls(box, round(score, 4))

    @property
    def size(self) -> tuple[int, int]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]


class Finder:
    def __init__(self, path: Path) -> None:
        self._session, self.metadata = open_model(path)
        if self.metadata.min_box_score is None:
            raise ModelError(f"{path} cannot find leaves: it has no detection heads.")
        self._min_score = self.metadata.min_box_score

    def find(self, photo: Photo) -> list[FoundLeaf]:
        """The surest leaves first."""
        outputs = run_model(self._session, self.metadata, prepare(photo.image, self.metadata.size))
        boxes = find_boxes(outputs, self._min_score, MAX_LEAVES)
        return [FoundLeaf.within(photo, found.corners, found.score) for found in boxes]


def cut_leaves(
    source: PhotoSource, photo: Photo, leaves: list[FoundLeaf], size: int
) -> list[NDArray[np.uint8]]:
    """Each leaf's prepared pixels. `source` is decoded again if `photo` is too coarse for the smallest."""
    if not leaves:
        return []
    smallest = min(min(leaf.size) for leaf in leaves)
    needed = min(math.ceil(min(photo.size) * size / smallest), min(photo.size), MAX_DECODED_SIDE)
    image = photo.image if min(photo.image.size) >= needed else load_photo(source, needed).image
    across, down = image.width / photo.size[0], image.height / photo.size[1]
    return [
        prepare(image, size, (x1 * across, y1 * down, x2 * across, y2 * down))
        for x1, y1, x2, y2 in (leaf.box for leaf in leaves)
    ]
