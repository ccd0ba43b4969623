"""Reading whichever box files a folder holds."""

from collections.abc import Sequence
from pathlib import Path

from leafsight.datasets.boxes.coco import read_coco
from leafsight.datasets.boxes.collecting import Annotations
from leafsight.datasets.boxes.voc import read_voc
from leafsight.datasets.boxes.yolo import read_yolo
from leafsight.datasets.splitting import split_named
from leafsight.datasets.text import listed_path, read_text

BOX_SUFFIXES = frozenset({".json", ".xml", ".txt", ".yaml", ".yml", ".names", ".labels"})


def read_boxes(files: Sequence[Path], photos: Sequence[Path], crop: str | None) -> Annotations:
    found = Annotations(crop, photos)
    for file in files:
        if file.suffix.lower() == ".json":
            read_coco(file, found)
        elif file.suffix.lower() == ".xml":
            read_voc(file, found)
    read_yolo(files, found)
    if found.boxes:
        _read_split_lists(files, found)
    return found


def _read_split_lists(files: Sequence[Path], found: Annotations) -> None:
    """`train.txt` and its like, with a photo on each line: by stem in VOC, by path in YOLO."""
    for file in files:
        split = split_named(file.stem)
        # VOC keeps other tasks' splits beside those for boxes.
        other_task = file.parent.parent.name == "ImageSets" and file.parent.name != "Main"
        if not split or file.suffix.lower() != ".txt" or other_task or found.photo_beside(file):
            continue
        for line in filter(None, map(str.strip, read_text(file).splitlines())):
            path = listed_path(file.parent, line)
            matches = found.photos_by_stem.get(path.name) or found.photos_by_stem.get(path.stem, [])
            if path.is_file() or len(matches) == 1:
                found.splits[path if path.is_file() else matches[0]] = split
            else:
                found.report(file, f"the listed photo {line!r} is missing, or could be any of several")
