"""The gradient check: its speed beside torch.autograd.gradcheck, and how far it can be trusted."""

from statistics import mean
from timeit import repeat

import torch
from threadpoolctl import threadpool_limits

from nngui.checking.bugs import BUGS
from nngui.checking.check import check_gradient
from tests.benchmarks.common import print_table
from tests.checking import trials
from tests.checking.test_check import large_case

SEEDS = range(1000)


def gradcheck(case):
    network, x, y = case.network, torch.tensor(case.x.T), torch.tensor(case.y.argmax(axis=0))
    functional = torch.nn.functional

    def cost(W1, b1, W2, b2):
        return functional.cross_entropy(
            functional.linear(functional.linear(x, W1, b1).sigmoid(), W2, b2), y
        )

    arrays = [each for l in network.W for each in (network.W[l], network.b[l][:, 0])]
    assert torch.autograd.gradcheck(
        cost, [torch.tensor(each, requires_grad=True) for each in arrays]
    )


def main():
    threadpool_limits(1)
    torch.set_num_threads(1)
    case, million = large_case((400, 25, 10), "sigmoid"), large_case((784, 800, 500, 10), "relu")
    assert check_gradient(case).checked == 10_285
    ours, theirs, large, buggy = (
        min(repeat(work, number=1, repeat=3))
        for work in (
            lambda: check_gradient(case),
            lambda: gradcheck(case),
            lambda: check_gradient(million),
            lambda: check_gradient(million, lambda case: 2 * case.gradient()),
        )
    )
    named = {name: trials.diagnoses(name, SEEDS[:300]) for name in BUGS}
    least = min(mean(name in names for names in found) for name, found in named.items())
    alone = mean(len(names) == 1 for found in named.values() for names in found)
    rows = [
        [
            "All of 400-25-10, 32 rows",
            f"{ours:.3f} s; gradcheck {theirs:.2f} s; {theirs / ours:.0f}×",
        ],
        ["1.03 million parameters", f"{large:.2f} s if right, {buggy:.2f} s if wrong"],
        ["1,000 correct gradients", dict(trials.correct_verdicts(SEEDS))],
        ["1,000 blocks with a 0.1% error", dict(trials.spoiled_verdicts(SEEDS, "scaled"))],
        ["1,000 single zeroed entries", dict(trials.spoiled_verdicts(SEEDS, "zeroed"))],
        ["Planted bugs named", f"each in at least {least:.1%}; with no tie in {alone:.1%}"],
    ]
    print_table(["Trial", "Result"], rows)
