"""Driving a session with no window, and holding its threads at chosen points."""

import threading
from contextlib import contextmanager
from pkgutil import resolve_name
from time import monotonic, sleep

from nngui.data.formats.source import Source
from nngui.session.events import ProblemChanged, Said
from nngui.session.session import Session
from nngui.workspace.setup import Setup

PATIENCE = 60  # Seconds, after which a test that would hang fails instead.


class Driver:
    def __init__(self, folder, sample="iris"):
        self.events = []
        self.session = Session(Setup.open(sample), folder, self.events.append)
        self.workspace = self.session.workspace
        self.settle()

    def until(self, condition):
        deadline = monotonic() + PATIENCE
        while not condition():
            assert monotonic() < deadline
            sleep(0)  # The other threads' turn.
            self.session.poll()

    def settle(self):
        self.session.poll()
        self.until(lambda: self.session.idle)

    def last(self, kind):
        return next((each for each in reversed(self.events) if isinstance(each, kind)), None)

    @property
    def problem(self):
        return self.last(ProblemChanged).problem

    @property
    def said(self):
        return self.last(Said).text

    @property
    def snapshot(self):
        return self.session.frame.snapshot

    @property
    def weights(self):
        return self.snapshot.network.parameters.flat

    @property
    def run(self):
        return self.workspace.runs.get(self.workspace.run_number)

    def accept(self, caption):
        self.problem.offers[caption]()
        self.settle()

    def open(self, what, **changes):
        self.session.loading.open(what if isinstance(what, str) else Source.of(what), changes)
        self.settle()

    def train(self, name="", pinned=False, **changes):
        """Gives the run, with those labels."""
        self.session.edit(**{"epochs": 1, **changes})
        self.session.train()
        self.settle()
        if name or pinned:
            self.session.relabel([self.run], name=name, pinned=pinned)
        return self.run

    def run_on(self, steps=50):
        """Leave it running, some steps further than it was."""
        wanted = self.snapshot.steps + steps
        self.session.edit(epochs=10**8)
        self.session.train()
        self.until(lambda: self.snapshot.steps >= wanted)

    def save(self, path=None):
        self.session.saving.save(path or self.workspace.document.path)
        self.settle()

    def quit(self):
        """Gives what stood in the way of keeping the work, if anything."""
        problem = None if self.session.closed else self.session.make_safe()
        self.session.close()
        return problem


@contextmanager
def held(monkeypatch, name):
    """That function's first call waits until the block ends. Gives the event of its arrival."""
    real, arrived, gate = resolve_name(name), threading.Event(), threading.Event()

    def waiting(*arguments, **options):
        if not arrived.is_set():
            arrived.set()
            assert gate.wait(PATIENCE)
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(name, waiting)
        try:
            yield arrived
        finally:
            gate.set()
