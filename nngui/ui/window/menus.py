"""The menu bar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from nngui import __version__
from nngui.data.samples import SAMPLES
from nngui.files.exports import EXPORTS
from nngui.session.recovery import title_of
from nngui.ui.adapter import QtSession
from nngui.ui.dialogs import ask_to_open
from nngui.ui.editors.bugs import fill_bug_menu
from nngui.ui.file_commands import BLANK, FileCommands
from nngui.ui.notation import notation, set_theta
from nngui.ui.preferences import preferences, recent_files
from nngui.ui.theme import theme
from nngui.ui.widgets.actions import action
from nngui.ui.window.lesson_bar import LessonBar
from nngui.ui.window.pages import Pages
from nngui.ui.window.projector import Projector, zoom
from nngui.ui.window.toolbar import Toolbar
from nngui.workspace.lessons import read_lesson, shipped_lessons

_ABOUT = f"""<h3>nngui {__version__}</h3>
<p>Build a neural network, give it data, and watch hand-written backpropagation train it.</p>
<p>The iris data are R. A. Fisher's, and the digits are E. Alpaydin and C. Kaynak's. Both come from
the UCI Machine Learning Repository, under the CC BY 4.0 licence.</p>"""


@dataclass(frozen=True)
class Parts:
    """What the menus act on."""

    window: QMainWindow
    session: QtSession
    files: FileCommands
    toolbar: Toolbar
    pages: Pages
    lesson_bar: LessonBar
    projector: Projector


def build_menus(parts: Parts) -> None:
    window = parts.window
    for title, fill in (
        ("&File", _file),
        ("&Edit", _edit),
        ("&Training", _training),
        ("&Check", _check),
        ("&View", _view),
        ("&Lessons", _lessons),
        ("&Help", _help),
    ):
        fill(menu := window.menuBar().addMenu(title), parts)
        window.addActions(menu.actions())  # So that shortcuts work while the menu bar is hidden.


def _file(menu: QMenu, parts: Parts) -> None:
    files, recovery = parts.files, parts.session.recovery
    menu.addAction(action(menu, "&Open…", files.choose, "Ctrl+O", name="open"))
    samples = menu.addMenu("Open sa&mple")
    for name, title in (
        {name: each.title for name, each in SAMPLES.items()} | {BLANK: "Blank canvas"}
    ).items():
        samples.addAction(action(samples, title, partial(files.open_sample, name)))
    _listing(
        menu,
        "Open &recent",
        lambda: [(str(path), partial(files.open, path)) for path in recent_files()],
    )
    _listing(
        menu,
        "Re&cover",
        lambda: [
            (title_of(path), partial(recovery.restore, path)) for path in recovery.abandoned()
        ],
    )
    menu.addAction(action(menu, "Paste a &table", files.paste, "Ctrl+V", name="paste"))
    menu.addAction(action(menu, "Open a test set…", files.choose_test, name="open_test"))
    menu.addSeparator()
    menu.addAction(action(menu, "&Save experiment", files.save, "Ctrl+S", name="save"))
    menu.addAction(
        action(menu, "Save experiment &as…", files.save_as, "Ctrl+Shift+S", name="save_as")
    )
    menu.addAction(parts.toolbar.export)
    exports = menu.addMenu("&Export as")
    for suffix, export in EXPORTS.items():
        exports.addAction(
            action(
                exports,
                f"{export.title}…",
                partial(files.export, suffix),
                name=f"export{suffix}",
            )
        )
    menu.addAction(action(menu, "&Predict a file…", files.predict, "Ctrl+P", name="predict"))
    menu.addSeparator()
    menu.addAction(action(menu, "&Quit", parts.window.close, "Ctrl+Q"))


def _listing(
    parent: QMenu, title: str, entries: Callable[[], Sequence[tuple[str, Callable[[], object]]]]
) -> None:
    """A submenu that is filled each time it opens."""
    menu = parent.addMenu(title)

    def fill() -> None:
        menu.clear()
        for text, does in entries():
            menu.addAction(action(menu, text.replace("&", "&&"), does))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    menu.aboutToShow.connect(fill)


def _edit(menu: QMenu, parts: Parts) -> None:
    session = parts.session
    undo = action(menu, "&Undo", session.undo, "Ctrl+Z", name="undo")
    redo = action(menu, "&Redo", session.redo, "Ctrl+Shift+Z Ctrl+Y", name="redo")
    menu.addActions([undo, redo])

    def refresh() -> None:
        undo.setEnabled(bool(session.workspace.history.earlier))
        redo.setEnabled(bool(session.workspace.history.later))

    session.on.setup_changed.connect(refresh)
    session.on.runs_changed.connect(refresh)
    refresh()


def _training(menu: QMenu, parts: Parts) -> None:
    toolbar = parts.toolbar
    menu.addActions([toolbar.train, toolbar.step, toolbar.reset, toolbar.new_weights])


def _check(menu: QMenu, parts: Parts) -> None:
    toolbar, files = parts.toolbar, parts.files
    checking = action(menu, "&Gradient checking", toolbar.gradient_check.toggle, "Ctrl+G")
    checking.setCheckable(True)
    parts.session.on.checking_changed.connect(checking.setChecked)
    menu.addAction(checking)
    bugs = menu.addMenu("Plant a &bug")
    bugs.aboutToShow.connect(lambda: fill_bug_menu(bugs, parts.session))
    menu.addSeparator()
    menu.addAction(
        action(
            menu,
            "Check &my code…",
            files.choose_code,
            "Ctrl+K",
            name="check_code",
        )
    )
    menu.addAction(action(menu, "&New from template…", files.new_code, name="new_code"))


def _view(menu: QMenu, parts: Parts) -> None:
    pages = parts.pages
    for index in range(pages.count()):
        turn = partial(pages.setCurrentIndex, index)
        menu.addAction(action(menu, pages.tabText(index), turn, f"Ctrl+{index + 1}"))
    menu.addSeparator()
    schemes, group = menu.addMenu("&Theme"), QActionGroup(menu)
    for scheme in ("system", "light", "dark"):
        each = group.addAction(
            action(menu, f"&{scheme.capitalize()}", partial(_set_scheme, scheme))
        )
        each.setCheckable(True)
        each.setChecked(scheme == theme.scheme)
    schemes.addActions(group.actions())
    theta = action(menu, "Θ &notation", lambda: set_theta(not notation.theta), name="theta")
    theta.setCheckable(True)
    menu.aboutToShow.connect(lambda: theta.setChecked(notation.theta))
    menu.addAction(theta)
    menu.addSeparator()
    for text, by, keys in (
        ("Zoom &in", 1, "Ctrl++ Ctrl+="),
        ("Zoom &out", -1, "Ctrl+-"),
        ("&Actual size", None, "Ctrl+0"),
    ):
        menu.addAction(action(menu, text, partial(zoom, by), keys))
    menu.addActions([parts.projector.sidebar, parts.projector.full_screen])
    menu.addAction(action(menu, "&Reset the layout", pages.reset_layout))


def _lessons(menu: QMenu, parts: Parts) -> None:
    def choose() -> None:
        if path := ask_to_open(parts.window, "Open a lesson", "Lessons (*.toml)"):
            parts.lesson_bar.open(path)

    for path in shipped_lessons():
        menu.addAction(action(menu, read_lesson(path).title, partial(parts.lesson_bar.open, path)))
    menu.addSeparator()
    menu.addActions([parts.projector.next, parts.projector.back])
    menu.addAction(action(menu, "&Open a lesson…", choose, name="open_lesson"))


def _set_scheme(scheme: str) -> None:
    preferences().setValue("scheme", scheme)
    theme.apply(scheme)


def _help(menu: QMenu, parts: Parts) -> None:
    menu.addAction(
        action(menu, "&About nngui", lambda: QMessageBox.about(parts.window, "nngui", _ABOUT))
    )
