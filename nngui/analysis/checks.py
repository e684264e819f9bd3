"""Checking the gradient of a run: the very rules that it trains with, on its own rows."""

from pathlib import Path

import numpy as np

from nngui.checking.bugs import BUGS
from nngui.checking.case import Case
from nngui.checking.check import THOROUGH, check_gradient
from nngui.checking.code.run import CodeCheck, check_code
from nngui.checking.report import Report
from nngui.core.initialisers import initialise
from nngui.core.network import dropout_masks
from nngui.errors import Progress, unwatched
from nngui.training.plan import Plan, Stream
from nngui.training.records.snapshot import Snapshot
from nngui.training.threads import BlasThreads


def case_of(snapshot: Snapshot, rows: int | None = None) -> Case:
    """The snapshot's network on some training rows, the same ones throughout a run."""
    part, plan, rng = snapshot.dataset.training, snapshot.plan, Stream.CHECK.of(snapshot.experiment)
    count = min(rows or snapshot.experiment.check.rows, len(part))
    chosen = rng.choice(len(part), count, replace=False)
    network = snapshot.network.copy(np.float64)
    x, y = (np.ascontiguousarray(each[chosen].T, np.float64) for each in (part.x, part.y))
    masks = dropout_masks(network, plan.dropout, count, rng)
    return Case(network, plan.cost, plan.penalty, x, y, masks)


def check_snapshot(
    snapshot: Snapshot, effort: int = THOROUGH, progress: Progress = unwatched
) -> Report:
    # Seeded by the step, so that successive checks of a large network sample other entries.
    rng = np.random.default_rng([snapshot.experiment.training.seed, Stream.CHECK, snapshot.steps])
    with BlasThreads(snapshot.plan.threads):
        return check_gradient(
            case_of(snapshot),
            lambda case: case.gradient(snapshot.plan.rules),
            snapshot.experiment.check,
            effort,
            rng,
            progress,
        )


def check_users_code(path: Path, snapshot: Snapshot, progress: Progress = unwatched) -> CodeCheck:
    """On fresh weights, and on at least three rows: on two, a missing 1/m looks like a stray 2."""
    settings = snapshot.experiment.check
    case = case_of(snapshot, max(3, settings.rows)).refreshed(Stream.CHECK.of(snapshot.experiment))
    return check_code(path, case, settings, progress)


def harmless_because(plan: Plan, name: str) -> str:
    """Why a bug cannot matter with the present settings, or nothing if it can."""
    bug, rows = BUGS[name], min(plan.batch_size, 4)
    # A network of the same shape but narrow, so that the answer is quick at any size.
    widths = sorted(set(plan.sizes))
    sizes = tuple(size if size == 1 else 8 + widths.index(size) for size in plan.sizes)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(sizes[0], rows)), rng.random((sizes[-1], rows))
    case = Case(initialise(sizes, plan.activations, rng), plan.cost, plan.penalty, x, y)
    return (
        ""
        if not bug.needs or bug.matters(case)
        else f"It cannot matter here: it needs {bug.needs}."
    )
