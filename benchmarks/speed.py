"""leafsight beside its peer and its floor, from file to answer. Run it on an idle machine."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import leafsight
from benchmarks.common.data import corpus_rows
from benchmarks.common.floors import decoding_seconds, network_seconds, seconds_for
from benchmarks.common.phone_photos import make_phone_photos, phone_picture, repeat_photos, save_like_a_phone
from benchmarks.common.processes import LEAFSIGHT, Run, run_measured
from benchmarks.common.tables import figure, machine, print_table
from benchmarks.peer.running import DEFAULT_HOME, Peer
from leafsight.photos.threads import core_count

HEADER = ["measure", "leafsight", "compared with", "its figure", "ratio", "target", "floor"]
RUNTIMES = {"pt": "PyTorch", "onnx": "ONNX"}
LEAVES = 5

type Row = list[object]


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.scratch = scratch
        self.scale = options.scale
        self.peer = Peer(options.peer)
        self.models = {
            "field": leafsight.load(options.field, finder=options.finder),
            "edge": leafsight.load(options.edge),
        }
        self.photos = {size: make_phone_photos(scratch / size, 8, size) for size in ("12 MP", "256 px")}
        self.one = repeat_photos(self.photos["12 MP"], scratch / "one", 1)[0]

    def rows(self) -> Iterator[Row]:
        yield from self.large_photos()
        yield from self.small_photos()
        yield from self.start_up()
        yield from self.five_leaves()

    def large_photos(self) -> Iterator[Row]:
        peers = self.peer_runs("12 MP", 25, [("pt", 1), ("onnx", 1)])
        runs = {name: self.diagnose(name, "12 MP", 100) for name in self.models}
        for name, target in zip(self.models, ["3 or more", "6 or more"], strict=True):
            yield self.rate_row(name, "12 MP", runs[name], peers, target)
        alone = 1 / decoding_seconds(self.photos["12 MP"] * 8, self.models["edge"].metadata.size)
        measure, rate = "12 MP JPEGs a second, `edge`", runs["edge"].lines_a_second
        yield compare(measure, rate, "decoding alone", alone, "0.75 or more")

        measure, peak = "peak MB on 12 MP JPEGs, `field`", runs["field"].peak_mb
        leanest = min(peers, key=lambda way: sum(run.peak_mb for run in peers[way]))
        peaks = [run.peak_mb for run in peers[leanest]]
        yield compare(measure, peak, leanest, sum(peaks), "0.5 or less, and 400 MB")
        yield compare(measure, peak, "one of those processes", max(peaks), "")

    def small_photos(self) -> Iterator[Row]:
        peers = self.peer_runs("256 px", 480, [("pt", 1), ("pt", 16), ("onnx", 1)])
        few, many = (self.diagnose("edge", "256 px", 100, times) for times in (1, 10))
        yield self.rate_row("edge", "256 px", many, peers, "2 or more")
        measure, other = f"for {len(many.lines):,} photos, `edge`", f"{len(few.lines):,} photos"
        yield compare(f"seconds {measure}", many.seconds, other, few.seconds, "11 or less")
        yield compare(f"peak MB {measure}", many.peak_mb, other, few.peak_mb, "1")

    def start_up(self) -> Iterator[Row]:
        command = *LEAFSIGHT, "diagnose", self.one, "--model", self.models["field"].path
        ours = self.median(lambda: run_measured(*command).line_seconds[0])
        theirs, runtime = min(
            (self.median(lambda key=key: self.peer.alone(key, self.one.parent).line_seconds[0], 3), name)
            for key, name in RUNTIMES.items()
        )
        yield compare("seconds to the first answer, `field`", ours, f"peer, {runtime}", theirs, "0.2 or less")
        program = Path(sys.executable).with_name("leafsight")
        ours = self.median(lambda: run_measured(program, "--help").seconds, 15)
        bare = self.median(lambda: run_measured(sys.executable, "-c", "import typer").seconds, 15)
        yield compare("seconds for `leafsight --help`", ours, "importing Typer", bare, "2 or less")

    def five_leaves(self) -> Iterator[Row]:
        model = self.models["field"]

        def has_five(photo: Path) -> bool:
            return len(model.diagnose(photo, leaves=True).leaves or ()) == LEAVES

        small = (Path(row["path"]) for row in corpus_rows(100, split="val", source="plantdoc"))
        large = (
            save_like_a_phone(phone_picture(each), self.scratch / "five.jpg")
            for each in filter(has_five, small)
        )
        measure = "ms for `--leaves`, five leaves on 12 MP"
        if (photo := next(filter(has_five, large), None)) is None:
            yield [measure, "not measured: no photo had five", *[None] * 5]
            return
        ours = self.median(lambda: 1000 * seconds_for(lambda: model.diagnose(photo, leaves=True)))
        plain = self.median(lambda: 1000 * seconds_for(lambda: model.diagnose(photo)))
        yield compare(measure, ours, "a plain diagnosis", plain, "6 or less")

    def diagnose(self, model: str, size: str, photos_a_core: int, times: int = 1) -> Run:
        count = self.scaled(photos_a_core) * times * core_count()
        folder = self.scratch / f"{model}-{size}-{count}"
        repeat_photos(self.photos[size], folder, count)
        return run_measured(
            *LEAFSIGHT, "diagnose", folder, "--model", self.models[model].path, "--format", "jsonl"
        )

    def peer_runs(self, size: str, photos_a_core: int, ways: list[tuple[str, int]]) -> dict[str, list[Run]]:
        return {
            f"peer, {RUNTIMES[runtime]}, batch {batch}": self.peer.on_every_core(
                runtime, self.photos[size], max(self.scaled(photos_a_core), 3 * batch), batch, self.scratch
            )
            for runtime, batch in ways
        }

    def rate_row(self, name: str, size: str, run: Run, peers: dict[str, list[Run]], target: str) -> Row:
        model = self.models[name]
        rate, way = max((sum(each.lines_a_second for each in runs), way) for way, runs in peers.items())
        floor = decoding_seconds(self.photos[size] * 8, model.metadata.size) + network_seconds(model.path)
        return compare(f"{size} JPEGs a second, `{name}`", run.lines_a_second, way, rate, target, 1 / floor)

    def scaled(self, count: int) -> int:
        return max(4, round(count * self.scale))

    def median(self, measure: Callable[[], float], repeats: int = 5) -> float:
        return statistics.median(measure() for _ in range(repeats if self.scale >= 1 else 1))


def compare(
    measure: str, ours: float, other: str, theirs: float, target: str, floor: float | None = None
) -> Row:
    return [measure, ours, other, theirs, ours / theirs, target, floor]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the photo counts; 0.1 is a trial")
    parser.add_argument("--peer", type=Path, default=DEFAULT_HOME, help="where its environment is kept")
    for name in ("field", "edge", "finder"):
        parser.add_argument(f"--{name}", default=name, help=f"a model file to time as `{name}`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        megabytes = sorted(photo.stat().st_size / 1e6 for photo in benchmark.photos["12 MP"])
        title = (
            f"{machine()}. The peer is {benchmark.peer.name}, as one process a core. "
            f"The 12 MP JPEGs take {figure(megabytes[0])} to {figure(megabytes[-1])} MB."
        )
        print_table(HEADER, benchmark.rows(), title)


if __name__ == "__main__":
    main()
