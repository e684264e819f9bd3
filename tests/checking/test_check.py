from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nngui.analysis.checks import check_snapshot
from nngui.checking.case import Case
from nngui.checking.check import check_gradient
from nngui.checking.settings import CheckSettings
from nngui.core.costs import COSTS, Penalty
from nngui.core.initialisers import initialise
from tests.helpers import plain_cost_and_gradient, random_case, trained


def large_case(sizes=(200, 100, 10), activation="tanh"):
    rng = np.random.default_rng(0)
    network = initialise(sizes, (*[activation] * (len(sizes) - 2), "softmax"), rng)
    y = np.eye(sizes[-1])[:, rng.integers(sizes[-1], size=32)]
    return Case(network, COSTS["softmax"], Penalty(0.3, m=100), rng.normal(size=(sizes[0], 32)), y)


@given(st.integers(0, 10**6), st.sampled_from(["one-sided", "two-sided"]))
def test_batched_nudges_match_nudging_one_weight_at_a_time(seed, difference):
    case = random_case(seed)
    report = check_gradient(case, settings=CheckSettings(epsilon=1e-6, difference=difference))

    def cost(index, step):
        network = report.case.network.copy()
        network.parameters.flat[index] += step
        return plain_cost_and_gradient(replace(report.case, network=network))[0]

    for each in report.blocks:
        position = seed % len(each.entries)
        index, back = each.block.start + position, 1e-6 * (difference == "two-sided")
        slope = (cost(index, 1e-6) - cost(index, -back)) / (1e-6 + back)
        assert not each.judged[position] or each.numeric[position] == pytest.approx(slope, abs=1e-6)


def test_one_sided_differences_are_coarser_but_the_verdict_holds():
    case = large_case((5, 4, 3))
    two, one = (
        check_gradient(case, settings=CheckSettings(epsilon=1e-2, difference=difference))
        for difference in ("two-sided", "one-sided")
    )
    assert one.relative_difference() > 30 * two.relative_difference()
    assert one.verdict == two.verdict == "pass"


@pytest.mark.parametrize(
    "settings",
    [
        {"activation": "relu", "l1": 1, "dropout": 0.3, "epochs": 30},
        {"activation": "relu", "init": "zeros", "epochs": 0},
        {"optimizer": "lbfgs", "l2": 1, "epochs": 400},
    ],
)
def test_a_correct_gradient_passes_at_kinks_and_near_zero(settings):
    assert check_snapshot(trained("blobs", size=60, **settings).snapshot()).verdict == "pass"


def test_a_relu_at_exactly_zero_is_left_out_and_counted():
    case = large_case((3, 4, 2), "relu")
    case.network.W[1][0] = 0
    report = check_gradient(case)
    assert (report.verdict, report.skipped) == ("pass", 4)
    assert "4 left out at a kink" in report.coverage


def test_a_large_network_is_sampled_in_every_block():
    report = check_gradient(large_case(), effort=200_000)
    assert report.verdict == "pass"
    assert all(len(each.entries) >= 4 for each in report.blocks)
    assert f"{report.checked:,} of 21,110 parameters" in report.coverage


def test_one_wrong_entry_is_found_even_if_it_is_not_sampled():
    def gradient(case):
        flat = case.gradient()
        flat[12345] = 0
        return flat

    report = check_gradient(large_case(), gradient, effort=200_000)
    assert 12345 not in report.blocks[0].entries
    assert report.names("fail") == ["W1"]
