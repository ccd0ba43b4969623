import shutil
import sys
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
from typer.testing import CliRunner

import leafsight
from leafsight.cli.app import build_app
from leafsight.training import choosing, exporting
from leafsight.training.checking import Check
from tests.tiny_models import BROWN, GREEN, RED, leaf_photo
from tests.tiny_runs import NETWORKS, VAL_PHOTOS, tiny_recipe, write_photos, write_recipe


def run(*arguments):
    return CliRunner().invoke(build_app(arguments[0]), list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("train") / "farm")


@pytest.fixture(scope="module")
def trained(farm):
    @cache
    def trained(kind):
        recipe = write_recipe(farm.parent, kind, epochs=20)
        result = run("train", farm, "--recipe", recipe, "--output", farm.parent / kind)
        assert result.exit_code == 0, result.stderr
        assert f"on {VAL_PHOTOS} validation photos" in result.stdout
        return farm.parent / kind

    return trained


def assert_knows_the_colours(path):
    model = leafsight.load(path)
    photos = [leaf_photo(colour, seed=999) for colour in (RED, GREEN, BROWN)]
    named = [(each.candidates[0].crop, each.candidates[0].disease) for each in model.diagnose_many(photos)]
    assert named == [("corn", "common rust"), ("tomato", "healthy"), ("tomato", "late blight")]
    assert np.ndim(model.diagnose(photos[2], explain=True).evidence) == 2


@pytest.mark.parametrize("kind", NETWORKS)
def test_training_ends_in_a_model_that_diagnoses_and_names_no_path(trained, farm, kind):
    path = trained(kind) / "model.onnx"
    assert_knows_the_colours(path)
    metadata = leafsight.load(path).metadata
    assert (metadata.name, len(metadata.history)) == (f"tiny-{kind}", 20)
    assert [(each.data, each.photos) for each in metadata.measurements] == [("farm val", VAL_PHOTOS)]
    for private in (farm.parent, Path(leafsight.__file__).parent, sys.prefix, "site-packages"):
        assert str(private).encode() not in path.read_bytes()


def test_export_writes_a_smaller_int8_file_from_photos_that_moved(trained, farm, tmp_path):
    folder, moved = trained("timm"), shutil.copytree(farm, tmp_path / "moved")
    result = run("export", folder, "--int8", "--data", moved, "--output", tmp_path / "small.onnx")
    assert (result.exit_code, "int8" in result.stdout) == (0, True)
    assert (tmp_path / "small.onnx").stat().st_size < (folder / "model.onnx").stat().st_size / 2
    assert b"site-packages" not in (tmp_path / "small.onnx").read_bytes()
    assert_knows_the_colours(tmp_path / "small.onnx")


def test_export_writes_float_and_keeps_it_when_a_later_file_is_unfaithful(trained, tmp_path, monkeypatch):
    folder, output = trained("ms-han"), tmp_path / "out.onnx"
    assert "float32" in run("export", folder, "--output", output).stdout
    assert_knows_the_colours(output)
    earlier = output.read_bytes()

    def spoilt(*arguments):
        model = onnx.load(output)
        kernels = {node.input[1] for node in model.graph.node if node.op_type == "Conv"}
        for tensor in model.graph.initializer:
            if tensor.name in kernels:  # every photo now looks the same
                tensor.CopyFrom(
                    onnx.numpy_helper.from_array(0 * onnx.numpy_helper.to_array(tensor), tensor.name)
                )
        return model

    monkeypatch.setattr(exporting, "trace", spoilt)
    result = run("export", folder, "--int8", "--output", output)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "was not kept" in result.stderr
    assert (output.read_bytes(), list(tmp_path.iterdir())) == (earlier, [output])


@pytest.mark.parametrize(
    ("right", "differing", "passes"), [(896, 20, True), (894, 6, False), (900, 21, False), (910, 10, True)]
)
def test_a_file_may_lose_half_a_point_and_differ_on_two_in_a_hundred(right, differing, passes):
    assert Check("top-1", 1000, 0.9, right / 1000, differing, {}).passes == passes


def test_with_no_recipe_one_is_chosen_and_a_resumed_run_keeps_it(farm, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "export_best", lambda *arguments: "")
    monkeypatch.setattr(choosing, "choose_recipe", lambda *given: tiny_recipe(tmp_path, "ms-han"))
    assert "Training tiny-ms-han" in run("train", farm, "--output", tmp_path / "run").stderr
    monkeypatch.setattr(choosing, "choose_recipe", lambda *given: tiny_recipe(tmp_path, "timm"))
    result = run("train", farm, "--output", tmp_path / "run", "--resume")
    assert (result.exit_code, "Training tiny-ms-han" in result.stderr) == (0, True)


def test_a_wrong_recipe_key_is_one_line_and_nothing_is_written(farm, tmp_path):
    recipe = write_recipe(tmp_path, "timm", extra="epochz = 3")
    result = run("train", farm, "--recipe", recipe, "--output", tmp_path / "run")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "unknown key epochz" in result.stderr
    assert not (tmp_path / "run").exists()


def test_weights_that_cannot_be_downloaded_are_one_line(farm, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    result = run("train", farm, "--output", tmp_path / "run")
    assert result.exit_code == 2
    assert "check your connection" in result.stderr.splitlines()[-1]


def test_export_needs_a_finished_run(tmp_path):
    result = run("export", tmp_path, "--output", tmp_path / "out.onnx")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "not a run folder" in result.stderr
