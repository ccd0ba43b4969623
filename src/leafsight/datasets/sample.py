"""What every data set reader returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from leafsight.conditions.condition import Condition

type Split = Literal["train", "val", "test"]
type Setting = Literal["lab", "field"]
type ProblemKind = Literal["photo", "label", "box", "split"]

SPLITS: tuple[Split, ...] = ("train", "val", "test")
BY_FOLDER, BY_DAY = "folder", "day"  # ways to group photos, besides a manifest's column


@dataclass(frozen=True, slots=True)
class Box:
    """A leaf or a lesion, with corners as shares (0 to 1) of the upright photo's width and height."""

    x1: float
    y1: float
    x2: float
    y2: float
    condition: Condition


@dataclass(frozen=True, slots=True)
class Sample:
    path: Path
    condition: Condition
    split: Split
    source: str
    setting: Setting | None = None
    group: str | None = None
    boxes: tuple[Box, ...] = ()
    split_given: bool = True  # false where we chose the split


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that a reader left out or mended."""

    path: Path
    message: str
    kind: ProblemKind = "photo"


@dataclass(frozen=True, slots=True)
class Dataset:
    samples: tuple[Sample, ...]
    problems: tuple[Problem, ...] = ()
    checked: bool = False  # every photo was decoded, and twins share a split

    @property
    def conditions(self) -> list[Condition]:
        return sorted({sample.condition for sample in self.samples})

    @property
    def splits_given(self) -> bool:
        """Whether the data named any splits itself."""
        return any(sample.split_given for sample in self.samples)

    @property
    def groups_given(self) -> bool:
        """Whether the data says which photos show one plant, plot or day."""
        return any(sample.group is not None for sample in self.samples)

    def trained_conditions(self) -> list[Condition]:
        """Those with training photos, which a network trained on this data knows in this order."""
        return sorted({sample.condition for sample in self.split("train")})

    def split(self, name: Split) -> list[Sample]:
        return [sample for sample in self.samples if sample.split == name]
