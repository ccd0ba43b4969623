import torch

from leafsight.training.augmentation.appearance import crossed
from leafsight.training.augmentation.dice import Dice
from leafsight.training.hardware import Hardware


def test_strips_hide_a_part_of_each_photo_and_leave_the_rest_as_it_was():
    pixels = torch.rand(32, 3, 96, 96, generator=torch.Generator().manual_seed(0))
    dice = Dice.for_step(0, 0, 32, Hardware(torch.device("cpu"), bf16=False))
    hidden = (crossed(pixels, dice) != pixels).any(1).float().mean((1, 2))
    assert 0.04 < hidden.mean() < 0.2
    assert hidden.max() < 0.4
