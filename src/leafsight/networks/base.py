"""What the training loop and the exporter may assume of any network."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from leafsight.conditions.condition import Condition
from leafsight.networks.polarity import Polarity


class Outputs(NamedTuple):
    scores: Tensor  # photos, conditions; logits
    embedding: Tensor  # photos, width
    evidence: Tensor  # photos, conditions, rows, columns; logits
    crop_logits: Tensor | None = None
    disease_logits: Tensor | None = None
    leaf_logit: Tensor | None = None
    boxes: Tensor | None = None  # photos, anchors, 4; corners as shares of the photo
    box_logits: Tensor | None = None  # photos, anchors, objectness then classes


class Labels(nn.Module):
    """The conditions, and where each stands among the crops and among the diseases."""

    crop_of: Tensor
    disease_of: Tensor
    is_sick: Tensor

    def __init__(self, conditions: Sequence[Condition]) -> None:
        super().__init__()
        self.conditions = list(conditions)
        self.crops = sorted({condition.crop for condition in conditions})
        self.diseases = sorted({condition.disease for condition in conditions})
        for name, values in {
            "crop_of": [self.crops.index(condition.crop) for condition in conditions],
            "disease_of": [self.diseases.index(condition.disease) for condition in conditions],
            "is_sick": [float(not condition.is_healthy) for condition in conditions],
        }.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)

    def join(self, crop_values: Tensor, disease_values: Tensor) -> Tensor:
        """Each condition's crop value plus its disease value, along the second axis."""
        return crop_values.index_select(1, self.crop_of) + disease_values.index_select(1, self.disease_of)


class Network(nn.Module):
    """Maps RGB pixels from 0 to 1, shaped (photos, 3, size, size), to `Outputs`."""

    is_finder = False  # a finder outputs boxes and nothing else

    def __init__(self, conditions: Sequence[Condition]) -> None:
        super().__init__()
        self.labels = Labels(conditions)
        self.polarity: Polarity | None = None

    def restored(self, pixels: Tensor) -> Tensor:
        """`pixels` with negatives turned back. Training does this before it varies a photo."""
        return pixels if self.polarity is None else self.polarity(pixels)

    def pretrained_parts(self) -> list[nn.Module]:
        """The modules that start from pretrained weights, and so learn at the recipe's trunk rate."""
        return []

    def penalty(self) -> Tensor | float:
        """Regularisation that belongs to the architecture, added to the loss."""
        return 0.0


class NetworkSpec(BaseModel):
    """The `[network]` table of a recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    restores_negatives: bool = False

    @property
    def trunks(self) -> list[str]:
        """The timm backbones that it is built on."""
        return [name] if (name := getattr(self, "backbone", None)) else []

    def create(self, conditions: Sequence[Condition], size: int, pretrained: bool) -> Network:
        network = self.build(conditions, size, pretrained)
        network.polarity = Polarity() if self.restores_negatives else None
        return network

    @abstractmethod
    def build(self, conditions: Sequence[Condition], size: int, pretrained: bool) -> Network:
        """`pretrained` is false when saved weights are about to be loaded, so nothing is downloaded."""
