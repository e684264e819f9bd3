"""Being told to stop: by Ctrl+C, by `kill` or a logout, or by a terminal that closes.

They all do the same. Usually that is to raise `Stopped` at once. Where work would be lost, in
`postponing_stop`, the signal is only noted, and the code asks `stop_signal` when it is ready.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# Windows has no SIGHUP, and only Windows has SIGBREAK.
_STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


class Stopped(KeyboardInterrupt):
    """Ctrl+C, or another signal that means the same."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


class _Request(threading.local):
    """Each thread has its own. Python hands signals to the main one, so only that is stopped."""

    number: int | None = None
    postponed = False


_request = _Request()


def stop_signal() -> int | None:
    """The number of the first signal that asked this command to stop, if any has."""
    return _request.number


def raise_if_stopped() -> None:
    if _request.number:
        raise Stopped(_request.number)


def _on_signal(number: int, frame: FrameType | None) -> None:
    _request.number = _request.number or number
    # A closing terminal signals twice. The second must not break off the clearing up.
    if not _request.postponed and not isinstance(sys.exception(), Stopped):
        raise_if_stopped()


def _may_set_handlers() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def keeping_handlers() -> Iterator[None]:
    """Put back whichever signal handlers the block changes."""
    found = {number: signal.getsignal(number) for number in signal.valid_signals()}
    try:
        yield
    finally:
        for number, handler in found.items() if _may_set_handlers() else ():
            if handler is not None and signal.getsignal(number) != handler:
                signal.signal(number, handler)


@contextmanager
def catching_signals() -> Iterator[None]:
    """For the length of one command."""
    try:
        with keeping_handlers():
            try:
                for number in filter(_is_ours, _STOP_SIGNALS if _may_set_handlers() else ()):
                    signal.signal(number, _on_signal)
                yield
            finally:
                _request.postponed = True  # Nothing may break off putting the handlers back.
    finally:
        _request.number, _request.postponed = None, False


def _is_ours(number: int) -> bool:
    """A signal that is ignored, as SIGHUP is under `nohup`, stays so.

    SIGINT is the exception. Shells ignore it unasked in a script's background jobs, and the script
    may well stop one with `kill -INT`.
    """
    handler = signal.getsignal(number)  # None if it was set outside Python, and cannot be put back.
    return handler is not None and (handler != signal.SIG_IGN or number == signal.SIGINT)


@contextmanager
def postponing_stop() -> Iterator[None]:
    """No signal breaks into the block."""
    before, _request.postponed = _request.postponed, True
    try:
        yield
    finally:
        _request.postponed = before
