"""`leafsight train`: the recipes that a recipe builds on, then its own network, each in a run folder."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from leafsight.datasets.sample import Dataset
from leafsight.errors import DataError, UsageError
from leafsight.networks.base import Network, Outputs
from leafsight.networks.blocks import resized
from leafsight.photos.finding import mark_output
from leafsight.training.classification import source_offsets
from leafsight.training.hardware import Hardware
from leafsight.training.learning import learn
from leafsight.training.loop import Forward, History, StepListener, forward_on
from leafsight.training.metrics import write_metrics
from leafsight.training.recipe import Recipe, forerunners, load_recipe
from leafsight.training.run import SAMPLE_TENSORS, Photos, Plan, Run, Trained, digest_of
from leafsight.training.store import PhotoStore

SAMPLED_PER_CONDITION, SAMPLED_TO_REFIT = 64, 320

type Follow = Callable[[Recipe], StepListener]


def train_run(
    run: Run,
    recipe: Recipe,
    photos: Photos,
    dataset: Dataset,
    hardware: Hardware,
    resume: bool = False,
    follow: Follow = lambda recipe: lambda step, steps, history: None,
) -> None:
    """Leave finished weights in `run`. `follow` gives a listener for each network that is trained."""
    _open(run, recipe, photos, dataset, hardware, resume)
    if run.weights.exists():
        return
    runs = {name: Run(run.folder / "teachers" / Path(name).stem) for name in forerunners(recipe)}
    for name, each in runs.items():
        _open(each, load_recipe(name), photos, dataset, hardware, resume=True)
        if not each.weights.exists():
            _train(each, load_recipe(name), photos, dataset, hardware, follow, runs)
    _train(run, recipe, photos, dataset, hardware, follow, runs)


def _train(
    run: Run,
    recipe: Recipe,
    photos: Photos,
    dataset: Dataset,
    hardware: Hardware,
    follow: Follow,
    finished: Mapping[str, Run],
) -> None:
    teachers = [_teaching(finished[name], hardware) for name in recipe.teachers]
    earlier = [finished[name].trained() for name in recipe.starts_from]
    listener, written = follow(recipe), 0

    def on_step(step: int, steps: int, history: History) -> None:
        nonlocal written
        if hardware.is_writer and len(history) > written:
            write_metrics(run.folder, history)
            written = len(history)
        listener(step, steps, history)

    network, history = learn(
        dataset,
        recipe,
        hardware,
        not_leaves=photos.not_leaf_paths(),
        earlier=[each.network for each in earlier],
        teachers=teachers,
        checkpoint=run.checkpoint,
        on_step=on_step,
    )
    if hardware.is_writer:
        history = history or earlier[0].history  # it took no step of its own
        if len(history) > written:  # resumed after the last step
            write_metrics(run.folder, history)
        run.save_trained(Trained(network, history, *_sample_features(network, dataset, recipe, hardware)))
    hardware.wait_for_all()


def _open(
    run: Run, recipe: Recipe, photos: Photos, dataset: Dataset, hardware: Hardware, resume: bool
) -> None:
    conditions = dataset.trained_conditions()
    if not conditions:
        raise DataError("The data has no training photos.")
    if not any(sample.condition in conditions for sample in dataset.split("val")):
        raise DataError("The data has no validation photos of the conditions that it trains on: add photos.")
    plan = Plan(recipe=recipe, photos=photos, conditions=tuple(conditions), digest=digest_of(dataset))
    if run.checkpoint.exists() or run.weights.exists():
        if not resume:
            raise UsageError(f"{run.folder} already holds a run. Add --resume, or name another folder.")
        earlier = run.plan()
        if earlier.recipe != recipe:
            raise UsageError(f"{run.folder} was started with another recipe, which {run.plan_file} shows.")
        if earlier.digest != plan.digest:
            raise UsageError(f"The photos have changed since {run.folder} was started. Name another folder.")
    elif run.model.exists():
        raise UsageError(f"{run.model} exists and would be replaced. Name another folder.")
    hardware.wait_for_all()
    if hardware.is_writer:
        mark_output(run.folder)
        run.tidy()
        run.save_plan(plan)


def _teaching(run: Run, hardware: Hardware) -> Forward:
    forward, size = forward_on(hardware.place(run.trained().network), hardware), run.plan().recipe.size

    def teach(pixels: Tensor) -> Outputs:
        return forward(resized(pixels, size))

    return teach


@torch.no_grad()
def _sample_features(
    network: Network, dataset: Dataset, recipe: Recipe, hardware: Hardware
) -> tuple[Tensor, ...]:
    """`SAMPLE_TENSORS` of some training photos, for a model's memory and last layer."""
    if network.is_finder:
        return (torch.zeros(0),) * len(SAMPLE_TENSORS)
    by_condition = defaultdict(list)
    train = dataset.split("train")
    for number in np.random.default_rng(recipe.seed).permutation(len(train)):
        by_condition[train[number].condition].append(train[number])
    most = SAMPLED_TO_REFIT if recipe.refit_head else SAMPLED_PER_CONDITION
    samples = [sample for alike in by_condition.values() for sample in alike[:most]]
    store = PhotoStore([sample.path for sample in samples], recipe.size, hardware, network.polarity)
    forward = forward_on(network, hardware)
    batches = (forward(pixels) for _, pixels in store.batches(np.arange(len(store)), recipe.batch_size))
    features = torch.cat([torch.cat([outputs.scores, outputs.embedding], dim=1) for outputs in batches])
    conditions = network.labels.conditions
    offsets = source_offsets(train, conditions, recipe.loss.source_floor)
    return (
        features,
        torch.tensor([conditions.index(sample.condition) for sample in samples]),
        torch.tensor(np.array([offsets[s.source, s.condition.crop] for s in samples], np.float32)),
        torch.tensor([sample.setting != "lab" for sample in samples]),
    )
