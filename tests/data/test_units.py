import numpy as np
import pytest

from nngui.data.formats.source import Source
from nngui.data.schema.kinds import units_among
from nngui.data.table import table_of
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup

SIZES = np.random.default_rng(0).uniform(1, 90, 40).round(1)


def opened(cell, separator=","):
    rows = (f"{cell(size)}{separator}{'ab'[int(size > 40)]}" for size in SIZES)
    return Setup.open(Source("t.csv", "\n".join([f"size{separator}label", *rows]).encode()))


@pytest.mark.parametrize("unit", [" kg", "kg", " m²", " m2", "°C", " km/h", " µg/L", " days"])
def test_a_column_in_one_unit_reads_as_the_bare_numbers(unit):
    clean = opened(str).dataset
    for messy in (
        opened(lambda size: f"{size}{unit}"),
        opened(lambda size: f"{size}{unit}".replace(".", ","), ";"),
    ):
        assert np.array_equal(messy.dataset.training.x, clean.training.x)
        assert messy.dataset.notes == clean.notes


@pytest.mark.parametrize(
    ("texts", "units"),
    [
        (["1 day", "2 days", "3"], ["day"]),
        (["5 ms", "5 m"], ["m", "ms"]),
        (["12 Main Street", "3 High Road"], []),
        (["1e5", "2e3"], []),
        (["1", "2", "3b"], []),
    ],
)
def test_what_counts_as_a_unit(texts, units):
    assert units_among(texts) == units


def test_mixed_units_are_named_and_never_compared(cli, write):
    rows = "".join(
        f"{size} {['kg', 'lb'][i % 2]},{i % 7},{i % 2}\n" for i, size in enumerate(SIZES)
    )
    size = cli("inspect", write("size,age,label\n" + rows), "--json").json["columns"][0]
    assert (size["role"], size["reason"]) == ("ignored", "numbers in more than one unit: kg and lb")


def test_a_saved_model_takes_its_own_unit_and_reports_another(tmp_path):
    setup = opened(lambda size: f"{size} kg")
    save_experiment(tmp_path / "e.nngui", [Run.of(1, setup, setup.trainer())])
    (run,) = load_experiment(tmp_path / "e.nngui")
    assert np.array_equal(run.setup.dataset.training.x, setup.dataset.training.x)
    made = run.snapshot.model().apply(table_of([["80 kg"], [80], ["80 lb"], [None]]))
    with_unit, bare, other, gap = made.probabilities[:, 0]
    assert with_unit == bare != other == gap
    assert "80 lb" in made.notes[0]
