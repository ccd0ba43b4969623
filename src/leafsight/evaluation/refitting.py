"""Refits a network's last layer on plain photos, after it has learnt from heavily varied ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.evaluation.calibration import Mask, fit_temperature
from leafsight.evaluation.regression import Rows, fit_correction

PENALTIES = (3000.0, 1000.0, 300.0, 100.0, 30.0)
LIFTS = (0.0, 0.5, 1.0, 1.5, 2.0)
LEAST_FIELD_PHOTOS = 3


@dataclass(frozen=True)
class Labelled:
    features: Rows  # beginning with the network's scores
    labels: NDArray[np.int64]
    is_field: Mask


def lab_only(train: Sequence[Sample], conditions: Sequence[Condition]) -> Mask:
    in_field = Counter(sample.condition for sample in train if sample.setting != "lab")
    return np.array([in_field[condition] < LEAST_FIELD_PHOTOS for condition in conditions])


def refit(train: Labelled, val: Labelled, offsets: Rows, is_lab_only: Mask, is_sick: Mask) -> Rows:
    """Weights, with the bias last, to add to the scores. Training added `offsets` to those of `train`.

    No plain field photo shows a lab-only condition, so a fit to the labels would unlearn what pasted leaves
    and lesions taught. On field photos those conditions keep the network's share instead, with a lift for
    the diseases among them. `val` chooses the penalty, and then the lift.
    """
    count = len(is_sick)
    scores, weights = train.features[:, :count], np.ones(len(train.labels), np.float32)

    @cache
    def fitted(penalty: float, lift: float) -> Rows:
        kept = softmax(scores + lift * (is_lab_only & is_sick), axis=1) * np.outer(
            train.is_field, is_lab_only
        )
        targets = (kept + np.eye(count)[train.labels] * (1 - kept.sum(1, keepdims=True))).astype(np.float32)
        logits = scores + offsets * ~is_lab_only
        return fit_correction(train.features, logits, targets, weights, np.arange(count), penalty)

    penalty = min(PENALTIES, key=lambda penalty: _surprise(fitted(penalty, 0.0), val))
    lifted = [fitted(penalty, lift) for lift in (LIFTS if is_lab_only.any() else LIFTS[:1])]
    choices: list[Rows] = [np.zeros_like(lifted[0]), *lifted]
    return min(choices, key=lambda rows: _surprise(rows, val))


def _surprise(rows: Rows, val: Labelled) -> float:
    """The cross-entropy at the best temperature, with lab and field photos counting half each."""
    logits = val.features[:, : len(rows)] + val.features @ rows[:, :-1].T + rows[:, -1]
    log_shares = log_softmax(logits / fit_temperature(logits, val.labels), axis=1)
    losses = -log_shares[np.arange(len(logits)), val.labels]
    return float(np.mean([losses[kind].mean() for kind in (val.is_field, ~val.is_field) if kind.any()]))
