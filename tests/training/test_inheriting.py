import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import leafsight
from leafsight.errors import UsageError
from leafsight.networks.blocks import resized
from leafsight.training.exporting import export_best
from leafsight.training.hardware import Hardware
from leafsight.training.recipe import forerunners, load_recipe
from leafsight.training.run import Photos, Run
from leafsight.training.running import train_run
from tests.tiny_runs import write_photos, write_recipe

RECIPES = {
    "large": 'extends = "tiny-evidence.toml"\nsize = 64\n[network]\nbackbone = "test_vit"',
    "small": 'extends = "large.toml"\nsize = 32\nstarts_from = ["large.toml"]\nepochs = 0',
    "pupil": 'extends = "tiny-evidence.toml"\nsize = 48\nteachers = ["small.toml"]\n[loss]\ndistillation = 1',
    "both": 'size = 48\nepochs = 0\nrefit_head = true\nstarts_from = ["small.toml", "pupil.toml"]\n'
    '[network]\nkind = "ensemble"\nvotes = [3, 1]',
    "circle": 'extends = "large.toml"\nteachers = ["circle.toml"]',
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inheriting")
    write_photos(folder / "farm")
    write_recipe(folder, "evidence")
    for name, text in RECIPES.items():
        (folder / f"{name}.toml").write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield folder


def train(home, recipe, name):
    photos, run = Photos(data=(home / "farm",)), Run(home / name)
    train_run(run, recipe, photos, photos.read(), Hardware(torch.device("cpu"), bf16=False), resume=True)
    return run


@pytest.fixture(scope="module")
def both(home):
    return train(home, load_recipe("both.toml"), "run")


def network(run, name):
    return Run(run.folder / "teachers" / name).trained().network


def test_each_forerunner_is_trained_once_and_in_order(both):
    assert forerunners(both.plan().recipe) == ["large.toml", "small.toml", "pupil.toml"]
    assert len(list(both.folder.rglob("weights.safetensors"))) == 4


def test_a_smaller_size_keeps_the_weights_and_resamples_the_positions(both):
    large, small = (network(both, name).state_dict() for name in ("large", "small"))
    assert [name for name in large if not torch.equal(large[name], small[name])] == ["trunk.pos_embed"]


def test_an_ensembles_file_gives_its_members_vote_each_at_its_own_size(both):
    export_best(both, both.plan().photos.read(), print)
    pixels = np.random.default_rng(0).integers(256, size=(48, 48, 3), dtype=np.uint8)
    photo = torch.tensor(pixels).permute(2, 0, 1)[None] / 255
    vote = (
        0.75 * network(both, "small")(resized(photo, 32)).scores + 0.25 * network(both, "pupil")(photo).scores
    )
    model = leafsight.load(both.model)
    assert model.read(pixels).features[:3] == pytest.approx(vote[0].tolist(), abs=0.01)
    assert model.metadata.network == "ensemble on test_vit and test_resnet"


def test_a_run_that_does_not_record_its_photos_settings_still_exports(both):
    run = train(both.folder.parent, load_recipe("large.toml", refit_head=True), "plain")
    with safe_open(run.weights, "pt") as file:
        notes = file.metadata()
    tensors = {name: each.clone() for name, each in load_file(run.weights).items() if "is_field" not in name}
    save_file(tensors, run.weights, notes)
    assert export_best(run, run.plan().photos.read(), print).startswith("Wrote")


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("circle", {}, "needs itself"),
        ("large", {"epochs": 0}, "needs starts_from"),
        ("both", {"network": {"votes": [1]}}, "one number for each"),
        ("small", {"network": {"width": 32}}, "another network"),
        ("small", {"starts_from": ["large.toml"] * 2}, "takes 1"),
        ("small", {"network": {"restores_negatives": True}}, "must also be set"),
    ],
)
def test_recipes_that_do_not_fit_together_say_why(home, name, changes, cause):
    with pytest.raises(UsageError, match=cause):
        train(home, load_recipe(f"{name}.toml", **changes), "wrong")
