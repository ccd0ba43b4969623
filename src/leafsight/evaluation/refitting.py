"""Refits a network's last layer on plain photos, after it has learnt from heavily varied ones."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.evaluation.calibration import Mask, fit_temperature
from leafsight.evaluation.regression import Rows, fit_correction

PENALTIES = (3000.0, 1000.0, 300.0, 100.0, 30.0)
LIFTS = np.arange(0, 4.1, 0.25).tolist()
LEAST_FIELD_PHOTOS = 3
PROBE_PENALTY = 100.0


def corrections(features: Rows, labels: NDArray[np.int64], offsets: Rows) -> list[Rows]:
    """Weights, with the bias last, to add to the scores: none, and then ever bolder ones.

    `features` begin with the scores. `offsets` were added to them in training, and are here too.
    """
    count = offsets.shape[1]
    problem = features, features[:, :count] + offsets, np.eye(count, dtype=np.float32)[labels]
    weights = np.ones(len(labels), np.float32)
    fitted = [fit_correction(*problem, weights, np.arange(count), penalty) for penalty in PENALTIES]
    return [np.zeros_like(fitted[0]), *fitted]


def lab_only(train: Sequence[Sample], conditions: Sequence[Condition]) -> Mask:
    in_field = Counter(sample.condition for sample in train if sample.setting != "lab")
    return np.array([in_field[condition] < LEAST_FIELD_PHOTOS for condition in conditions])


def field_lift(features: Rows, is_field: Mask, lifted: Mask) -> Rows:
    """Weights that add 1 to each `lifted` condition's score on a field photo, and 0 on a lab photo.

    A condition that was only ever seen in the lab scores too low in the field, and rightly in the lab.
    """
    centre = features.mean(axis=0)
    inputs = (features - centre).astype(np.float64)
    ridge = inputs.T @ inputs + PROBE_PENALTY * np.eye(len(centre))
    probe = np.linalg.solve(ridge, inputs.T @ (is_field - is_field.mean()))
    return np.outer(lifted, [*probe, is_field.mean() - probe @ centre]).astype(np.float32)


def best_correction(
    candidates: Sequence[Rows], features: Rows, truth: NDArray[np.int64], is_field: Mask
) -> Rows:
    """The one that validation photos find least surprising, with lab and field photos counting half each."""

    def surprise(rows: Rows) -> float:
        logits = features[:, : len(rows)] + features @ rows[:, :-1].T + rows[:, -1]
        losses = -log_softmax(logits / fit_temperature(logits, truth), axis=1)[np.arange(len(truth)), truth]
        return float(np.mean([losses[kind].mean() for kind in (is_field, ~is_field) if kind.any()]))

    return min(candidates, key=surprise)
