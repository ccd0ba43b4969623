import numpy as np
import pytest
import timm
import timm.optim
import torch
from pydantic import ValidationError
from scipy import ndimage

from leafsight.errors import UsageError
from leafsight.networks.msvit.backbone import Backbone, WindowStage
from leafsight.networks.msvit.heads import BoxHeads
from leafsight.networks.msvit.layers import SPP
from leafsight.networks.msvit.preprocessing import Edges, median_filter
from leafsight.networks.msvit.pyramid import Pyramid
from leafsight.networks.msvit.shape import Shape

FLAT = Shape(patch=8, widths=(16,) * 4, depths=(1,) * 4, head_width=8, box_head_width=8)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_median_is_scipys():
    images = torch.rand(2, 3, 9, 11)
    wanted = ndimage.median_filter(images.numpy(), (1, 1, 3, 3), mode="nearest")
    np.testing.assert_array_equal(median_filter(images), wanted)


def test_edges_are_sobels_and_leave_the_colours_alone():
    images = torch.rand(1, 3, 9, 11)
    grey = images[0].mean(0).numpy()
    wanted = np.hypot(*(ndimage.sobel(grey, axis, mode="nearest") for axis in (0, 1))) / 4
    edged = Edges()(images)
    assert torch.equal(edged[:, :3], images)
    np.testing.assert_allclose(edged[0, 3], wanted, atol=1e-6)


def test_window_attention_is_plain_attention_inside_each_window():
    stage, features = WindowStage(width=8, depth=1, heads=2, window=3), torch.randn(2, 8, 6, 6)
    block, attended = stage.blocks[0], stage(features)[0]
    for photo, top, left in [(0, 0, 0), (0, 0, 3), (1, 3, 0), (1, 3, 3)]:
        window = (photo, slice(None), slice(top, top + 3), slice(left, left + 3))
        tokens = features[window].flatten(1).T
        queries, keys, values = block.attn.qkv(block.norm1(tokens)).chunk(3, 1)
        heads = [
            (queries[:, head] @ keys[:, head].T / 4**0.5).softmax(1) @ values[:, head]
            for head in (slice(0, 4), slice(4, 8))
        ]
        tokens = tokens + block.attn.proj(torch.cat(heads, 1))
        torch.testing.assert_close(attended[window].flatten(1).T, tokens + block.mlp(block.norm2(tokens)))


def test_the_repeated_pool_is_pools_of_5_9_and_13():
    spp, features = SPP(4).eval(), torch.randn(1, 4, 16, 16)
    narrow = spp.narrow(features)
    pools = [torch.nn.functional.max_pool2d(narrow, side, 1, side // 2) for side in (1, 5, 9, 13)]
    torch.testing.assert_close(spp(features), spp.join(torch.cat(pools, 1)))


def test_the_default_shape_has_the_papers_scales_and_kernels():
    with torch.device("meta"):
        stages = Backbone(Shape(), 256, 4)(torch.empty(2, 4, 256, 256))
        pyramid = Pyramid(Shape())
        scales = pyramid(stages)
    assert [stage.shape[1:] for stage in stages] == [(width, 64, 64) for width in (128, 256, 512, 1024)]
    assert [scale.shape[1:] for scale in scales] == [
        (128, 64, 64),
        (256, 32, 32),
        (512, 16, 16),
        (1024, 8, 8),
    ]
    first_convolutions = [scale[1][0][0] for scale in pyramid.scales]
    assert [(c.kernel_size[0], c.stride[0]) for c in first_convolutions] == [(1, 1), (3, 2), (5, 4), (9, 8)]


def test_a_box_is_decoded_from_its_own_cell():
    heads = BoxHeads(FLAT, 64, classes=2).eval()
    for head in heads.heads:
        head.box.weight.data.zero_()
        head.box.bias.data = torch.tensor([0.5, 0.0, np.log(2), 0.0], dtype=torch.float32)
    boxes, logits = heads([torch.zeros(1, 16, side, side) for side in (8, 4, 2, 1)])
    # The second cell of the 4x4 scale is centred on (3/8, 1/8): half a cell right, and two cells wide.
    assert boxes[0, 64 + 1].tolist() == pytest.approx([0.25, 0, 0.75, 0.25])
    assert logits.sigmoid().mean().item() == pytest.approx(0.01, rel=0.3)


def trunk(**changes):
    options = {
        "img_size": 32,
        "patch_size": 8,
        "embed_dim": 16,
        "depth": 5,
        "num_heads": 2,
        "init_values": 0.5,
    }
    return timm.models.VisionTransformer(**options | changes, global_pool="avg").eval()


@pytest.mark.parametrize("changes", [{}, {"no_embed_class": True}, {"class_token": False}])
def test_a_backbone_with_whole_windows_computes_what_its_trunk_does(changes):
    pretrained, backbone, images = trunk(**changes), Backbone(FLAT, 32, 3).eval(), torch.randn(2, 3, 32, 32)
    backbone.start_from(pretrained)
    wanted = pretrained.forward_intermediates(images, [3], intermediates_only=True)[0]
    torch.testing.assert_close(backbone(images)[-1], backbone.norms[-1](wanted))


def test_weights_trained_without_a_class_token_still_give_their_own_features():
    earlier, backbone, images = Backbone(FLAT, 32, 3), Backbone(FLAT, 32, 3), torch.randn(2, 3, 32, 32)
    earlier.start_from(trunk(class_token=False))
    backbone.start_from(trunk())
    backbone.load_state_dict(earlier.state_dict())
    torch.testing.assert_close(backbone.eval()(images), earlier.eval()(images))


@pytest.mark.parametrize(
    "changes", [{"patch_size": 4}, {"embed_dim": 32}, {"depth": 3}, {"num_heads": 4}, {"mlp_ratio": 2}]
)
def test_a_trunk_that_does_not_fit_is_refused(changes):
    with pytest.raises(UsageError, match="These pretrained weights need"):
        Backbone(FLAT, 32, 3).start_from(trunk(**changes))


def test_impossible_shapes_are_refused():
    with pytest.raises(UsageError, match="multiple of the patch"):
        Backbone(FLAT, 30, 3)
    with pytest.raises(ValidationError, match="equal or double"):
        Shape(strides=(1, 4, 4, 8))
    with pytest.raises(ValidationError, match="multiples of head_width"):
        Shape(head_width=48)


def test_earlier_blocks_learn_more_slowly():
    backbone = Backbone(FLAT, 32, 3)
    groups = timm.optim.param_groups_layer_decay(backbone, layer_decay=0.5)
    scale = {parameter: group["lr_scale"] for group in groups for parameter in group["params"]}
    weights = [backbone.positions, *(stage.blocks[0].mlp.fc1.weight for stage in backbone.stages)]
    assert [scale[weight] / scale[weights[-1]] for weight in weights] == [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]
    assert scale[weights[-1]] >= 0.5
