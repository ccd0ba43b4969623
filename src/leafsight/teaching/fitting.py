"""From a head and examples to a new head, in two steps: diseases within each crop, then the crops.

Each step corrects the old logits, and is held to the old answers on the rehearsed memory. The second
moves all of a crop's conditions together, so the look of a farm speaks for the crop and for no disease.
The rows of crops that are not in the lesson never change.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from leafsight.conditions.condition import Condition
from leafsight.evaluation.regression import Rows, fit_correction
from leafsight.modelfile.head import Head
from leafsight.modelfile.metadata import Metadata
from leafsight.teaching.examples import Example
from leafsight.teaching.remembering import extended, rehearsal, whitening

# The penalties were chosen on the validation splits of the beans and of the corpus.
DISEASE_PENALTY = 0.01
CROP_PENALTY = 0.002
REHEARSED_PHOTOS = 24  # what each old condition's memory counts for


def logits_of(rows: Rows, features: Rows) -> Rows:
    return np.asarray(features @ rows[:, :-1].T + rows[:, -1])


class Learner:
    """Works on `rows`: each condition's weights and then its bias, divided by the temperature."""

    def __init__(self, head: Head, metadata: Metadata, taught: Sequence[Condition]) -> None:
        self.old, self.temperature = head, metadata.calibration.temperature
        self.known = len(metadata.conditions)
        self.conditions = (*metadata.conditions, *sorted(set(taught) - set(metadata.conditions)))
        self.crops = np.unique([condition.crop for condition in self.conditions], return_inverse=True)[1]
        old_rows = np.column_stack([head.weight, head.bias]) / np.float32(self.temperature)
        self.start = np.zeros((len(self.conditions), old_rows.shape[1]), np.float32)
        self.start[: self.known] = old_rows
        for number in range(self.known, len(self.conditions)):
            if len(kin := self.old_conditions(self.crops[number])):
                self.start[number] = old_rows[kin].mean(axis=0)
        self.rehearsed = rehearsal(head.memory, self.crops[: self.known])
        self.whitening = whitening(head.memory)
        # Every fold rehearses all of it.
        self.whitened_rehearsal = np.concatenate(self.rehearsed) @ self.whitening

    def old_conditions(self, crop: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.crops[: self.known] == crop)

    def labels(self, examples: Sequence[Example]) -> NDArray[np.intp]:
        return np.array([self.conditions.index(example.sample.condition) for example in examples])

    def disease_corrections(self, examples: Sequence[Example]) -> Rows:
        """What to add to `start` to tell each taught crop's conditions apart."""
        corrections = np.zeros_like(self.start)
        crops = self.crops[self.labels(examples)]
        for crop in np.unique(crops).tolist():
            members, old = np.flatnonzero(self.crops == crop), self.old_conditions(crop)
            features, labels, weights = self._views(list(compress(examples, crops == crop)))
            targets = np.equal.outer(labels, members).astype(np.float32)
            if len(old):
                untaught = np.setdiff1d(old, labels)
                rehearsed, rehearsed_weights = self._rehearsed(np.append(old, untaught))
                answers = softmax(logits_of(self.start[old], rehearsed), axis=1)
                # The conditions that the lesson lacks are also rehearsed as they might look in its place.
                rehearsed[len(old) * self.rehearsed.shape[1] :] += self._look_of_place(features, labels)
                targets = np.vstack([targets, answers @ (old[:, None] == members)])
                features, weights = np.vstack([features, rehearsed]), np.append(weights, rehearsed_weights)
            logits = logits_of(self.start[members], features)
            columns = np.arange(len(members))
            whitened = features @ self.whitening
            corrections[members] = self._fit(whitened, logits, targets, weights, columns, DISEASE_PENALTY)
        return corrections

    def head(self, examples: Sequence[Example], corrections: Rows) -> Head:
        rows = self.start + corrections
        rows += self._crop_corrections(examples, rows)[self.crops]
        rows *= np.float32(self.temperature)
        labels = self.labels(examples)
        taught = {
            number: np.array([example.views[0] for example in compress(examples, labels == number)])
            for number in np.unique(labels).tolist()
        }
        memory = extended(self.old.memory, taught, len(self.conditions))
        return Head(rows[:, :-1], rows[:, -1], memory, self.old.score_count)

    def _crop_corrections(self, examples: Sequence[Example], rows: Rows) -> Rows:
        features, labels, weights = self._views(examples, most=REHEARSED_PHOTOS)
        rehearsed, rehearsed_weights = self._rehearsed(np.arange(self.known))
        of_crop = self.crops[:, None] == np.arange(self.crops.max() + 1)
        answers = softmax(logits_of(self.start[: self.known], rehearsed), axis=1) @ of_crop[: self.known]
        whitened = np.vstack([features @ self.whitening, self.whitened_rehearsal])
        features, weights = np.vstack([features, rehearsed]), np.append(weights, rehearsed_weights)
        logits = logits_of(rows, features)
        crop_logits = np.column_stack([logsumexp(logits[:, members], axis=1) for members in of_crop.T])
        targets, columns = np.vstack([of_crop[labels], answers]), np.unique(self.crops[labels])
        corrections = np.zeros((of_crop.shape[1], rows.shape[1]), np.float32)
        corrections[columns] = self._fit(whitened, crop_logits, targets, weights, columns, CROP_PENALTY)
        return corrections

    def _views(
        self, examples: Sequence[Example], most: float = np.inf
    ) -> tuple[Rows, NDArray[np.intp], Rows]:
        """Features, labels and weights. Conditions count alike, each for at `most` so many photos."""
        labels = np.repeat(self.labels(examples), [len(example.views) for example in examples])
        counts = Counter(labels.tolist())
        each = min(most, len(examples) / len(counts))
        weights = np.array([each / counts[label] for label in labels.tolist()], np.float32)
        return np.vstack([example.views for example in examples]), labels, weights

    def _look_of_place(self, features: Rows, labels: NDArray[np.intp]) -> Rows:
        """How the lesson's photos of known conditions differ, on average, from the remembered ones."""
        known = labels < self.known
        departures = features[known] - self.old.memory.mean(axis=1)[labels[known]]
        return np.asarray(departures.sum(axis=0) / max(1, len(departures)))

    def _rehearsed(self, conditions: NDArray[np.intp]) -> tuple[Rows, Rows]:
        features = np.concatenate(self.rehearsed[conditions])
        return features, np.full(len(features), REHEARSED_PHOTOS / self.rehearsed.shape[1], np.float32)

    def _fit(
        self,
        whitened: Rows,
        logits: Rows,
        targets: Rows,
        weights: Rows,
        columns: NDArray[np.intp],
        penalty: float,
    ) -> Rows:
        rows = fit_correction(whitened, logits, targets, weights, columns, penalty)
        rows[:, :-1] = rows[:, :-1] @ self.whitening.T
        return rows
