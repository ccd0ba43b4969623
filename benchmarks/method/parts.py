"""Leaves out each part of the training method in turn, and scores the validation photos."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from benchmarks.common.tables import print_table
from benchmarks.method.trials import arguments, corpus_photos, trial_recipe
from benchmarks.papers.results import paired_interval, percent
from leafsight.datasets.sample import Dataset
from leafsight.files import write_text
from leafsight.training.hardware import Hardware
from leafsight.training.learning import learn
from leafsight.training.loop import forward_on
from leafsight.training.recipe import Recipe
from leafsight.training.store import PhotoStore

WITHOUT: dict[str, dict[str, Any]] = {
    "nothing": {},
    "patch evidence": {"network": {"strongest_patches": 10_000}},
    "tuning the trunk": {"optimiser": {"trunk_learning_rate": 0.0}, "network": {"drop_path": 0.0}},
    "field backgrounds": {"augmentation": {"paste": 0.0}},
    "transplanted lesions": {"augmentation": {"transplant": 0.0}},
    "leaf boxes": {"sampling": {"box_share": 0.0}},
    "source correction": {"loss": {"source_floor": 1.0}},
    "light and camera changes": {"augmentation": {"light": 0.0, "degrade": 0.0}},
}
HEADER = [
    "left out",
    "PlantDoc, %",
    "change",
    "orchard, %",
    "change",
    "its black rot, %",
    "its sick as healthy, %",
]


def first_choices(dataset: Dataset, recipe: Recipe, result: Path) -> list[int]:
    """A trial model's first choice for each validation photo."""
    if not result.exists():
        hardware = Hardware.detect()
        # Validating on one photo saves a pass an epoch; the last epoch is kept either way.
        few = Dataset((*dataset.split("train"), dataset.split("val")[0]))
        network, _ = learn(few, recipe, hardware)
        store = PhotoStore([s.path for s in dataset.split("val")], recipe.size, hardware, network.polarity)
        forward = forward_on(network, hardware)
        with torch.no_grad():
            scores = torch.cat([forward(batch).scores for _, batch in store.batches(np.arange(len(store)))])
        write_text(result, json.dumps(scores.argmax(1).tolist()))
    return list(json.loads(result.read_bytes()))


def gain(differences: NDArray[np.float64]) -> str:
    low, high = paired_interval(differences, range(differences.shape[1]))
    return f"{differences.mean():+.1f} ({low:+.1f} to {high:+.1f})" if differences.any() else ""


def rows(folder: Path, name: str, epochs: int, seeds: int) -> Iterator[list[object]]:
    dataset = corpus_photos().read()
    named: dict[str, list[list[int]]] = {part: [] for part in WITHOUT}
    for seed in range(seeds):
        for part, changes in WITHOUT.items():
            recipe = trial_recipe(name, changes, {"epochs": epochs, "seed": seed})
            named[part].append(first_choices(dataset, recipe, folder / f"{part}.{epochs}.{seed}.json"))

    conditions, val = dataset.trained_conditions(), dataset.split("val")
    truth = np.array([conditions.index(sample.condition) for sample in val])
    diseases = np.array([condition.disease for condition in conditions])
    plantdoc, orchard = (
        np.array([sample.source == name for sample in val]) for name in ("plantdoc", "orchard")
    )
    for part, choices in named.items():
        right = np.array(choices) == truth
        gains = 100 * (right.astype(float) - (np.array(named["nothing"]) == truth))
        by_seed, as_healthy = dict(enumerate(right)), dict(enumerate(diseases[choices] == "healthy"))
        yield [
            part,
            *(cell for own in (plantdoc, orchard) for cell in (percent(by_seed, own), gain(gains[:, own]))),
            percent(by_seed, orchard & (diseases[truth] == "black rot")),
            percent(as_healthy, orchard & (diseases[truth] != "healthy")),
        ]


def main() -> None:
    parser = arguments(__doc__, epochs=2)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    title = "Top-1 on validation photos. Changes are in points, with 95% intervals over seeds and photos."
    print_table(
        HEADER,
        rows(options.output / Path(options.recipe).stem, options.recipe, options.epochs, options.seeds),
        title,
    )


if __name__ == "__main__":
    main()
