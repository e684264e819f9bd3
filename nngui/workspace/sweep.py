"""Sweeps: one setting over some values, each with several seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nngui.errors import InputError, Progress, listed, unwatched
from nngui.machine import usable_cores
from nngui.settings import Spec
from nngui.training.experiment import SPECS, Changes
from nngui.training.settings import MAX_LAYERS
from nngui.workspace.setup import Setup
from nngui.workspace.trials import Trial, train_trials

MOST_TRIALS = 10_000
_SHAPES = {
    "width": Spec(
        "Width", "The units in every hidden layer.", int, 1, 100_000, offers=(2, 4, 8, 16, 32)
    ),
    "depth": Spec(
        "Depth", "The number of hidden layers.", int, 0, MAX_LAYERS, offers=(0, 1, 2, 3, 4)
    ),
}
_ALIASES = {
    "rate": "learning_rate",
    "penalty": "l2",
    "optimiser": "optimizer",
    "initialiser": "init",
    "initializer": "init",
    "rows": "training_rows",
}
VARIABLE = _SHAPES | {name: replace(spec, many=False) for name, spec in SPECS.items() if spec.swept}


@dataclass(frozen=True, eq=False)
class Sweep:
    setup: Setup
    name: str | None
    """None to vary only the seed."""
    trials: tuple[Trial, ...]

    @classmethod
    def plan(cls, setup: Setup, name: str | None, values: Sequence[str], seeds: int) -> "Sweep":
        setup, parsed = setup.with_new_weights(), [None]
        if name is not None:
            name = name.replace("-", "_")
            name = _ALIASES.get(name, name)
            if name not in VARIABLE:
                raise InputError(f"“{name}” cannot be swept.", f"Try {listed(list(VARIABLE), 30)}.")
            parsed = list(
                dict.fromkeys(VARIABLE[name].parse(each.strip()) for each in values if each.strip())
            )
            if name in setup.experiment.training.inapplicable:
                raise InputError(f"{VARIABLE[name].label} has no effect with this optimiser.")
        if not 0 < len(parsed) * seeds <= MOST_TRIALS:
            raise InputError(
                f"A sweep needs at least one value and one seed, and at most {MOST_TRIALS:,} runs."
            )
        first = setup.experiment.training.seed
        trials = (
            Trial(value, seed, {**_changes(setup, name, value), "seed": seed})
            for value in parsed
            for seed in range(first, first + seeds)
        )
        return cls(setup, name, tuple(trials))

    def label(self, value: Any) -> str:
        return VARIABLE[self.name].show(value) if self.name else "these settings"

    def run(
        self,
        on_result: Callable[[Trial], None],
        jobs: int | None = None,
        progress: Progress = unwatched,
    ) -> None:
        train_trials(self.setup, self.trials, on_result, jobs or usable_cores(), progress)


def scores_by_value(trials: Sequence[Trial]) -> dict[Any, list[float]]:
    grouped: dict[Any, list[float]] = {trial.value: [] for trial in trials}
    for trial in trials:
        grouped[trial.value] += [] if trial.score is None else [trial.score]
    return grouped


def _changes(setup: Setup, name: str | None, value: Any) -> Changes:
    hidden, activations = setup.plan.sizes[1:-1], setup.plan.activations[:-1]
    if name == "width":
        return {"hidden": [value] * max(1, len(hidden))}
    if name == "depth":
        activation = activations[:1] or setup.experiment.network.activation[:1]
        return {
            "hidden": [hidden[0] if hidden else setup.plan.sizes[0]] * value,
            "activation": activation,
        }
    return {name: value} if name else {}
