"""Fits a model's temperature and thresholds on validation photos.

Each threshold must hold for every source that has enough photos, so that many easy lab photos cannot
hide a hard farm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.diagnosis.reading import Reading
from leafsight.diagnosis.verdict import leaf_probability, probabilities
from leafsight.modelfile.metadata import Calibration

ENOUGH_PHOTOS = 100
RIGHT_WHEN_ANSWERED, RIGHT_IN_EVERY_SOURCE = 0.91, 0.85
SICK_CALLED_HEALTHY = 0.02
LEAVES_REFUSED = 0.002
CROP_UNFAMILIAR = 0.03
CONDITION_UNFAMILIAR = 0.15
# Floors, since a small or easy validation set shows too few mistakes to set a threshold by.
LEAST_CONFIDENCE, MOST_CONFIDENCE = 0.6, 0.98

type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Scored:
    """Photos that the model did not learn from, a row each."""

    samples: Sequence[Sample]
    logits: NDArray[np.float32]
    familiarity: NDArray[np.float32]
    leaf_probability: NDArray[np.float64]

    @classmethod
    def of(cls, samples: Sequence[Sample], readings: Sequence[Reading]) -> Scored:
        return cls(
            samples,
            np.array([reading.logits for reading in readings]),
            np.array([reading.familiarity for reading in readings]),
            np.array([leaf_probability(reading) for reading in readings]),
        )


def calibrate(
    scored: Scored, conditions: Sequence[Condition], unfamiliar: float = CONDITION_UNFAMILIAR
) -> Calibration:
    """Every sample's condition must be among `conditions`.

    `unfamiliar` is the share of right answers to give up, so that unknown diseases go unanswered.
    """
    truth = np.array([conditions.index(sample.condition) for sample in scored.samples])
    is_field = np.array([sample.setting != "lab" for sample in scored.samples])
    typical = is_field if is_field.sum() >= ENOUGH_PHOTOS else np.ones_like(is_field)
    temperature = fit_temperature(scored.logits[typical], truth[typical])
    shares = probabilities(scored.logits, temperature)
    named, confidence = shares.argmax(axis=1), shares.max(axis=1)
    right, sources = named == truth, _large_sources(scored.samples)

    nearest = scored.familiarity[np.arange(len(named)), named]
    usual = [source & right for source in sources if (source & right).any()]
    min_familiarity = min((_low(nearest[rows], unfamiliar) for rows in usual), default=-1.0)
    min_crop_familiarity = min((_low(nearest[rows], CROP_UNFAMILIAR) for rows in usual), default=-1.0)
    crops = [condition.crop for condition in conditions]
    answerable = (nearest >= min_familiarity) & np.array([crops.count(crop) > 1 for crop in crops])[named]
    is_healthy = np.array([condition.is_healthy for condition in conditions])

    def is_safe_for_health(least: float) -> bool:
        missed = answerable & is_healthy[named] & (confidence >= least) & ~is_healthy[truth]
        return all(missed[s].sum() <= SICK_CALLED_HEALTHY * (s & ~is_healthy[truth]).sum() for s in sources)

    steps = np.arange(LEAST_CONFIDENCE, MOST_CONFIDENCE, 0.01).round(2).tolist()
    for_health = next(filter(is_safe_for_health, steps), MOST_CONFIDENCE)

    def healthy_least(least: float) -> float:
        """Health is allowed three quarters of a disease's doubt, at most."""
        return min(max(for_health, round(1 - 0.75 * (1 - least), 4)), MOST_CONFIDENCE)

    def is_precise(least: float) -> bool:
        answered = answerable & (confidence >= np.where(is_healthy[named], healthy_least(least), least))
        bars = [(answered, RIGHT_WHEN_ANSWERED), *((s & answered, RIGHT_IN_EVERY_SOURCE) for s in sources)]
        return all(right[rows].sum() >= bar * rows.sum() for rows, bar in bars)

    min_confidence = next(filter(is_precise, steps), MOST_CONFIDENCE)
    return Calibration(
        temperature=temperature,
        min_leaf_probability=_leaf_gate(scored.leaf_probability),
        min_crop_familiarity=min_crop_familiarity,
        min_familiarity=min_familiarity,
        min_confidence=min_confidence,
        min_healthy_confidence=healthy_least(min_confidence),
    )


def fit_temperature(logits: NDArray[np.float32], truth: NDArray[np.int64]) -> float:
    def surprise(log_temperature: float) -> float:
        chances = probabilities(logits, np.exp(log_temperature))[np.arange(len(truth)), truth]
        # The pull towards 1 keeps a few flawless photos from making every answer certain.
        return float(-np.log(chances.clip(1e-12)).sum() + 4 * log_temperature**2)

    return float(np.exp(minimize_scalar(surprise, bounds=(-2, 3), method="bounded").x))


def fit_leaves_weight(
    scored: Scored,
    leaf_logits: Mapping[int, NDArray[np.float32]],
    conditions: Sequence[Condition],
    temperature: float,
) -> float:
    """How much a photo's leaves, by the photo's row, should count beside the whole photo."""
    if len(leaf_logits) < ENOUGH_PHOTOS:
        return 0.0
    chances = []
    for row, logits in leaf_logits.items():
        views = probabilities(np.vstack([scored.logits[row], logits]), temperature)
        whole, *leaves = views[:, conditions.index(scored.samples[row].condition)]
        chances.append((whole, np.mean(leaves)))
    weights = np.linspace(0, 1, 11)
    return float(weights[np.log(np.array(chances) @ [1 - weights, weights] + 1e-12).sum(axis=0).argmax()])


def _leaf_gate(probabilities_of_leaves: NDArray[np.float64]) -> float:
    """Above a half only where the least leaf-like leaves would pass with ten times their doubt."""
    least = float(np.quantile(probabilities_of_leaves, LEAVES_REFUSED))
    return min(max(0.5, 1 - 10 * (1 - least)), least, 0.95)


def _large_sources(samples: Sequence[Sample]) -> list[Mask]:
    """All the photos, and then those of each source that is large enough to judge alone."""
    names = np.array([sample.source for sample in samples])
    sources = (names == name for name in np.unique(names))
    return [np.ones(len(names), bool), *(rows for rows in sources if rows.sum() >= ENOUGH_PHOTOS)]


def _low(values: NDArray[np.float32], share: float) -> float:
    return float(np.quantile(values, share, method="lower").clip(-1, 0.99))
