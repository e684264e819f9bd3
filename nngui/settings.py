"""A setting's default, range and help text, stated once.

The editors, the command line and saved files all work from these statements, so adding a field to
a `Settings` class is all that it takes to add an option.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from nngui.errors import InputError, listed


@dataclass(frozen=True)
class Spec:
    """What a setting accepts, and how it is presented."""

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
    live: bool = False
    """It can change in mid-run, without new weights."""
    offers: tuple[float, ...] = ()
    """Usual values, for an editor to list."""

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


def setting(default: Any, label: str, help: str, **details: Any) -> Any:
    """Declare a field of a `Settings` class. `details` are the other fields of `Spec`."""
    if default is None and None not in details.get("words", {}).values():
        details["words"] = {**AUTO, **details.get("words", {})}
    return field(default=default, metadata={"spec": Spec(label, help, **details)})


@dataclass(frozen=True)
class Settings:
    """A frozen group of settings, valid by construction."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.parse(getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {each.name: each.metadata["spec"] for each in fields(cls)}
