"""What all panels share: a card with a title, which draws frames only while it can be seen."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QWidget

from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import IconButton, Line, Text, boxed, button, column, row, tip


class Panel(QFrame):
    maximise_asked = Signal(object)
    interval = 0.0
    """The least time between two drawings while training runs, for what changes slowly."""
    runs_the_network = False
    """Drawing takes a forward pass, so a large network is drawn less often."""

    def __init__(self, session: QtSession, title: str, help: str) -> None:
        super().__init__()
        self.session = session
        self.frame: Frame | None = None
        """The frame that was last drawn."""
        self._due = 0.0
        self.setAccessibleName(title)
        self.title = Text(title, "title")
        self.title.setToolTip(tip(help))
        self.subtitle = Line(look="small")
        self.grow = IconButton(
            "grow", "Maximise or restore", lambda: self.maximise_asked.emit(self)
        )
        self.menu = QMenu(self)
        self.more = IconButton("more", "Full screen, or a picture of this panel", self._pop_up_menu)
        self.setMinimumSize(160, 120)
        session.on.frame_arrived.connect(self.refresh)
        theme.changed.connect(self.redraw)

    def arrange(self, body: QLayout, *controls: QWidget) -> None:
        self._body = boxed(body)
        self._message = Text(look="muted", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._action: Callable[[], object] | None = None
        self._offer = button("", "", lambda: self._action and self._action())
        self._empty = boxed(
            column(None, self._message, row(None, self._offer, None), None, margin=2 * GAP)
        )
        self._empty.hide()
        self._controls = boxed(row(*controls, gap=GAP * 3 // 4))
        corner = row(self.more, self.grow, gap=0)
        self._header = row(self.title, (self.subtitle, 1), self._controls, corner, gap=GAP * 3 // 4)
        self._second_line = row(None)
        layout = column(
            self._header, self._second_line, (self._body, 1), (self._empty, 1), gap=GAP // 2
        )
        layout.setContentsMargins(GAP * 3 // 2, GAP * 3 // 4, GAP, GAP)
        self.setLayout(layout)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        """Show `frame`. `before` is what is showing now, so that unchanged parts can be left."""
        raise NotImplementedError

    def refresh(self) -> None:
        frame = self.session.frame
        if frame and frame is not self.frame and self.isVisible():
            before, now = self.frame, monotonic()
            if frame.running and before and before.setup is frame.setup and now < self._due:
                return
            slow = self.runs_the_network and frame.snapshot.plan.parameters > 20_000
            self.frame, self._due = frame, now + (0.15 if slow else self.interval)
            self.draw(frame, before)
            if not before or before.setup is not frame.setup:  # The controls may have changed.
                self.fit_header()

    def redraw(self) -> None:
        self.frame = None
        self.refresh()
        self.update()

    def say(
        self, message: str = "", offer: str = "", action: Callable[[], object] | None = None
    ) -> None:
        """Show what to do in place of the content or, with no message, the content again."""
        if message or self._body.isHidden():
            self._message.setText(message)
            self._action = action
            self._offer.setText(offer)
            self._offer.setToolTip(offer)
            self._offer.setVisible(bool(offer))
            self._body.setVisible(not message)
            self._empty.setVisible(bool(message))

    def lacks_data(self, frame: Frame) -> bool:
        lacking = not len(frame.setup.dataset.training)
        remedy = (
            "Paint some points." if frame.setup.origin else "Open some to score it or train on."
        )
        self.say(f"The network has no data yet. {remedy}" if lacking else "")
        return lacking

    def _pop_up_menu(self) -> None:
        self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_header()

    def fit_header(self) -> None:
        """Controls that do not fit beside the title get a line of their own."""
        parts = (self.title, self._controls, self.more, self.grow)
        cramped = sum(each.sizeHint().width() for each in parts) + 4 * GAP > self.width()
        if cramped != (self._second_line.count() > 1):
            if cramped:
                self._second_line.addWidget(self._controls)
            else:
                self._header.insertWidget(2, self._controls)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
