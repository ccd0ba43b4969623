from pathlib import Path

import numpy as np

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.evaluation.refitting import Labelled, lab_only, refit

COUNT = 600
IS_FIELD = np.arange(COUNT) % 2 == 0
NEITHER, SECOND = np.array([False, False]), np.array([False, True])


def photos(seed, embedding_tells):
    """Two weak scores, and then an embedding that tells the label, or only seems to."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=COUNT)
    scores = np.eye(2)[labels] + random.normal(size=(COUNT, 2))
    embedding = 4 * (labels if embedding_tells else 1 - labels)[:, None] + random.normal(size=(COUNT, 3))
    return Labelled(np.hstack([scores, embedding], dtype=np.float32), labels, IS_FIELD)


def lab_biased(seed, second_in_field):
    """Good scores that undersell the second condition in the field, and an embedding of the setting alone."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=COUNT) * (second_in_field | ~IS_FIELD)
    scores = 2 * np.eye(2)[labels] - np.outer(IS_FIELD, [0, 3]) + random.normal(0, 0.4, (COUNT, 2))
    return Labelled(np.column_stack([scores, 4 * IS_FIELD]).astype(np.float32), labels, IS_FIELD)


def refitted(train, val, is_lab_only=NEITHER, is_sick=SECOND):
    rows = refit(train, val, np.zeros((COUNT, 2), np.float32), is_lab_only, is_sick)
    logits = val.features[:, :2] + val.features @ rows[:, :-1].T + rows[:, -1]
    return rows, logits.argmax(axis=1) == val.labels


def test_a_refit_that_holds_on_validation_is_taken():
    assert refitted(photos(0, True), photos(1, True))[1].mean() > 0.98


def test_a_refit_that_misleads_is_not():
    assert not refitted(photos(0, True), photos(1, False))[0].any()


def test_a_lab_only_disease_is_lifted_in_the_field_and_lab_only_health_is_not():
    train, val = lab_biased(0, False), lab_biased(1, True)
    unseen = IS_FIELD & (val.labels == 1)
    as_disease = refitted(train, val, SECOND)[1][unseen].mean()
    as_health = refitted(train, val, SECOND, is_sick=~SECOND)[1][unseen].mean()
    assert as_disease > max(0.8, as_health + 0.1)


def test_two_field_photos_leave_a_condition_lab_only():
    rot, rust = Condition("apple", "black rot"), Condition("apple", "rust")
    settings = [(rot, "lab")] * 9 + [(rot, "field")] * 2 + [(rust, "field")] * 3
    train = [Sample(Path("a.jpg"), condition, "train", "farm", setting) for condition, setting in settings]
    assert lab_only(train, [rot, rust]).tolist() == [True, False]
