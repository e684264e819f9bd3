"""The random driver's own account of the runs that must not be lost."""

import threading
from collections import Counter

from nngui.workspace.archive import load_experiment, save_experiment


def lineage(run):
    """What a run shares with itself at any later step."""
    return run.setup.prepared.table.name, run.state.initial.tobytes()


def carries_on(later, earlier):
    if earlier.pinned:
        return later.pinned and later.state.weights.tobytes() == earlier.state.weights.tobytes()
    if earlier.name:
        return later.name == earlier.name
    return lineage(later) == lineage(earlier) and later.state.steps >= earlier.state.steps


class Ledger:
    """It stands between the document and the disk, and compares each file before and after."""

    def __init__(self, monkeypatch):
        self.cherished = {}
        """The runs that this window named or pinned, by number."""
        self.let_go = set()
        self.faults = []
        self.counts = Counter()
        self.gate = threading.Event()
        """Saves wait for it."""
        self.gate.set()
        monkeypatch.setattr("nngui.workspace.document.save_experiment", self._save)

    def _save(self, path, runs):
        assert self.gate.wait(120)
        before = load_experiment(path) if path.exists() else []
        save_experiment(path, runs)
        after = load_experiment(path)
        self.counts.update(saves=1, runs_found_again=len(before))
        if [run.version for run in after] != [run.version for run in runs]:
            self.faults.append(f"{path.name} does not open as it was saved")
        for run in before:
            matters = (run.state.steps or run.cherished) and lineage(run) not in self.let_go
            if matters and not any(carries_on(each, run) for each in after):
                self.faults.append(f"{path.name} lost {run.version} at step {run.state.steps}")
        tables = {run.setup.prepared.table.name for run in after}
        if tables - {run.setup.prepared.table.name for run in before or after[:1]}:
            self.faults.append(f"{path.name} has gained other data: {tables}")

    def forget(self, deleted):
        self.let_go.add(lineage(deleted))
        self.cherished = {
            number: run for number, run in self.cherished.items() if not carries_on(deleted, run)
        }

    def check(self, workspace):
        assert self.faults == []
        for number, run in self.cherished.items():
            assert any(carries_on(kept, run) for kept in workspace.runs), (number, run.version)

    def check_closed(self, workspace, files):
        """Every cherished run is in one of the `files`, as it was at the end."""
        self.check(workspace)
        wanted = {run.version for run in workspace.runs if run.cherished}
        self.counts.update(closings=1, cherished_at_closing=len(wanted))
        on_disk = {run.version for path in files if path.exists() for run in load_experiment(path)}
        assert wanted <= on_disk
        self.cherished = {}
