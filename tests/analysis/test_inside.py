"""The walkthrough, the timeline, hints, slices and handwriting."""

import numpy as np
import pytest

from nngui.analysis.health import Probe, hint
from nngui.analysis.input_slice import InputSlice, usual_axes
from nngui.analysis.steps import StepKind
from nngui.analysis.walkthrough import Walkthrough
from nngui.checking.case import Case
from nngui.core.network import output_z
from nngui.core.parameters import Parameters
from nngui.data.formats.source import Source
from nngui.data.samples import SAMPLES
from nngui.data.samples.drawing import Drawing
from nngui.data.samples.handwriting import Hand
from nngui.files.weights import load_weights
from nngui.training.records import timeline
from nngui.workspace.setup import Setup
from tests.helpers import plain_cost_and_gradient, trained


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        ("iris", {"l1": 1}),
        ("moons", {"hidden": [3, 3], "activation": "relu"}),
        ("sine", {"optimizer": "sgd"}),
    ],
)
def test_the_walkthrough_matches_a_plain_loop_and_its_arithmetic_adds_up(sample, settings):
    snapshot = trained(sample, precision="float64", **settings).snapshot()
    walk, part, plan = Walkthrough(snapshot, 7), snapshot.dataset.training, snapshot.plan
    case = Case(snapshot.network, plan.cost, plan.penalty, part.x[walk.rows].T, part.y[walk.rows].T)
    expected = Parameters(plan.sizes, plain_cost_and_gradient(case)[1])
    for step in walk.steps:
        if step.kind is StepKind.MEAN:
            assert step.result.values == pytest.approx(
                np.c_[expected.W[step.layer], expected.b[step.layer]]
            )
        if step.kind in (StepKind.Z, StepKind.A):
            assert step.result.values[:, 0] == pytest.approx(
                getattr(case.seen, step.kind.name.lower())[step.layer][:, 0]
            )
        for i, j in np.ndindex(step.result.values.shape) if step.working else ():
            assert step.working(i, j)[1] == pytest.approx(step.result.values[i, j], abs=1e-12)


def test_the_previewed_update_is_the_step_that_training_takes():
    trainer = trained("moons", batch_size="full", precision="float64", decay=0.1)
    walk = Walkthrough(trainer.snapshot(), 0)
    trainer.resume()
    trainer.run(lambda: trainer.state.steps < 6)
    assert walk.weights == pytest.approx(trainer.state.weights, rel=1e-9)


def test_the_walkthrough_exposes_a_planted_bug():
    walk = Walkthrough(trained(bug="factor-2").snapshot(), 0)
    assert "but the backward pass gave" in next(
        each for each in walk.steps if each.kind is StepKind.CANCELLED_DELTA
    ).explain(0, 0)


def test_the_timeline_stays_within_its_budget_and_keeps_the_start_and_the_best(monkeypatch):
    monkeypatch.setattr(timeline, "MEMORY_BUDGET", 10 * 25 * 4)
    snapshot = trained(epochs=101, size=200, noise=1).snapshot()
    (best,) = [each for each in snapshot.moments if each.best]
    assert len(snapshot.moments) <= 11
    assert np.array_equal(snapshot.moments[0].weights, snapshot.initial)
    assert snapshot.at(best).latest[1].cost == snapshot.curve("validation_cost").min()
    earlier = snapshot.moments[2]
    again = trained(epochs=earlier.epoch, size=200, noise=1)
    assert np.array_equal(earlier.weights, again.state.weights)


def hints_during(origin, **settings):
    trainer, seen = Setup.open(origin, settings).trainer(), set()
    trainer.run(
        lambda: trainer.state.position or not seen.add(hint(trainer.snapshot(at_rest=False)))
    )
    return (seen | {hint(trainer.snapshot())}) - {""}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_healthy_run_shows_no_hint(sample):
    assert hints_during(sample, patience=20) == set()


@pytest.mark.parametrize(
    "name", ["titanic_train.csv", "winequality-red.csv", "labor.arff", "auto-mpg.data"]
)
def test_default_runs_on_real_tables_show_no_hint(corpus, name):
    assert hints_during(Source.of(corpus / name)) == set()


def test_dead_relus_are_counted_and_hinted_at():
    trainer = Setup.open("circle", {"activation": "relu", "epochs": 10}).trainer()
    trainer.network.b[1][:] = -50
    trainer.run()
    assert Probe.of(trainer.snapshot()).stuck(1) == ("dead", 1)
    assert "100% of the ReLUs in layer 1 are dead" in hint(trainer.snapshot())


def test_a_slice_varies_two_inputs_and_holds_the_rest_at_their_medians():
    dataset = Setup.open("iris").dataset
    input_slice, encoding = InputSlice(dataset, usual_axes(dataset)), dataset.encoding
    raw = input_slice.grid(4).T * encoding.input_scale + encoding.input_offset
    assert input_slice.axes == (2, 3)
    assert raw[:, 0] == pytest.approx(
        np.median(dataset.table["sepal length"].numbers[dataset.training.rows])
    )
    assert raw[0, 2] < raw[3, 2]
    assert raw[0, 3] > raw[-1, 3]


def test_derived_inputs_are_honoured_by_exports_and_predictions(cli, write, tmp_path):
    cli(
        "train",
        "circle",
        "--hidden",
        "none",
        "--derived",
        "squares,sines",
        "--epochs",
        40,
        "--out",
        model := tmp_path / "m.npz",
    )
    with np.load(model) as arrays:
        assert list(arrays["input_names"]) == ["x1", "x2", "x1²", "x2²", "sin 2πx1", "sin 2πx2"]
    lines = cli("predict", model, write("x2,x1\n0,0.1\n-0.9,0\n")).out.splitlines()
    assert [line[0] for line in lines[1:]] == ["1", "0"]


def test_a_drawing_keeps_the_scaling_and_the_split():
    under = Setup.open("blobs").dataset
    drawing = Drawing().without(under, (0, 0.55), (0.3, 0.3)).painted((2.0, 2.0, 1))
    over = drawing.over(under)
    assert len(over.table) == 501 - len(drawing.erased) < 420
    assert over.encoding is under.encoding
    assert set(map(bytes, over.validation.x)) & set(map(bytes, under.training.x)) == set()
    assert over.table["class"].text(len(over.table) - 1) == "1"


def arc(x, y, across, down, start, end):
    angle = np.radians(np.linspace(start, end, 20))
    return np.c_[x + across * np.cos(angle), y - down * np.sin(angle)]


SCRAWLS = {
    0: [arc(5, 7, 4, 7, 90, 450)],
    1: [np.array([[5, 0], [4.6, 14]])],
    2: [np.vstack([arc(5, 3.5, 3.5, 3.5, 160, -30), [[1, 14], [10, 14]]])],
    3: [np.vstack([arc(4, 3.3, 4, 3.3, 150, -90), arc(4, 10.3, 4.6, 3.7, 90, -150)])],
    4: [np.array([[4, 0], [0, 9], [10, 9]]), np.array([[7.5, 3], [7, 14]])],
    5: [np.vstack([[[9, 0], [2, 0], [1.5, 6]], arc(4, 9.7, 4.6, 4.3, 110, -140)])],
    6: [np.vstack([arc(8, 10, 7, 10, 95, 180), arc(5, 10.5, 4, 3.5, 180, 520)])],
    7: [np.array([[0, 0], [9, 0], [3.5, 14]])],
    8: [arc(5, 3.2, 3.2, 3.2, 0, 360), arc(5, 10.2, 3.8, 3.8, 0, 360)],
    9: [arc(5, 3.6, 3.6, 3.6, 0, 360), np.array([[8.6, 3], [7, 14]])],
}


def recognised(snapshot):
    hand = Hand.of(snapshot.dataset)
    x = np.array(
        [hand.write([30 * each + 500 for each in strokes]) for strokes in SCRAWLS.values()]
    )
    said = snapshot.model().interpret(output_z(snapshot.network, x.T))[0].astype(int) % 10
    return int((said == list(SCRAWLS)).sum())


def test_scrawls_are_recognised_after_training_on_the_digits():
    assert recognised(trained("digits", epochs=30).snapshot()) >= 8


def test_scrawls_are_recognised_by_an_mnist_network_and_by_the_courses(corpus):
    assert recognised(trained(Source.of(corpus / "mnist_5k.csv.gz")).snapshot()) >= 9
    course = Setup.open(None, saved=load_weights(corpus / "ex4weights.mat"))
    assert recognised(course.trainer().snapshot()) >= 9
