"""Starts a network from the weights of earlier runs."""

import math
from collections.abc import Sequence

from timm.layers import resample_abs_pos_embed
from timm.models.vision_transformer import VisionTransformer
from torch import nn

from leafsight.errors import UsageError
from leafsight.networks.base import Network
from leafsight.networks.ensemble import Ensemble


def inherit(network: Network, earlier: Sequence[Network]) -> None:
    """An ensemble takes one network for each member. The first also gives its switch for negatives."""
    heirs = list(network.members) if isinstance(network, Ensemble) else [network]
    if len(heirs) != len(earlier):
        raise UsageError(f"starts_from names {len(earlier)} recipes, and this network takes {len(heirs)}.")
    if network.polarity is not None:
        if earlier[0].polarity is None:
            raise UsageError("restores_negatives must also be set in the first recipe of starts_from.")
        network.polarity.load_state_dict(earlier[0].polarity.state_dict())
    for heir, donor in zip(heirs, earlier, strict=True):
        _copy_weights(heir, donor)


def _copy_weights(heir: nn.Module, donor: Network) -> None:
    """The two may differ in input size, and in nothing else that has weights."""
    weights = {key: value for key, value in donor.state_dict().items() if not key.startswith("polarity.")}
    weights |= {key: value for key, value in heir.state_dict().items() if key.startswith("polarity.")}
    for name, module in heir.named_modules():
        if isinstance(module, VisionTransformer) and (key := f"{name}.pos_embed") in weights:
            prefix = 0 if module.no_embed_class else module.num_prefix_tokens
            side = math.isqrt(module.get_parameter("pos_embed").shape[1] - prefix)
            weights[key] = resample_abs_pos_embed(weights[key], [side, side], num_prefix_tokens=prefix)
    try:
        heir.load_state_dict(weights)
    except RuntimeError:
        raise UsageError("The recipe in starts_from has another network; only the size may differ.") from None
