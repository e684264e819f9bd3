"""Being asked to end from outside: by Ctrl+C, by a terminal that closes, or at logout."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QSocketNotifier

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def on_termination(end: Callable[[int], None]) -> Iterator[None]:
    """Call `end` with the signal's number, from Qt's event loop, instead of dying on the spot.

    Python runs a signal's handler only once it has control, which an idle event loop never gives
    it. But it writes the number to a socket at once, and Qt can wait for that.
    """
    ours, pythons = socket.socketpair()

    def read() -> None:
        if (number := ours.recv(1)[0]) in _ENDINGS:
            end(number)

    with ours, pythons, ExitStack() as undo:
        pythons.setblocking(False)
        notifier = QSocketNotifier(ours.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(read)
        undo.callback(notifier.setEnabled, False)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(pythons.fileno()))
        for each in _ENDINGS:
            if signal.getsignal(each) != signal.SIG_IGN:  # As under nohup.
                undo.callback(signal.signal, each, signal.signal(each, lambda *_: None))
        yield
