"""A target that cannot be predicted gets no good score, and other tables keep theirs."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import learned, opened


def visits(people=80, each=6, spread=0.15, seed=0):
    """Labels are coin flips, the same for all of a person's rows. Also gives each row's person."""
    rng, who = np.random.default_rng(seed), np.arange(people).repeat(each)
    labs = rng.normal(size=(people, 6))[who] + rng.normal(0, spread, (len(who), 6))
    frame = pd.DataFrame(labs.round(3)).add_prefix("lab")
    return frame.assign(label=rng.choice(["ill", "well"], people)[who]), who


def crossing(dataset, who):
    assert len(dataset.validation) > 0.15 * len(who)
    return set(who[dataset.training.rows]) & set(who[dataset.validation.rows])


def in_any_order(frame, key, shuffled):
    order = np.random.default_rng(1).permutation(len(frame)) if shuffled else np.arange(len(frame))
    return frame.iloc[order], np.asarray(key)[order]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("name", "form"), [("patient_id", "{}"), ("Subject", "S{:03}"), ("pid", "{}"), ("who", "x{}y")]
)
def test_rows_that_share_an_identifier_stay_together(name, form, shuffled):
    frame, who = visits(spread=0.5)
    frame.insert(0, name, [form.format(100 + each) for each in who])
    frame, who = in_any_order(frame, who, shuffled)
    dataset = opened(frame)
    assert not crossing(dataset, who)
    assert dataset.schema.groups.profile.name == name


def test_a_group_can_be_chosen_or_turned_off():
    frame, who = visits()
    frame.insert(0, "ward", np.array(list("abcdefghij"))[who % 10])
    dataset = opened(frame, group="ward")
    assert not crossing(dataset, who % 10)
    assert "ward" in dataset.schema.ignored
    assert any("only 2 of the groups" in doubt for doubt in dataset.doubts)
    frame, who = in_any_order(frame, who, shuffled=True)
    assert crossing(opened(frame, group="none"), who)


@pytest.mark.parametrize(("each", "shuffled"), [(2, False), (6, False), (6, True), (25, False)])
def test_near_copies_stay_together_without_any_identifier(each, shuffled):
    frame, who = in_any_order(*visits(each=each, spread=0.1), shuffled)
    assert len(crossing(opened(frame), who)) <= 1


def test_gaps_do_not_hide_near_copies():
    frame, who = in_any_order(*visits(spread=0.02), shuffled=True)
    gaps = np.random.default_rng(0).random(frame.shape) < [*[0.08] * 6, 0]
    assert len(crossing(opened(frame.mask(gaps)), who)) <= 2


def test_coin_flips_score_as_chance():
    assert learned(visits(300, 4)[0]).headline[1] < 0.65


@pytest.mark.parametrize("columns", [6, 8])
def test_copies_of_coarse_rows_stay_together(columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(300, columns))).add_prefix("q")
    frame = pd.concat([frame.assign(label=rng.integers(2, size=300))] * 4)
    assert not crossing(opened(frame), np.arange(1200) % 300)


STEPS = np.arange(300)
DAYS = pd.date_range("2020-01-01", periods=300)
TIMES = {
    "ISO dates": {"when": DAYS},
    "day first": {"when": DAYS.strftime("%d.%m.%Y")},
    "seconds": {"time (s)": STEPS / 4},
    "years": {"Year": 1700 + STEPS},
    "quarters": {"period": [f"{1930 + i // 4}Q{i % 4 + 1}" for i in STEPS]},
    "weeks": {"wk": pd.date_range("2010", periods=300, freq="W").strftime("%G-W%V")},
    "year and month in one": {"month": 100 * (1990 + STEPS // 12) + STEPS % 12 + 1},
    "year and month apart": {"year": 1990 + STEPS // 12, "month": STEPS % 12 + 1},
    "in another language": {"Monat": STEPS % 12 + 1, "Jahr": 1990 + STEPS // 12},
    "times of day": {"clock": pd.date_range("2020", periods=300, freq="3min").strftime("%I:%M %p")},
    "in words": {"period": [f"FY{1990 + i // 12} P{i % 12 + 1}" for i in STEPS]},
    "a counter": {"k": 5 + STEPS},
}


def walks(seed=0):
    steps = np.random.default_rng(seed).normal(size=(300, 4))
    return pd.DataFrame(steps.cumsum(axis=0).round(2), columns=list("abcy"))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("form", TIMES)
def test_the_latest_rows_are_held_out_however_time_is_written_and_sorted(form, shuffled):
    frame, step = in_any_order(pd.DataFrame(TIMES[form]).join(walks()), STEPS, shuffled)
    assert sorted(step[opened(frame).validation.rows]) == list(range(240, 300))


def test_rows_that_drift_follow_time_without_any_column_for_it():
    assert list(opened(walks()).validation.rows) == list(range(240, 300))


@pytest.mark.parametrize("shuffled", [False, True])
def test_series_side_by_side_hold_out_their_latest_days(shuffled):
    shops = [
        walks(seed)[:100].assign(day=DAYS[:100], shop=name) for seed, name in enumerate("PQRS")
    ]
    frame, step = in_any_order(pd.concat(shops), np.tile(STEPS[:100], 4), shuffled)
    assert step[opened(frame).validation.rows].min() == 80


def test_people_stay_whole_in_a_table_that_follows_time():
    frame, who = visits()
    dated = frame.assign(patient=who, seen=pd.date_range("2020", periods=len(who)))
    dataset = opened(dated)
    assert not crossing(dataset, who)
    assert who[dataset.validation.rows].min() == 64


def test_classes_recorded_in_turn_each_give_their_latest_rows():
    dataset = opened(walks().assign(y=np.repeat(["sit", "walk", "run"], 100), when=DAYS))
    assert list(dataset.validation.rows % 100) == list(range(80, 100)) * 3


def cars():
    rng = np.random.default_rng(0)
    year = rng.integers(1995, 2024, 600)
    frame = pd.DataFrame({"year": year, "km": (2024 - year) * rng.normal(12e3, 3e3, 600).round()})
    frame["town"] = rng.choice([f"town {a}{b}" for a in "abcde" for b in "abcdef"], 600)
    frame["listed"] = rng.choice(DAYS, 600)
    price = 30e3 * 0.9 ** (2024 - year) + 900 * frame.town.astype("category").cat.codes.astype(int)
    return frame.assign(price=price + rng.normal(0, 500, 600))


def grid():
    a, b = (each.ravel() for each in np.meshgrid(np.linspace(0, 1, 30), np.linspace(0, 1, 30)))
    return pd.DataFrame({"a": a, "b": b, "y": np.sin(3 * a) * b})


def survey():
    answers = np.random.default_rng(0).integers(3, size=(2000, 5))
    return pd.DataFrame(answers).add_prefix("q").assign(label=answers.sum(axis=1) > 5)


def curve():
    x = np.sort(np.random.default_rng(0).uniform(0, 9, 400))
    return pd.DataFrame({"x": x, "square": x**2, "sine": np.sin(x), "y": np.cos(x)})


INDEPENDENT = {
    "cars": cars,
    "sorted by year": lambda: cars().sort_values("year"),
    "sorted by the target": lambda: cars().sort_values("price"),
    "sorted by town": lambda: cars().sort_values("town"),
    "a grid": grid,
    "a survey": survey,
    "a curve": curve,
}


@pytest.mark.parametrize("table", INDEPENDENT)
def test_independent_rows_keep_their_shuffled_split(table):
    dataset = opened(INDEPENDENT[table]())
    assert (dataset.split.method, dataset.schema.groups) == ("shuffled", None)
    assert len(dataset.validation) == pytest.approx(0.2 * len(dataset.table), abs=1)


def test_shuffling_rows_that_follow_time_casts_doubt():
    assert "see the future" in opened(walks(), split="shuffled", target="y").doubts[0]


@pytest.mark.parametrize("name", ["product_id", "product"])
def test_a_kind_of_row_stays_an_input_and_gets_a_doubt(name):
    rng = np.random.default_rng(0)
    kind, count = rng.integers(30, size=900), rng.uniform(1, 9, 900)
    named = [f"P{k}" if "id" in name else "abcde"[k % 5] + "uvwxyz"[k // 5] for k in kind]
    target = (1 + kind * 7 % 30) * count if "id" in name else np.array(["x", "y"])[kind % 2]
    snapshot = learned(pd.DataFrame({name: named, "count": count, "y": target}), target="y")
    assert snapshot.headline[1] > 0.95
    assert f"“{name}”" in snapshot.dataset.doubts[0]
