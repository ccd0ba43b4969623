from pathlib import Path

import numpy as np
import pytest
import torch

from leafsight.conditions.condition import Condition
from leafsight.datasets.reading import read_dataset
from leafsight.datasets.sample import Sample
from leafsight.networks.base import Outputs
from leafsight.training.classification import Classification, source_offsets
from leafsight.training.hardware import Hardware
from tests.tiny_runs import tiny_recipe, write_photos


def test_a_source_is_not_held_against_a_condition_that_it_lacks():
    rot, scab, mildew = conditions = [
        Condition("apple", "rot"),
        Condition("apple", "scab"),
        Condition("pea", "mildew"),
    ]
    seen = [("lab", rot), ("lab", scab), ("lab", mildew), ("farm", scab)]
    offsets = source_offsets([Sample(Path("p"), c, "train", source) for source, c in seen], conditions, 0.05)
    assert np.exp(offsets["farm", "apple"]) == pytest.approx([0.05, 1, 1])
    assert not offsets["lab", "apple"].any()


def test_the_teachers_see_and_cost_only_their_share_of_a_batch(tmp_path):
    dataset, shown = read_dataset(write_photos(tmp_path / "farm")), []

    def teacher(pixels):
        shown.append(len(pixels))
        return Outputs(torch.tensor([[99.0, 0, 0]] * len(pixels)), None, None)

    def loss(**settings):
        recipe = tiny_recipe(tmp_path, "timm", loss={"distillation_temperature": 1, **settings})
        hardware = Hardware(torch.device("cpu"), bf16=False)
        task = Classification(dataset, dataset.conditions, recipe, hardware, teachers=[teacher])
        return task.loss(lambda pixels: Outputs(torch.zeros(len(pixels), 3), None, None), 0).item()

    # An undecided pupil is log 3 from the label, and as far from a certain teacher.
    assert loss(distillation=1) == pytest.approx(2 * np.log(3))
    assert loss(distillation=1, taught_share=0.25) == pytest.approx(1.25 * np.log(3))
    assert shown == [8, 2]
