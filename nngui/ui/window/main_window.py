"""The window: layout and wiring, and nothing else."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow

from nngui.data.datasets.describing import reading_summary
from nngui.data.formats.source import Source
from nngui.locate import resource
from nngui.session.problems import Problem
from nngui.ui.adapter import QtSession
from nngui.ui.dialogs import Closing, ask_before_closing
from nngui.ui.editors.sidebar import Sidebar
from nngui.ui.file_commands import FileCommands
from nngui.ui.inspector import Inspector
from nngui.ui.notation import notation
from nngui.ui.preferences import preferences
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.banner import Banner
from nngui.ui.widgets.basics import boxed, column, row
from nngui.ui.window.bug_bar import BugBar
from nngui.ui.window.divergence import Divergence
from nngui.ui.window.lesson_bar import LessonBar
from nngui.ui.window.menus import Parts, build_menus
from nngui.ui.window.pages import Pages
from nngui.ui.window.projector import Projector
from nngui.ui.window.status import Status
from nngui.ui.window.toolbar import Toolbar
from nngui.workspace.lessons import Page
from nngui.workspace.setup import Setup

_TITLE_BAR = QSize(4, 40)


class MainWindow(QMainWindow):
    """It owns one session, and ends it on closing."""

    def __init__(self) -> None:
        super().__init__()
        remembered = preferences()
        notation.theta = remembered.value("notation") == "theta"
        theme.choose(
            str(remembered.value("scheme", "system")), float(str(remembered.value("zoom", 1)))
        )
        self.session = session = QtSession(Setup.open("spiral"))
        self.inspector = Inspector(session)
        self.divergence = Divergence(session)
        self.files = FileCommands(session, self.inspector, self)
        self.toolbar = Toolbar(session, self.files)
        self.sidebar = Sidebar(session, self.files)
        self.pages = Pages(session, self.inspector, self.files)
        self.banner, self.bug_bar, self.status = Banner(), BugBar(session), Status(session)
        self.lesson_bar, self.hint = LessonBar(session), Banner(closable=False)
        self.projector = Projector(self, session, self.pages, self.sidebar, self.lesson_bar)

        main = column(
            self.lesson_bar, self.bug_bar, self.banner, (self.pages, 1), self.hint, gap=GAP // 2
        )
        main.setContentsMargins(GAP, GAP // 2, GAP, GAP)
        page = boxed(row(self.sidebar, (main, 1), gap=0))
        page.setObjectName("page")
        self.setCentralWidget(page)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        build_menus(
            Parts(
                self, session, self.files, self.toolbar, self.pages, self.lesson_bar, self.projector
            )
        )
        theme.apply()  # Last, since under a style sheet each move into a layout restyles a widget.

        session.on.problem_changed.connect(self.banner.present)
        session.on.polled.connect(self._name_window)
        session.on.data_opened.connect(self._point_out)
        self.pages.currentChanged.connect(self.banner.dismiss_notice)
        session.on.frame_arrived.connect(self._show_hint)
        theme.changed.connect(self._show_hint)
        self.lesson_bar.page_opened.connect(self._follow_page)
        self._name_window()
        session.recovery.offer()
        self.setWindowIcon(QIcon(str(resource("icons", "nngui.svg"))))
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() - _TITLE_BAR).boundedTo(QSize(1600, 1000)))
        if isinstance(geometry := preferences().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        page.setFocus()

    def _name_window(self) -> None:
        workspace = self.session.workspace
        path = workspace.document.path
        name = path.name if path else workspace.setup.dataset.table.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – nngui")
        self.setWindowModified(self.session.unsaved)

    def _show_hint(self) -> None:
        text = notation.text(self.session.frame.hint) if self.session.frame else ""
        if text != (self.hint.text.text() if not self.hint.isHidden() else ""):
            self.hint.present(Problem(text, look="warning") if text else None)

    def _follow_page(self, page: Page) -> None:
        if self.inspector.path:  # A lesson speaks of nngui's own backprop.
            self.inspector.watch(None)
        self.pages.turn_to(page.tab)
        if page.speed:
            self.toolbar.set_pace(page.speed)

    def _point_out(self, setup: Setup) -> None:
        """Whatever was guessed or left out of a file is said, whichever tab is open."""
        if setup.saved and setup.saved.notes:
            self.banner.present(Problem(setup.saved.notes[0], look="warning"))
        elif isinstance(setup.origin, Source) and (text := reading_summary(setup.dataset)):
            offers = {"Show the data": lambda: self.pages.reveal(self.pages.data)}
            self.banner.present(
                None if self.pages.data.isVisible() else Problem(text, "", offers, "notice")
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Unsaved work is offered back at the next start, so it asks only if that cannot be."""
        problem = None if self.session.closed else self.session.make_safe()
        answer = ask_before_closing(self, problem) if problem else Closing.ANYWAY
        if answer == Closing.ANYWAY:
            self.end()
            return
        event.ignore()
        if answer == Closing.SAVE:
            self.files.save_as()

    def end(self) -> None:
        """Close for good, with no question."""
        if not self.session.closed:
            preferences().setValue("geometry", self.saveGeometry())
            self.pages.remember_layout()
            self.session.close()
        self.hide()
