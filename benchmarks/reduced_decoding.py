"""What decoding a 12-megapixel JPEG at a reduced scale costs in accuracy, on validation field photos."""

import argparse
import io

import numpy as np

import leafsight
from benchmarks.common.data import corpus_rows
from benchmarks.common.phone_photos import JPEG_QUALITY, phone_picture
from benchmarks.common.tables import print_table
from benchmarks.papers.results import paired_interval
from leafsight.photos.loading import load_photo
from leafsight.photos.preprocessing import prepare
from leafsight.photos.threads import in_order
from leafsight.reports.intervals import Rate

MODELS = ("field", "edge")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, help="default: all")
    rows = corpus_rows(parser.parse_args().photos, split="val", setting="field")
    models = [leafsight.load(name) for name in MODELS]

    def right(row: dict[str, str]) -> list[list[bool]]:
        """For each model, with the whole photo decoded and then as `diagnose` reads it."""
        phone_picture(load_photo(row["path"]).image).save(jpeg := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
        whole, truth = load_photo(jpeg.getvalue()), leafsight.Condition(row["crop"], row["disease"])
        results = []
        for model in models:
            full = model.read_pixels(prepare(whole.image, model.metadata.size), whole.size)
            readings = full, model.read(jpeg.getvalue())
            results.append([model.metadata.conditions[each.logits.argmax()] == truth for each in readings])
        return results

    table = []
    for name, (full, reduced) in zip(
        MODELS, np.transpose(list(in_order(right, rows)), (1, 2, 0)), strict=True
    ):
        changes = 100 * (reduced.astype(float) - full)
        low, high = paired_interval(changes[None], range(len(changes)))
        change = f"{changes.mean():+.1f} ({low:+.1f} to {high:+.1f})"
        table.append([f"`{name}`", Rate.of(full), Rate.of(reduced), change])
    print_table(["top-1", "decoded whole", "reduced", "change, points"], table)


if __name__ == "__main__":
    main()
