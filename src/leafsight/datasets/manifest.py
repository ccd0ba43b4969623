"""Manifests: a CSV file with a row for each photo."""

import csv
import io
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from leafsight.conditions.condition import Condition
from leafsight.conditions.names import canonical_condition, parse_condition
from leafsight.datasets.boxes.coco import read_coco
from leafsight.datasets.boxes.collecting import Annotations
from leafsight.datasets.sample import BY_DAY, BY_FOLDER, Dataset, Problem, Sample, Setting
from leafsight.datasets.splitting import split_named
from leafsight.datasets.text import listed_path, read_text
from leafsight.errors import DataError

_COLUMNS = {
    "path": (
        "path",
        "file path",
        "filepath",
        "image path",
        "photo",
        "file",
        "filename",
        "file name",
        "image",
    ),
    "disease": ("disease", "label", "class", "condition"),
    "crop": ("crop",),
    "split": ("split",),
    "source": ("source",),
    "setting": ("setting",),
    "group": ("group",),
}
_SETTINGS: dict[str, Setting] = {"lab": "lab", "field": "field"}
_MAX_TITLE_ROWS = 20


def read_manifest(file: Path, crop: str | None, group_by: str | None) -> Dataset:
    """`group_by` names a column to use as the group. Rows with no split come back as `train`, not given."""
    samples, problems = [], []
    for line, row in _rows(file, group_by):
        if not row["path"]:
            problems.append(Problem(file, f"line {line} is left out: it has no path", "label"))
            continue
        path = listed_path(file.parent, row["path"])
        if not row["disease"]:
            problems.append(Problem(path, f"left out: line {line} of {file.name} has no disease", "label"))
            continue
        if group_by == BY_FOLDER:
            row["group"] = row["group"] or str(path.parent)
        try:
            sample = _sample(path, row, crop, file.stem)
        except DataError as error:
            raise DataError(f"{file}, line {line}: {error}") from error
        if path.is_file():
            samples.append(sample)
        else:
            problems.append(Problem(path, f"left out: no such file (line {line} of {file.name})"))

    found = Annotations(crop)
    for source, split in sorted({(sample.source, sample.split) for sample in samples}):
        if (boxes_file := listed_path(file.parent, f"{source}/{split}.coco.json")).is_file():
            read_coco(boxes_file, found)
    boxed = (replace(s, boxes=found.boxes[s.path]) if s.path in found.boxes else s for s in samples)
    return Dataset(tuple(boxed), (*problems, *found.problems))


def _sample(path: Path, row: dict[str, str], crop: str | None, source: str) -> Sample:
    split = split_named(row["split"])
    if row["split"] and not split:
        raise DataError(f"the split is {row['split']!r}, but must be train, val, test or blank")
    setting = _SETTINGS.get(row["setting"].lower())
    if row["setting"] and not setting:
        raise DataError(f"the setting is {row['setting']!r}, but must be lab, field or blank")
    return Sample(
        path=path,
        condition=_condition(row["crop"], row["disease"], crop),
        split=split or "train",
        source=sys.intern(row["source"] or source),
        setting=setting,
        group=row["group"] or None,
        split_given=split is not None,
    )


def _condition(own_crop: str, disease: str, default_crop: str | None) -> Condition:
    if own_crop and "___" not in disease:
        return canonical_condition(own_crop, disease)
    return parse_condition([disease], default_crop)


def _rows(file: Path, group_by: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, by column name, with its line number."""
    text = read_text(file)
    try:
        delimiter, header_line, header = _find_header(file, text)
        columns = _columns(file, header, group_by)
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if reader.line_num <= header_line or not any(map(str.strip, cells)):
                continue
            if list(map(_heading, cells)) == header:  # two files were joined
                continue
            if any(map(str.strip, cells[len(header) :])):
                raise DataError(
                    f"{file}, line {reader.line_num}: {len(cells)} values under {len(header)} headings: "
                    f"put quotes around a value that holds {delimiter!r}"
                )
            if any("\n" in cells[index].strip() for index in columns.values() if index < len(cells)):
                raise DataError(f"{file}, line {reader.line_num}: a value spans lines: is a quote left open?")
            row = {name: cells[index].strip() for name, index in columns.items() if index < len(cells)}
            yield reader.line_num, dict.fromkeys(_COLUMNS, "") | row
    except csv.Error as error:
        raise DataError(f"{file} is not valid CSV: {error}") from error


def _find_header(file: Path, text: str) -> tuple[str, int, list[str]]:
    for line_number, line in enumerate(text.split("\n", _MAX_TITLE_ROWS)[:_MAX_TITLE_ROWS], 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = list(map(_heading, cells))
            if all(set(header) & set(_COLUMNS[needed]) for needed in ("path", "disease")):
                return delimiter, line_number, header
    raise DataError(f"{file} has no header row with the columns 'path' and 'disease' (or 'label')")


def _columns(file: Path, header: list[str], group_by: str | None) -> dict[str, int]:
    wanted = dict(_COLUMNS)
    if group_by and _heading(group_by) in header:
        wanted["group"] = (_heading(group_by),)
    elif group_by in (BY_DAY, BY_FOLDER):
        del wanted["group"]
    elif group_by:
        raise DataError(f"{file} has no column {group_by!r} to group by; it has {', '.join(header)}")
    columns = {}
    for name, spellings in wanted.items():
        if spelling := next((spelling for spelling in spellings if spelling in header), None):
            if header.count(spelling) > 1:
                raise DataError(f"{file} has two columns called {spelling!r}")
            columns[name] = header.index(spelling)
    return columns


def _heading(cell: str) -> str:
    return " ".join(cell.lower().replace("_", " ").split())
