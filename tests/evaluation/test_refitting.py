from pathlib import Path

import numpy as np
import pytest

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.evaluation.refitting import best_correction, corrections, field_lift, lab_only


def photos(seed, embedding_tells):
    """Two weak scores, and then an embedding that tells the label, or only seems to."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=600)
    scores = np.eye(2)[labels] + random.normal(size=(600, 2))
    embedding = 4 * (labels if embedding_tells else 1 - labels)[:, None] + random.normal(size=(600, 3))
    return np.hstack([scores, embedding], dtype=np.float32), labels


def chosen(holds_on_validation):
    candidates = corrections(*photos(0, True), np.zeros((600, 2), np.float32))
    features, truth = photos(1, holds_on_validation)
    rows = best_correction(candidates, features, truth, np.arange(600) % 2 == 0)
    logits = features[:, :2] + features @ rows[:, :-1].T + rows[:, -1]
    return rows, (logits.argmax(axis=1) == truth).mean()


def test_a_refit_that_holds_on_validation_is_taken():
    assert chosen(True)[1] > 0.98


def test_a_refit_that_misleads_is_not():
    assert not chosen(False)[0].any()


def test_a_lift_raises_only_lab_only_conditions_and_only_in_the_field():
    rot, rust = Condition("apple", "black rot"), Condition("apple", "rust")
    settings = [(rot, "lab")] * 9 + [(rot, "field")] * 2 + [(rust, "field")] * 3
    train = [Sample(Path("a.jpg"), condition, "train", "farm", setting) for condition, setting in settings]
    features, is_field = photos(0, True)
    rows = field_lift(features, is_field == 1, lab_only(train, [rot, rust]))
    features, is_field = photos(1, True)
    added = features @ rows[:, :-1].T + rows[:, -1]
    assert added[is_field == 1].mean(axis=0) == pytest.approx([1, 0], abs=0.1)
    assert added[is_field == 0].mean(axis=0) == pytest.approx([0, 0], abs=0.1)
