"""Telling whether two photos are one picture, though resized, re-encoded, mirrored or turned."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

type Fingerprint = bytes  # a small grey copy, then the mean red, green and blue

MIN_SIDE = 128  # decode photos at least this large

_MAX_TINT = 20  # grey levels between two mean colours, brightness aside
# Two different rice leaves on white paper can be 99% alike, so a plain picture must match more closely.
_PLAIN_TO_BUSY = (0.28, 0.5)
_MIN_LIKENESS = (0.996, 0.88)
_SIDE = 32
_FREQUENCIES = 16
_STEPS = np.arange(_FREQUENCIES)
_COSINES = np.cos(np.pi * np.outer(_STEPS, np.arange(_SIDE) + 0.5) / _SIDE).astype(np.float32)
# Coarse shapes dominate a photo, and any two leaves on one ground share them: stress the detail.
_WEIGHTS = np.hypot(*np.meshgrid(_STEPS, _STEPS)).astype(np.float32)
# Mirroring a picture negates its odd frequencies along that axis.
_SIGNS = np.array([np.ones(_FREQUENCIES), (-1.0) ** _STEPS], np.float32)


def fingerprint(image: Image.Image) -> Fingerprint:
    small = image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=3)
    return small.convert("L").tobytes() + small.reduce(_SIDE).tobytes()


def picture_of(mark: Fingerprint) -> Image.Image:
    return Image.frombytes("L", (_SIDE, _SIDE), mark).convert("RGB")


def are_twins(first: Fingerprint, second: Fingerprint) -> bool:
    if first == second:
        return True
    shift = [a - b for a, b in zip(first[-3:], second[-3:], strict=True)]
    if max(shift) - min(shift) > _MAX_TINT or (alike := likeness(first, second)) < min(_MIN_LIKENESS):
        return False
    return alike >= float(np.interp(min(_busyness(first), _busyness(second)), _PLAIN_TO_BUSY, _MIN_LIKENESS))


def likeness(first: Fingerprint, second: Fingerprint) -> float:
    """The correlation of two pictures' detail, in the best of the eight ways to lay one on the other."""
    one, other = spectrum(first), spectrum(second)
    return float((_SIGNS @ (one * np.stack([other, other.T])) @ _SIGNS.T).max())


def spectrum(mark: Fingerprint) -> NDArray[np.float32]:
    """The weighted cosine transform, of length one. A picture with no detail has zeros."""
    grey = _grey(mark)
    weighted: NDArray[np.float32] = _COSINES @ (grey - grey.mean()) @ _COSINES.T * _WEIGHTS
    return weighted / max(float(np.linalg.norm(weighted)), 1e-6)


def _busyness(mark: Fingerprint) -> float:
    """Near 1 where edges are everywhere, and near 0 for one shape on a plain ground."""
    edges = np.hypot(*np.gradient(_grey(mark)))
    return float(np.median(edges) / max(edges.mean(), 1e-6))


def _grey(mark: Fingerprint) -> NDArray[np.float32]:
    return np.frombuffer(mark, np.uint8, _SIDE * _SIDE).reshape(_SIDE, _SIDE).astype(np.float32)
