"""What a change of each setting really does, beside what the setting declares."""

from dataclasses import replace

import numpy as np
import pytest

from nngui.analysis.comparing import differing_settings
from nngui.files.weights import export_weights, load_weights
from nngui.settings import Invalidates
from nngui.training.experiment import SPECS
from nngui.workspace.setup import Setup
from tests.helpers import as_file, trained

# Another value for a setting, and whether a run can go on under it.
EDITS = {
    "noise": (0.5, False),
    "derived": ("squares", False),
    "scale": ("none", False),
    "validation": (0.4, False),
    "split_seed": (1, False),
    "dates": ("day-first", True),
    "hidden": ([3], False),
    "init": ("uniform", False),
    "seed": (1, False),
    "optimizer": ("rmsprop", False),
    "precision": ("float64", False),
    "learning_rate": (0.2, True),
    "batch_size": (7, True),
    "l2": (5, True),
    "epochs": (3, True),
    "patience": (3, True),
    "bug": ("no-slope", True),
    "threshold": (0.2, True),
    "epsilon": (0.1, True),
}
USUAL = {"size": 60, "epochs": 2}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_trains_as_if_it_had_been_there_from_the_start(name):
    (value, goes_on), before = EDITS[name], Setup.open("moons", USUAL)
    after, trainer = before.edited({name: value}), before.trainer()
    assert after.continues(before) == goes_on
    if goes_on:
        trainer.change(after.experiment, after.dataset)
    else:
        trainer = after.trainer()
    trainer.run()
    assert np.array_equal(trainer.state.weights, trained(**USUAL | {name: value}).state.weights)


def test_the_declaration_alone_decides_what_an_edit_does(monkeypatch):
    monkeypatch.setitem(SPECS, "decay", replace(SPECS["decay"], invalidates=Invalidates.WEIGHTS))
    rewound = replace(Setup.open("moons", USUAL), start=trained(**USUAL).network)
    assert rewound.edited({"dropout": 0.1}).continues(rewound)
    assert rewound.edited({"optimizer": "sgd"}).start is rewound.start
    assert rewound.edited({"decay": 0.1}).start is None


def test_opened_weights_bring_their_training_but_nothing_of_their_file(tmp_path):
    rows = [(i // 2, i % 7, i % 5, "ab"[i % 2]) for i in range(60)]
    whole = "who,p,q,class\n" + "".join(f"w{w},{p},{q},{c}\n" for w, p, q, c in rows)
    fewer = "p,q,class\n" + "".join(f"{p},{q},{c}\n" for _, p, q, c in rows)
    said = {"group": "who", "ignore": "who", "real": ["who", "p"], "separator": "comma"}
    trainer = trained(as_file(whole), **said, l2=2, bug="zero-bias", scale="none")
    export_weights(tmp_path / "w.npz", trainer.snapshot())
    experiment = Setup.open(as_file(fewer), saved=load_weights(tmp_path / "w.npz")).experiment
    expected = {"l2": 2, "scale": "none", "real": ("p",), "group": None, "ignore": ()}
    expected |= {"separator": None, "bug": None, "epochs": None}
    assert {name: experiment[name] for name in expected} == expected


def test_runs_are_told_apart_by_what_shaped_them():
    runs = [
        trained("moons", **USUAL),
        trained("moons", **USUAL, l2=4, noise=0.5, epsilon=0.1, dates="day-first"),
        trained("blobs", **USUAL, validation=0.5, precision="float64"),
    ]
    differing = set(differing_settings([each.snapshot() for each in runs]))
    assert differing >= {"l2", "noise", "precision"}
    assert not differing & {"epsilon", "dates", "validation"}
