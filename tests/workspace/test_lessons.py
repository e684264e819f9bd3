"""Each lesson shows the effect that its text claims."""

import numpy as np
import pytest

from nngui.analysis.checks import check_snapshot
from nngui.analysis.health import Probe, hint
from nngui.analysis.walkthrough import Walkthrough
from nngui.core.network import output_z
from nngui.errors import InputError
from nngui.locate import resource
from nngui.training.metrics import score_outputs
from nngui.workspace.lessons import read_lesson, shipped_lessons


def pages(name):
    (path,) = resource("lessons").glob(f"??-{name}.toml")
    for page in read_lesson(path).pages:
        trainer = page.setup().trainer()
        if "Press Train" in page.text:
            trainer.run()
        yield trainer.snapshot()


def cost(snapshot, part="train"):
    return snapshot.scores()[f"{part}_cost"]


def score(snapshot):
    return snapshot.headline[1]


def test_every_lesson_has_a_test():
    names = [path.stem[3:].replace("-", "_") for path in shipped_lessons()]
    assert len(names) >= 12
    assert [name for name in names if f"test_{name}" not in globals()] == []


def test_xor():
    flat, linear, bent, product = pages("xor")
    assert (cost(flat), cost(linear)) == pytest.approx((0.69, 0.69), abs=0.01)
    assert min(score(bent), score(product)) > 0.95
    weights = np.abs(product.network.W[1][0])
    assert weights[2] > 5 * weights[:2].max()


def test_symmetry():
    zeros, random = pages("symmetry")
    assert np.abs(zeros.network.W[1]).min() > 0.1
    assert np.ptp(zeros.network.W[1], axis=0).max() < 1e-4
    assert "identical" in hint(zeros)
    assert np.ptp(random.network.W[1], axis=0).min() > 1
    assert score(random) > 0.97 > score(zeros)


def test_one_pass():
    snapshot, _ = pages("one-pass")
    walk, part = Walkthrough(snapshot, 0), snapshot.dataset.training
    x, y = part.x[walk.rows].T, part.y[walk.rows].T
    before, after = (
        score_outputs(output_z(snapshot.network.with_flat(weights), x), y, snapshot.plan).cost
        for weights in (snapshot.initial, walk.weights)
    )
    assert snapshot.plan.sizes == (2, 3, 1)
    assert after < before


def test_saturation():
    quadratic, logistic = pages("saturation")
    assert np.array_equal(quadratic.initial, logistic.initial)
    assert score(quadratic) < 0.5 < 0.8 < score(logistic)


def test_vanishing():
    sigmoid, relu = pages("vanishing")
    sizes = Probe.of(sigmoid).gradient_sizes
    assert sizes[-1] > 100 * sizes[0]
    assert "vanishes" in hint(sigmoid)
    sizes = Probe.of(relu).gradient_sizes
    assert max(sizes) < 30 * min(sizes)
    assert score(sigmoid) < 0.6 < 0.95 < score(relu)


def test_learning_rate():
    timid, bold, wild = pages("learning-rate")
    start = timid.curve("train_cost")[0]
    assert 0.7 * start < cost(timid) < start
    assert cost(bold) < 0.2
    assert cost(wild) > 3 * start
    assert ["rate is too high" in hint(each) for each in (timid, bold, wild)] == [
        False,
        False,
        True,
    ]


def test_overfitting():
    free, held, crushed = pages("overfitting")
    assert cost(free) < 0.1 < cost(held)
    assert cost(free, "validation") > 2 * cost(held, "validation")
    assert (hint(free)[:11], hint(held)) == ("Overfitting", "")
    assert np.abs(crushed.network.parameters.weights).max() < 0.05
    assert cost(crushed, "validation") == pytest.approx(0.69, abs=0.01)


def test_lbfgs():
    descent, lbfgs = pages("lbfgs")
    assert score(descent) < 0.9 < 0.98 < score(lbfgs)


def test_epsilon():
    wide, tiny, usual, one_sided = (
        check_snapshot(each).relative_difference() for each in pages("epsilon")
    )
    assert min(wide, tiny) > 1e-5
    assert usual < 1e-8
    assert one_sided > 1000 * usual


def test_a_bug_that_trains():
    buggy, _, mended = pages("a-bug-that-trains")
    assert score(buggy) > 0.8
    assert check_snapshot(buggy).names("fail") == ["W1", "b1", "W2", "b2"]
    assert check_snapshot(mended).verdict == "pass"
    assert cost(mended) < cost(buggy) / 2


def test_two_slips():
    doubled, twice_squashed = map(check_snapshot, pages("two-slips"))
    assert doubled.relative_difference() == pytest.approx(1 / 3)
    first = twice_squashed.blocks[0]
    assert np.ptp(first.backprop / first.numeric) > 0.1


def test_eight_steps():
    first, *_, last = pages("eight-steps")
    assert first.plan.sizes == (64, 64, 10)
    assert np.abs(first.initial).max() <= 0.12
    assert score(first) < 0.15
    assert cost(first) == pytest.approx(7, abs=0.5)
    assert check_snapshot(first).verdict == "pass"
    assert score(last) > 0.95


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", "is not a lesson"),
        ('title = "A"', "at least one"),
        ('title = "A"\n[[pages]]\ncode = "x.py"', "cannot have code"),
        (
            'title = "A"\n[[pages]]\n[[pages]]\nsettings = { hidden = [0] }',
            "Page 2 of mine.toml: Hidden",
        ),
    ],
)
def test_a_teachers_slip_is_named(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_lesson(write(text, "mine.toml"))
