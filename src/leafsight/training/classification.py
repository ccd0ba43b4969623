"""The task of naming a photo's condition: its losses and its validation."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Dataset, Sample
from leafsight.networks.base import Labels, Outputs
from leafsight.networks.blocks import resized
from leafsight.training.batches import NOT_A_LEAF, Batch, Batches
from leafsight.training.hardware import Hardware
from leafsight.training.loop import Forward
from leafsight.training.recipe import Recipe
from leafsight.training.store import PhotoStore, Restore


def source_offsets(
    samples: Sequence[Sample], conditions: Sequence[Condition], floor: float
) -> dict[tuple[str, str], NDArray[np.float64]]:
    """For each source and crop, what to add to the logits in training.

    A source that lacks one of a crop's conditions is no proof that its kind of photo never shows it.
    Adding the log of each condition's share there spares the network from learning that.
    """
    counts: dict[tuple[str, str], NDArray[np.float64]] = {}
    numbers = {condition: number for number, condition in enumerate(conditions)}
    for sample in samples:
        tally = counts.setdefault((sample.source, sample.condition.crop), np.zeros(len(conditions)))
        tally[numbers[sample.condition]] += 1
    crops = np.array([condition.crop for condition in conditions])
    return {
        (source, crop): np.log((tally / tally.max()).clip(floor)) * (crops == crop)
        for (source, crop), tally in counts.items()
    }


class Classification:
    def __init__(
        self,
        dataset: Dataset,
        conditions: Sequence[Condition],
        recipe: Recipe,
        hardware: Hardware,
        not_leaves: Sequence[Path] = (),
        teachers: Sequence[Forward] = (),
        restore: Restore | None = None,
    ) -> None:
        self.recipe, self.hardware, self.teachers = recipe, hardware, teachers
        self.labels = Labels(conditions).to(hardware.device)
        self.batches = Batches(dataset.split("train"), conditions, recipe, hardware, not_leaves, restore)
        self.steps_per_epoch = self.batches.steps_per_epoch
        self.offsets = source_offsets(self.batches.samples, conditions, recipe.loss.source_floor)
        val = [sample for sample in dataset.split("val") if sample.condition in conditions]
        self.val_store = PhotoStore([sample.path for sample in val], recipe.size, hardware, restore)
        self.val_labels = np.array([conditions.index(sample.condition) for sample in val], np.int64)

    def loss(self, forward: Forward, step: int) -> Tensor:
        batch = self.batches[step]
        outputs = forward(resized(batch.pixels, self.recipe.size))
        labels = self.hardware.tensor(batch.labels.clip(0))
        is_leaf = self.hardware.tensor((batch.labels != NOT_A_LEAF).astype(np.float32))
        losses = self.label_losses(outputs, labels, self.hardware.tensor(self._offsets(batch)))
        if self.teachers:
            losses = losses + self.recipe.loss.distillation * self._distillation(outputs, batch.pixels)
        loss = (losses * is_leaf).mean()
        if outputs.leaf_logit is not None and self.recipe.sampling.not_leaf_share:
            loss = loss + functional.binary_cross_entropy_with_logits(outputs.leaf_logit, is_leaf)
        return loss

    def label_losses(self, outputs: Outputs, labels: Tensor, offsets: Tensor | float = 0.0) -> Tensor:
        """Each photo's cross-entropy on its condition, and on its crop and disease under two heads."""
        weights = self.recipe.loss

        def entropy(logits: Tensor, truth: Tensor) -> Tensor:
            return functional.cross_entropy(
                logits, truth, reduction="none", label_smoothing=weights.label_smoothing
            )

        if outputs.crop_logits is None or outputs.disease_logits is None:
            return entropy(outputs.scores + offsets, labels)
        heads = entropy(outputs.crop_logits, self.labels.crop_of[labels])
        heads = heads + entropy(outputs.disease_logits, self.labels.disease_of[labels])
        return weights.condition * entropy(outputs.scores + offsets, labels) + weights.heads * heads

    def _offsets(self, batch: Batch) -> NDArray[np.float64]:
        offsets = np.zeros((len(batch.labels), len(self.labels.conditions)))
        for row in np.flatnonzero((batch.labels != NOT_A_LEAF) & ~batch.is_transplant):
            sample = self.batches.samples[self.batches.photo[batch.views[row]]]
            offsets[row] = self.offsets[sample.source, sample.condition.crop]
        return offsets

    def _distillation(self, outputs: Outputs, pixels: Tensor) -> Tensor:
        """Each photo's distance from the teachers' answer, or 0 for one that they are not shown."""
        temperature = self.recipe.loss.distillation_temperature
        taught = math.ceil(len(pixels) * self.recipe.loss.taught_share)
        with torch.no_grad():
            opinions = torch.stack([teacher(pixels[:taught]).scores for teacher in self.teachers])
        target = (opinions.mean(0) / temperature).softmax(1)
        answer = (outputs.scores[:taught] / temperature).log_softmax(1)
        distances = temperature**2 * functional.kl_div(answer, target, reduction="none").sum(1)
        return functional.pad(distances, (0, len(pixels) - taught))

    def validate(self, forward: Forward) -> dict[str, float]:
        sums = torch.zeros(5, device=self.hardware.device)
        mine = self.hardware.share(np.arange(len(self.val_store)))
        for numbers, pixels in self.val_store.batches(mine, self.recipe.batch_size):
            outputs, labels = forward(pixels), self.hardware.tensor(self.val_labels[numbers])
            named = outputs.scores.argmax(1)
            columns = [
                self.label_losses(outputs, labels),
                named == labels,
                self.labels.crop_of[named] == self.labels.crop_of[labels],
                self.labels.disease_of[named] == self.labels.disease_of[labels],
                torch.ones_like(labels),
            ]
            sums += torch.stack([column.float().sum() for column in columns])
        *totals, photos = self.hardware.total(sums).tolist()
        names = ("val_loss", "val_accuracy", "val_crop_accuracy", "val_disease_accuracy")
        return {name: total / photos for name, total in zip(names, totals, strict=True)} | {
            "val_photos": photos
        }
