"""Average precision of models that draw boxes, with bootstrap intervals over photos."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import leafsight
from benchmarks.common.data import data_folder
from benchmarks.common.tables import machine, print_table
from leafsight.conditions.condition import Condition
from leafsight.datasets.reading import read_dataset
from leafsight.datasets.sample import SPLITS, Sample
from leafsight.diagnosis.boxes import FoundBox
from leafsight.diagnosis.leaves import MAX_LEAVES
from leafsight.diagnosis.verdict import probabilities
from leafsight.evaluation.detection import Sighting, measure_boxes, sight_boxes
from leafsight.modelfile.locating import FINDER, locate_model
from leafsight.modelfile.session import open_model, run_model
from leafsight.photos.loading import load_photo
from leafsight.photos.preprocessing import prepare
from leafsight.photos.threads import in_order

MIN_JUDGED_SCORE = 0.05
CONDITIONS_A_BOX = 3


def judged(sighting: Sighting, sample: Sample, model: leafsight.Model) -> Sighting:
    """A box scores, for a condition, the finder's score times the model's probability."""
    image, named = load_photo(sample.path).image, []
    for found in sighting.placed[:MAX_LEAVES]:
        if found.score >= MIN_JUDGED_SCORE:
            box = np.multiply(found.corners, image.size * 2).tolist()
            logits = model.read_pixels(prepare(image, model.metadata.size, box), image.size).logits
            chances = probabilities(logits, model.metadata.calibration.temperature)
            for label in np.argsort(-chances)[:CONDITIONS_A_BOX].tolist():
                named.append(FoundBox(found.corners, found.score * float(chances[label]), label))
    return replace(sighting, named=named)


def cells(sightings: Sequence[Sighting], conditions: Sequence[Condition], resamples: int) -> list[str]:
    whole = measure_boxes(sightings, conditions)
    draws = np.random.default_rng(0).integers(len(sightings), size=(resamples, len(sightings)))
    drawn = [measure_boxes([sightings[photo] for photo in draw], conditions) for draw in draws]

    def cell(measure: str) -> str:
        if getattr(whole, measure) is None:
            return ""
        low, high = 100 * np.percentile([getattr(each, measure) for each in drawn], [2.5, 97.5])
        return f"{100 * getattr(whole, measure):.1f} ({low:.1f} to {high:.1f})"

    return [cell(measure) for measure in ("ap50", "ap", "map50", "map")]


def milliseconds(model: Path) -> float:
    session, metadata = open_model(model)
    pixels = np.random.default_rng(0).integers(0, 256, (metadata.size, metadata.size, 3), np.uint8)
    times = []
    for _ in range(15):
        started = time.perf_counter()
        run_model(session, metadata, pixels)
        times.append(time.perf_counter() - started)
    return 1000 * float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[FINDER], help="names or files")
    parser.add_argument("--data", type=Path, help="photos with boxes; PlantDoc by default")
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--judge", help="a model that names the conditions in a plain finder's boxes")
    parser.add_argument("--photos", type=int, help="score only this many")
    parser.add_argument("--resamples", type=int, default=200)
    options = parser.parse_args()
    dataset = read_dataset(options.data or data_folder() / "plantdoc")
    samples = [sample for sample in dataset.split(options.split) if sample.boxes][: options.photos]
    boxes = sum(len(sample.boxes) for sample in samples)

    def row(name: str) -> list[object]:
        path, label = locate_model(name), Path(name).name
        sightings, conditions = sight_boxes(path, samples)
        if options.judge and sightings[0].named is None:
            model = leafsight.load(options.judge)
            sightings = list(
                in_order(lambda pair: judged(*pair, model), zip(sightings, samples, strict=True))
            )
            label, conditions = f"{label}, judged by {model.metadata.name}", model.metadata.conditions
        return [
            label,
            path.stat().st_size / 1e6,
            milliseconds(path),
            *cells(sightings, conditions, options.resamples),
        ]

    print_table(
        ["model", "MB", "ms on one core", "AP@50, any leaf", "AP@50:95", "mAP@50, conditions", "mAP@50:95"],
        map(row, options.models),
        f"{len(samples)} {options.split} photos with {boxes} boxes; {machine()}.",
    )


if __name__ == "__main__":
    main()
