"""Several patch-evidence networks as one. Trunks of different kinds make different mistakes."""

from collections.abc import Sequence
from typing import Literal, Self

import torch
from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn

from leafsight.conditions.condition import Condition
from leafsight.networks.base import Network, NetworkSpec, Outputs
from leafsight.networks.blocks import resized
from leafsight.networks.evidence import EvidenceSpec


class Member(BaseModel, frozen=True):
    size: PositiveInt
    network: EvidenceSpec


class EnsembleSpec(NetworkSpec):
    kind: Literal["ensemble"]
    members: tuple[Member, ...] = Field(min_length=2)
    votes: tuple[PositiveFloat, ...]

    @model_validator(mode="after")
    def _each_has_a_vote(self) -> Self:
        if len(self.votes) != len(self.members):
            raise ValueError("votes needs one number for each recipe in starts_from")
        return self

    @property
    def trunks(self) -> list[str]:
        return [trunk for member in self.members for trunk in member.network.trunks]

    def build(self, conditions: Sequence[Condition], size: int, pretrained: bool) -> Network:
        return Ensemble(self, conditions, pretrained)


class Ensemble(Network):
    def __init__(self, spec: EnsembleSpec, conditions: Sequence[Condition], pretrained: bool) -> None:
        super().__init__(conditions)
        self.sizes = [member.size for member in spec.members]
        self.shares = [vote / sum(spec.votes) for vote in spec.votes]
        networks = [member.network.build(conditions, member.size, pretrained) for member in spec.members]
        self.members = nn.ModuleList(networks)
        self.trunks = [part for network in networks for part in network.pretrained_parts()]

    def pretrained_parts(self) -> list[nn.Module]:
        return self.trunks

    def forward(self, pixels: Tensor) -> Outputs:
        seen = [member(resized(pixels, size)) for member, size in zip(self.members, self.sizes, strict=True)]
        finest = max(each.evidence.shape[-1] for each in seen)
        return Outputs(
            scores=self._voted([each.scores for each in seen]),
            embedding=torch.cat([each.embedding for each in seen], dim=1),
            evidence=self._voted([resized(each.evidence, finest) for each in seen]),
            leaf_logit=self._voted([each.leaf_logit for each in seen]),
        )

    def _voted(self, values: Sequence[Tensor]) -> Tensor:
        first, *rest = (share * value for share, value in zip(self.shares, values, strict=True))
        return sum(rest, first)
