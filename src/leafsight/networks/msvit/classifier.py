"""MSViT-EfficientNetB3: fused multi-scale features feed an EfficientNet, and heads draw boxes."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt
from timm.models.efficientnet import EfficientNet
from torch import Tensor, nn
from torch.nn import functional

from leafsight.conditions.condition import Condition
from leafsight.errors import UsageError
from leafsight.networks.base import Network, NetworkSpec, Outputs
from leafsight.networks.blocks import SpatialAttention, at_each_place
from leafsight.networks.msvit.backbone import Backbone
from leafsight.networks.msvit.heads import BoxHeads
from leafsight.networks.msvit.preprocessing import Edges, median_filter
from leafsight.networks.msvit.pyramid import Pyramid, resized_like
from leafsight.networks.msvit.shape import Shape
from leafsight.networks.pretrained import create_backbone, normalise_for

DENSE_WIDTH = 256
DROPOUT = 0.4
# EfficientNet's first two stages end at a quarter of its input, as MSViT's finest scale does.
EARLY_STAGES = 2


class MsVitSpec(NetworkSpec):
    kind: Literal["msvit"]
    shape: Shape = Shape()
    preprocessing: bool = True
    boxes: bool = Field(True, description="Whether to build the heads. Data without boxes turns it off.")
    classifier: str = "efficientnet_b3.ra2_in1k"
    classifier_size: PositiveInt | None = Field(None, description="Unset, the recipe's size.")
    pretrained: bool = True
    l1: NonNegativeFloat = 1e-5
    l2: NonNegativeFloat = 1e-4

    def build(self, conditions: Sequence[Condition], size: int, pretrained: bool) -> Network:
        return MsVitEfficientNet(self, conditions, size, pretrained)


class MsVitEfficientNet(Network):
    def __init__(self, spec: MsVitSpec, conditions: Sequence[Condition], size: int, pretrained: bool) -> None:
        super().__init__(conditions)
        self.spec = spec
        self.classifier_size = spec.classifier_size or size
        self.classifier = create_backbone(
            spec.classifier, self.classifier_size, pretrained and spec.pretrained
        )
        if not isinstance(self.classifier, EfficientNet):
            raise UsageError(
                f"MSViT's classifier must be one of timm's EfficientNets, not {spec.classifier}."
            )
        self.normalise = normalise_for(self.classifier)
        self.edges = Edges() if spec.preprocessing else nn.Identity()
        self.backbone = Backbone(spec.shape, size, channels=4 if spec.preprocessing else 3)
        self.pyramid = Pyramid(spec.shape)
        self.box_heads = BoxHeads(spec.shape, size, len(conditions)) if spec.boxes else None

        later = self.classifier.blocks[EARLY_STAGES].modules()
        early_width = next(layer for layer in later if isinstance(layer, nn.Conv2d)).in_channels
        self.inlets = nn.ModuleList()
        for width in spec.shape.scale_widths:
            inlet = nn.Conv2d(width, early_width, 1, bias=False)
            # From zero, so that the pretrained classifier starts out undisturbed.
            nn.init.zeros_(inlet.weight)
            self.inlets.append(inlet)
        self.attention = SpatialAttention()
        self.dense = nn.Linear(self.classifier.num_features, DENSE_WIDTH)
        self.decide = nn.Sequential(nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(DENSE_WIDTH, len(conditions)))

    def pretrained_parts(self) -> list[nn.Module]:
        return [self.classifier] if self.spec.pretrained else []

    def penalty(self) -> Tensor:
        return self.spec.l1 * self.dense.weight.abs().sum() + self.spec.l2 * self.dense.weight.square().sum()

    def classifier_features(self, images: Tensor, pyramid: list[Tensor]) -> Tensor:
        network = self.classifier
        if images.shape[-1] != self.classifier_size:
            images = functional.interpolate(images, self.classifier_size, mode="bilinear")
        early = network.blocks[:EARLY_STAGES](network.bn1(network.conv_stem(images)))
        for inlet, scale in zip(self.inlets, pyramid, strict=True):
            early = early + resized_like(inlet(scale), early)
        features: Tensor = network.bn2(network.conv_head(network.blocks[EARLY_STAGES:](early)))
        return features

    def forward(self, pixels: Tensor) -> Outputs:
        images = self.normalise(median_filter(pixels) if self.spec.preprocessing else pixels)
        pyramid = self.pyramid(self.backbone(self.edges(images)))
        features = self.attention(self.classifier_features(images, pyramid))
        embedding = features.mean((2, 3))
        evidence = at_each_place(self.decide, at_each_place(self.dense, features))
        boxes, box_logits = (None, None) if self.box_heads is None else self.box_heads(pyramid)
        scores = self.decide(self.dense(embedding))
        return Outputs(scores, embedding, evidence, boxes=boxes, box_logits=box_logits)
