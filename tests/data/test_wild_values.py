"""One odd cell costs one row at most, and real heavy tails keep their meaning."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from nngui.data.schema.far_values import far_off
from nngui.workspace.setup import Setup
from tests.helpers import as_file, learned, opened, score_on


def flats(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"area": rng.uniform(30, 150, rows), "age": rng.uniform(0, 60, rows)})
    return frame.assign(rent=9 * frame.area - 4 * frame.age + rng.normal(400, 25, rows)).round(1)


def used(dataset):
    return {*dataset.training.rows, *dataset.validation.rows}


@pytest.mark.parametrize("side", ["training", "validation"])
@pytest.mark.parametrize(("column", "value"), [("area", 88000), ("age", -2021), ("rent", 1e30)])
def test_a_wild_value_is_named_and_costs_only_its_row(side, column, value):
    frame, clean = flats(), opened(flats())
    row = getattr(clean, side).rows[3]
    frame.loc[row, column] = value
    snapshot = learned(frame)
    assert f"“{column}” has {value:.10g} in row {row + 2}" in snapshot.dataset.notes[0]
    assert set(snapshot.dataset.validation.rows) == set(clean.validation.rows) - {row}
    assert min(score_on(snapshot, flats(seed=1)), snapshot.headline[1]) > 0.99


@pytest.mark.parametrize("insisting", [{"real": "area"}, {"missing_codes": "none"}])
def test_the_user_can_insist_that_it_is_real(insisting):
    frame = flats()
    frame.loc[[7, 8], "area"], frame.loc[9, "area"] = 9999, 5000
    dataset = opened(frame, **insisting)
    assert (len(used(dataset)), len(dataset.schema.inputs[0].absent)) == (500, 0)


@pytest.mark.parametrize("code", [9999, 999.9, 65535])
def test_a_far_value_that_repeats_is_a_code_for_missing(code):
    frame = flats()
    frame.loc[10::30, "area"] = code
    snapshot = learned(frame)
    assert "“area” (row 12, 42, 72 and 14 more)" in snapshot.dataset.notes[0]
    assert snapshot.headline[1] > 0.99
    assert len(set(snapshot.model().predict([[code, 5], [None, 5]]))) == 1


def test_a_wild_value_in_a_test_file_is_left_out_of_its_score():
    test = flats(50, seed=1)
    test.loc[4, "rent"] *= 1000
    dataset = Setup.open(as_file(flats())).with_test(as_file(test)).dataset
    assert list(dataset.test.rows) == [0, 1, 2, 3, *range(5, 50)]
    assert "in row 6" in dataset.notes[-1]


def test_a_wild_label_does_not_turn_classes_into_numbers():
    frame = flats().assign(rent=lambda each: (each.rent > 1000) * 1)
    frame.loc[3, "rent"] = 111
    assert opened(frame).classes == ("0", "1")


def test_one_wild_pixel_does_not_darken_every_image():
    table = Setup.open("digits").dataset.table
    frame = pd.DataFrame({each.name: each.numbers.astype(int) for each in table.columns})
    frame.iloc[5, 20] = 1600
    assert set(opened(frame).encoding.input_scale) == {16}


def test_far_rows_that_the_target_bears_out_are_real():
    frame = flats()
    frame.loc[:5, "area"] = np.arange(1500, 2100, 100)
    frame.loc[:5, "rent"] = 9 * frame.area[:6]
    assert len(used(opened(frame))) == 500


@pytest.mark.parametrize(
    ("tail", "shape"), [("lognormal", (0, 2)), ("pareto", (1.5,)), ("standard_t", (3,))]
)
def test_a_heavy_tail_is_hardly_ever_called_wild(tail, shape):
    draw = getattr(np.random.default_rng(0), tail)
    assert sum(far_off(draw(*shape, 1000)).any() for _ in range(200)) <= 6


@given(st.integers(0, 999), st.integers(40, 3000), st.floats(100, 1e12), st.sampled_from([-1, 1]))
def test_only_the_planted_value_is_far_off(seed, rows, size, sign):
    numbers = np.random.default_rng(seed).normal(50, 1, rows)
    numbers[7] = 50 + sign * size
    assert list(np.flatnonzero(far_off(numbers))) == [7]


WIDE = {
    "a ratio decides the class": lambda a, b, noise: (np.log(a / b) > noise) * 1,
    "the target goes with a log": lambda a, b, noise: np.log(a) + noise,
    "the target is a sum": lambda a, b, noise: 3 * a + b + 10 * noise,
    "the target is a product": lambda a, b, noise: a**0.8 * b**0.3 * np.exp(noise / 3),
}


@pytest.mark.parametrize("case", WIDE)
def test_many_powers_of_ten_train_as_well_as_in_boosted_trees(case):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(10 ** rng.uniform(-1, 5, (2000, 2)), columns=["a", "b"])
    frame["y"] = WIDE[case](frame.a, frame.b, rng.normal(0, 0.3, 2000))
    train, test = frame[:1000], frame[1000:]
    snapshot = learned(train)
    trees = HistGradientBoostingClassifier if "class" in case else HistGradientBoostingRegressor
    peer = trees(max_iter=40).fit(train[["a", "b"]], train.y).score(test[["a", "b"]], test.y)
    assert score_on(snapshot, test) > peer - 0.01
    held_out = train.iloc[snapshot.dataset.validation.rows]
    assert snapshot.headline[1] == pytest.approx(score_on(snapshot, held_out), abs=1e-4)


def test_a_target_whose_tail_is_chance_keeps_its_mean():
    frame = flats(2000).assign(rent=np.random.default_rng(1).lognormal(5, 1.5, 2000))
    assert learned(frame).model().predict(frame).mean() == pytest.approx(frame.rent.mean(), rel=0.2)


def test_a_limit_is_its_own_number():
    dose = np.random.default_rng(0).uniform(0, 20, 200).round(1)
    written = [">15" if each > 15 else "< 2" if each < 2 else each for each in dose]
    model = learned(pd.DataFrame({"dose": written, "y": dose}), epochs=2).model()
    assert list(model.predict([[">15"], ["<2"], ["≥15"]])) == list(model.predict([[15], [2], [15]]))


def test_a_class_outlives_its_only_row():
    frame = flats().assign(rent=["fault"] + ["ok"] * 499)
    frame.loc[0, "area"] = 1e6
    assert opened(frame).classes == opened(frame, training_rows=1).classes == ("fault", "ok")
