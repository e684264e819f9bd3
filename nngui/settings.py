"""A setting's default, range and help text, and what a change of it invalidates, stated once.

The editors, the command line, undo, sweeps and the trainer all work from these statements. Only
saved files keep a list of their own, in `files/settings_format.py`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from typing import Any

from nngui.errors import InputError, listed


class Invalidates(Flag):
    """What no longer holds once a setting has changed, and so has to be made again."""

    NOTHING = 0

    TABLE = auto()
    """The file is read again."""
    COLUMNS = auto()
    """Which columns are used, and how they are encoded. Opened weights have settled that."""
    ROWS = auto()
    """Which rows are used, and on which side of the split."""
    DATA = TABLE | COLUMNS | ROWS
    """Any of those three. A run still goes on if its numbers come out the same."""

    ARRAYS = auto()
    """The same rows are encoded again, as another type of number."""
    WEIGHTS = auto()
    """The network starts from new weights."""
    TYPED = auto()
    """Even weights that were typed by hand make way for the new ones, although they would fit."""
    RUN = auto()
    """The run starts over, from the weights that it started from before."""

    STEPS = auto()
    """Only the steps still to come are different."""
    GRADIENT = auto()
    """What L-BFGS or CG has learned of the slopes is void."""
    OBJECTIVE = auto()
    """The same, and earlier training costs no longer compare with later ones."""
    STOPPING = auto()
    """The wait for progress begins again."""
    EPOCH_COUNT = auto()
    """The run is to end another way, so any rehearsal and the running average are dropped."""
    COURSE = STEPS | GRADIENT | OBJECTIVE | STOPPING | EPOCH_COUNT
    """Any of those five. The run goes on with its weights, and logs the change."""


@dataclass(frozen=True)
class Spec:
    """What a setting accepts, how it is presented, and what follows from changing it."""

    label: str
    help: str
    type: type = str
    low: float = 0
    high: float = float("inf")
    choices: Collection[str] = ()
    """The names to choose from, or the very table that holds them, such as `COSTS`."""
    words: Mapping[str, Any] = field(default_factory=dict)
    """Words that stand for a value, such as `auto` for None."""
    many: bool = False
    """The value is a tuple."""
    offers: tuple[float, ...] = ()
    """Usual values, for an editor to list."""
    invalidates: Invalidates = Invalidates.NOTHING
    about_columns: bool = False
    """It speaks of one table's columns, and is void for a table that has others."""
    inherited: bool = True
    """Opened weights bring their value of it along."""
    compared: bool = True
    """It is shown where runs differ in it."""
    swept: bool = False
    """A sweep can vary it."""

    def parse(self, value: Any) -> Any:
        """Check a value, or the text of one, and return it in the setting's own type."""
        if isinstance(value, str) and value in self.words:
            return self.words[value]
        if isinstance(value, int | None) and value in self.words.values():
            return value
        if not self.many:
            return self._parse_one(value)
        if isinstance(value, str):
            value = value.split(",") if self.choices or self.type is not str else [value]
        return tuple(map(self._parse_one, value if isinstance(value, Iterable) else [value]))

    def show(self, value: Any) -> str:
        """The text that `parse` turns back into `value`."""
        for word, meaning in self.words.items():
            if value == meaning:
                return word
        items = value if self.many else [value]
        return ",".join(f"{item:g}" if self.type is float else str(item) for item in items)

    def _parse_one(self, value: Any) -> Any:
        if self.type is str:
            if not self.choices:
                return str(value)
            if str(value).strip() in self.choices:
                return str(value).strip()
            wanted = f"one of {listed([*self.choices, *self.words], 20, 'or')}"
        else:
            try:
                number = float(value)
                if self.low <= number <= self.high and number == self.type(number):
                    return self.type(number)
            except (TypeError, ValueError, OverflowError):
                pass
            noun = "a whole number" if self.type is int else "a number"
            span = f"from {self.low:,.10g} to {self.high:,.10g}"
            wanted = ", or ".join([f"{noun} {span}", *self.words])
        raise InputError(f"{self.label} cannot be “{value}”.", f"It must be {wanted}.")


AUTO: Mapping[str, Any] = {"auto": None}


def setting(
    default: Any, label: str, help: str, *, invalidates: Invalidates, **details: Any
) -> Any:
    """Declare a field of a `Settings` class. `details` are the other fields of `Spec`.

    Unless they say otherwise, a setting of the table or its columns is not `inherited`, and a
    setting of the network or its training is `swept`.
    """
    of_the_file = Invalidates.TABLE | Invalidates.COLUMNS
    of_training = Invalidates.WEIGHTS | Invalidates.RUN | Invalidates.COURSE
    details.setdefault("inherited", not invalidates & of_the_file)
    details.setdefault("swept", bool(invalidates & of_training))
    if default is None and None not in details.get("words", {}).values():
        details["words"] = {**AUTO, **details.get("words", {})}
    spec = Spec(label, help, invalidates=invalidates, **details)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    """A frozen group of settings, valid by construction."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.parse(getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {each.name: each.metadata["spec"] for each in fields(cls)}
