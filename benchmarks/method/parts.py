"""Leaves out each part of the training method in turn, on apple alone, and scores the unseen orchard."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.common.tables import print_table
from benchmarks.method.trials import arguments, corpus_photos, only, trial_recipe
from benchmarks.papers.results import paired_interval
from leafsight.datasets.sample import Dataset
from leafsight.files import write_text
from leafsight.training.hardware import Hardware
from leafsight.training.learning import learn
from leafsight.training.loop import forward_on
from leafsight.training.recipe import Recipe
from leafsight.training.store import PhotoStore

FROZEN = {"optimiser": {"trunk_learning_rate": 0.0, "learning_rate": 1e-3}, "network": {"drop_path": 0.0}}
NO_NON_LEAVES = {"sampling": {"not_leaf_share": 0.0}}
WITHOUT: dict[str, dict[str, Any]] = {
    "nothing": {},
    "patch evidence": {"network": {"strongest_patches": 10_000}},
    "field backgrounds": {"augmentation": {"paste": 0.0}},
    "transplanted lesions": {"augmentation": {"transplant": 0.0}},
    "leaf boxes": {"sampling": {"box_share": 0.0}},
    "source correction": {"loss": {"source_floor": 1.0}},
}
HEADER = ["left out", "orchard top-1", "points gained (95% interval)", "black rot", "sick named healthy"]


def named_diseases(dataset: Dataset, recipe: Recipe, result: Path) -> list[str]:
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
        write_text(result, json.dumps([network.labels.conditions[i].disease for i in scores.argmax(1)]))
    return list(json.loads(result.read_bytes()))


def rows(folder: Path, epochs: int, seeds: int) -> Iterator[list[object]]:
    apples = only(corpus_photos().read(), lambda sample: sample.condition.crop == "apple")
    dataset = only(apples, lambda sample: sample.split == "train" or sample.source == "orchard")
    truth = np.array([sample.condition.disease for sample in dataset.split("val")])
    whole = None
    for part, changes in WITHOUT.items():
        recipes = [
            trial_recipe(FROZEN, NO_NON_LEAVES, changes, {"epochs": epochs, "seed": seed})
            for seed in range(seeds)
        ]
        named = np.array(
            [named_diseases(dataset, r, folder / f"{part}.{epochs}.{r.seed}.json") for r in recipes]
        )
        right = named == truth
        whole = right if whole is None else whole
        gains = 100 * (right.astype(float) - whole)
        low, high = paired_interval(gains, range(len(truth)))
        groups = right, right[:, truth == "black rot"], named[:, truth != "healthy"] == "healthy"
        top1, *others = (f"{group.sum()}/{group.size}" for group in groups)
        yield [part, top1, f"{gains.mean():+.1f} ({low:+.1f} to {high:+.1f})" if changes else None, *others]


def main() -> None:
    parser = arguments(__doc__, epochs=2)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    print_table(HEADER, rows(options.output, options.epochs, options.seeds))


if __name__ == "__main__":
    main()
