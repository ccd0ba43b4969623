"""Checking the boxes of any format, and gathering them by photo."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from leafsight.conditions.condition import Condition
from leafsight.conditions.names import parse_condition
from leafsight.datasets.sample import Box, Problem, Split
from leafsight.datasets.splitting import split_in
from leafsight.datasets.text import listed_path
from leafsight.errors import DataError, PhotoError
from leafsight.photos.exif import SIDEWAYS
from leafsight.photos.loading import read_header

# Overshoot up to this share of a side, or this many pixels, is rounding.
ROUNDING_SHARE = 0.01
ROUNDING_PIXELS = 2
SHARES = (1.0, 1.0)  # the size of a photo whose boxes are given as shares
# Folders that only hold files, and name no class.
CONTAINERS = frozenset(
    {"images", "image", "img", "jpegimages", "photos", "data", "dataset", "labels", "annotations"}
)


@dataclass(frozen=True, slots=True)
class Drawn:
    """A box as its file states it."""

    label: str
    corners: tuple[float, float, float, float]
    where: str  # in the file, for messages


class Annotations:
    """The boxes found so far. `photos` are the data set's own, for files that name a photo loosely."""

    def __init__(self, crop: str | None, photos: Sequence[Path] = ()) -> None:
        self.boxes: dict[Path, tuple[Box, ...]] = {}
        self.splits: dict[Path, Split] = {}  # by photo, or by folder
        self.problems: list[Problem] = []
        self._crop, self._photos = crop, photos
        self._conditions: dict[str, Condition] = {}

    def report(self, file: Path, message: str) -> None:
        self.problems.append(Problem(file, message, "box"))

    def split_of(self, photo: Path) -> Split | None:
        if not self.splits:
            return None
        return self.splits.get(photo) or next(filter(None, map(self.splits.get, photo.parents)), None)

    def find_photo(self, file: Path, name: str, folders: Iterable[Path]) -> Path | None:
        """The photo called `name` in one of `folders`, or else the only one of that stem in its split."""
        for folder in folders:
            if (path := listed_path(folder, name)).is_file():
                return path
        split = split_in(file)
        namesakes = self.photos_by_stem.get(listed_path(Path(), name).stem, [])
        matches = [photo for photo in namesakes if not split or split_in(photo.parent) in (None, split)]
        if len(matches) == 1:
            return matches[0]
        cause = "could be any of several files" if len(matches) > 1 else "is missing"
        self.report(file, f"boxes left out: their photo {name!r} {cause}")
        return None

    def photo_beside(self, file: Path) -> Path | None:
        """The photo of the same stem in the same place, as `images/a/1.jpg` is to `labels/a/1.txt`."""
        return self._photos_by_place.get(_place(file))

    @cached_property
    def _photos_by_place(self) -> dict[str, Path]:
        return {_place(photo): photo for photo in self._photos}

    @cached_property
    def photos_by_stem(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for photo in self._photos:
            index[photo.stem].append(photo)
        return dict(index)

    def add(self, file: Path, photo: Path, size: tuple[float, float], drawn: Sequence[Drawn]) -> None:
        """Keep the sound boxes. `size` is the photo's as the file states it: zero if it does not."""
        orientation = 1
        # A square frame is the same either way up, so the photo's header has nothing to add.
        if not (size[0] == size[1] > 0):
            try:
                header = read_header(photo)
            except PhotoError as error:
                self.report(file, f"boxes left out: their photo {photo.name!r} is unreadable: {error}")
                return
            width, height = header.size
            if not (size[0] > 0 and size[1] > 0):
                size = width, height
            elif header.orientation in SIDEWAYS and (size[0] - size[1]) * (width - height) < 0:
                # The labelling tool ignored the camera's rotation, and drew on the stored pixels.
                orientation = header.orientation
        boxes = list(self.boxes.get(photo, ()))
        for box in drawn:
            if fault := _fault(box, size):
                self.report(file, f"{box.where}, on {photo.name}: box left out: {fault}")
            else:
                x1, y1, x2, y2 = (
                    min(max(v / side, 0), 1) for v, side in zip(box.corners, size * 2, strict=True)
                )
                boxes.append(Box(*_turned(x1, y1, x2, y2, orientation), self._condition(file, box.label)))
        # One box may be stated in two formats.
        self.boxes[photo] = tuple(dict.fromkeys(boxes))

    def _condition(self, file: Path, label: str) -> Condition:
        if label not in self._conditions:
            try:
                self._conditions[label] = parse_condition([label], self._crop)
            except DataError as error:
                raise DataError(f"{file}: {error}") from error
        return self._conditions[label]


def _place(file: Path) -> str:
    return "/".join([*(part for part in file.parts[:-1] if part.lower() not in CONTAINERS), file.stem])


def _fault(box: Drawn, size: tuple[float, float]) -> str | None:
    if not box.label.strip():
        return "its class has no name"
    x1, y1, x2, y2 = box.corners
    for axis, low, high, side in (("x", x1, x2, size[0]), ("y", y1, y2, size[1])):
        slack = max(side * ROUNDING_SHARE, 0 if size == SHARES else ROUNDING_PIXELS)
        if not (low >= -slack and high <= side + slack):
            return f"{axis} runs from {low:g} to {high:g}, outside the allowed 0 to {side:g}"
        if not max(low, 0) / side < min(high, side) / side:
            return f"{axis} runs from {low:g} to {high:g}, which has no size within 0 to {side:g}"
    return None


def _turned(
    x1: float, y1: float, x2: float, y2: float, orientation: int
) -> tuple[float, float, float, float]:
    """From the stored pixels of a sideways photo to the upright ones."""
    if orientation in SIDEWAYS:
        x1, y1, x2, y2 = y1, x1, y2, x2
    if orientation in (6, 7):
        x1, x2 = 1 - x2, 1 - x1
    if orientation in (7, 8):
        y1, y2 = 1 - y2, 1 - y1
    return x1, y1, x2, y2


def main_condition(boxes: Sequence[Box]) -> Condition | None:
    """The condition with the most area. Any disease outranks health: one sick leaf makes a sick plant."""
    areas: dict[Condition, float] = defaultdict(float)
    for box in boxes:
        areas[box.condition] += (box.x2 - box.x1) * (box.y2 - box.y1)
    return max(areas, key=lambda condition: (not condition.is_healthy, areas[condition]), default=None)
