"""The keys of saved files are the format's own, whatever the code calls things."""

import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from nngui.data.samples.drawing import Drawing
from nngui.errors import InputError
from nngui.files import settings_format
from nngui.files.packing import Arrays, pack_state, unpack_state
from nngui.files.settings_format import SETTING_OF_KEY, pack_settings, unpack_settings
from nngui.files.weights import export_weights, load_weights
from nngui.training.experiment import SPECS, Experiment
from nngui.training.records.state import Event, State
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.setup import Setup
from tests.helpers import trained

SAVED = Path(__file__).parents[1] / "saved"


def contents(path):
    with np.load(path) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("experiment").tobytes()), arrays


def test_every_setting_has_one_key():
    """If this fails, a setting was added or renamed: bring `SETTING_OF_KEY` up to date."""
    assert sorted(SETTING_OF_KEY.values()) == sorted(SPECS)


@pytest.mark.parametrize("name", ["experiment-1.nngui", "messy-2.nngui"])
def test_the_keys_of_files_in_use_are_all_still_known(name):
    packed = contents(SAVED / name)[0]["runs"][0]["settings"]
    again = json.loads(json.dumps(pack_settings(unpack_settings(packed))))
    assert {key: again[key] for key in packed} == packed


def test_an_unknown_key_is_refused_and_a_missing_one_is_the_default():
    assert unpack_settings({"l2": 3}) == Experiment().changed({"l2": 3})
    with pytest.raises(InputError, match="no setting called “warp”"):
        unpack_settings({"warp": 9})


def test_a_setting_is_saved_under_its_key_and_not_its_name(tmp_path, monkeypatch):
    keys = {"lambda" if key == "l2" else key: name for key, name in SETTING_OF_KEY.items()}
    monkeypatch.setattr(settings_format, "SETTING_OF_KEY", keys)
    export_weights(tmp_path / "w.npz", trained(l2=3, epochs=1).snapshot())
    with np.load(tmp_path / "w.npz") as arrays:
        meta = json.loads(str(arrays["meta"]))
    assert (meta["settings"]["lambda"], meta["decided"]["lambda"]) == (3, 3)
    assert "l2" not in meta["settings"]
    assert load_weights(tmp_path / "w.npz").settings["l2"] == 3


def test_a_saved_experiment_is_written_back_as_it_was(tmp_path):
    save_experiment(tmp_path / "again.nngui", load_experiment(SAVED / "messy-2.nngui"))
    (old, old_arrays), (new, new_arrays) = map(
        contents, (SAVED / "messy-2.nngui", tmp_path / "again.nngui")
    )

    def same(before, after):
        if isinstance(before, dict):
            for key in before:
                same(before[key], after[key])
        elif isinstance(before, list):
            for pair in zip(before, after, strict=True):
                same(*pair)
        elif before in old_arrays:
            np.testing.assert_array_equal(new_arrays[after], old_arrays[before], strict=True)
        else:
            assert after == before

    for key in ("tables", "datasets", "runs"):
        same(old[key], new[key])


def test_every_field_of_a_state_and_every_event_is_saved():
    setup = Setup.open("moons", {"epochs": 1})
    (trainer := setup.trainer()).run()
    trainer.overwrite(0, 1.0)
    painted = replace(setup, drawing=Drawing().painted((0.1, 0.2, 1)))
    trainer.change(setup.experiment.changed({"l1": 2}), painted.dataset)
    arrays = Arrays()
    packed = json.loads(json.dumps(pack_state(trainer.state, arrays), default=np.generic.item))
    assert packed["changes"] == [
        [40, 1, "trained on", None, None],
        [40, 1, "weights set by hand", None, None],
        [40, 1, "points painted or erased", None, None],
        [40, 1, "l1", 0, 2],
    ]
    state = unpack_state(packed, arrays)
    assert state.changes == trainer.state.changes
    assert {each.name for each in state.changes} >= set(Event)
    elsewhere = {"shuffle", "dropout", "timeline"}  # Under `random` and `moments`.
    assert {each.name for each in fields(State)} - elsewhere <= packed.keys()
