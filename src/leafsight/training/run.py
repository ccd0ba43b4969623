"""A run folder: what was asked, how far it got, and the weights that came of it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError
from torch import Tensor

from leafsight.conditions.condition import Condition
from leafsight.datasets.checks import Track, quick_check, unseen
from leafsight.datasets.reading import read_dataset
from leafsight.datasets.sample import Dataset
from leafsight.errors import DataError, ModelError
from leafsight.files import write_text
from leafsight.networks.base import Network
from leafsight.photos.finding import find_photos
from leafsight.training.checkpoint import read_tensors, write_tensors
from leafsight.training.loop import History
from leafsight.training.recipe import Recipe

RUN_FORMAT_VERSION = 1
SAMPLE_TENSORS = ("features", "labels", "offsets", "is_field")


class Photos(BaseModel, frozen=True):
    """Where a run's photos are, and how to read them."""

    data: tuple[Path, ...]
    crop: str | None = None
    group_by: str | None = None
    not_leaves: Path | None = None

    def read(self, track: Track = unseen) -> Dataset:
        """The split never depends on a recipe's seed, so runs on the same photos compare."""
        dataset = read_dataset(*self.data, crop=self.crop, group_by=self.group_by, track=track)
        return quick_check(dataset, track=track)

    def not_leaf_paths(self) -> list[Path]:
        paths = list(find_photos([self.not_leaves])) if self.not_leaves else []
        if self.not_leaves and not (paths and self.not_leaves.is_dir()):
            raise DataError(f"{self.not_leaves} is not a folder of photos.")
        return paths


class Version(BaseModel, frozen=True):
    format_version: int = RUN_FORMAT_VERSION


class Plan(Version, frozen=True):
    recipe: Recipe
    photos: Photos
    conditions: tuple[Condition, ...]
    digest: str


def digest_of(dataset: Dataset) -> str:
    """Changes when a training or validation photo is added, removed, relabelled or moved between them."""
    digest = hashlib.sha256()
    for sample in dataset.samples:
        if sample.split != "test":
            digest.update(ascii((sample.path.name, str(sample.condition), sample.split)).encode())
    return digest.hexdigest()


@dataclass(frozen=True)
class Trained:
    network: Network
    history: History
    features: Tensor  # of a sample of the training photos: scores, then embedding
    labels: Tensor
    offsets: Tensor  # what training added to their scores
    is_field: Tensor


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan_file = folder / "run.json"
        self.checkpoint = folder / "checkpoint.safetensors"
        self.weights = folder / "weights.safetensors"
        self.model = folder / "model.onnx"

    def tidy(self) -> None:
        """Remove what a kill left behind: unfinished writes, and the checkpoint of a finished run."""
        for draft in self.folder.glob(f".{'[0-9a-f]' * 12}*"):
            if len(draft.stem) == 13:
                draft.unlink()
        if self.weights.exists():
            self.checkpoint.unlink(missing_ok=True)

    def save_plan(self, plan: Plan) -> None:
        write_text(self.plan_file, plan.model_dump_json(indent=2))

    def plan(self) -> Plan:
        if not self.plan_file.is_file():
            raise ModelError(f"{self.folder} is not a run folder: it has no {self.plan_file.name}.")
        text = self.plan_file.read_bytes()
        try:
            if (version := Version.model_validate_json(text).format_version) > RUN_FORMAT_VERSION:
                raise ModelError(f"{self.folder} has run format {version}; upgrade leafsight to open it.")
            return Plan.model_validate_json(text)
        except ValidationError as error:
            raise ModelError(f"{self.plan_file} is damaged: {error.errors()[0]['msg']}.") from None

    def save_trained(self, trained: Trained) -> None:
        sample = {f"sample/{name}": getattr(trained, name) for name in SAMPLE_TENSORS}
        write_tensors(self.weights, trained.network.state_dict() | sample, history=trained.history)
        self.checkpoint.unlink(missing_ok=True)

    def trained(self) -> Trained:
        plan = self.plan()
        if not self.weights.exists():
            raise ModelError(f"{self.folder} has not finished training. Run its command again with --resume.")
        tensors, notes = read_tensors(self.weights)
        tensors.setdefault("sample/is_field", tensors["sample/labels"] < 0)  # a run may not record it
        sample = {name: tensors.pop(f"sample/{name}") for name in SAMPLE_TENSORS}
        network = plan.recipe.network.create(plan.conditions, plan.recipe.size, pretrained=False)
        network.load_state_dict(tensors)
        return Trained(network.eval(), notes["history"], **sample)
