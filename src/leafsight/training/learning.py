"""From a recipe and a data set to a trained network, in memory."""

from collections.abc import Sequence
from pathlib import Path

import torch

from leafsight.datasets.sample import Dataset
from leafsight.networks.base import Network
from leafsight.training.hardware import Hardware
from leafsight.training.inheriting import inherit
from leafsight.training.loop import Forward, History, StepListener, fit
from leafsight.training.negatives import fit_polarity
from leafsight.training.recipe import Recipe
from leafsight.training.tasks import make_task


def learn(
    dataset: Dataset,
    recipe: Recipe,
    hardware: Hardware,
    *,
    not_leaves: Sequence[Path] = (),
    earlier: Sequence[Network] = (),
    teachers: Sequence[Forward] = (),
    checkpoint: Path | None = None,
    on_step: StepListener = lambda step, steps, history: None,
) -> tuple[Network, History]:
    """The network knows the conditions that have training photos, in sorted order."""
    conditions = dataset.trained_conditions()
    torch.manual_seed(recipe.seed)
    is_fresh = checkpoint is None or not checkpoint.exists()
    network = recipe.network.create(conditions, recipe.size, pretrained=is_fresh and not earlier)
    if earlier:
        inherit(network, earlier)
    elif network.polarity is not None:
        leaves = [sample.path for sample in dataset.split("train")]
        fit_polarity(network.polarity, leaves, not_leaves, recipe.negative_share, recipe.seed)
    hardware.place(network)
    if not recipe.epochs:
        return network.eval(), []
    task = make_task(dataset, conditions, recipe, hardware, not_leaves, teachers, network.polarity)
    return network, fit(network, task, recipe, hardware, checkpoint, on_step)
