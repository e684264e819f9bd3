"""What casts doubt on a score stands beside it, and trained rows are never held out."""

import numpy as np
import pandas as pd
import pytest

from nngui.analysis.results import assess
from nngui.data.formats.source import Source
from nngui.files.weights import load_weights
from nngui.workspace.setup import Setup
from tests.helpers import learned, opened

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(rng.normal(size=(600, 3)).round(9), columns=list("abc"))
NOISE = FRAME.assign(label=rng.integers(2, size=600))
SIGMOID = ("--activation", "sigmoid", "--epochs", 1)


def held_out(model, data):
    dataset = Setup.open(Source.of(data), saved=load_weights(model)).dataset
    return set(dataset.table["a"].numbers[dataset.validation.rows]), dataset


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_reopened_weights_hold_out_only_rows_that_never_trained_them(suffix, cli, write, tmp_path):
    data = write(NOISE[:500].to_csv(index=False))
    cli("train", data, *SIGMOID, "--split-seed", 5, "--out", model := tmp_path / f"m{suffix}")
    unseen = set(NOISE.a[opened(NOISE[:500], split_seed=5).validation.rows])
    resorted = write(NOISE[:500].sort_values("b").to_csv(index=False, sep=";"), "sorted.csv")
    assert held_out(model, resorted)[0] == unseen

    rounded = write(NOISE[:500][::-1].round(4).to_csv(index=False), "rounded.csv")
    assert held_out(model, rounded)[0] == {round(each, 4) for each in unseen}

    more = write(NOISE[::-1].to_csv(index=False), "more.csv")
    second, _ = held_out(model, more)
    assert len(second) > 100
    assert second <= unseen | set(NOISE.a[500:])
    cli("train", more, "--weights", model, "--epochs", 1, "--out", again := tmp_path / "again.npz")
    assert held_out(again, data)[0] == second & unseen


def test_weights_that_trained_on_every_row_get_no_held_out_score(cli, write, tmp_path):
    data = write(NOISE.to_csv(index=False))
    cli("train", data, "--validation", 0, "--epochs", 1, "--out", model := tmp_path / "m.npz")
    again = ("--weights", model, "--epochs", 0, "--json")
    result = cli("train", data, *again, "--validation", 0.2, "--test", data).json
    assert (result["validation_score"], result["test_score"]) == (None, None)


def test_weights_without_a_record_are_doubted_unless_the_split_is_theirs(cli, write, tmp_path):
    data = write(NOISE.to_csv(index=False))
    cli("train", data, "--epochs", 1, "--out", model := tmp_path / "m.npz")
    with np.load(model) as arrays:
        without = {key: arrays[key] for key in arrays if key != "trained_on"}
    np.savez(model, **without)
    assert not held_out(model, data)[1].doubts
    assert "do not record" in held_out(model, write(NOISE[::-1].to_csv(index=False)))[1].doubts[0]


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_a_column_that_nearly_always_agrees_is_named_beside_the_score(share, cli, write):
    label = (rng.random(600) < share) * 1
    flag = np.where(np.arange(600) % 200, label, 1 - label)
    data = write(FRAME.assign(refunded=flag, label=label).to_csv(index=False))
    assert "“refunded” alone gives" in cli("train", data, "--epochs", 1).out
    assert "“refunded” alone gives" in cli("train", data, "--epochs", 1, "--json").json["doubts"][0]


@pytest.mark.parametrize(
    ("rows", "target", "earned"), [(600, "y", True), (600, (), False), (200, "y", False)]
)
def test_hidden_layers_earn_their_place_only_beyond_doubt(rows, target, earned):
    snapshot = learned(FRAME.assign(y=FRAME.a * FRAME.b)[:rows], target=target)
    assert snapshot.headline[1] > 0.9
    assert ("earn their place" in assess(snapshot, "validation").judgement()) == earned


def test_each_target_has_its_own_score(cli, write):
    frame = FRAME.assign(Y1=FRAME.a * FRAME.b, Y2=rng.normal(size=600))
    scores = cli("train", write(frame.to_csv(index=False)), "--json").json
    assert scores["validation_score_by_target"] == pytest.approx({"Y1": 1, "Y2": 0}, abs=0.15)
    results = assess(learned(frame, target=["Y1", "Y2"]), "validation")
    assert ["earn" in results.judgement(target) for target in (0, 1)] == [True, False]
