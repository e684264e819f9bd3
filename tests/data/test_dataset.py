import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nngui.data.datasets.preparing import prepare
from nngui.data.samples import SAMPLES, sample_table
from nngui.data.settings import DataSettings, ReadSettings
from nngui.data.table import table_of
from nngui.errors import InputError
from nngui.workspace.setup import Setup


def dataset_of(columns, **settings):
    return prepare(table_of(pd.DataFrame(columns)), DataSettings(**settings), np.float64)


@given(st.lists(st.integers(1, 60), min_size=2, max_size=6), st.integers(0, 99))
def test_the_split_is_stratified_and_loses_no_row(counts, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    x = np.random.default_rng(0).normal(size=len(labels))
    dataset = dataset_of({"x": x, "label": labels}, split_seed=seed)
    assert sorted([*dataset.training.rows, *dataset.validation.rows]) == list(range(len(labels)))
    assert set(labels[dataset.training.rows]) == set(labels)
    if len(dataset.validation):
        held = np.bincount(labels[dataset.validation.rows], minlength=len(counts))
        assert np.abs(held - 0.2 * np.array(counts)).max() < 1.5


def test_the_split_follows_its_seed():
    table = sample_table("iris", ReadSettings())
    a, b, c = (prepare(table, DataSettings(split_seed=seed)).validation.rows for seed in (1, 1, 2))
    assert list(a) == list(b) != list(c)


def test_scaling_is_fitted_on_training_rows_only_and_copes_with_constants():
    x = np.r_[np.arange(8.0) ** 2, 1e6, 2e6]
    columns = {"x": x, "flat": [0.1] * 8 + [3, 4], "y": 1000.5 + 3 * x}
    dataset = dataset_of(columns, split="latest")
    assert dataset.encoding.input_offset == pytest.approx([x[:8].mean(), 0.1])
    assert dataset.encoding.input_scale == pytest.approx([x[:8].std(), 1])
    assert (dataset.training.y.mean(), dataset.training.y.std()) == pytest.approx((0, 1))


def test_classes_that_are_numbers_sort_as_numbers():
    dataset = dataset_of({"x": np.sqrt(np.arange(30)), "class": [10, 9, 100] * 10})
    assert dataset.classes == ("9", "10", "100")


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_prepares_without_a_guess(name):
    dataset = prepare(sample_table(name, ReadSettings(size=120)))
    assert len(dataset.table) == {"iris": 150, "digits": 1797}.get(name, 120)
    assert not dataset.schema.target_guessed
    assert not dataset.schema.ignored
    assert (dataset.encoding.picture is not None) == (name == "digits")


rng = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-01", periods=60)
NOISE = {"x": rng.normal(size=60), "y": rng.normal(size=60)}


def test_each_ignored_column_has_its_reason():
    notes = [f"note {i}" for i in range(60)]
    columns = {
        "CustomerID": rng.permutation(900)[:60],
        "note": notes,
        "day": DAYS,
        "same": 1,
        **NOISE,
    }
    ignored = dataset_of(columns).schema.ignored
    words = {"CustomerID": "identifier", "note": "free text", "day": "date", "same": "the same"}
    assert list(ignored) == list(words)
    assert all(word in ignored[name] for name, word in words.items())


def test_gaps_are_filled_from_training_rows_and_rows_without_a_target_are_counted():
    columns = {
        "x": [1, 2, 9, None, 50, 60, 70],
        "c": [*"aab", None, *"bbb"],
        "y": [1.5, 2, 3, 4, 5, 6, None],
    }
    dataset = dataset_of(columns, split="latest", validation=0.34, scale="none")
    assert list(dataset.training.x[3]) == pytest.approx([2, 2 / 3, 1 / 3])
    assert dataset.notes == ("Left out 1 row with no target: 7.",)


@pytest.mark.parametrize(
    "dates",
    [
        *(DAYS.strftime(form) for form in ("%Y-%m-%d", "%d/%m/%Y %H:%M", "%m/%d/%y", "%d %b %Y")),
        DAYS.strftime("%Y-%m-%dT23:30:00-05:00"),
        DAYS.strftime("%Y%m%d").astype(int),
        45292 + np.arange(60),
        (45292 + np.arange(60)).astype(str),
        1704067200 + 86400 * np.arange(60),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_rows_in_date_order_hold_out_the_latest_and_can_give_weekday_and_month(dates, step):
    dataset = dataset_of({"date": dates[::step], **NOISE}, use="date")
    assert sorted(np.arange(60)[::step][dataset.validation.rows]) == list(range(48, 60))
    assert "in time" in dataset.notes[0]
    first = dataset.training.x[::step][0]
    lit = [
        name for name, value in zip(dataset.encoding.input_names, first, strict=True) if value == 1
    ]
    assert lit[:2] == ["date=Mon", "date=Jan"]


def test_dates_in_no_order_are_shuffled_unless_the_latest_are_asked_for():
    order = rng.permutation(60)
    columns = {"date": DAYS[order], **NOISE}
    assert dataset_of(columns).split.method == "shuffled"
    assert order[dataset_of(columns, split="latest").validation.rows].min() == 48


def test_dates_that_could_be_read_two_ways_are_asked_about():
    columns = {"date": ["01/02/2024", "03/04/2024", "02/01/2024"] * 20, **NOISE}
    with pytest.raises(InputError, match="day or with the month"):
        dataset_of(columns, use="date")
    assert dataset_of(columns, use="date", dates="day-first").inputs == 20


def test_pixels_are_kept_whole_and_scaled_together():
    dataset = prepare(sample_table("digits", ReadSettings()))
    assert (dataset.inputs, set(dataset.encoding.input_scale)) == (64, {16})


def test_64_unrelated_measurements_are_not_an_image():
    assert prepare(table_of(rng.normal(size=(200, 65)))).encoding.picture is None


@pytest.mark.parametrize("classes", [True, False])
def test_a_column_that_gives_the_target_away_is_pointed_out(classes):
    y = NOISE["y"] > 0 if classes else NOISE["y"]
    notes = dataset_of({"x": NOISE["x"], "refund": 3 * NOISE["y"], "target": y}).notes
    assert [note.split()[0] for note in notes] == ["“refund”"]


def test_a_class_too_rare_to_validate_is_pointed_out():
    (note,) = dataset_of({"x": NOISE["x"], "class": [*"ab"] * 29 + ["c"] * 2}).notes
    assert "Too few rows to validate: “c”" in note


def test_a_missing_code_is_read_as_missing_unless_told_otherwise():
    columns = {"depth": np.r_[-999, -999, rng.uniform(0, 50, 58)], **NOISE}
    assert len(dataset_of(columns).schema.profiles[0].absent) == 2
    assert len(dataset_of(columns, missing_codes="none").schema.profiles[0].absent) == 0


FORTY = np.random.default_rng(1).random(40)
TWO = ["a", "b"] * 20


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"a": FORTY, "cost": FORTY[::-1], "remarks": ["redo", "ok"] + [None] * 38}, "cost"),
        ({"survived": [0, 1] * 20, "class": TWO, "age": FORTY}, "survived"),
        ({"X": [1, 2] * 20, "Y": [3, 3, 4, 5] * 10, "wind": FORTY, "area": FORTY**2}, "area"),
    ],
)
def test_a_likely_name_or_place_does_not_always_make_the_target(columns, target):
    assert dataset_of(columns).schema.targets[0].name == target


def test_names_and_serial_numbers_are_identifiers_but_a_short_count_is_an_input():
    columns = {
        "hours": range(1, 11),
        "Order No": range(500, 530, 3),
        "name": [*"abcdefgabc"],
        "post_id": [str(10**18 + i) for i in range(10)],
        "sleep": FORTY[:10],
        "score": FORTY[10:20],
    }
    assert dataset_of(columns).schema.identifiers == ("Order No", "name", "post_id")


def test_a_detection_limit_leaves_a_column_numeric():
    dataset = dataset_of({"lead": ["<0.5"] * 15 + list(FORTY[15:]), "y": FORTY})
    assert dataset.schema.inputs[0].kind == "number"
    assert dataset.schema.inputs[0].numbers[0] == 0.5


@pytest.mark.parametrize(
    "dates",
    [
        {"year": 2020 + np.arange(40) // 12, "month": 1 + np.arange(40) % 12},
        {"when": pd.date_range("2020", periods=40).strftime("%Y%m%dT%H%M%S")},
    ],
)
def test_years_with_months_and_compact_timestamps_give_a_date_order(dates):
    assert list(dataset_of({**dates, "a": TWO, "y": FORTY}).validation.rows) == list(range(32, 40))


def test_sharing_the_work_among_cores_changes_nothing(monkeypatch):
    alone = Setup.open("digits").dataset
    monkeypatch.setattr("nngui.data.parallel._WORTH_IT", 0)
    assert np.array_equal(Setup.open("digits").dataset.training.x, alone.training.x)
