"""Small data sets and recipes, on which a training run takes a second."""

from leafsight.training import choosing
from leafsight.training.recipe import load_recipe
from tests.tiny_models import BROWN, GREEN, RED, save_photo

CLASSES = {"corn___common_rust": RED, "tomato___healthy": GREEN, "tomato___late_blight": BROWN}
VAL_PHOTOS = 9  # odd, so that two processes get unequal shares
NETWORKS = {
    "ms-han": 'kind = "ms-han"\nstem = 8\nstages = [[16]]',
    "evidence": 'kind = "evidence"\nbackbone = "test_resnet"\npretrained = false\ntaps = [1, 2]\nwidth = 16',
    "timm": 'kind = "timm"\nbackbone = "test_convnext"\npretrained = false',
}


def write_photos(folder):
    splits = ["train"] * 8 + ["val"] * (VAL_PHOTOS // len(CLASSES))
    for number, (name, colour) in enumerate(CLASSES.items()):
        for place, split in enumerate(splits):
            save_photo(folder / split / name / f"{place}.png", colour, (96, 96), seed=100 * number + place)
    return folder


def write_recipe(folder, kind, epochs=2, extra=""):
    path = folder / f"tiny-{kind}.toml"
    top = f"size = 32\nepochs = {epochs}\nbatch_size = 8\n{extra}"
    path.write_text(f"{top}\n[optimiser]\nlearning_rate = 5e-3\n[network]\n{NETWORKS[kind]}\n")
    return path


def tiny_recipe(folder, kind, **changes):
    return load_recipe(write_recipe(folder, kind), **changes)


def brief_default_recipe(monkeypatch):
    """One epoch from random weights: a test is short, and downloads nothing."""
    brief = {"epochs": 1, "size": 64, "network": {"pretrained": False}}
    monkeypatch.setattr(choosing, "load_recipe", lambda name, **keys: load_recipe(name, **keys | brief))
