"""A quick share of the trials. `make bench ARGS=checking` runs a thousand of each."""

from dataclasses import replace

import numpy as np
import pytest

from nngui.analysis.checks import harmless_because
from nngui.checking.bugs import BUGS
from nngui.checking.check import check_gradient
from nngui.checking.check_details import EPSILONS, error_by_epsilon, section, worst_entries
from nngui.core.costs import COSTS, Penalty
from nngui.core.network import Network
from nngui.workspace.setup import Setup
from tests.checking import trials
from tests.checking.test_check import large_case
from tests.helpers import trained


def test_correct_gradients_raise_no_false_alarm():
    verdicts = trials.correct_verdicts(range(90))
    assert verdicts["fail"] == 0
    assert verdicts["inconclusive"] <= 1


def test_an_error_of_a_thousandth_never_passes():
    verdicts = trials.spoiled_verdicts(range(60), "scaled")
    assert verdicts["pass"] == 0
    assert verdicts["fail"] >= 57


def test_a_single_zeroed_entry_fails():
    assert trials.spoiled_verdicts(range(60), "zeroed") == {"fail": 60}


@pytest.mark.parametrize("name", BUGS)
def test_each_planted_bug_is_named_from_its_gradient(name):
    found = trials.diagnoses(name, range(20))
    assert len(found) >= 3
    assert all(name in names for names in found)


def test_the_diagnosis_gives_the_place_and_admits_an_unknown_cause():
    def gradient(case):
        flat = case.gradient()
        for block in case.network.parameters.blocks[:2]:
            block.of(flat)[:] **= 2
        return flat

    assert str(check_gradient(large_case((5, 4, 3)), gradient).diagnosis) == (
        "W2 and b2 are right; W1 and b1 are wrong: the fault enters where delta passes from layer "
        "2 to layer 1. The cause is not one that nngui recognises."
    )


def test_ties_are_all_listed(cli):
    result = cli("check", "spiral", "--bug", "no-mean", "--rows", 2, "--json")
    assert (result.status, result.json["causes"]) == (1, ["no-mean", "factor-2"])


def test_a_missing_mean_is_explained_by_the_batch(cli):
    diagnosis = cli("check", "spiral", "--bug", "no-mean", "--json").json["diagnosis"]
    assert "Every block is 32 times too large, and the batch has 32 rows" in diagnosis


@pytest.mark.parametrize(
    ("name", "harmless", "harmful"),
    [
        ("no-penalty", {}, {"l1": 1}),
        ("slope-of-a", {"activation": "relu"}, {}),
        ("sigmoid-slope", {"activation": "sigmoid"}, {}),
        ("no-transpose", {"hidden": [8, 7]}, {}),
        ("last-example", {"batch_size": 1}, {}),
        ("no-slope", {"hidden": []}, {"hidden": [], "cost": "quadratic"}),
    ],
)
def test_a_bug_that_cannot_matter_says_so(name, harmless, harmful):
    assert "cannot matter" in harmless_because(Setup.open("spiral", harmless).plan, name)
    assert not harmless_because(Setup.open("spiral", harmful).plan, name)


@pytest.mark.parametrize("name", sorted(BUGS.keys() - {"wrong-sign"}))
def test_training_uses_the_bug_and_the_cost_still_falls(name):
    settings = {"hidden": [6, 6], "l2": 1, "size": 100}
    buggy = trained(bug=name, **settings).snapshot()
    assert buggy.scores()["train_cost"] < buggy.curve("train_cost")[0]
    assert not np.array_equal(buggy.network.parameters.flat, trained(**settings).state.weights)


def test_the_error_against_epsilon_is_a_v():
    errors = error_by_epsilon(check_gradient(large_case((5, 4, 3))))
    two, one = errors["two-sided"], errors["one-sided"]
    assert 1e-7 < EPSILONS[two.argmin()] < 1e-3
    assert min(two[0], two[-1]) > 1e4 * two.min()
    assert (two[-5] / two[-7], one[-5] / one[-7]) == pytest.approx((100, 10), rel=0.05)


def test_a_wrong_tangent_misses_the_secant():
    report = check_gradient(large_case((5, 4, 3)), lambda case: 2 * case.gradient())
    cut = section(report, worst_entries(report)[0], reach=1)
    assert cut.backprop == pytest.approx(2 * cut.numeric)
    assert cut.cost[20] == pytest.approx(0, abs=1e-12)


def test_a_layer_that_the_loop_never_reaches_is_called_zero():
    def gradient(case):
        flat = case.gradient()
        for block in case.network.parameters.blocks[:2]:
            block.of(flat)[:] = 0
        return flat

    assert (
        check_gradient(large_case((5, 4, 3)), gradient).diagnosis.place == "W1 and b1 are all zero."
    )


@pytest.mark.parametrize(("bug", "verdict"), [((), "pass"), (("--bug", "no-slope"), "fail")])
def test_blocks_that_are_zero_here_are_judged_on_other_weights(cli, bug, verdict):
    result = cli("check", "iris", "--init", "zeros", "--l2", 0, *bug, "--json").json
    assert (result["verdict"], result["fresh_weights"]) == (verdict, True)
    assert "inconclusive" not in [each["verdict"] for each in result["blocks"]]


def test_one_block_that_cannot_be_judged_makes_the_whole_inconclusive():
    case = large_case((5, 4, 3))
    report = check_gradient(replace(case, x=0 * case.x, penalty=Penalty()))
    assert (report.verdict, report.names("inconclusive")) == ("inconclusive", ["W1"])
    assert "too small to judge in W1" in report.summary


def test_a_correct_gradient_passes_even_where_it_vanishes():
    case = large_case((5, *[6] * 14, 3), "sigmoid")
    report = check_gradient(replace(case, penalty=Penalty()))
    assert (report.verdict, report.refreshed) == ("pass", True)


def quadratic_case():
    case = large_case((5, 4, 3))
    network = Network(case.network.parameters, ("tanh", "sigmoid"))
    return replace(case, network=network, cost=COSTS["quadratic"])


def test_the_logistic_delta_under_the_quadratic_cost_is_blamed_on_the_output():
    def gradient(case):
        return replace(case, cost=COSTS["logistic"]).gradient()

    cause = check_gradient(quadratic_case(), gradient).diagnosis.cause
    assert "belongs to the logistic cost" in cause
    assert cause.endswith("in δ[L] = (a − y) * g′(z).")


def test_a_slope_left_out_everywhere_cites_both_deltas():
    report = check_gradient(quadratic_case(), lambda case: case.gradient(BUGS["no-slope"].rules))
    assert "δ[L] = (a − y) * g′(z) and δ[l] = " in report.diagnosis.cause


@pytest.mark.parametrize(
    ("blocks", "factor", "equation"),
    [
        ("b1 b2", 32, "a missing 1/m, in ∂C/∂b = 1/m Σ δ."),
        ("W1 W2", 32, "a missing 1/m, in ∂C/∂W = 1/m Σ δ aᵀ."),
        ("b1 b2", -1, "sign, in ∂C/∂b = 1/m Σ δ."),
        ("W1 b1", -1, "sign, in δ[l] = (W[l+1]ᵀ δ[l+1]) ⊙ g′(z[l])."),
    ],
)
def test_the_equation_cited_is_that_of_the_wrong_blocks(blocks, factor, equation):
    def gradient(case):
        flat = case.gradient()
        for block in case.network.parameters.blocks:
            block.of(flat)[:] *= factor if block.name in blocks else 1
        return flat

    assert check_gradient(large_case((5, 4, 3)), gradient).diagnosis.cause.endswith(equation)
