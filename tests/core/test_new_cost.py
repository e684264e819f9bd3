"""A cost that is added as one entry of `COSTS` works everywhere. This one is log-cosh."""

import pickle

import numpy as np
import pytest

from nngui.analysis.checks import check_snapshot
from nngui.analysis.results import assess
from nngui.analysis.steps import StepKind
from nngui.analysis.walkthrough import Walkthrough
from nngui.checking.code.template import starter
from nngui.core.costs import COSTS, Cost
from nngui.data.table import table_of
from nngui.files.exports import EXPORTS
from nngui.files.weights import load_weights
from nngui.ui.panels.backprop.formulas import formula
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup
from tests.helpers import PLAIN, trained

LOG_COSH = Cost(
    "log-cosh",
    each=lambda z, y, g: np.log(np.cosh(g.apply(z) - y)).sum(axis=0),
    delta=lambda a, y, slope: np.tanh(a - y) * slope(),
    formula="Σ{k} ln cosh(a{k} − y{k})",
)
SETTINGS = {"cost": "log-cosh", "precision": "float64", "size": 100}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(COSTS, LOG_COSH.name, LOG_COSH)


def plain_cost(network, x, y):
    a = x
    for l, name in enumerate(network.activations, start=1):
        a = PLAIN[name][0](network.W[l] @ a + network.b[l])
    return np.log(np.cosh(a - y)).sum() / x.shape[1]


@pytest.mark.parametrize("sample", ["surface", "moons", "iris"])
def test_a_step_follows_the_slope_of_the_new_cost(sample):
    plain_step = {"optimizer": "sgd", "learning_rate": 1, "batch_size": "full", "l2": 0}
    trainer = trained(sample, **SETTINGS, **plain_step, activation="tanh", epochs=1)
    start, part = trainer.state.initial, trainer.dataset.training

    def cost(weights):
        return plain_cost(trainer.network.with_flat(weights), part.x.T, part.y.T)

    nudges = 1e-6 * np.eye(len(start))
    slopes = [(cost(start + each) - cost(start - each)) / 2e-6 for each in nudges]
    assert start - trainer.state.weights == pytest.approx(slopes, abs=1e-7)


@pytest.mark.parametrize("sample", ["surface", "iris"])
def test_it_learns_and_passes_the_check(sample):
    snapshot = trained(sample, **SETTINGS, optimizer="lbfgs", epochs=60).snapshot()
    assert assess(snapshot, "validation").network.score > 0.8
    assert check_snapshot(snapshot).verdict == "pass"


@pytest.mark.parametrize("bug", ["factor-2", "wrong-sign", "no-slope"])
def test_a_planted_bug_is_named(bug):
    report = check_snapshot(trained("iris", **SETTINGS, bug=bug, epochs=0).snapshot())
    assert bug in report.diagnosis.names


def test_the_walkthrough_and_the_starter_file_show_it():
    snapshot = trained("iris", **SETTINGS).snapshot()
    walk, part = Walkthrough(snapshot, 3), snapshot.dataset.training
    steps = {step.kind: step for step in walk.steps}
    cost, delta = steps[StepKind.COST], steps[StepKind.OUTPUT_DELTA]
    expected = plain_cost(snapshot.network, part.x[3:4].T, part.y[3:4].T)
    assert float(cost.explain(0, 0)) == pytest.approx(expected, rel=1e-3)
    a, y = (each.values for each in cost.operands)
    assert delta.operands[0].values == pytest.approx(np.tanh(a - y))
    assert delta.working(1, 0)[1] == pytest.approx((np.tanh(a - y) * a * (1 - a))[1, 0])
    assert "ln cosh(a<sub>k</sub>" in formula(cost, LOG_COSH)
    assert "= ∂C/∂a" in formula(delta, LOG_COSH)
    assert "Σ ln cosh(a − y)" in starter(snapshot.plan.activations, "log-cosh")


def test_it_is_exported_and_reopened(tmp_path):
    setup = Setup.open("moons", {**SETTINGS, "activation": "sigmoid", "epochs": 3})
    (trainer := setup.trainer()).run()
    snapshot, rows = trainer.snapshot(), table_of([[0.1, 0.2], [1.0, -0.5]])
    expected = snapshot.model().apply(rows).probabilities
    for suffix in (".npz", ".mat", ".py", ".csv"):
        EXPORTS[suffix].write(tmp_path / f"model{suffix}", snapshot)
    for name in ("model.npz", "model.mat"):
        model = load_weights(tmp_path / name).model
        assert model.apply(rows).probabilities == pytest.approx(expected)
    assert Setup.open("moons", saved=load_weights(tmp_path / "model.npz")).plan.cost is LOG_COSH

    save_experiment(tmp_path / "e.nngui", [Run.of(1, setup, trainer)])
    reopened = load_experiment(tmp_path / "e.nngui")[0].trainer()
    for each in (trainer, reopened):
        each.resume()
        each.run()
    assert reopened.state.epoch == 6
    assert np.array_equal(reopened.state.weights, trainer.state.weights)


def test_it_can_be_sent_to_another_process_although_it_is_made_of_lambdas():
    plan = Setup.open("moons", SETTINGS).plan
    assert pickle.loads(pickle.dumps(plan)).cost is LOG_COSH
