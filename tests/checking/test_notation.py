"""Verdicts, diagnoses and hints are written in both notations, and never translated."""

import pickle

from nngui.analysis.checks import check_snapshot
from nngui.analysis.health import hint
from nngui.checking.diagnosis import Diagnosis
from nngui.core.notation import Notation
from nngui.errors import listed
from tests.helpers import trained

THETA = Notation(theta=True)


def test_a_diagnosis_reads_in_either_notation():
    run = trained(bug="no-slope", hidden=[3], activation="tanh", epochs=0)
    report = check_snapshot(run.snapshot())
    assert report.explanation == (
        "W2 and b2 are right; W1 and b1 are wrong: the fault enters where delta passes from "
        "layer 2 to layer 1. Most likely: the derivative g′ left out, in "
        "δ[l] = (W[l+1]ᵀ δ[l+1]) ⊙ g′(z[l])."
    )
    sent = pickle.loads(pickle.dumps(report.diagnosis.led_by("See layer 1 of W1.py.")))
    assert THETA.text(sent.text) == (
        "See layer 1 of W1.py. "
        "Θ2 and Θ2 bias are right; Θ1 and Θ1 bias are wrong: the fault enters where delta passes "
        "from layer 3 to layer 2. Most likely: the derivative g′ left out, in "
        "δ[l] = (Θ[l]ᵀ δ[l+1]) ⊙ g′(z[l])."
    )
    assert THETA.text(report.summary).endswith("in Θ1 and Θ1 bias.")


def test_a_hint_counts_layers_as_the_notation_does():
    text = hint(trained(init="zeros", epochs=0).snapshot())
    assert "of layer 1 are" in Notation().text(text)
    assert "of layer 2 are" in THETA.text(text)


def test_names_that_only_look_like_ours_are_left_alone():
    assert THETA.text(Diagnosis("b1 of layer 2.", "W1.").text) == "b1 of layer 2. W1."
    assert listed(["salt and pepper", "oil"], conjunction="or") == "salt and pepper or oil"
