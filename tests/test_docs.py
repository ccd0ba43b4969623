"""The manual's `leafsight` commands and Python examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import uvicorn
from typer.testing import CliRunner

import leafsight
from leafsight.cli.app import build_app
from leafsight.training.recipe import forerunners, load_recipe
from tests.tiny_runs import brief_default_recipe, write_photos

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
TESTED_ELSEWHERE = {"beans-guide.md", "model-file.md"}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def templates(page):
    """The calls in `text` blocks, which name the reader's own files or take hours."""
    code = "".join(code for language, code in blocks(page) if language == "text")
    lines = re.findall(r"^(?:torchrun .* -m )?leafsight (\w+(?: .*)?)$", code, re.M)
    return [shlex.split(line, comments=True) for line in lines]


def examples():
    for page in PAGES:
        for language, code in blocks(page) if page.name not in TESTED_ELSEWHERE else ():
            if language == "python":
                yield pytest.param(["-c", code], id=f"{page.name}: Python")
            for command in re.findall(r"^(?:uv run )?(leafsight .*)", code, re.M) if language == "sh" else ():
                yield pytest.param(["-m", *shlex.split(command)], id=f"{page.name}: {command}")


@pytest.mark.parametrize("arguments", list(examples()))
def test_an_example_runs(arguments, data, tmp_path):
    shutil.copy(min(data.glob("plantvillage/val/Tomato___Late_blight/*")), tmp_path / "my-leaf.jpg")
    arguments = [argument.replace("$LEAFSIGHT_DATA", str(data.resolve())) for argument in arguments]
    result = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout


@pytest.mark.parametrize("name", ["teaching.md", "training.md", "web-app.md"])
def test_a_pages_calls_run_in_order_on_a_readers_photos(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brief_default_recipe(monkeypatch)
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, sockets: None)
    photos = write_photos(tmp_path / "my-photos")
    shutil.copytree(photos / "train", "leafsight-corrections")
    shutil.copy(min(photos.rglob("*.png")), "my-leaf.jpg")
    for call in dict.fromkeys(map(tuple, templates(CHECKOUT / "docs" / name))):
        free_port = ["--port", "0"] if call[0] == "serve" else []
        result = CliRunner().invoke(build_app(call[0]), [*call, *free_port], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
    models = list(tmp_path.rglob("*.onnx"))
    assert models
    assert all("tomato" in leafsight.load(model).metadata.crops for model in models)


@pytest.mark.parametrize("name", ["models.md", "msvit.md"])
def test_calls_that_take_hours_name_real_options_recipes_and_data(name, data):
    calls = templates(CHECKOUT / "docs" / name)
    assert calls
    for command, *arguments in calls:
        arguments = [each.replace("$LEAFSIGHT_DATA", str(data)) for each in arguments]
        given = typer.main.get_command(build_app(command)).commands[command].make_context(command, arguments)
        assert all(Path(path).exists() for path in given.params["data"])
        if command == "train":
            assert all(map(load_recipe, forerunners(load_recipe(given.params["recipe"]))))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
