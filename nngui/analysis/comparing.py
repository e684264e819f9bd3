"""What sets some runs apart from each other."""

from collections.abc import Sequence
from typing import Any

from nngui.settings import Invalidates
from nngui.training.experiment import SPECS
from nngui.training.records.snapshot import Snapshot


def differing_settings(runs: Sequence[Snapshot]) -> list[str]:
    """The settings in which some runs were trained differently.

    Those of the data count only between runs on the same table.
    """

    def differs(name: str) -> bool:
        of_data = SPECS[name].invalidates & Invalidates.DATA
        seen: dict[str, set[tuple[Any, ...]]] = {}
        for run in runs:
            table = run.dataset.table.name if of_data else ""
            seen.setdefault(table, set()).add(tuple(run.values_used(name)))
        return any(len(values) > 1 for values in seen.values())

    return [name for name, spec in SPECS.items() if spec.compared and differs(name)]
