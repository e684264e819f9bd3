"""Public files, against the right reading of each."""

import numpy as np
import pytest

from nngui.data.formats.source import Source
from nngui.workspace.setup import Setup

DIGITS = [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]
# Rows, the targets' and the ignored columns' numbers, and the classes' counts or the target's mean.
READINGS = {
    "agaricus-lepiota.data": (8124, [1], [17], [4208, 3916]),
    "auto-mpg.data": (398, [1], [9], 23.5146),
    "breast-cancer-wisconsin.data": (699, [11], [1], [458, 241]),
    "cpu.arff": (209, [8], [], 99.3301),
    "strike.arff": (625, [7], [], 302.3024),
    "titanic.tab": (2201, [4], [], [1490, 711]),
    "watermelon_gbk.csv": (17, [9], [], [9, 8]),
    "ENB2012_data.xlsx": (768, [9, 10], [], 22.3072),
    "ex1data2.txt": (47, [3], [], 340412.66),
    "ex2data2.txt": (118, [3], [], [60, 58]),
    "ex6data2.mat": (863, [3], [], [383, 480]),
    "iris.data": (150, [5], [], [50, 50, 50]),
    "labor.arff": (57, [17], [], [20, 37]),
    "mnist_5k.csv.gz": (5000, [785], [], [500] * 10),
    "penguins.csv": (344, [1], [], [152, 68, 124]),
    "t10k-labels-idx1-ubyte.gz": (10000, [785], [], DIGITS),
    "titanic_train.csv": (891, [2], [1, 4, 9, 11], [549, 342]),
    "wdbc.data": (569, [2], [1], [357, 212]),
    "wine.data": (178, [1], [], [59, 71, 48]),
    "winequality-red.csv": (1599, [12], [], [10, 53, 681, 638, 199, 18]),
}


@pytest.mark.parametrize("name", READINGS)
def test_the_right_reading_needs_no_setting(corpus, name):
    rows, targets, ignored, content = READINGS[name]
    dataset = Setup.open(Source.of(corpus / name)).dataset
    roles = list(enumerate(map(dataset.schema.role, dataset.schema.profiles), start=1))
    assert len(dataset.table) == rows
    assert [i for i, role in roles if role == "target"] == targets
    assert [i for i, role in roles if role == "ignored"] == ignored
    values = dataset.encoding.read_targets(dataset.table)[:, 0]
    found = list(np.bincount(values.astype(int))) if dataset.classes else values.mean()
    assert found == pytest.approx(content, rel=1e-5)


@pytest.mark.parametrize(
    "name", [name for name in READINGS if name not in ("strike.arff", "cpu.arff")]
)
def test_independent_rows_are_simply_shuffled(corpus, name):
    split = Setup.open(Source.of(corpus / name)).dataset.split
    assert split.description in ("drawn at random", "drawn at random, with copies kept together")


def test_air_quality_has_missing_codes_and_a_date_order(corpus):
    dataset = Setup.open(Source.of(corpus / "AirQualityUCI.csv"), {"target": "C6H6(GT)"}).dataset
    assert (len(dataset.table), dataset.inputs) == (9357, 12)
    assert dataset.schema.targets[0].known.mean() == pytest.approx(10.0831, abs=1e-4)
    assert dataset.training.rows.max() < dataset.validation.rows.min()


def test_one_of_two_targets_is_no_input_for_the_other(corpus):
    assert Setup.open(Source.of(corpus / "ENB2012_data.xlsx"), {"target": "Y2"}).dataset.inputs == 8


def test_a_mat_files_own_split_is_kept(corpus):
    dataset = Setup.open(Source.of(corpus / "ex5data1.mat")).dataset
    assert [len(part) for part in dataset.parts.values()] == [12, 21, 21]


def test_mnist_reaches_90_percent_with_the_defaults(corpus, cli):
    assert cli("train", corpus / "mnist_5k.csv.gz", "--json").json["validation_score"] > 0.9
