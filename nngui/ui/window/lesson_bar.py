"""The page of a lesson that is open, with Next and Back."""

from pathlib import Path
from weakref import WeakSet

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from nngui.errors import InputError, Progress
from nngui.ui.adapter import QtSession
from nngui.ui.theme import GAP
from nngui.ui.widgets.basics import IconButton, Text, button, column, row
from nngui.workspace.lessons import Lesson, Page, read_lesson
from nngui.workspace.setup import Setup


class LessonBar(QFrame):
    page_opened = Signal(object)

    def __init__(self, session: QtSession) -> None:
        super().__init__()
        self._session = session
        self.lesson: Lesson | None = None
        self.index = 0
        self._set_up: tuple[object, object] = (None, None)  # A page's recipe, and what it made.
        self._made: WeakSet[Setup] = WeakSet()
        self.title, self.text, self.look_for = (
            Text(look="title"),
            Text(wrap=True),
            Text(look="accent", wrap=True),
        )
        self.back = button("Back", "The page before (Page Up)", lambda: self.turn(-1))
        self.next = button("Next", "The next page (Page Down)", lambda: self.turn(1), "primary")
        close = IconButton("close", "Close the lesson", self._close)
        words = column(self.title, self.text, self.look_for, gap=2)
        self.setLayout(row((words, 1), self.back, self.next, close, margin=GAP))
        self.hide()
        session.on.data_opened.connect(self._give_way)

    def open(self, path: Path) -> None:
        try:
            self.lesson = read_lesson(path)
        except InputError as error:
            self._session.report(error)
            return
        self.index, self._set_up = 0, (None, None)
        self.turn(0)

    def turn(self, by: int) -> bool:
        if self.lesson is None or not 0 <= self.index + by < len(self.lesson.pages):
            return False
        self.index += by
        page, count = self.lesson.pages[self.index], len(self.lesson.pages)
        self.title.setText(f"{self.lesson.title}  ·  {self.index + 1} of {count}")
        self.text.setText(page.text)
        self.look_for.setText(f"Look for: {page.look_for}")
        self.look_for.setVisible(bool(page.look_for))
        self.back.setEnabled(self.index > 0)
        self.next.setEnabled(self.index < count - 1)
        self.show()
        self._apply(page)
        return True

    def _apply(self, page: Page) -> None:
        """A page with the settings of the one before leaves the run as it is."""
        session, recipe = self._session, (page.origin, page.settings)

        def make(_: object, progress: Progress) -> Setup:
            made = page.setup(progress)
            self._made.add(made)
            return made

        def finish() -> None:
            self._set_up = recipe, session.setup.prepared
            session.set_checking(page.checking)
            self.page_opened.emit(page)

        if self._set_up != (recipe, session.setup.prepared):
            session.loading.load("Setting up the page", make, then=finish)
        else:
            session.when_ready(finish)

    def _give_way(self, setup: Setup) -> None:
        """Opening something else ends the lesson, or Page Down would replace it with a page."""
        if setup not in self._made:
            self._close()

    def _close(self) -> None:
        self.lesson = None
        self.hide()
