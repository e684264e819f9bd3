"""Data sets that come with nngui: generated patterns, and two real tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from nngui.data.column import Array, Column
from nngui.data.formats.source import Source
from nngui.data.parsing import read_table
from nngui.data.settings import ReadSettings
from nngui.data.table import Table
from nngui.locate import resource

# Each pattern gives (points, inputs) within about +-1, and a class or a value for each point.
Pattern = Callable[[int, Generator], tuple[Array, Array]]


def _polar(radius: Array | float, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _circle(n: int, rng: Generator) -> tuple[Array, Array]:
    inside = np.arange(n) % 2
    radius = np.where(inside, 0.5 * np.sqrt(rng.random(n)), rng.uniform(0.7, 1, n))
    return _polar(radius, rng.uniform(0, 2 * np.pi, n)), inside


def _xor(n: int, rng: Generator) -> tuple[Array, Array]:
    signs = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])[np.arange(n) % 4]
    return signs * rng.uniform(0.08, 1, (n, 2)), np.arange(n) % 2


def _spiral(n: int, rng: Generator) -> tuple[Array, Array]:
    arm, along = np.arange(n) % 2, np.linspace(0.06, 1, n)
    return _polar(along, 3.2 * np.pi * along + np.pi * arm), arm


def _moons(n: int, rng: Generator) -> tuple[Array, Array]:
    moon = np.arange(n) % 2
    upper = _polar(0.66, rng.uniform(0, np.pi, n)) - (0.33, 0.17)
    return upper * (1 - 2 * moon[:, None]), moon


def _blobs(n: int, rng: Generator) -> tuple[Array, Array]:
    blob = np.arange(n) % 3
    return _polar(0.55, np.pi / 2 + 2 * np.pi / 3 * blob) + rng.normal(0, 0.17, (n, 2)), blob


def _sine(n: int, rng: Generator) -> tuple[Array, Array]:
    x = rng.uniform(-1, 1, (n, 1))
    return x, np.sin(2 * np.pi * x[:, 0])


def _surface(n: int, rng: Generator) -> tuple[Array, Array]:
    x = rng.uniform(-1, 1, (n, 2))
    return x, np.sin(np.pi * x[:, 0]) * np.cos(np.pi / 2 * x[:, 1])


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    pattern: Pattern | None = None
    """How to generate it. A real sample is a file in resources/samples instead."""
    preset: Mapping[str, Any] = field(default_factory=dict)
    """A small network that learns it."""


def _toy(*hidden: int, **more: Any) -> dict[str, Any]:
    usual = {"activation": "tanh", "learning_rate": 0.01, "batch_size": 10, "l2": 0, "patience": 60}
    return {**usual, "hidden": hidden, **more}


SAMPLES = {
    "spiral": Sample(
        "Spiral", "Two arms that wind round each other.", _spiral, _toy(8, 8, patience=150)
    ),
    "circle": Sample("Circle", "One class inside a ring of the other.", _circle, _toy(4)),
    "xor": Sample("Xor", "Opposite corners match, so no line can part them.", _xor, _toy(4)),
    "moons": Sample("Moons", "Two crescents that hook together.", _moons, _toy(6)),
    "blobs": Sample("Three blobs", "Three classes that straight lines can part.", _blobs, _toy(4)),
    "sine": Sample("Sine curve", "Regression: a wave, from one input.", _sine, _toy(8, 8)),
    "surface": Sample("Surface", "Regression: a hill and a hollow.", _surface, _toy(8, 8)),
    "iris": Sample(
        "Iris flowers",
        "150 flowers of three species. R. A. Fisher, via the UCI repository.",
        preset=_toy(6, l2=0.1),
    ),
    "digits": Sample(
        "Digits",
        "1,797 handwritten digits, 8×8. E. Alpaydin and C. Kaynak, via the UCI repository.",
        preset={"hidden": (32,)},
    ),
}


def sample_table(name: str, settings: ReadSettings) -> Table:
    pattern = SAMPLES[name].pattern
    if pattern is None:
        table = read_table(Source.of(resource("samples", f"{name}.csv")))
        return replace(table, name=name, targets=table.names[-1:], read_as={})
    rng = np.random.default_rng(0)
    x, y = pattern(settings.size, rng)
    if y.dtype.kind == "f":
        target = Column("y", y + rng.normal(0, 0.6 * settings.noise, y.shape))
    else:
        x = x + rng.normal(0, 0.25 * settings.noise, x.shape)
        target = Column("class", y, declared="category")
    inputs = (Column(f"x{i}", values) for i, values in enumerate(x.T.copy(), start=1))
    read_as = {"size": settings.size, "noise": settings.noise}
    return Table(name, (*inputs, target), targets=(target.name,), read_as=read_as)
