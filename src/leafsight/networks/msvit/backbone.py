"""Four stages of window attention on one grid of patches."""

from itertools import pairwise
from typing import Any

import torch
from timm.layers.norm import LayerNorm2d
from timm.layers.pos_embed import resample_abs_pos_embed
from timm.models.vision_transformer import Block, VisionTransformer
from torch import Tensor, nn

from leafsight.errors import UsageError
from leafsight.networks.msvit.layers import BCSP
from leafsight.networks.msvit.shape import Shape


class WindowStage(nn.Module):
    """Transformer blocks that attend within windows. Windows never shift, so they are cut once a stage."""

    def __init__(self, width: int, depth: int, heads: int, window: int, drop_path: float = 0.0) -> None:
        super().__init__()
        self.window = window
        self.blocks = nn.Sequential(
            *(Block(width, heads, qkv_bias=True, init_values=1.0, drop_path=drop_path) for _ in range(depth))
        )

    def forward(self, features: Tensor, summary: Tensor | None = None) -> tuple[Tensor, Tensor | None]:
        """Each window gets a copy of the `summary` token, if any, and the copies are then averaged."""
        _, width, side, _ = features.shape
        window = self.window
        count = side // window
        tiles = features.permute(0, 2, 3, 1).reshape(-1, count, window, count, window, width)
        tokens = tiles.transpose(2, 3).reshape(-1, window * window, width)
        if summary is None:
            tokens = self.blocks(tokens)
        else:
            copies = summary[:, None].expand(len(features), count * count, -1, -1).flatten(0, 1)
            joined = self.blocks(torch.cat([copies, tokens], 1))
            copies, tokens = joined.tensor_split([1], dim=1)
            summary = copies.unflatten(0, (-1, count * count)).mean(1)
        tiles = tokens.reshape(-1, count, count, window, window, width).transpose(2, 3)
        return tiles.reshape(-1, side, side, width).permute(0, 3, 1, 2), summary


class Backbone(nn.Module):
    def __init__(self, shape: Shape, size: int, channels: int) -> None:
        super().__init__()
        if size % shape.patch:
            raise UsageError(f"The size, {size}, must be a multiple of the patch, {shape.patch}.")
        side = size // shape.patch
        self.patches = nn.Conv2d(channels, shape.widths[0], shape.patch, shape.patch)
        self.positions = nn.Parameter(0.02 * torch.randn(1, shape.widths[0], side, side))
        self.summary: nn.Parameter | None = None
        self.stages = nn.ModuleList(
            WindowStage(width, depth, width // shape.head_width, _tiling(side, window), shape.drop_path)
            for width, depth, window in zip(shape.widths, shape.depths, shape.windows, strict=True)
        )
        self.widen = nn.ModuleList(
            nn.Identity() if before == after else BCSP(before, after)
            for before, after in pairwise((shape.widths[0], *shape.widths))
        )
        # A few channels of a transformer grow far larger than the rest, and would drown them.
        self.norms = nn.ModuleList(LayerNorm2d(width) for width in shape.widths)

    def forward(self, images: Tensor) -> list[Tensor]:
        features = self.patches(images) + self.positions
        summary, outputs = self.summary, []
        for widen, stage, norm in zip(self.widen, self.stages, self.norms, strict=True):
            features, summary = stage(widen(features), summary)
            outputs.append(norm(features))
        return outputs

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *rest: Any) -> None:
        """Weights that were trained without a class token run without one."""
        if f"{prefix}summary" not in state_dict:
            self.summary = None
        super()._load_from_state_dict(state_dict, prefix, *rest)

    def group_matcher(self, coarse: bool = False) -> dict[str, str]:
        """The order of the layers, which timm asks for to lower the learning rate of early ones."""
        return {"stem": r"^patches|^positions|^summary", "blocks": r"^stages\.(\d+)\.blocks\.(\d+)"}

    @torch.no_grad()
    def start_from(self, trunk: nn.Module) -> None:
        """Take the embeddings, the class token and the first blocks of a plain vision transformer."""
        blocks: list[Any] = [module for module in self.stages.modules() if isinstance(module, Block)]
        if not isinstance(trunk, VisionTransformer) or trunk.pos_embed is None:
            raise UsageError("An MSViT can start only from a plain vision transformer, such as DINOv2.")
        patches = trunk.patch_embed.proj
        first: Any = trunk.blocks[0]
        heads = {(block.attn.num_heads, block.attn.head_dim) for block in (*blocks, first)}
        if (
            patches.kernel_size != self.patches.kernel_size
            or len(heads) > 1
            or len(blocks) > len(trunk.blocks)
        ):
            raise UsageError(
                f"These pretrained weights need patch {patches.kernel_size[0]}, widths {trunk.embed_dim}, "
                f"head_width {first.attn.head_dim} and at most {len(trunk.blocks)} blocks."
            )
        # An edge channel starts at zero, so that the blocks first see what they were trained on.
        self.patches.weight.zero_()[:, :3] = patches.weight
        self.patches.bias = patches.bias
        side = self.positions.shape[-1]
        grid = trunk.pos_embed[:, 0 if trunk.no_embed_class else trunk.num_prefix_tokens :]
        grid = resample_abs_pos_embed(grid, [side, side], num_prefix_tokens=0)
        self.positions.copy_(grid.transpose(1, 2).unflatten(2, (side, side)))
        if trunk.cls_token is not None:
            # Pretrained blocks park their spare attention on this token, and go astray without it.
            place = 0 if trunk.no_embed_class else trunk.pos_embed[:, :1]
            self.summary = nn.Parameter(trunk.cls_token + place)
        for block, pretrained in zip(blocks, trunk.blocks, strict=False):
            try:
                block.load_state_dict(block.state_dict() | pretrained.state_dict())
            except RuntimeError:
                raise UsageError("These pretrained weights need another kind of block than ViT's.") from None


def _tiling(side: int, window: int) -> int:
    return max(divisor for divisor in range(1, window + 1) if side % divisor == 0)
