"""The photos of a lesson, and what the model's body sees in them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leafsight.conditions.condition import Condition
from leafsight.datasets.checks import Track, quick_check, unseen
from leafsight.datasets.fingerprints import MIN_SIDE, Fingerprint, fingerprint
from leafsight.datasets.sample import Dataset, Sample
from leafsight.diagnosis.model import Model
from leafsight.diagnosis.reading import Reading
from leafsight.errors import DataError
from leafsight.evaluation.regression import Rows
from leafsight.evaluation.selection import photo_digest
from leafsight.photos.loading import load_photo
from leafsight.photos.preprocessing import prepare
from leafsight.photos.threads import in_order

LEAST_PHOTOS = 5
# A small lesson is also seen turned and mirrored, until it has about this many views in all.
WANTED_VIEWS = 180
MOST_VIEWS = 4


@dataclass(frozen=True, slots=True)
class Example:
    sample: Sample
    reading: Reading
    views: Rows  # features of the photo as it is, and then turned
    fingerprint: Fingerprint
    digest: str


def choose_photos(listed: Dataset, track: Track = unseen) -> tuple[Dataset, dict[Condition, int]]:
    """The photos to learn from, and the conditions that have too few, with their counts."""
    # With every split given, the checks deal out none, and a test photo's twins and group join it.
    given = [
        replace(s, split="test" if s.split == "test" else "train", split_given=True) for s in listed.samples
    ]
    checked = quick_check(Dataset(tuple(given), listed.problems), track=track)
    usable = [sample for sample in checked.samples if sample.split != "test"]
    if not usable:
        raise DataError("The data has only test photos, and those are never learnt from.")
    counts = Counter(sample.condition for sample in usable)
    too_few = {each: counts[each] for each in listed.conditions if counts[each] < LEAST_PHOTOS}
    samples = tuple(sample for sample in usable if sample.condition not in too_few)
    if not samples:
        found = "; ".join(f"{condition} has {count}" for condition, count in too_few.items())
        raise DataError(f"Nothing to teach: a condition needs {LEAST_PHOTOS} photos, and {found}.")
    return replace(checked, samples=samples), too_few


def view_count(photos: int) -> int:
    return max(1, min(MOST_VIEWS, WANTED_VIEWS // photos))


def read_examples(
    model: Model, samples: Sequence[Sample], views: int, track: Track = unseen
) -> list[Example]:
    size = model.metadata.size

    def read(sample: Sample) -> Example:
        photo = load_photo(sample.path, size)
        pixels = prepare(photo.image, size)
        turned = [pixels, pixels[::-1], np.rot90(pixels), pixels[::-1, ::-1].swapaxes(0, 1)][:views]
        readings = [model.read_pixels(np.ascontiguousarray(view), photo.size) for view in turned]
        return Example(
            sample,
            replace(readings[0], evidence=np.empty(0, np.float32)),  # most of a reading's size
            np.array([reading.features for reading in readings]),
            fingerprint(photo.image if size >= MIN_SIDE else load_photo(sample.path, MIN_SIDE).image),
            photo_digest(sample.path),
        )

    return list(track(in_order(read, samples, model.threads), "Reading photos", len(samples)))
