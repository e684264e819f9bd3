"""The settings of a gradient check."""

from dataclasses import dataclass

from nngui.settings import Invalidates, Settings, setting


@dataclass(frozen=True)
class CheckSettings(Settings):
    epsilon: float = setting(
        1e-4,
        "Epsilon",
        "How far each weight is nudged. Too far and the curve bends; too near and rounding takes "
        "over. The verdict tries several steps, so it holds whatever you choose.",
        type=float,
        low=1e-14,
        high=1,
        offers=(1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12),
        invalidates=Invalidates.NOTHING,
        compared=False,
    )
    difference: str = setting(
        "two-sided",
        "Difference",
        "Two-sided is (C(w+ε) − C(w−ε)) / 2ε, and its error shrinks as ε². One-sided is "
        "(C(w+ε) − C(w)) / ε, and its error shrinks only as ε.",
        choices=("two-sided", "one-sided"),
        invalidates=Invalidates.NOTHING,
        compared=False,
    )
    rows: int = setting(
        32,
        "Rows",
        "How many training rows the check uses.",
        type=int,
        low=1,
        high=10_000,
        offers=(3, 8, 32, 128),
        invalidates=Invalidates.NOTHING,
        compared=False,
    )
    time_limit: float = setting(
        60.0,
        "Time limit",
        "How many seconds your own code may run before it is stopped.",
        type=float,
        low=0.1,
        high=3600,
        offers=(10, 30, 60, 300),
        invalidates=Invalidates.NOTHING,
        compared=False,
    )
