"""Runs the commands of docs/beans-guide.md as written, on a few of the bean photos."""

import csv
import re
import shlex
import shutil
from pathlib import Path

from typer.testing import CliRunner

import leafsight
from leafsight.cli.app import build_app
from tests.tiny_runs import brief_default_recipe

GUIDE = (Path(__file__).parents[2] / "docs/beans-guide.md").read_text(encoding="utf-8")
PHOTOS_A_CLASS = {"train": 6, "val": 10, "test": 6}


def test_the_guide_leads_to_working_models(data, tmp_path, monkeypatch):
    for folder in (data / "beans").glob("*/*/"):
        (copy := tmp_path / folder.relative_to(data)).mkdir(parents=True)
        for photo in sorted(folder.iterdir())[: PHOTOS_A_CLASS[folder.parent.name]]:
            shutil.copy(photo, copy)
    monkeypatch.chdir(tmp_path)
    brief_default_recipe(monkeypatch)

    for line in "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)).splitlines():
        program, *call = shlex.split(line.replace("$LEAFSIGHT_DATA", "."))
        result = CliRunner().invoke(build_app(call[0]), call, catch_exceptions=False)
        assert (program, result.exit_code) == ("leafsight", 0), result.stderr

    assert Path("beans-audit/audit.html").exists()
    assert Path("beans-report/report.html").exists()
    rows = list(csv.DictReader(Path("rust.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (
        sum((row["status"], row["crop"], row["disease"]) == ("diagnosed", "bean", "rust") for row in rows)
        >= 2
    )
    assert leafsight.load("beans-run/model.onnx").metadata.crops == ["bean"]
