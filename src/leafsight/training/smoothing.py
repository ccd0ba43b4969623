"""Readies a transformer for int8 without changing what it computes (SmoothQuant; Xiao et al. 2023).

A few channels out of each layer norm and each MLP's activation are far larger than the rest, and would take
most of int8's range. Half of that imbalance moves into the next layer's weights.
"""

from copy import deepcopy

import torch
from timm.layers.layer_scale import LayerScale
from timm.layers.mlp import Mlp
from timm.models.vision_transformer import Block
from torch import Tensor, nn


@torch.no_grad()
def smoothed[M: nn.Module](module: M, photos: list[Tensor]) -> M:
    """A copy of `module`, balanced for inputs like `photos`."""
    module = deepcopy(module)
    followers: dict[nn.Module, nn.Module] = {}
    for block in module.modules():
        if type(block) is Block:
            followers[block.norm1] = block.get_submodule("attn.qkv")
            followers[block.norm2] = block.get_submodule("mlp.fc1")
            if type(mlp := block.mlp) is Mlp and isinstance(mlp.norm, nn.Identity):
                # No weights before an activation can undo a scale, so this one is a layer of its own.
                mlp.norm = LayerScale(len(mlp.get_parameter("fc1.weight")), 1.0)
                followers[mlp.norm] = mlp.fc2
    peaks: dict[nn.Module, list[Tensor]] = {norm: [] for norm in followers}
    hooks = [
        norm.register_forward_hook(lambda norm, _, output: peaks[norm].append(output.abs().amax((0, 1))))
        for norm in followers
    ]
    for pixels in photos if followers else ():
        module(pixels)
    for hook in hooks:
        hook.remove()
    for norm, linear in followers.items():
        weight = linear.get_parameter("weight")
        scale = (torch.stack(peaks[norm]).mean(0).clamp(1e-3) / weight.abs().amax(0).clamp(1e-3)).sqrt()
        weight.mul_(scale)
        for parameter in norm.parameters():
            parameter.div_(scale)
    return module
