import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.papers.results import Gap, paired_interval
from tests.tiny_runs import write_photos


def test_one_seed_gives_the_usual_interval_for_a_mean():
    differences = np.random.default_rng(0).normal(1, 2, (1, 400))
    margin = 1.96 * differences.std() / 20
    wanted = differences.mean() - margin, differences.mean() + margin
    assert paired_interval(differences, range(400)) == pytest.approx(wanted, abs=0.02)


def test_photos_of_one_leaf_count_once():
    differences = np.random.default_rng(0).normal(size=(1, 100))
    repeated = paired_interval(differences.repeat(5, axis=1), np.arange(100).repeat(5))
    assert repeated == pytest.approx(paired_interval(differences, range(100)))


def test_seeds_that_disagree_widen_the_interval():
    assert paired_interval(np.array([[1.0] * 50, [-1.0] * 50]), range(50)) == (-1, 1)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((1, 4), "holds"),
        ((1, 2), "smaller than claimed"),
        ((-1, 2), "does not hold"),
        ((-2, -1), "reversed"),
        ((-1, 4), "too small to tell"),
    ],
)
def test_verdicts_on_a_claim_of_three_points(interval, verdict, sign):
    assert Gap([0], *sorted(sign * end for end in interval)).verdict(sign * 3) == verdict


def test_a_study_trains_its_rows_once_and_prints_their_tables(tmp_path):
    skipped = ["multi-scale", "attention", "two-heads", "efficientnet-b4", "resnet-50", "vit-b-16"]
    photos = write_photos(tmp_path / "photos")
    shutil.copytree(photos / "val", photos / "test")
    command = [sys.executable, "-m", "benchmarks.papers.ms_han", photos]
    command += ["--output", tmp_path / "study", "--size=32", "--epochs=1", "--batch-size=8", "--seeds=1"]
    command += [f"--skip={row}" for row in skipped]
    first, again = (
        subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stderr.count("finished") == 2
    assert "finished" not in again.stderr
    assert first.stdout == again.stdout
    assert "| ResNet-18 | none | 11.2 | 1 |" in first.stdout
    assert "| MS-HAN over ResNet-50 | a gain | not run |" in first.stdout
