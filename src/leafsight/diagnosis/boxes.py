"""From a detection head's raw outputs to distinct boxes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_OVERLAP = 0.5


@dataclass(frozen=True, slots=True)
class FoundBox:
    corners: tuple[float, float, float, float]  # x1, y1, x2, y2 as shares (0 to 1) of the photo
    score: float
    label: int  # the column of `box_scores`


def find_boxes(
    outputs: Mapping[str, NDArray[np.float32]], min_score: float, limit: int = 100
) -> list[FoundBox]:
    """The best boxes first, inside the photo, with overlaps suppressed within each label.

    `outputs` holds one photo's `boxes` [1, anchors, 4] and `box_scores` [1, anchors, labels].
    """
    corners = outputs["boxes"][0].clip(0, 1)
    scores, labels = outputs["box_scores"][0].max(axis=1), outputs["box_scores"][0].argmax(axis=1)
    areas = (corners[:, 2:] - corners[:, :2]).clip(0).prod(axis=1)
    waiting = np.flatnonzero((scores >= min_score) & (areas > 0))
    waiting = waiting[np.argsort(-scores[waiting], kind="stable")]
    found: list[FoundBox] = []
    while waiting.size and len(found) < limit:
        best, rest = waiting[0], waiting[1:]
        found.append(FoundBox(tuple(corners[best].tolist()), float(scores[best]), int(labels[best])))
        starts = np.maximum(corners[rest, :2], corners[best, :2])
        ends = np.minimum(corners[rest, 2:], corners[best, 2:])
        shared = (ends - starts).clip(0).prod(axis=1)
        overlaps = shared / (areas[rest] + areas[best] - shared)
        waiting = rest[(overlaps <= MAX_OVERLAP) | (labels[rest] != labels[best])]
    return found
