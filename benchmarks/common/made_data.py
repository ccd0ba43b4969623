"""Data sets made at run time."""

import csv
import io
import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common.data import corpus_rows
from leafsight.conditions.condition import Condition
from leafsight.photos.loading import load_photo

TILE = 48


def write_manifest(path: Path, rows: Iterable[tuple[Path, Condition, str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["path", "crop", "disease", "split"])
        writer.writerows([photo, label.crop, label.disease, split] for photo, label, split in rows)
    return path


def make_mosaics(folder: Path, count: int) -> list[tuple[Path, Condition, str]]:
    """Different small photos, each of four leaves of one condition: repeats would make twins too easy."""
    tiles: dict[Condition, list[np.ndarray]] = {}
    for row in corpus_rows(min(count * 4, 4000), split="train"):
        tile = load_photo(row["path"], TILE).image.resize((TILE, TILE))
        tiles.setdefault(Condition(row["crop"], row["disease"]), []).append(np.asarray(tile))
    chance, rows = random.Random(0), []
    for number in range(count):
        condition = chance.choice(list(tiles))
        quarters = [np.rot90(tile, chance.randrange(4)) for tile in chance.choices(tiles[condition], k=4)]
        encoded = io.BytesIO()
        Image.fromarray(np.vstack([np.hstack(quarters[:2]), np.hstack(quarters[2:])])).save(encoded, "JPEG")
        (path := folder / f"{number}.jpg").write_bytes(encoded.getvalue())
        rows.append((path, condition, chance.choice(["train"] * 8 + ["val", "test"])))
    return rows
