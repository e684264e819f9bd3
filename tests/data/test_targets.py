"""The target and the task that a person would choose."""

import numpy as np
import pandas as pd
import pytest

from nngui.workspace.setup import Setup
from tests.helpers import as_file, learned, opened

rng = np.random.default_rng(0)
A, B = rng.normal(size=(2, 240)).round(3)
KIND = np.digitize(A, [-0.5, 0.5])
ONE_HOT = pd.DataFrame(
    {"a": A, "b": B, "old": B > 0, "oak": KIND == 0, "elm": KIND == 1, "ash": KIND == 2}
)


@pytest.mark.parametrize("flags", [int, bool])
def test_a_column_for_each_class_is_one_target(flags):
    frame = ONE_HOT.astype(dict.fromkeys(ONE_HOT.columns[2:], flags))
    snapshot = learned(frame)
    assert snapshot.dataset.encoding.input_columns == ["a", "b", "old"]
    assert np.mean(snapshot.model().predict(frame) == np.array(["oak", "elm", "ash"])[KIND]) > 0.9
    assert opened(frame, target=["oak", "elm", "ash"]).classes == ("oak", "elm", "ash")
    assert list(opened(frame, target="elm").schema.ignored) == ["oak", "ash"]
    tested = Setup.open(as_file(frame[:200])).with_test(as_file(frame[200:])).dataset
    assert list(tested.test.targets[:, 0]) == list(KIND[200:])


@pytest.mark.parametrize(
    ("label", "classes"), [((500 + 90 * A).round(), 0), (3 * (np.arange(240) % 30), 30)]
)
def test_a_column_named_label_holds_classes_only_if_they_recur(label, classes):
    assert len(opened(pd.DataFrame({"a": A, "b": B, "label": label})).classes) == classes


@pytest.mark.parametrize("first", [{"branch": np.array(list("NSW"))[KIND]}, {"year": 2019 + KIND}])
def test_a_first_column_that_shows_in_the_last_is_still_an_input(first):
    frame = pd.DataFrame({**first, "staff": A, "ads": B, "takings": 900 * KIND + 50 * B + A})
    assert opened(frame).schema.targets[0].name == "takings"


def test_a_rare_flag_beside_a_common_label_is_no_second_class():
    rows = np.arange(240)
    frame = pd.DataFrame({"a": A, "b": B, "rare": rows < 2, "paid": rows < 238})
    assert opened(frame).encoding.input_columns == ["a", "b", "rare"]
