"""How many planted faults `leafsight audit` finds, and how its cost grows with the number of photos.

python -m benchmarks.audit faults [--data FOLDER] [--model NAME] [--seeds N]
python -m benchmarks.audit scale [--photos N]
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image, ImageEnhance

from benchmarks.common.data import data_folder
from benchmarks.common.made_data import TILE, make_mosaics, write_manifest
from benchmarks.common.processes import LEAFSIGHT, run_measured
from benchmarks.common.tables import machine, print_table
from leafsight.datasets.reading import list_dataset
from leafsight.datasets.sample import Sample
from leafsight.photos.loading import load_photo
from leafsight.reports.intervals import Rate

TWIN_SHARE, SWAP_SHARE = 0.1, 0.05
# Each is then saved as JPEG at a quality of 40 to 90.
COPIES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "re-encoded": lambda image: image,
    "halved": lambda image: image.resize((image.width // 2, image.height // 2)),
    "enlarged and stretched": lambda image: image.resize((image.width * 3, image.height * 2)),
    "mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "turned": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "brightened by a tenth": lambda image: ImageEnhance.Brightness(image).enhance(1.1),
}


def plant_and_audit(
    samples: list[Sample], seed: int, model: str, scratch: Path
) -> Iterator[tuple[str, bool]]:
    """Each thing counted, and whether the audit flagged it."""
    chance = random.Random(seed)
    samples = chance.sample(samples, len(samples))
    conditions = sorted({sample.condition for sample in samples})
    swapped, copied = samples[: int(len(samples) * SWAP_SHARE)], samples[-int(len(samples) * TWIN_SHARE) :]
    labels = {sample.path: sample.condition for sample in samples}
    for sample in swapped:
        # Another disease of the same crop, where there is one: the mistake that people make.
        others = [condition for condition in conditions if condition != sample.condition]
        labels[sample.path] = chance.choice([c for c in others if c.crop == sample.condition.crop] or others)
    rows = [(sample.path, labels[sample.path], sample.split) for sample in samples]
    planted = {}
    for number, sample in enumerate(copied):
        kind, copy = list(COPIES)[number % len(COPIES)], scratch / f"{number}.jpg"
        COPIES[kind](load_photo(sample.path).image).save(copy, quality=chance.randint(40, 90))
        rows.append((copy, sample.condition, "train" if sample.split == "test" else "test"))
        planted[str(copy)] = kind, str(sample.path)

    manifest = write_manifest(scratch / "planted.csv", rows)
    run_measured(*LEAFSIGHT, "audit", manifest, "--model", model, "--output", scratch)
    found = json.loads((scratch / "audit.json").read_text(encoding="utf-8"))
    twin_sets = [{photo["path"] for photo in twins["photos"]} for twins in found["twins"]]
    twins_of = {path: paths for paths in twin_sets for path in paths}
    doubted = {photo["path"] for photo in found["likely_wrong_labels"]}
    for copy, (kind, original) in planted.items():
        yield "planted twins", original in twins_of.get(copy, ())
        yield f"planted twins, {kind}", original in twins_of.get(copy, ())
    for sample in samples:
        path = str(sample.path)
        yield "photos called twins of another original", len(twins_of.get(path, set()) - planted.keys()) > 1
        yield (
            "untouched labels" if labels[sample.path] == sample.condition else "swapped labels",
            path in doubted,
        )


def faults(data: Path, model: str, seeds: int, photos: int | None) -> None:
    samples = list(list_dataset(data.resolve()).samples)
    samples = random.Random(0).sample(samples, min(photos or len(samples), len(samples)))
    counts: Counter[tuple[str, bool]] = Counter()
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as scratch:
            counts.update(plant_and_audit(samples, seed, model, Path(scratch)))
    rows = [
        (name, Rate(counts[name, True], counts[name, True] + counts[name, False]))
        for name in sorted({name for name, _ in counts})
    ]
    title = f"{data.name}: {len(samples):,} photos, {seeds} draws, model {Path(model).name}"
    print_table(["what", "flagged (95% interval)"], rows, title)


def scale(photos: int, model: str) -> None:
    def measure(scratch: Path) -> Iterator[list[object]]:
        rows = make_mosaics(scratch, photos)
        for options in (["--quick"], ["--model", model]):
            runs = {}
            for count in (photos // 10, photos):
                manifest = write_manifest(scratch / "listed.csv", rows[:count])
                run = runs[count] = run_measured(*LEAFSIGHT, "audit", manifest, *options, "--output", scratch)
                added = count - min(runs)
                growth = (run.peak_mb - runs[min(runs)].peak_mb) * 1000 / added if added else None
                yield [" ".join(options), f"{count:,}", run.seconds, run.peak_mb, growth]

    with tempfile.TemporaryDirectory() as scratch:
        header = ["audit", "photos", "seconds", "peak MB", "KB for each added photo"]
        print_table(header, measure(Path(scratch)), f"{2 * TILE} px photos; {machine()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=["faults", "scale"])
    parser.add_argument("--data", type=Path, help="faults: the data set (default: beans)")
    parser.add_argument("--model", default="field")
    parser.add_argument("--photos", type=int, help="default: all for faults, 100,000 for scale")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if options.table == "faults":
        faults(options.data or data_folder() / "beans", options.model, options.seeds, options.photos)
    else:
        scale(options.photos or 100_000, options.model)


if __name__ == "__main__":
    main()
