"""The runs of a sweep, each trained in a worker process."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from nngui.errors import InputError, Progress
from nngui.training.experiment import Changes
from nngui.training.records.state import Stop
from nngui.workspace.setup import Setup


@dataclass(frozen=True)
class Trial:
    value: Any
    seed: int
    changes: Changes
    result: dict[str, Any] | None = None
    """The keys of `nngui train --json`."""
    error: str = ""

    @property
    def score(self) -> float | None:
        """On validation rows if there are any. A run that failed has none."""
        if self.result is None or self.error:
            return None
        held_out = self.result["validation_score"]
        return self.result["train_score"] if held_out is None else held_out


def train_trials(
    setup: Setup,
    trials: Sequence[Trial],
    on_result: Callable[[Trial], None],
    jobs: int,
    progress: Progress,
) -> None:
    """Each worker has an executor of its own, since one that dies takes its whole pool down."""
    lifeline, our_end = multiprocessing.Pipe(duplex=False)
    waiting, done = list(reversed(trials)), 0
    idle: list[Executor] = []
    busy: dict[Future[Trial], tuple[Executor, Trial]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                fresh = not idle
                executor = _new_executor(lifeline) if fresh else idle.pop()
                trial = waiting.pop()
                busy[_submit(executor, trial, setup if fresh else None)] = executor, trial
            for future in wait(busy, 0.05, FIRST_COMPLETED).done:
                executor, trial = busy.pop(future)
                try:
                    trial = future.result()
                    idle.append(executor)
                except Exception as error:
                    died = isinstance(error, BrokenExecutor)
                    trial = replace(
                        trial, error="Its worker process died." if died else repr(error)
                    )
                    executor.shutdown()
                done += 1
                on_result(trial)
            progress(done / len(trials))
    finally:
        our_end.close()
        for executor in (*idle, *(each for each, _ in busy.values())):
            executor.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def _deaf_to_the_terminal() -> Iterator[None]:
    """Processes that start in the block never hear Ctrl+C or a hangup. It is nngui that ends them.

    They would print tracebacks: a worker that is still importing, and multiprocessing's tracker.
    """
    if sys.platform == "win32":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _new_executor(lifeline: Connection) -> Executor:
    context = multiprocessing.get_context("spawn")
    with _deaf_to_the_terminal():
        return ProcessPoolExecutor(1, context, _start_worker, (lifeline,))


def _submit(executor: Executor, trial: Trial, setup: Setup | None) -> Future[Trial]:
    try:
        with _deaf_to_the_terminal():
            return executor.submit(_train, trial, setup)
    except BrokenExecutor as error:  # It died between two runs.
        failed: Future[Trial] = Future()
        failed.set_exception(error)
        return failed


# In a worker

_setups: list[Setup] = []


def _start_worker(lifeline: Connection) -> None:
    """The worker ends as soon as the other end closes: on Cancel, or if nngui itself is killed."""

    def watch() -> None:
        with suppress(OSError):  # On Windows, a closed pipe is an error.
            lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _train(trial: Trial, setup: Setup | None) -> Trial:
    """The setup, with all its data, comes only with a worker's first trial."""
    if setup:
        _setups.append(setup)
    try:
        edited = _setups[0].edited(trial.changes)
        if edited.plan.threads > 1:  # The other cores are taken. The count affects the last bits.
            trial = replace(trial, changes={**trial.changes, "threads": 1})
            edited = edited.edited({"threads": 1})
        trainer = edited.trainer()
        trainer.run()
        snapshot = trainer.snapshot()
        result = snapshot.summary()
    except InputError as error:
        return replace(trial, error=str(error))
    except MemoryError:
        return replace(trial, error="It ran out of memory. Run fewer at once.")
    problem = "It diverged." if snapshot.stopped == Stop.DIVERGED else ""
    return replace(trial, result=result, error=problem)
