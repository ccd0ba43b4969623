"""A head's memory: adding to it, and rehearsing it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from leafsight.evaluation.regression import Rows
from leafsight.modelfile.memory import REMEMBERED_PER_CONDITION, choose_memory

MOST_REMEMBERED = 2 * REMEMBERED_PER_CONDITION
MOST_COMPARED = 500
BLENDS = 48
SHRINKAGE = 10


def extended(memory: Rows, taught: Mapping[int, Rows], conditions: int) -> Rows:
    """`memory` with the `taught` features of some conditions, by number. It grows before it forgets."""
    kept = [_distinct(rows) for rows in memory] + [memory[0, :0]] * (conditions - len(memory))
    for number, rows in taught.items():
        some = rows[:: -(-len(rows) // MOST_COMPARED)]
        # New photos lie nearer to the average of a few photos than to any one of them.
        added = [rows.mean(axis=0, keepdims=True), choose_memory(some, REMEMBERED_PER_CONDITION - 1)]
        joined = _distinct(np.vstack([kept[number], *added]).astype(np.float16).astype(np.float32))
        kept[number] = choose_memory(joined, min(len(joined), max(MOST_REMEMBERED, memory.shape[1])))
    length = max(map(len, kept))
    return np.stack([np.resize(rows, (length, rows.shape[1])) for rows in kept])


def rehearsal(memory: Rows, crops: NDArray[np.intp]) -> Rows:
    """For each condition, its remembered features and then blends of them with others.

    The memory holds typical training photos, of which the model is too sure. Blends stand in for the
    doubtful photos that it meets in use, which a new lesson would otherwise claim.
    """
    random = np.random.default_rng(0)
    count, remembered, _ = memory.shape
    own = memory[np.arange(count)[:, None], random.integers(remembered, size=(count, BLENDS))]
    kin = np.array([random.choice(np.flatnonzero(crops == crop), BLENDS) for crop in crops])
    partners = np.where(random.random(kin.shape) < 0.5, kin, random.integers(count, size=kin.shape))
    others = memory[partners, random.integers(remembered, size=kin.shape)]
    blends = own + random.uniform(0, 0.5, (*kin.shape, 1)) * (others - own)
    return np.concatenate([memory, blends], axis=1, dtype=np.float32)


def whitening(memory: Rows) -> Rows:
    """A matrix that plays down the ways in which photos of one condition differ, such as light and ground.

    A few photos cannot show those, but the memory can. Features times it have a total variance of one.
    """
    rows = np.concatenate(memory)
    spread = rows.std(axis=0)
    scale = 1 / (spread + 0.1 * spread.mean() + 1e-6)
    departures = np.concatenate(memory - memory.mean(axis=1, keepdims=True)) * scale
    variances, axes = np.linalg.eigh(departures.T @ departures)
    matrix = scale[:, None] * axes / np.sqrt(variances.clip(0) + SHRINKAGE * variances.mean() + 1e-6)
    return np.asarray(matrix / np.sqrt((rows @ matrix).var(axis=0).sum() + 1e-12), np.float32)


def _distinct(rows: Rows) -> Rows:
    return np.array(list({row.tobytes(): row for row in rows}.values()))
