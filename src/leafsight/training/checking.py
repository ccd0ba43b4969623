"""Runs a new model file on validation photos, to compare it with its network and to fit its thresholds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.diagnosis.leaves import FoundLeaf, cut_leaves
from leafsight.diagnosis.model import Model
from leafsight.evaluation.calibration import Scored, calibrate, fit_leaves_weight
from leafsight.evaluation.detection import Sighting, measure_boxes, sight_boxes
from leafsight.modelfile.metadata import Measurement
from leafsight.photos.loading import load_photo
from leafsight.photos.threads import in_order
from leafsight.training.batches import LEAST_BOX_SIDE

MOST_POINTS_LOST = 0.5
MOST_DISAGREEMENT = 0.02


@dataclass(frozen=True)
class Check:
    measure: str
    photos: int
    network_score: float
    file_score: float
    disagreements: int | None
    fitted: Mapping[str, object]  # keys of the file's metadata

    def __str__(self) -> str:
        scores = f"{self.measure} {self.file_score:.1%}, against the float network's {self.network_score:.1%}"
        differing = "" if self.disagreements is None else f"; they differ on {self.disagreements}"
        return f"{scores}, on {self.photos:,} validation photos{differing}"

    @property
    def passes(self) -> bool:
        lost = round(100 * (self.network_score - self.file_score), 6)
        return lost <= MOST_POINTS_LOST and (self.disagreements or 0) <= MOST_DISAGREEMENT * self.photos


def check_names(file: Path, val: Sequence[Sample], expected: NDArray[np.int64]) -> Check:
    """`expected` is the float network's first choice for each photo."""
    model = Model(file)
    conditions = model.metadata.conditions
    scored = Scored.of(val, list(in_order(lambda sample: model.read(sample.path), val)))
    limits = calibrate(scored, conditions)
    leaf_logits = enumerate(in_order(lambda sample: _leaf_logits(model, sample), val))
    boxed = {row: logits for row, logits in leaf_logits if len(logits)}
    weight = fit_leaves_weight(scored, boxed, conditions, limits.temperature)
    named = scored.logits.argmax(axis=1)
    truth = np.array([conditions.index(sample.condition) for sample in val])
    fitted = {
        "calibration": limits.model_copy(update={"leaves_weight": weight}),
        "measurements": _measurements(val, named == truth),
    }
    scores = float((expected == truth).mean()), float((named == truth).mean())
    return Check("top-1", len(truth), *scores, int((named != expected).sum()), fitted)


def check_boxes(
    file: Path,
    val: Sequence[Sample],
    expected: Sequence[Mapping[str, NDArray[np.float32]]],
    conditions: Sequence[Condition],
) -> Check:
    """`expected` is the float network's outputs for each photo."""
    found = measure_boxes(*sight_boxes(file, val))
    pairs = zip(val, expected, strict=True)
    sightings = [Sighting.of(sample.boxes, outputs) for sample, outputs in pairs if sample.boxes]
    scores = measure_boxes(sightings, conditions).ap50, found.ap50
    return Check("AP@50", found.photos, *scores, None, {"min_box_score": found.best_min_score})


def _leaf_logits(model: Model, sample: Sample) -> NDArray[np.float32]:
    """The logits of each of a photo's large boxes."""
    boxes = [box for box in sample.boxes if min(box.x2 - box.x1, box.y2 - box.y1) >= LEAST_BOX_SIDE]
    if not boxes:
        return np.zeros(0, np.float32)
    size = model.metadata.size
    photo = load_photo(sample.path, size)
    leaves = [FoundLeaf.within(photo, (box.x1, box.y1, box.x2, box.y2), 1.0) for box in boxes]
    views = cut_leaves(sample.path, photo, leaves, size)
    return np.array([model.read_pixels(pixels, photo.size).logits for pixels in views])


def _measurements(samples: Sequence[Sample], right: NDArray[np.bool_]) -> tuple[Measurement, ...]:
    photos = Counter(sample.source for sample in samples)
    hits = Counter(sample.source for sample, is_right in zip(samples, right, strict=True) if is_right)
    return tuple(
        Measurement(data=f"{name} val", right=hits[name], photos=photos[name]) for name in sorted(photos)
    )
