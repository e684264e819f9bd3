"""At the projector: zoom, one panel on the whole screen, and a clicker's keys."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMainWindow, QWidget

from nngui.session.session import Session
from nngui.ui.panels.panel import Panel
from nngui.ui.preferences import preferences
from nngui.ui.theme import theme
from nngui.ui.widgets.actions import action
from nngui.ui.window.lesson_bar import LessonBar
from nngui.ui.window.pages import Pages

_ZOOMS = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)


def zoom(by: int | None) -> None:
    """One notch in or out or, with None, back to normal."""
    nearest = min(range(len(_ZOOMS)), key=lambda i: abs(_ZOOMS[i] - theme.zoom))
    chosen = 1.0 if by is None else _ZOOMS[min(max(nearest + by, 0), len(_ZOOMS) - 1)]
    preferences().setValue("zoom", chosen)
    theme.apply(zoom=chosen)


class Projector(QObject):
    """It hides and shows the parts of the window that it is given."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        pages: Pages,
        sidebar: QWidget,
        lesson_bar: LessonBar,
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._pages = window, session, pages
        self._sidebar, self._lesson_bar = sidebar, lesson_bar
        self.active = False
        self.full_screen = action(self, "&Full screen", self.toggle, "F11", name="full_screen")
        self.sidebar = action(self, "&Sidebar", self._show_sidebar, "Ctrl+B", name="sidebar")
        self.sidebar.setCheckable(True)
        self.sidebar.setChecked(True)
        self.next = action(self, "&Next step or page", lambda: self._turn(1), "PgDown", name="next")
        self.back = action(
            self, "&Previous step or page", lambda: self._turn(-1), "PgUp", name="back"
        )
        # Some clickers send arrows, which outside full screen belong to the field with the focus.
        self._while_active = [
            action(self, "", self.toggle, "Esc"),
            action(self, "", lambda: self._turn(1), "Right"),
            action(self, "", lambda: self._turn(-1), "Left"),
        ]
        for each in self._while_active:
            each.setEnabled(False)
        window.addActions(self._while_active)
        for panel in pages.panels:
            panel.menu.addAction(action(panel, "Full screen", partial(self.toggle, panel)))

    def toggle(self, panel: Panel | None = None) -> None:
        """Give the screen to a panel, or to the whole tab, or come back."""
        window = self._window
        self.active = not self.active
        self._pages.restore()
        if self.active and panel:
            self._pages.maximise(panel)
        for widget in (window.menuBar(), self._pages.tabBar()):
            widget.setVisible(not self.active)
        self.sidebar.setChecked(not self.active)
        self._show_sidebar()
        for each in self._while_active:
            each.setEnabled(self.active)
        state, full = window.windowState(), Qt.WindowState.WindowFullScreen
        window.setWindowState(state | full if self.active else state & ~full)
        self._session.say("Esc leaves full screen." if self.active else "")

    def _show_sidebar(self) -> None:
        self._sidebar.setVisible(self.sidebar.isChecked())

    def _turn(self, by: int) -> None:
        """Through the steps of backprop if they are in view, and then through the lesson."""
        backprop = self._pages.backprop
        if not (backprop.isVisible() and backprop.turn(by)):
            self._lesson_bar.turn(by)
