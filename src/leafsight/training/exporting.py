"""From a finished run to a model file: traced, checked against the float network, and calibrated."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from leafsight.datasets.sample import Dataset, Sample
from leafsight.errors import DataError, ModelError
from leafsight.evaluation.detection import UNTUNED_MIN_SCORE
from leafsight.evaluation.refitting import Labelled, lab_only, refit
from leafsight.modelfile.head import Head, set_head, write_model
from leafsight.modelfile.memory import choose_memory
from leafsight.modelfile.metadata import Metadata, Source
from leafsight.photos.loading import load_photo
from leafsight.photos.preprocessing import prepare
from leafsight.photos.threads import in_order
from leafsight.training.checking import check_boxes, check_names
from leafsight.training.recipe import Precision
from leafsight.training.run import Run
from leafsight.training.smoothing import smoothed
from leafsight.training.tracing import Body, trace

MOST_CHECKED_PHOTOS = 2000
SMOOTHING_PHOTOS = 32


class UnfaithfulExport(ModelError):
    """The file does not answer as the float network does."""


def export_best(run: Run, dataset: Dataset, tell: Callable[[str], None]) -> str:
    """Write the run's model at its recipe's precision or, if that fails the check, as float32."""
    tell("Exporting and checking the model.")
    exporter = Exporter(run, dataset)
    try:
        return exporter.write(run.model, exporter.recipe.precision)
    except UnfaithfulExport as error:
        if exporter.recipe.precision == "float32":
            raise
        tell(f"{error} Trying float32.")
        return exporter.write(run.model, "float32")


class Exporter:
    def __init__(self, run: Run, dataset: Dataset) -> None:
        plan = run.plan()
        self.recipe, self.conditions, self.dataset = plan.recipe, plan.conditions, dataset
        self.trained = run.trained()
        known = [sample for sample in dataset.split("val") if sample.condition in self.conditions]
        if not known:
            raise DataError("The data has no validation photos to check the model on.")
        chosen = np.random.default_rng(0).permutation(len(known))[:MOST_CHECKED_PHOTOS]
        self.val = [known[number] for number in sorted(chosen)]
        self.body = Body(self.trained.network, self.trained.features[..., len(self.conditions) :])

    def write(self, output: Path, precision: Precision) -> str:
        """Returns a line on the check. Raises UnfaithfulExport, and then leaves `output` as it was."""
        body = self.body
        if precision == "int8":
            some = self.val[:: -(-len(self.val) // SMOOTHING_PHOTOS)]
            body = smoothed(body, [torch.tensor(self._pixels(sample))[None] for sample in some])
        graph, metadata = trace(body, self.recipe.size, precision), self._metadata()
        if any(each.name == "boxes" for each in graph.graph.output):
            metadata = metadata.model_copy(update={"min_box_score": UNTUNED_MIN_SCORE})
        if metadata.kind == "classifier":
            set_head(graph, self._head)
        checks = []
        with tempfile.TemporaryDirectory() as folder:
            trial = Path(folder) / "model.onnx"
            write_model(graph, metadata, trial)
            if metadata.kind == "classifier":
                expected = self._reference_features() @ self._head.weight.T + self._head.bias
                checks.append(check_names(trial, self.val, expected.argmax(axis=1)))
            if metadata.min_box_score is not None and any(sample.boxes for sample in self.val):
                checks.append(check_boxes(trial, self.val, self._reference, self.conditions))
        if failed := [check for check in checks if not check.passes]:
            raise UnfaithfulExport(f"The {precision} file was not kept: {failed[0]}.")
        fitted = {key: value for check in checks for key, value in check.fitted.items()}
        write_model(graph, metadata.model_copy(update=fitted), output)
        size = f"{precision}, {graph.ByteSize() / 1e6:.1f} MB"
        return f"Wrote {output} ({size}): {'; '.join(map(str, checks))}."

    def _metadata(self) -> Metadata:
        network, spec = self.trained.network, self.recipe.network
        credited = {source.name for source in self.recipe.sources}
        names = sorted({sample.source for sample in self.dataset.split("train")} - credited)
        return Metadata(
            kind="finder" if network.is_finder else "classifier",
            name=self.recipe.name,
            network=" on ".join(filter(None, [spec.kind, " and ".join(spec.trunks)])),
            parameters=sum(parameter.numel() for parameter in network.parameters()),
            conditions=self.conditions,
            size=self.recipe.size,
            sources=(*self.recipe.sources, *(Source(name=name) for name in names)),
            history=tuple(self.trained.history),
        )

    @cached_property
    def _head(self) -> Head:
        scores, embedding = self.trained.features.tensor_split([len(self.conditions)], dim=1)
        features = torch.cat([scores, self.body.standardised(embedding)], dim=1).numpy()
        labels = self.trained.labels.numpy()
        memory = [choose_memory(features[labels == label]) for label in range(len(self.conditions))]
        head = Head.passing_scores(np.stack(memory))
        if not self.recipe.refit_head:
            return head
        truth = np.array([self.conditions.index(sample.condition) for sample in self.val])
        rows = refit(
            Labelled(features, labels, self.trained.is_field.numpy()),
            Labelled(self._reference_features(), truth, np.array([s.setting != "lab" for s in self.val])),
            self.trained.offsets.numpy(),
            lab_only(self.dataset.split("train"), self.conditions),
            np.array([not condition.is_healthy for condition in self.conditions]),
        )
        return replace(head, weight=head.weight + rows[:, :-1], bias=rows[:, -1])

    def _reference_features(self) -> NDArray[np.float32]:
        return np.vstack([np.hstack([each["scores"], each["embedding"]]) for each in self._reference])

    def _pixels(self, sample: Sample) -> NDArray[np.uint8]:
        return prepare(load_photo(sample.path, self.recipe.size).image, self.recipe.size)

    @cached_property
    def _reference(self) -> list[dict[str, NDArray[np.float32]]]:
        """The float32 network's answers on the validation photos."""
        answers = []
        with torch.no_grad():
            for pixels in in_order(self._pixels, self.val):
                outputs = self.body(torch.tensor(pixels)[None])
                answers.append({n: outputs[n].numpy() for n in outputs.keys() - {"evidence"}})
        return answers
