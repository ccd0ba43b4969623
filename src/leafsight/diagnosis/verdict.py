"""From readings to a verdict: pure functions, with every fitted threshold taken from the model file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from leafsight.conditions.condition import HEALTHY, Condition
from leafsight.diagnosis.reading import Reading
from leafsight.diagnosis.record import Candidate, Verdict
from leafsight.modelfile.metadata import Calibration, Metadata

CANDIDATES = 3
# These are calibrated probabilities, so they mean the same for every model.
SURE_OF_CROP = 0.85
PLAUSIBLE_CROP = 0.25

NO_LEAF = Verdict(
    status="not_a_leaf", message="No leaf was found. Photograph one leaf, filling most of the frame."
)
CLOSER = "Try a closer photo of the worst leaf, or several leaves of the same plant."

type Shares = NDArray[np.float64]


def probabilities(logits: NDArray[np.float32], temperature: float) -> Shares:
    scaled = logits.astype(np.float64) / temperature
    weights = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def leaf_probability(reading: Reading) -> float:
    return float(0.5 + np.tanh(reading.leaf_logit / 2) / 2)


def judge(
    reading: Reading, metadata: Metadata, crop: str | None = None, leaves: Sequence[Reading] = ()
) -> Verdict:
    """The verdict on one photo. `crop` is one of the model's crops, and `leaves` are leaves in the photo."""
    limits = metadata.calibration
    if not _shows_leaf(reading, limits):
        return NO_LEAF
    shares = probabilities(reading.logits, limits.temperature)
    leaves = [leaf for leaf in leaves if _shows_leaf(leaf, limits) and not leaf.quality.fault]
    if leaves:
        shares += limits.leaves_weight * (_shares(leaves, limits).mean(axis=0) - shares)
    verdict = _decide(shares, reading.familiarity, reading.quality.fault, metadata, crop)
    if verdict.disease == HEALTHY:
        for leaf in leaves:
            if (disease := judge(leaf, metadata, crop).disease) not in (None, HEALTHY):
                message = f"One leaf shows {disease}, though the rest look healthy. Photograph it alone."
                return replace(verdict, status="unsure", disease=None, message=message)
    return verdict


def judge_plant(readings: Sequence[Reading], metadata: Metadata, crop: str | None = None) -> Verdict:
    """One verdict on photos of one plant. All of them name the crop; the sick ones name the disease."""
    limits = metadata.calibration
    leaves = [reading for reading in readings if _shows_leaf(reading, limits)]
    if not leaves:
        return NO_LEAF
    leaves = [leaf for leaf in leaves if not leaf.quality.fault] or leaves
    shares = _shares(leaves, limits)
    looks_sick = shares @ [not condition.is_healthy for condition in metadata.conditions] > 0.5
    telling = looks_sick if looks_sick.any() else ~looks_sick
    crops = np.array([condition.crop for condition in metadata.conditions])
    same_crop = crops[:, None] == crops
    told = shares[telling].mean(axis=0)
    # A crop keeps the lower of its two shares: healthy leaves may doubt a sick one's crop, never outvote it.
    joint = told * np.minimum(1, shares.mean(axis=0) @ same_crop / (told @ same_crop).clip(1e-300))
    familiarity = np.array([leaf.familiarity for leaf in leaves])[telling].mean(axis=0)
    verdict = _decide(joint, familiarity, leaves[0].quality.fault, metadata, crop)
    if verdict.disease == HEALTHY and looks_sick.any():
        return replace(verdict, status="unsure", disease=None, message=f"One leaf looks sick. {CLOSER}")
    return verdict


def _shares(readings: Sequence[Reading], limits: Calibration) -> Shares:
    return probabilities(np.array([reading.logits for reading in readings]), limits.temperature)


def _shows_leaf(reading: Reading, limits: Calibration) -> bool:
    quality = reading.quality
    passes_gate = leaf_probability(reading) >= limits.min_leaf_probability
    # A leaf that may be hidden calls for a retake rather than a refusal.
    return not quality.is_blank and (passes_gate or quality.may_hide_leaf)


def _decide(
    shares: Shares, familiarity: NDArray[np.float32], fault: str | None, metadata: Metadata, crop: str | None
) -> Verdict:
    """Naming a crop only removes other crops' candidates: no probability grows."""
    limits, conditions = metadata.calibration, metadata.conditions
    order = [i for i in np.argsort(-shares, kind="stable").tolist() if crop in (None, conditions[i].crop)]
    candidates = tuple(
        Candidate(conditions[i].crop, conditions[i].disease, round(float(shares[i]), 4))
        for i in order[:CANDIDATES]
    )
    best = conditions[order[0]]
    of_crop = [i for i in order if conditions[i].crop == best.crop]
    crop_shares: dict[str, float] = Counter()  # type: ignore[assignment]
    for condition, share in zip(conditions, shares.tolist(), strict=True):
        crop_shares[condition.crop] += share
    seen_crop = max(crop_shares, key=crop_shares.__getitem__)
    crop_is_sure = crop_shares[best.crop] >= (PLAUSIBLE_CROP if crop else SURE_OF_CROP)

    def unsure(message: str, names_crop: bool = crop_is_sure) -> Verdict:
        named, confidence = best.crop if names_crop else None, candidates[0].probability
        return Verdict(
            status="unsure", crop=named, confidence=confidence, candidates=candidates, message=message
        )

    if fault:
        return unsure(fault, False)
    is_known = familiarity.max() >= limits.min_crop_familiarity
    if crop and is_known and seen_crop != crop and crop_shares[seen_crop] >= SURE_OF_CROP:
        return unsure(f"This looks like {seen_crop}, not {crop}. Check the crop's name and the photo.", False)
    if familiarity[of_crop].max() < limits.min_crop_familiarity or (crop and not crop_is_sure):
        known = f"the {crop} leaves" if crop else "any crop"
        return unsure(
            f"This is unlike {known} that the model knows. Check the list of crops. {CLOSER}", False
        )
    if len(of_crop) == 1:
        return unsure(
            f"This may be {best.crop}, for which the model knows only '{best.disease}', so it cannot tell a "
            "sick leaf from a healthy one. Ask an extension service."
        )
    if familiarity[order[0]] < limits.min_familiarity:
        return unsure(
            f"This fits none of the {best.crop} conditions that the model knows, and may be another "
            "disease. Try a closer photo, or ask an extension service."
        )
    if _support(best, shares, conditions, crop) < least_confidence(best, limits):
        return unsure(_doubt(best, conditions[order[1]]))
    return Verdict(
        status="diagnosed",
        crop=best.crop,
        disease=best.disease,
        confidence=candidates[0].probability,
        candidates=candidates,
    )


def least_confidence(condition: Condition, limits: Calibration) -> float:
    return limits.min_healthy_confidence if condition.is_healthy else limits.min_confidence


def _support(best: Condition, shares: Shares, conditions: Sequence[Condition], crop: str | None) -> float:
    """With the crop named, the same disease on a look-alike crop counts too. Health on another does not."""
    if crop is None or best.is_healthy:
        return float(shares[conditions.index(best)])
    return float(shares @ [condition.disease == best.disease for condition in conditions])


def _doubt(best: Condition, second: Condition) -> str:
    if best.crop != second.crop:
        return f"This could be {best.crop} or {second.crop}. Name the crop if you know it. {CLOSER}"
    if best.is_healthy:
        return f"It may be healthy, but early {second.disease} cannot be ruled out. {CLOSER}"
    if second.is_healthy:
        return f"The signs of {best.disease} are too faint to be sure. {CLOSER}"
    return f"This photo cannot separate {best.disease} from {second.disease}. {CLOSER}"
