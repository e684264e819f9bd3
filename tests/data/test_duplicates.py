import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nngui.data.datasets.preparing import prepare
from nngui.data.datasets.separate_test import with_test_rows
from nngui.data.schema.duplicates import copies
from nngui.data.table import table_of


@given(st.lists(st.integers(0, 60), min_size=2, max_size=60), st.sampled_from([14, 30, 120]))
def test_each_copy_points_at_the_first_of_its_kind(picks, width):
    pool = np.random.default_rng(0).normal(size=(61, width))
    pool[:, :3], pool[::7, 5] = 0, np.nan
    picks += range(30)
    found = copies(list(pool[picks].T), [], np.arange(len(picks)))
    assert list(found) == [picks.index(each) for each in picks]


@pytest.mark.parametrize("classes", [True, False])
def test_copies_stay_on_one_side_of_the_split(classes):
    rng = np.random.default_rng(0)
    target = rng.integers(0, 2, 100) if classes else rng.normal(size=100)
    dataset = prepare(table_of(np.tile(np.c_[rng.normal(size=(100, 3)), target], (4, 1))))
    assert 72 < len(dataset.validation) <= 80
    assert not set(dataset.training.rows % 100) & set(dataset.validation.rows % 100)


def test_the_rows_of_a_truth_table_are_no_copies():
    dataset = prepare(table_of([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]] * 25))
    assert (len(np.unique(dataset.training.x, axis=0)), len(dataset.validation)) == (4, 20)


def test_test_rows_that_training_has_too_are_counted():
    rows = np.random.default_rng(0).normal(size=(60, 4))
    dataset = prepare(table_of(rows[:50]))
    tested = with_test_rows(dataset, table_of(rows[[*dataset.training.rows[:3], 55, 56]]))
    assert "3 rows that training has too" in tested.notes[-1]
