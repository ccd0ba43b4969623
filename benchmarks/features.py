"""Every feature, through each of its interfaces, at each size of photo, beside its floor."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx2

import leafsight
from benchmarks.common.data import corpus_rows, data_folder
from benchmarks.common.floors import decoding_seconds, network_seconds, seconds_for
from benchmarks.common.phone_photos import make_phone_photos, repeat_photos
from benchmarks.common.processes import LEAFSIGHT, run_measured
from benchmarks.common.serving import server
from benchmarks.common.tables import figure, machine, print_table

# Size, suffix, how many different photos to make, and how many a batch holds.
INPUTS = {
    "256 px JPEG": ("256 px", ".jpg", 12, 24),
    "12 MP JPEG": ("12 MP", ".jpg", 12, 12),
    "48 MP JPEG": ("48 MP", ".jpg", 12, 12),
    "12 MP HEIC": ("12 MP", ".heic", 2, 4),
    "48 MP HEIC": ("48 MP", ".heic", 1, 2),
}
CLASSES = ("tomato___healthy", "tomato___late_blight")
ENOUGH_TO_TEACH = 12
PHOTOS_A_REQUEST = 8
FOLDER_COMMANDS = ("survey", "audit", "evaluate", "teach")


@dataclass(frozen=True)
class Batch:
    folder: Path
    photos: list[Path]
    different: int


def make_batch(scratch: Path, name: str, scale: float) -> Batch:
    """A data set of two classes. Its labels mean nothing, which costs the same."""
    size, suffix, different, count = INPUTS[name]
    originals = make_phone_photos(scratch / "originals" / name, different, size, suffix)
    folder = scratch / name
    photos = [
        photo
        for index, label in enumerate(CLASSES)
        for photo in repeat_photos(
            originals[index::2] or originals, folder / label, max(1, round(count * scale / 2))
        )
    ]
    return Batch(folder, photos, min(different, len(photos)))


class Doors:
    """Each interface's time for the same work. Those that return a float give ms a photo."""

    def __init__(self, model: leafsight.Model, client: httpx2.Client, scratch: Path) -> None:
        self.model, self.client, self.scratch = model, client, scratch

    def diagnose_command(self, feature: str, photos: list[Path]) -> tuple[float, float]:
        """Seconds for a whole process, on one photo and on them all."""
        flags = {"plain": [], "explain": ["--explain", self.scratch / "marked"], "leaves": ["--leaves"]}[
            feature
        ]
        command = *LEAFSIGHT, "diagnose", "--model", self.model.path, "--format", "jsonl", *flags
        one, many = (run_measured(*command, *batch).seconds for batch in (photos[:1], photos))
        return one, many

    def diagnose_python(self, feature: str, photos: list[Path]) -> float:
        options = {"leaves": feature == "leaves", "explain": feature == "explain"}
        return 1000 * seconds_for(lambda: list(self.model.diagnose_many(photos, **options))) / len(photos)

    def post(self, endpoint: str, fields: dict[str, str], photos: list[Path]) -> float:
        files = [("photo", (photo.name, photo.read_bytes())) for photo in photos[:PHOTOS_A_REQUEST]]
        seconds = seconds_for(lambda: self.client.post(endpoint, data=fields, files=files).raise_for_status())
        return 1000 * seconds / len(files)


def folder_command(name: str, folder: Path, model: Path, scratch: Path) -> tuple[float, float]:
    """Seconds and peak MB, from process start to the written report or model."""
    output = Path(tempfile.mkdtemp(dir=scratch)) / ("model.onnx" if name == "teach" else name)
    flags = ["--output", output] + ([] if name == "audit" else ["--model", model])
    run = run_measured(*LEAFSIGHT, name, folder, *flags)
    return run.seconds, run.peak_mb


def column(doors: Doors, batch: Batch, features: list[str]) -> dict[str, object]:
    model, photos = doors.model, batch.photos
    fewer = photos[: max(2, len(photos) // 4)]
    decoding, network = (
        1000 * decoding_seconds(photos, model.metadata.size),
        1000 * network_seconds(model.path, 5),
    )
    cells: dict[str, object] = {
        "photos in a batch (for leaves)": f"{len(photos)} ({len(fewer)})",
        "floor: decoding + network, ms a photo": f"{figure(decoding)} + {figure(network)}",
    }
    for feature in features:
        some = fewer if feature == "leaves" else photos
        one, many = doors.diagnose_command(feature, some)
        fields = {} if feature == "plain" else {feature: "true"}
        cells[f"diagnose {feature}, command line, s for one photo"] = one
        cells[f"diagnose {feature}, command line, s for the batch"] = many
        cells[f"diagnose {feature}, Python, ms a photo"] = doors.diagnose_python(feature, some)
        cells[f"diagnose {feature}, HTTP, ms a photo"] = doors.post("/api/diagnose", fields, some)
    cells["survey, HTTP, ms a photo"] = doors.post("/api/survey?plot=a", {}, photos)
    for name in FOLDER_COMMANDS:
        possible = name != "teach" or batch.different >= ENOUGH_TO_TEACH
        cells[f"{name}, command line, s for the batch"] = (
            folder_command(name, batch.folder, model.path, doors.scratch)[0] if possible else None
        )
    if batch.different >= ENOUGH_TO_TEACH:
        output = Path(tempfile.mkdtemp(dir=doors.scratch)) / "model.onnx"
        lesson = partial(leafsight.teach, batch.folder, output=output, model=model.path)
        cells["teach, Python, s for the batch"] = seconds_for(lesson)
    return cells


def by_size(model: leafsight.Model, options: argparse.Namespace, scratch: Path) -> None:
    features = ["plain", "explain"] + ["leaves"] * (not options.no_leaves)
    with (
        server(str(model.path)) as (port, _),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client,
    ):
        doors = Doors(model, client, scratch)
        batches = [make_batch(scratch, name, options.scale) for name in options.inputs]
        for feature in features:  # opens the finder, and warms both processes
            doors.diagnose_python(feature, batches[0].photos[:1])
            doors.post(
                "/api/diagnose", {} if feature == "plain" else {feature: "true"}, batches[0].photos[:1]
            )
        columns = [column(doors, batch, features) for batch in batches]
    rows = ([measure, *(cells.get(measure) for cells in columns)] for measure in columns[0])
    print_table(["measure", *options.inputs], rows, f"`{model.metadata.name}`, {machine()}.")


def on_thousands(model: leafsight.Model, options: argparse.Namespace, scratch: Path) -> None:
    folder, photos = scratch / "thousands", []
    for number, row in enumerate(corpus_rows(round(2000 * options.scale), source="plantvillage")):
        source = Path(row["path"])
        photos.append(folder / source.parent.name / f"{number}{source.suffix}")
        photos[-1].parent.mkdir(parents=True, exist_ok=True)
        source.copy(photos[-1])
    floor = len(photos) * (decoding_seconds(photos[:200], model.metadata.size) + network_seconds(model.path))

    def rows() -> Iterator[list[object]]:
        run = run_measured(*LEAFSIGHT, "diagnose", folder, "--model", model.path, "--format", "csv")
        yield ["diagnose", run.seconds, floor, run.peak_mb]
        timed = partial(folder_command, folder=folder, model=model.path, scratch=scratch)
        for name in FOLDER_COMMANDS:
            seconds, peak = timed(name)
            yield [name, seconds, floor, peak]
        if options.recipe:
            beans, run_folder = data_folder() / "beans", scratch / "run"
            run = run_measured(*LEAFSIGHT, "train", beans, "--recipe", options.recipe, "--output", run_folder)
            yield [f"train on beans, `{options.recipe}`", run.seconds, None, run.peak_mb]

    title = f"`{model.metadata.name}` on {len(photos):,} different photos of 256 px."
    print_table(["command", "seconds", "floor, seconds", "peak MB"], rows(), title)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="field", help="for the table by size")
    parser.add_argument("--batch-model", default="field", help="for the table on thousands of photos")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the photo counts")
    parser.add_argument("--no-leaves", action="store_true", help="leave out --leaves, the slowest rows")
    parser.add_argument("--recipe", help="also time `train` with this recipe, which takes minutes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        by_size(leafsight.load(options.model), options, Path(scratch))
        on_thousands(leafsight.load(options.batch_model), options, Path(scratch))


if __name__ == "__main__":
    main()
