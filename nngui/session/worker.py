"""The training thread. It takes commands, and leaves frames and messages to be picked up.

The trainer asks `_proceed` before every step. All else happens inside that call: serving commands,
checking the gradient, making frames, and waiting while the run is paused.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import perf_counter, sleep

from nngui.errors import Cancelled
from nngui.session.frame import Frame
from nngui.session.live_run import LiveRun
from nngui.session.messages import Captured, Failed, Kept, Message, Orders, PutBy, Rested
from nngui.session.pace import Pace
from nngui.training.trainer import Trainer
from nngui.workspace.runs import UNNUMBERED, Run

_SMALL = 1_000_000  # Multiplications in a forward pass.
_SLICE = 0.008  # Seconds of work between two looks at the commands.
_BREATH = 5e-5  # Without this pause, a loop of tiny NumPy calls starves the other threads.


class Worker:
    """Public methods are for the session's thread. None of them waits, except `close`."""

    def __init__(self) -> None:
        self.messages: deque[Message] = deque()
        self.commands_sent = 0
        self._commands: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._served = self._at_rest = 0  # Counts of commands.
        self._frames: deque[Frame] = deque(maxlen=1)
        self._live: LiveRun | None = None
        self._closing = False
        self._pace = Pace()
        self._next_look = 0.0
        self._allowed: float = 0  # The step up to which training may run without a look.
        self._not_drawing = Event()
        self._not_drawing.set()
        self._thread = Thread(target=self._work, name="nngui-training", daemon=True)
        self._thread.start()

    def begin(self, orders: Orders, make: Callable[[], Trainer]) -> None:
        """Put the present run by, and make ready another."""

        def command() -> None:
            try:
                self._keep()
            finally:
                self._live = None
                self.messages.append(PutBy(orders.generation))
            self._live = LiveRun(make(), orders)

        self._send(command)

    def tell(self, orders: Orders, then: Callable[[LiveRun], None] | None = None) -> None:
        """Have the present run follow these orders, and `then` do something more to it."""

        def command() -> None:
            if live := self._live:
                if orders.run_number != live.orders.run_number:
                    self._keep()
                live.follow(orders)
                if then:
                    then(live)

        self._send(command)

    def capture(self, receive: Callable[[Run | Exception], None]) -> None:
        """Ask for a copy of the run as it stands, without stopping it. An answer always comes."""

        def command() -> None:
            try:
                if self._live is None:
                    raise RuntimeError("the network could not be made")
                self.messages.append(Captured(self._live.copy(), receive))
            except Exception as error:
                self.messages.append(Captured(error, receive))

        self._send(command)

    def take_frame(self) -> Frame | None:
        """The newest frame, once. Taking it is what asks for another."""
        with suppress(IndexError):
            return self._frames.pop()
        return None

    @property
    def idle(self) -> bool:
        """Nothing more will come until the next command."""
        return self._at_rest == self.commands_sent and not self._frames and not self.messages

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """While the window draws, a small network's training stands aside.

        Each of its tiny NumPy calls offers up the interpreter, as each drawing call does, and
        passing it to and fro costs more than taking turns. A large network trains on meanwhile.
        """
        self._not_drawing.clear()
        self._next_look = 0
        try:
            yield
        finally:
            self._not_drawing.set()

    def close(self) -> None:
        """A slow step is not waited out: it is the thread's last."""
        self._closing = True
        self._send(lambda: None)
        self._thread.join(0.8)

    def _send(self, command: Callable[[], None]) -> None:
        self.commands_sent += 1
        self._commands.put(command)
        self._next_look = 0

    # On the training thread

    def _work(self) -> None:
        failures = 0
        while not self._closing:
            try:
                if failures > 1:  # Even resting fails, so only a new command can help.
                    self._at_rest, failures = self._served, 0
                    self._serve(None)
                self._attend()
                failures = 0
                if (live := self._live) and not self._closing:
                    live.trainer.run(self._proceed)
            except Exception as error:
                failures += 1
                if self._live:
                    self._live.stand_still()
                self.messages.append(Failed(error))

    def _proceed(self) -> bool:
        """The trainer asks this before every step, so the usual answer has to be quick."""
        live, now = self._live, perf_counter()
        assert live is not None
        if now < self._next_look and live.trainer.state.steps < self._allowed:
            return True
        self._attend()
        live.trainer.discount(perf_counter() - now)
        return self._live is live and not self._closing

    def _attend(self) -> None:
        """Serve commands, check and publish. Return when there is a step to take."""
        wait: float | None = 0
        if self._live and self._allowed:  # Steps have been taken since the last look.
            self._live.note_change()
        self._allowed = 0
        while True:
            served, live = self._serve(wait), self._live
            if self._closing:
                return
            if live is None or not live.wants_step:
                wait = None if self._rest(live) else 0
                continue
            if live.orders.checking and live.monitor.due():
                self._check(live)
            if served or not self._frames:
                self._frames.append(live.frame())
            wait = min(self._pace.delay(live.orders), 0.02)
            if wait <= 0:
                self._allow_steps(live)
                return

    def _serve(self, wait: float | None) -> bool:
        """Carry out the commands that are waiting, or that come within `wait` seconds."""
        before = self._served
        with suppress(Empty):
            while True:
                command = self._commands.get(wait != 0, wait)
                wait = 0
                try:
                    command()
                finally:
                    self._served += 1
        return self._served != before

    def _allow_steps(self, live: LiveRun) -> None:
        """Allow the next few steps, and let the window have the interpreter for a moment."""
        plan = live.trainer.plan
        if plan.parameters * plan.batch_size < _SMALL and not self._not_drawing.is_set():
            self._not_drawing.wait(0.05)
        else:
            sleep(_BREATH)
        self._next_look, self._allowed = perf_counter() + _SLICE, live.last_step
        if live.orders.running:
            self._allowed = live.trainer.state.steps + self._pace.grant(live.orders, plan)

    def _rest(self, live: LiveRun | None) -> bool:
        """Do what is left to do when training stands still. False if a command cut it short."""
        if live:
            live.last_step = 0
            live.monitor.rest()
            frame = live.frame()
            self._keep()
        self.messages.append(Rested(self._served))
        if live:
            self._frames.append(frame)
            if live.orders.checking and not live.checked and live.has_rows:
                live.checked = self._check(live)
                self._frames.append(live.frame())
                if not live.checked:
                    return False
        self._at_rest = self._served
        return True

    def _check(self, live: LiveRun) -> bool:
        """Check the gradient. False if a command cut it short."""

        def progress(share: float) -> None:
            if not self._commands.empty():
                raise Cancelled
            if perf_counter() > self._next_look:
                sleep(_BREATH)
                self._next_look = perf_counter() + _SLICE

        with suppress(Cancelled):
            live.check(progress)
            return True
        return False

    def _keep(self) -> None:
        """Hand over a copy of the run, if it has changed since the last."""
        if (live := self._live) and not live.kept and live.orders.run_number != UNNUMBERED:
            self.messages.append(Kept(live.copy()))
            live.kept = True
