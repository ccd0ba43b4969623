"""Photos that repeat another: frames of a burst, and copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import hypot

import numpy as np
from PIL import Image

from leafsight.datasets.fingerprints import Fingerprint, are_twins, fingerprint, picture_of
from leafsight.datasets.linking import Links
from leafsight.datasets.twins import find_twins
from leafsight.survey.geography import offset
from leafsight.survey.observation import Observation

BURST_SECONDS = 10
BURST_METRES = 25  # a phone's position wanders while it stands still
# In so short a time nobody reaches another plant, so frames are lined up before they are compared.
SHAKE_SECONDS = 3
FRAMES_BACK = 3
ALIGNED_SIDE = 96
MOST_SHAKE = 14  # pixels of ALIGNED_SIDE


def find_repeats(photos: Sequence[Observation]) -> dict[int, int]:
    """For each leaf photo that repeats another in its plot, the index of the one that counts."""
    plots = defaultdict(list)
    for index, photo in enumerate(photos):
        if photo.is_leaf:
            plots[photo.plot].append(index)
    repeats: dict[int, int] = {}
    for indices in plots.values():
        plot = [photos[index] for index in indices]
        for members in Links(len(plot), [*_bursts(plot), *_undated_copies(plot)]).sets():
            twins = sorted(indices[member] for member in members)
            kept = max(twins, key=lambda index: _worth(photos[index]))
            repeats |= {index: kept for index in twins if index != kept}
    return repeats


def _worth(photo: Observation) -> tuple[bool, bool, bool, float]:
    """One frame that clearly shows a disease outweighs any number that do not."""
    diagnosed = photo.verdict.status == "diagnosed"
    return photo.is_sick, diagnosed, photo.taken is not None, photo.verdict.confidence or 0


def _bursts(photos: Sequence[Observation]) -> Iterator[tuple[int, int]]:
    dated = sorted((photo.taken, index) for index, photo in enumerate(photos) if photo.taken)
    for count, (taken, index) in enumerate(dated):
        for before, other in reversed(dated[max(count - FRAMES_BACK, 0) : count]):
            if _one_burst(photos[other], photos[index], (taken - before).total_seconds()):
                yield other, index
                break


def _undated_copies(photos: Sequence[Observation]) -> Iterator[tuple[int, int]]:
    if not all(photo.taken for photo in photos):
        for one, other in find_twins([photo.fingerprint for photo in photos]):
            if not (photos[one].taken and photos[other].taken) and _near(photos[one], photos[other]):
                yield one, other


def _one_burst(one: Observation, other: Observation, seconds: float) -> bool:
    if seconds > BURST_SECONDS or not _near(one, other):
        return False
    marks = one.fingerprint, other.fingerprint
    return are_twins(*marks) or (seconds <= SHAKE_SECONDS and are_twins(*_lined_up(*marks)))


def _near(one: Observation, other: Observation) -> bool:
    return (
        not (one.position and other.position) or hypot(*offset(one.position, other.position)) <= BURST_METRES
    )


def _lined_up(first: Fingerprint, second: Fingerprint) -> tuple[Fingerprint, Fingerprint]:
    """Fingerprints of what two frames share, once the hand's shift between them is undone."""
    one, other = (
        picture_of(mark).resize((ALIGNED_SIDE,) * 2, Image.Resampling.BICUBIC) for mark in (first, second)
    )
    waves = [np.fft.rfft2(np.gradient(np.asarray(each.convert("L"), np.float32))) for each in (one, other)]
    match = np.fft.irfft2((waves[0] * waves[1].conj()).sum(axis=0))
    shifts = np.arange(-MOST_SHAKE, MOST_SHAKE + 1)
    row, column = divmod(int(match[np.ix_(shifts, shifts)].argmax()), len(shifts))
    down, across = row - MOST_SHAKE, column - MOST_SHAKE

    def shared(image: Image.Image, x: int, y: int) -> Fingerprint:
        return fingerprint(
            image.crop((max(x, 0), max(y, 0), ALIGNED_SIDE + min(x, 0), ALIGNED_SIDE + min(y, 0)))
        )

    return shared(one, across, down), shared(other, -across, -down)
