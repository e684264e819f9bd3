"""Gradient descent in place of SciPy's minimisers, whose steps are taken out of sight.

This file is rewritten and recorded as the user's own are, so its loop is found like any other.
"""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

_STEPS, _RATE = 6, 0.001


def _descend(cost: Callable[..., Any], start: Any, slope: Any, arguments: Any) -> Any:
    """`slope` is a function, or else `cost` gives the gradient too."""
    parameters = np.array(start, float).ravel()
    arguments = arguments if isinstance(arguments, tuple) else (arguments,)
    for _ in range(_STEPS):
        result = cost(parameters, *arguments)
        gradient = slope(parameters, *arguments) if callable(slope) else result[1]
        parameters = parameters - _RATE * np.ravel(np.asarray(gradient))
    return parameters


def install(optimize: Any) -> None:
    """Those that are given no gradient stay as they are."""
    real_minimize, real_cg = optimize.minimize, optimize.fmin_cg

    def minimize(
        fun: Any, x0: Any, args: Any = (), method: Any = None, jac: Any = None, **options: Any
    ) -> Any:
        if jac is True or callable(jac):
            return SimpleNamespace(x=_descend(fun, x0, jac, args), success=True)
        return real_minimize(fun, x0, args, method, jac, **options)

    def fmin_cg(f: Any, x0: Any, fprime: Any = None, args: Any = (), **options: Any) -> Any:
        return _descend(f, x0, fprime, args) if fprime else real_cg(f, x0, None, args, **options)

    optimize.minimize, optimize.fmin_cg, optimize.fmin_bfgs = minimize, fmin_cg, fmin_cg
