"""What both trials share: their photos, their options and their training."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.common.data import data_folder
from leafsight.datasets.sample import Dataset, Sample
from leafsight.training.recipe import Recipe, load_recipe, merged
from leafsight.training.run import Photos


def arguments(description: str | None, epochs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--output", type=Path, required=True, help="keeps finished runs, to go on from")
    parser.add_argument("--epochs", type=int, default=epochs)
    parser.add_argument("--recipe", default="farm", help="one with no teacher; `quick` suits a processor")
    return parser


def corpus_photos() -> Photos:
    data = data_folder()
    return Photos(data=(data / "corpus.csv", data / "orchard"), not_leaves=data / "not-a-leaf/train")


def only(dataset: Dataset, keep: Callable[[Sample], bool]) -> Dataset:
    return Dataset(tuple(filter(keep, dataset.samples)))


def trial_recipe(name: str, *changes: dict[str, Any]) -> Recipe:
    """`name` must have no teacher, which would have seen every label and every augmentation."""
    keys: dict[str, Any] = {"name": "trial", "stored_size": 280, "refit_head": True}
    for each in changes:
        keys = merged(keys, each)
    return load_recipe(name, **keys)
