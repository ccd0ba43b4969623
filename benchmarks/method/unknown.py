"""Withholds a crop and three diseases from a trial model, and counts how often it diagnoses them anyway."""

from collections.abc import Iterator, Sequence

from benchmarks.common.tables import print_table
from benchmarks.method.trials import arguments, corpus_photos, only, trial_recipe
from leafsight.conditions.condition import Condition
from leafsight.datasets.sample import Sample
from leafsight.diagnosis.model import Model
from leafsight.evaluation.calibration import CONDITION_UNFAMILIAR, Scored, calibrate
from leafsight.evaluation.measures import measure
from leafsight.evaluation.outcomes import judge_samples
from leafsight.photos.threads import in_order
from leafsight.training.exporting import export_best
from leafsight.training.hardware import Hardware
from leafsight.training.run import Run
from leafsight.training.running import train_run

CROP = "grape"
DISEASES = (
    Condition("cassava", "green mite"),
    Condition("corn", "common rust"),
    Condition("tomato", "leaf mold"),
)
SHARES = (0.0, 0.05, 0.1, 0.15, 0.2)
HEADER = ["split", "right answers given up", "known", CROP, *map(str, DISEASES), "the three, as healthy"]


def is_withheld(condition: Condition) -> bool:
    return condition.crop == CROP or condition in DISEASES


def rows(model: Model, val: Sequence[Sample], test: Sequence[Sample]) -> Iterator[list[object]]:
    """Every share on validation photos, to choose by, and then the chosen one on test photos."""
    seen = {
        split: list(zip(samples, in_order(lambda sample: model.read(sample.path), samples), strict=True))
        for split, samples in (("val", val), ("test", test))
    }
    known = Scored.of(
        *zip(*(pair for pair in seen["val"] if not is_withheld(pair[0].condition)), strict=True)
    )
    for split, share in [*(("val", share) for share in SHARES), ("test", CONDITION_UNFAMILIAR)]:
        limits = calibrate(known, model.metadata.conditions, share)
        outcomes, _ = judge_samples(seen[split], model.metadata.model_copy(update={"calibration": limits}))
        diseases = [[each for each in outcomes if each.sample.condition == one] for one in DISEASES]
        rates = [
            measure(outcomes).answered,
            measure(outcomes).unknown_crop_diagnosed,
            *(measure(group).unknown_disease_diagnosed for group in diseases),
            measure([each for group in diseases for each in group]).unknown_sick_called_healthy,
        ]
        yield [split, f"{share:.0%}", *(f"{rate.count}/{rate.total}" for rate in rates)]


def main() -> None:
    options = arguments(__doc__, epochs=4).parse_args()
    photos, run = corpus_photos(), Run(options.output)
    dataset = photos.read()
    known = only(dataset, lambda sample: not is_withheld(sample.condition))
    if not run.model.exists():
        recipe = trial_recipe(options.recipe, {"epochs": options.epochs})
        train_run(run, recipe, photos, known, Hardware.detect(), resume=True)
        export_best(run, known, print)
    table = rows(Model(run.model), dataset.split("val"), dataset.split("test"))
    print_table(HEADER, table, "Photos that were `diagnosed`.")


if __name__ == "__main__":
    main()
