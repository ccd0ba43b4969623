"""One run of one row. The only module here that needs PyTorch."""

import json
import time
from functools import cache
from pathlib import Path

import numpy as np
import torch

from benchmarks.papers.photos import read_pictures
from leafsight.datasets.sample import Dataset
from leafsight.files import write_text
from leafsight.training.classification import Classification
from leafsight.training.hardware import Hardware
from leafsight.training.loop import fit, forward_on
from leafsight.training.recipe import Recipe
from leafsight.training.store import PhotoStore


@cache
def _store(file: Path, size: int, hardware: Hardware) -> PhotoStore:
    return PhotoStore(read_pictures(file), size, hardware)


def run(dataset: Dataset, recipe: Recipe, pixels: dict[str, Path], result: Path, threads: int) -> None:
    """Train on the `train` pixels, then name every photo in the sets other than `train` and `val`."""
    torch.set_num_threads(threads)
    started, hardware = time.monotonic(), Hardware.detect()
    stores = {name: _store(file, recipe.size, hardware) for name, file in pixels.items()}
    conditions = dataset.trained_conditions()
    task = Classification(dataset, conditions, recipe, hardware)
    task.batches.store, task.val_store = stores.pop("train"), stores.pop("val")

    checkpoint = result.with_suffix(".safetensors")
    torch.manual_seed(recipe.seed)
    network = recipe.network.create(conditions, recipe.size, pretrained=not checkpoint.exists())
    history = fit(hardware.place(network), task, recipe, hardware, checkpoint)

    forward = forward_on(network, hardware)
    named = {}
    with torch.no_grad():
        for name, store in stores.items():
            batches = store.batches(np.arange(len(store)), recipe.batch_size)
            named[name] = torch.cat([forward(batch).scores.argmax(1) for _, batch in batches]).tolist()
    record = {
        "recipe": recipe.model_dump(mode="json"),
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "hardware": str(hardware),
        "seconds": time.monotonic() - started,
        "history": history,
        "named": named,
    }
    write_text(result, json.dumps(record))
    checkpoint.unlink(missing_ok=True)
