from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafsight.conditions.condition import Condition
from leafsight.diagnosis.reading import Reading
from leafsight.diagnosis.verdict import judge, judge_plant
from leafsight.modelfile.metadata import Calibration
from leafsight.photos.quality import Quality
from tests.tiny_models import tiny_metadata

NAMES = {
    "potato_well": Condition("potato", "healthy"),
    "potato_late": Condition("potato", "late blight"),
    "soybean": Condition("soybean", "healthy"),
    "early": Condition("tomato", "early blight"),
    "well": Condition("tomato", "healthy"),
    "late": Condition("tomato", "late blight"),
}
LIMITS = Calibration(
    min_leaf_probability=0.5,
    min_crop_familiarity=0.3,
    min_familiarity=0.5,
    min_confidence=0.7,
    min_healthy_confidence=0.9,
    leaves_weight=0.5,
)
MODEL = tiny_metadata(NAMES, conditions=tuple(NAMES.values()), calibration=LIMITS)
GOOD = Quality(short_side=3000, brightness=220, contrast=40, sharpness=0.5, colour=50, green=0.8)


def reading(familiarity=0.8, leaf_logit=5.0, quality=GOOD, **shares):
    logits = np.log([shares.get(name, 1e-9) for name in NAMES]).astype(np.float32)
    nothing = np.zeros((len(NAMES), 1, 1), np.float32)
    return Reading(logits, np.full(len(NAMES), familiarity), leaf_logit, logits, nothing, quality)


def summary(verdict):
    return verdict.status, verdict.crop, verdict.disease


any_reading = st.builds(
    reading,
    familiarity=st.floats(0, 1),
    **{name: st.floats(-12, 0).map(np.exp) for name in NAMES},
)


def test_a_confident_disease_is_diagnosed_with_three_candidates():
    verdict = judge(reading(late=0.8, early=0.15, well=0.05), MODEL)
    assert summary(verdict) == ("diagnosed", "tomato", "late blight")
    assert [candidate.probability for candidate in verdict.candidates] == [0.8, 0.15, 0.05]


def test_healthy_needs_more_than_a_disease_does():
    verdict = judge(reading(well=0.8, early=0.2), MODEL)
    assert summary(verdict) == ("unsure", "tomato", None)
    assert "early blight" in verdict.message
    assert judge(reading(well=0.95, early=0.05), MODEL).disease == "healthy"


@pytest.mark.parametrize(
    ("seen", "crop", "words"),
    [
        (reading(late=0.5, early=0.5), "tomato", "cannot separate"),
        (reading(late=0.55, potato_late=0.45), None, "Name the crop"),
        (reading(late=1, familiarity=0.4), "tomato", "another disease"),
        (reading(late=1, familiarity=0.2), None, "unlike any crop"),
        (reading(soybean=1), "soybean", "knows only"),
        (reading(late=1, quality=replace(GOOD, sharpness=0.05)), None, "blurred"),
        (reading(late=1, quality=replace(GOOD, short_side=40)), None, "small"),
        (reading(late=1, quality=replace(GOOD, colour=0, green=0)), None, "colour"),
        (reading(late=1, leaf_logit=-5, quality=replace(GOOD, brightness=15)), None, "dark"),
    ],
)
def test_unsure_says_why(seen, crop, words):
    verdict = judge(seen, MODEL)
    assert summary(verdict) == ("unsure", crop, None)
    assert words in verdict.message


@pytest.mark.parametrize("seen", [reading(late=1, leaf_logit=-5), reading(quality=replace(GOOD, contrast=0))])
def test_no_leaf_has_no_candidates(seen):
    verdict = judge(seen, MODEL, "tomato")
    assert (verdict.status, verdict.candidates, verdict.confidence) == ("not_a_leaf", (), None)


def test_naming_the_crop_settles_one_disease_on_two_crops():
    verdict = judge(reading(late=0.45, potato_late=0.55), MODEL, "tomato")
    assert (*summary(verdict), verdict.confidence) == ("diagnosed", "tomato", "late blight", 0.45)


def test_a_photo_of_plainly_another_crop_says_so():
    verdict = judge(reading(potato_late=0.97, late=0.03), MODEL, "tomato")
    assert summary(verdict) == ("unsure", None, None)
    assert "looks like potato" in verdict.message


@given(any_reading, st.sampled_from(MODEL.crops))
def test_naming_a_crop_never_raises_confidence(seen, crop):
    narrowed = judge(seen, MODEL, crop)
    assert narrowed.confidence <= judge(seen, MODEL).confidence
    assert {candidate.crop for candidate in narrowed.candidates} == {crop}


@given(any_reading)
def test_a_plant_of_one_photo_is_judged_as_that_photo(seen):
    alone, plant = judge(seen, MODEL), judge_plant([seen], MODEL)
    assert plant.candidates == alone.candidates
    assert summary(plant) == summary(alone)


@given(st.lists(any_reading, max_size=8))
def test_one_clearly_sick_leaf_forbids_healthy(others):
    assert judge_plant([*others, reading(late=0.95, well=0.05)], MODEL).disease != "healthy"


def test_one_sick_leaf_names_the_plants_disease():
    leaves = [reading(well=1)] * 9 + [reading(late=0.95, well=0.05), reading(leaf_logit=-9)]
    assert summary(judge_plant(leaves, MODEL)) == ("diagnosed", "tomato", "late blight")


def test_photos_of_two_crops_give_no_joint_answer():
    assert judge_plant([reading(late=1), reading(potato_well=1)], MODEL).status == "unsure"


def test_leaves_weigh_in_and_a_sick_one_forbids_healthy():
    assert judge(reading(late=0.6, early=0.4), MODEL, leaves=[reading(late=1)]).confidence == 0.8
    verdict = judge(reading(well=1), MODEL, leaves=[reading(well=1)] * 11 + [reading(early=1)])
    assert summary(verdict) == ("unsure", "tomato", None)
    assert "early blight" in verdict.message


@pytest.mark.parametrize(("sharpness", "status"), [(0.4, "unsure"), (0.9, "not_a_leaf")])
def test_dim_shapes_of_any_colour_get_a_retake_and_dark_grain_a_refusal(sharpness, status):
    dark = replace(GOOD, brightness=15, green=0, sharpness=sharpness)
    assert judge(reading(late=1, leaf_logit=-5, quality=dark), MODEL).status == status
