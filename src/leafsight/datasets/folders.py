"""Folder data sets: class folders, box files, or both."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from leafsight.conditions.condition import Condition
from leafsight.conditions.names import is_known_crop, is_known_disease, locate_condition
from leafsight.datasets.boxes.collecting import CONTAINERS, main_condition
from leafsight.datasets.boxes.reading import BOX_SUFFIXES, read_boxes
from leafsight.datasets.sample import Dataset, Problem, Sample, Split
from leafsight.datasets.splitting import split_named
from leafsight.errors import DataError
from leafsight.photos.finding import PHOTO_SUFFIXES, walk_files

_LISTED_NAMES = 8


@dataclass(frozen=True, slots=True)
class _Place:
    """What a folder's path says about the photos in it."""

    split: Split | None
    name: str
    condition: Condition | None
    group: str | None = None


def read_folder(root: Path, crop: str | None, group_by_folder: bool) -> Dataset:
    """Photos with no split come back as `train`, not given."""
    photos, box_files, problems = [], [], []
    for file in walk_files(root, PHOTO_SUFFIXES | BOX_SUFFIXES, with_links=True):
        if file.suffix.lower() in PHOTO_SUFFIXES:
            photos.append(file)
        elif file.suffix.lower() in BOX_SUFFIXES:
            box_files.append(file)
        else:
            cause = (
                "links to folders are not followed" if file.is_symlink() else "the folder cannot be listed"
            )
            problems.append(Problem(file, f"left out: {cause}"))
    if split_named(root.name) and (beside := root.with_name(f"{root.name}.coco.json")).is_file():
        box_files.append(beside)
    found = read_boxes(box_files, photos, crop)
    problems += found.problems
    boxed_conditions = {box.condition for boxes in found.boxes.values() for box in boxes}
    places = _places(root, {photo.parent for photo in photos}, crop, group_by_folder, boxed_conditions)
    splits = [places[photo.parent].split or found.split_of(photo) for photo in photos]
    has_splits, source = any(splits), _own_names(root)[-1]

    samples, ambiguous = [], set()
    for photo, split in zip(photos, splits, strict=True):
        place, boxes = places[photo.parent], found.boxes.get(photo, ())
        condition = place.condition or main_condition(boxes)
        if has_splits and not split:
            problems.append(Problem(photo, "left out: it is in none of train, val and test", "split"))
        elif condition:
            samples.append(
                Sample(photo, condition, split or "train", source, None, place.group, boxes, bool(split))
            )
        elif place.name and not found.boxes:
            ambiguous.add(place.name)
        else:
            problems.append(Problem(photo, "left out: no class folder or box gives its condition", "label"))
    if ambiguous:
        raise DataError(_ambiguity(root, sorted(ambiguous), crop))
    return Dataset(tuple(samples), tuple(problems))


def read_coco_file(file: Path, crop: str | None) -> Dataset:
    """The photos that one COCO file lists."""
    found = read_boxes([file], [], crop)
    samples, source = [], _own_names(file.parent)[-1]
    for photo, boxes in found.boxes.items():
        split = found.split_of(photo) or split_named(photo.parent.name)
        if condition := main_condition(boxes):
            samples.append(Sample(photo, condition, split or "train", source, None, None, boxes, bool(split)))
        else:
            found.problems.append(Problem(photo, "left out: no box gives its condition", "label"))
    return Dataset(tuple(samples), tuple(found.problems))


def _own_names(root: Path) -> list[str]:
    """The data set's path without a closing split: `beans/val` is part of `beans`."""
    names = list(root.resolve().parts)
    return names[:-1] if len(names) > 1 and split_named(names[-1]) else names


def _places(
    root: Path, folders: set[Path], crop: str | None, group_by_folder: bool, boxed: set[Condition]
) -> dict[Path, _Place]:
    own_name = _own_names(root)[-1]
    splits, names = {}, {}
    for folder in folders:
        parts = list(folder.relative_to(root).parts)
        splits[folder] = next(filter(None, map(split_named, parts)), None)
        names[folder] = [part for part in parts if not split_named(part) and part.lower() not in CONTAINERS]
    if not any(splits.values()):
        splits = dict.fromkeys(folders, split_named(root.resolve().name))
    if not any(names.values()) and not boxed:  # the data set is one class folder
        names = {folder: [own_name] for folder in folders}
    # An archive often unpacks into one more folder, which names nothing.
    depth = (1 if crop else 2) + group_by_folder
    while _share_a_wrapper([parts for parts in names.values() if parts], depth):
        names = {folder: parts[1:] for folder, parts in names.items()}
    if not crop and is_known_crop(own_name):
        crop = own_name

    places = {}
    for folder, parts in names.items():
        condition, others = _read_parts(parts, crop, group_by_folder)
        # Beside boxes, a folder such as `batch1` is no class unless the boxes use it too.
        if boxed and condition not in boxed and not any("___" in part for part in parts):
            condition, others = None, parts
        group = "/".join(others) if group_by_folder and others else None
        places[folder] = _Place(splits[folder], "/".join(parts), condition, group)
    return places


def _read_parts(
    parts: list[str], crop: str | None, group_by_folder: bool
) -> tuple[Condition | None, list[str]]:
    """The condition that nested folders name, if it is plain, and the folders left over."""
    if group_by_folder and len(parts) > 1 and not (is_known_crop(parts[-2]) or _names_a_crop(parts[-1])):
        condition, others = _read_parts(parts[:-1], crop, False)
        return condition, [*others, parts[-1]]
    try:
        return locate_condition(parts, crop)
    except DataError:
        return None, parts


def _share_a_wrapper(names: list[list[str]], needed_depth: int) -> bool:
    if len({parts[0] for parts in names}) != 1 or min(map(len, names)) <= needed_depth:
        return False
    return not (_names_a_crop(names[0][0]) or is_known_disease(names[0][0]))


def _names_a_crop(name: str) -> bool:
    with suppress(DataError):
        return is_known_crop(name) or bool(locate_condition([name]))
    return False


def _ambiguity(root: Path, names: list[str], crop: str | None) -> str:
    listed = ", ".join(map(repr, names[:_LISTED_NAMES]))
    more = f" and {len(names) - _LISTED_NAMES} more" if len(names) > _LISTED_NAMES else ""
    fix = "name only the disease" if crop else "give --crop"
    if any("/" in name for name in names):
        fix += ", with --group-by folder if the inner folders are plants"
    return (
        f"{root}: cannot tell the crop and disease from {listed}{more}: name folders Crop___Disease, or {fix}"
    )
