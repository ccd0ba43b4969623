"""What no program on these libraries can beat: decoding alone, and the network alone, on all cores."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

from leafsight.modelfile.session import open_model
from leafsight.photos.threads import core_count, in_order


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def decoding_seconds(photos: Sequence[Path], side: int) -> float:
    """A photo's share of the time that bare Pillow takes, at the smallest scale that covers `side`."""
    pillow_heif.register_heif_opener(thumbnails=False)

    def decode(photo: Path) -> None:
        with Image.open(photo) as image:
            image.draft(None, (side, side))
            image.decodermaxblock = 1 << 20
            image.load()

    return _seconds_each(decode, photos)


def network_seconds(model: Path, calls_a_core: int = 20) -> float:
    """A photo's share of the time that bare ONNX Runtime takes."""
    session, metadata = open_model(model)
    pixels = np.random.default_rng(0).integers(0, 256, (1, metadata.size, metadata.size, 3), np.uint8)
    feeds = [{"pixels": pixels}] * calls_a_core * core_count()
    return min(_seconds_each(lambda feed: session.run(None, feed), feeds) for _ in range(2))


def _seconds_each[T](work: Callable[[T], object], items: Iterable[T]) -> float:
    started = time.perf_counter()
    count = sum(1 for _ in in_order(work, items))
    return (time.perf_counter() - started) / count
