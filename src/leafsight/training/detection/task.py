"""The task of drawing boxes, alone or beside naming the photo's condition."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Dataset, Sample
from leafsight.errors import DataError
from leafsight.networks.base import Outputs
from leafsight.networks.blocks import resized
from leafsight.networks.msvit.classifier import MsVitSpec
from leafsight.networks.msvit.finder import FinderSpec
from leafsight.networks.msvit.heads import anchor_cells
from leafsight.training.augmentation.appearance import vary_appearance
from leafsight.training.augmentation.dice import Dice
from leafsight.training.batches import Batches
from leafsight.training.classification import Classification
from leafsight.training.detection.augmentation import rearrange
from leafsight.training.detection.distillation import WholeTrunk
from leafsight.training.detection.loss import Detections, detection_loss, iou
from leafsight.training.hardware import Hardware
from leafsight.training.loop import Forward
from leafsight.training.recipe import Recipe
from leafsight.training.store import PhotoStore, Restore

# As in YOLOX, a run ends on whole photos, which are what the network will be shown.
MOSAIC_UNTIL = 0.85
MATCHING_OVERLAP = 0.5


class Detection:
    def __init__(
        self,
        spec: FinderSpec | MsVitSpec,
        dataset: Dataset,
        conditions: Sequence[Condition],
        recipe: Recipe,
        hardware: Hardware,
        restore: Restore | None = None,
    ) -> None:
        self.hardware = hardware
        self.recipe = recipe.model_copy(
            update={"sampling": recipe.sampling.model_copy(update={"not_leaf_share": 0.0})}
        )
        self.cells = anchor_cells(spec.shape, recipe.size).to(hardware.device)
        self.naming: Classification | None = None
        self.trunk: WholeTrunk | None = None
        val = [sample for sample in dataset.split("val") if sample.boxes]
        if isinstance(spec, FinderSpec):
            train = [sample for sample in dataset.split("train") if sample.boxes]
            if not (train and val):
                raise DataError(
                    f"The recipe {recipe.name} learns from boxes, but {len(train)} training and {len(val)} "
                    "validation photos have any. Give COCO JSON, YOLO text or Pascal VOC files."
                )
            self.batches = Batches(train, conditions, self.recipe, hardware, restore=restore)
            self.mosaic, names_boxes = spec.mosaic, spec.names_conditions
            if spec.trunk is not None and recipe.loss.distillation:
                self.trunk = WholeTrunk(spec.trunk, recipe.size, hardware)
        else:
            self.naming = Classification(dataset, conditions, self.recipe, hardware, restore=restore)
            # A mosaic has no one condition.
            self.batches, self.mosaic, names_boxes = self.naming.batches, 0.0, True
        self.steps_per_epoch = self.batches.steps_per_epoch
        classes = {condition: number for number, condition in enumerate(conditions)} if names_boxes else None
        self.boxes, self.labels = _padded(self.batches.samples, classes, hardware)
        self.val_boxes, self.val_labels = _padded(val, classes, hardware)
        self.val_store = PhotoStore([sample.path for sample in val], recipe.size, hardware, restore)

    def loss(self, forward: Forward, step: int) -> Tensor:
        recipe, batches = self.recipe, self.batches
        epoch, place = divmod(step, self.steps_per_epoch)
        dice = Dice.for_step(recipe.seed, step, batches.size, self.hardware)
        photos = batches.order(epoch)[place * batches.size + dice.rows]
        rows = self.hardware.tensor(photos)
        pixels, boxes, labels = rearrange(
            resized(batches.store[photos], recipe.size),
            self.boxes[rows],
            self.labels[rows],
            recipe.augmentation,
            self.mosaic if epoch < MOSAIC_UNTIL * recipe.epochs else 0.0,
        )
        pixels = vary_appearance(pixels, recipe.augmentation, dice)
        outputs = forward(pixels)
        loss = detection_loss(self._detections(outputs), boxes, labels)
        if self.trunk is not None:
            loss = loss + recipe.loss.distillation * self.trunk.distance(pixels, outputs.evidence)
        if self.naming is None:
            return loss
        return loss + self.naming.label_losses(outputs, self.hardware.tensor(batches.label[photos])).mean()

    def validate(self, forward: Forward) -> dict[str, float]:
        """Box accuracy is the share of photos whose surest box is right: far cheaper than mAP."""
        if self.naming is not None and not len(self.val_store):
            return self.naming.validate(forward)
        sums = torch.zeros(2, device=self.hardware.device)
        mine = self.hardware.share(np.arange(len(self.val_store)))
        for numbers, pixels in self.val_store.batches(mine, self.recipe.batch_size):
            rows = self.hardware.tensor(numbers)
            found, boxes, labels = (
                self._detections(forward(pixels)),
                self.val_boxes[rows],
                self.val_labels[rows],
            )
            cell, label = torch.unravel_index(found.scores.flatten(1).argmax(1), found.classes.shape[1:])
            surest = found.boxes.take_along_dim(cell[:, None, None], 1)
            right = ((iou(surest, boxes) >= MATCHING_OVERLAP) & (labels == label[:, None])).any(1)
            sums += torch.stack([detection_loss(found, boxes, labels) * len(rows), right.sum()])
        loss, accuracy = (self.hardware.total(sums) / len(self.val_store)).tolist()
        if self.naming is None:
            return {"val_loss": loss, "val_accuracy": accuracy, "val_photos": len(self.val_store)}
        return self.naming.validate(forward) | {"val_box_loss": loss, "val_box_accuracy": accuracy}

    def _detections(self, outputs: Outputs) -> Detections:
        assert outputs.boxes is not None
        assert outputs.box_logits is not None
        return Detections(outputs.boxes, outputs.box_logits[..., 0], outputs.box_logits[..., 1:], self.cells)


def _padded(
    samples: Sequence[Sample], classes: dict[Condition, int] | None, hardware: Hardware
) -> tuple[Tensor, Tensor]:
    """Without `classes`, every box is of the one class."""
    most = max((len(sample.boxes) for sample in samples), default=1)
    corners, labels = np.zeros((len(samples), most, 4)), np.full((len(samples), most), -1)
    for photo, sample in enumerate(samples):
        for slot, box in enumerate(sample.boxes):
            corners[photo, slot] = box.x1, box.y1, box.x2, box.y2
            labels[photo, slot] = 0 if classes is None else classes.get(box.condition, -1)
    return hardware.tensor(corners), hardware.tensor(labels)
