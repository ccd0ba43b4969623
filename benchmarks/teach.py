"""What `leafsight teach` gains on beans and on the orchard, and what it costs on the corpus.

python -m benchmarks.teach [--model NAME] [--split val|test] [--draws N] [--corpus-photos N]

Each photo goes through the network once, and its features serve every draw. Choose settings with
`--split val`.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import onnx

from benchmarks.common.data import data_folder
from benchmarks.common.made_data import write_manifest
from benchmarks.common.processes import LEAFSIGHT, run_measured
from benchmarks.common.tables import machine, print_table
from leafsight.datasets.reading import list_dataset
from leafsight.datasets.sample import Sample
from leafsight.diagnosis.model import Model, load
from leafsight.evaluation.outcomes import Outcome, judge_samples
from leafsight.modelfile.head import read_head
from leafsight.reports.intervals import Rate
from leafsight.teaching.examples import Example, read_examples, view_count
from leafsight.teaching.learning import Learnt, learn, reread


class Bench:
    def __init__(self, model: Model) -> None:
        self.model, self.head = model, read_head(onnx.load(model.path))
        self.cache: dict[tuple[Path, int], Example] = {}

    def examples(self, samples: Sequence[Sample], views: int = 1) -> list[Example]:
        missing = [sample for sample in samples if (sample.path, views) not in self.cache]
        self.cache |= {(each.sample.path, views): each for each in read_examples(self.model, missing, views)}
        return [self.cache[sample.path, views] for sample in samples]

    def teach(self, samples: Sequence[Sample]) -> Learnt:
        return learn(self.head, self.model.metadata, self.examples(samples, view_count(len(samples))))

    def score(self, samples: Sequence[Sample], learnt: Learnt | None = None) -> list[Outcome]:
        readings = [each.reading for each in self.examples(samples)]
        if learnt:
            readings = [reread(reading, learnt.head) for reading in readings]
        return judge_samples(zip(samples, readings, strict=True), (learnt or self.model).metadata)[0]


def draw(samples: Sequence[Sample], each: int, seed: int) -> list[Sample]:
    chance, conditions = random.Random(seed), sorted({sample.condition for sample in samples})
    return [
        s for kind in conditions for s in chance.sample([s for s in samples if s.condition == kind], each)
    ]


def cells(draws: Sequence[list[Outcome]]) -> list[str]:
    """Top-1, the share diagnosed and how many of those are right. Draws share photos, so get no interval."""
    tops = [Rate.of(outcome.right for outcome in outcomes) for outcomes in draws]
    counts = ", ".join(str(top.count) for top in tops)
    top = (
        f"{mean(top.share for top in tops):.1%} ({counts} of {tops[0].total})" if draws[1:] else str(tops[0])
    )
    answers = [outcome.right for outcomes in draws for outcome in outcomes if outcome.answered]
    return [top, f"{len(answers) / sum(map(len, draws)):.1%}", f"{mean(answers):.1%}" if answers else ""]


def rows(bench: Bench, split: str, draws: int, corpus_photos: int | None) -> Iterator[list[str]]:
    beans = list_dataset(data_folder() / "beans", crop="bean")
    corpus = list_dataset(data_folder() / "corpus.csv").split(split)
    corpus = random.Random(0).sample(corpus, corpus_photos or len(corpus))
    lessons = {
        "20 bean photos a class": [
            bench.teach(draw(beans.split("train"), 20, seed)) for seed in range(draws)
        ],
        "all bean training photos": [bench.teach(beans.split("train"))],
    }
    yield ["nothing", f"corpus {split}", *cells([bench.score(corpus)])]
    for name, samples in {"corpus": corpus, "beans": beans.split(split)}.items():
        for taught, models in lessons.items():
            yield [taught, f"{name} {split}", *cells([bench.score(samples, each) for each in models])]
    orchard = list_dataset(data_folder() / "orchard").samples
    before, after = [], []
    for seed in range(draws):
        shown = draw(orchard, 10, seed)
        rest = [sample for sample in orchard if sample not in shown]
        before.append(bench.score(rest))
        after.append(bench.score(rest, bench.teach(shown)))
    yield ["nothing", "the rest of the orchard", *cells(before)]
    yield ["10 orchard photos a class", "the rest of the orchard", *cells(after)]
    old, new = (sum(not each.right for outcomes in side for each in outcomes) for side in (before, after))
    yield ["", "orchard mistakes, over all draws", f"{old} to {new}: {1 - new / old:.0%} fewer", "", ""]


def command_seconds(model: Path) -> float:
    samples = draw(list_dataset(data_folder() / "beans", crop="bean").split("train"), 20, 0)
    with tempfile.TemporaryDirectory() as scratch:
        listed = write_manifest(Path(scratch, "beans.csv"), [(s.path, s.condition, s.split) for s in samples])
        output = Path(scratch, "beans.onnx")
        return run_measured(*LEAFSIGHT, "teach", listed, "--model", model, "--output", output).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="field")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--corpus-photos", type=int, help="default: the whole split")
    options = parser.parse_args()
    model = load(options.model)
    print_table(
        ["taught", "scored on", "top-1 among all conditions", "diagnosed", "right when diagnosed"],
        rows(Bench(model), options.split, options.draws, options.corpus_photos),
        f"Model {model.metadata.name}, {options.draws} draws",
    )
    print(f"The command on 60 bean photos: {command_seconds(model.path):.1f} s ({machine()})")


if __name__ == "__main__":
    main()
