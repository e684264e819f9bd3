"""The menu bar."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QMessageBox

from nngui import __version__
from nngui.data.formats.source import Source
from nngui.data.samples import SAMPLES
from nngui.files.exports import EXPORTS
from nngui.ui.dialogs import ask_to_open
from nngui.ui.documents import BLANK
from nngui.ui.notation import notation, set_theta
from nngui.ui.preferences import preferences, recent_files
from nngui.ui.theme import theme
from nngui.ui.widgets.actions import action
from nngui.ui.window.bug_bar import fill_bug_menu
from nngui.ui.window.projector import zoom
from nngui.ui.window.recovery import title_of
from nngui.workspace.lessons import read_lesson, shipped_lessons

if TYPE_CHECKING:
    from nngui.ui.window.main_window import MainWindow

_ABOUT = f"""<h3>nngui {__version__}</h3>
<p>Build a neural network, give it data, and watch hand-written backpropagation train it.</p>
<p>The iris data are R. A. Fisher's, and the digits are E. Alpaydin and C. Kaynak's. Both come from
the UCI Machine Learning Repository, under the CC BY 4.0 licence.</p>"""


def build_menus(window: "MainWindow") -> None:
    for title, fill in (
        ("&File", _file),
        ("&Edit", _edit),
        ("&Training", _training),
        ("&Check", _check),
        ("&View", _view),
        ("&Lessons", _lessons),
        ("&Help", _help),
    ):
        fill(menu := window.menuBar().addMenu(title), window)
        window.addActions(menu.actions())  # So that shortcuts work while the menu bar is hidden.


def _file(menu: QMenu, window: "MainWindow") -> None:
    documents, recovery = window.documents, window.recovery
    menu.addAction(action(menu, "&Open…", documents.choose, "Ctrl+O", name="open"))
    samples = menu.addMenu("Open sa&mple")
    for name, title in (
        {name: each.title for name, each in SAMPLES.items()} | {BLANK: "Blank canvas"}
    ).items():
        samples.addAction(action(samples, title, partial(documents.open_sample, name)))
    _listing(
        menu,
        "Open &recent",
        lambda: [(str(path), partial(documents.open, Source.of(path))) for path in recent_files()],
    )
    _listing(
        menu,
        "Re&cover",
        lambda: [
            (title_of(path), partial(recovery.restore, path)) for path in recovery.abandoned()
        ],
    )
    menu.addAction(action(menu, "Paste a &table", documents.paste, "Ctrl+V", name="paste"))
    menu.addAction(action(menu, "Open a test set…", documents.choose_test, name="open_test"))
    menu.addSeparator()
    menu.addAction(action(menu, "&Save experiment", documents.save, "Ctrl+S", name="save"))
    menu.addAction(
        action(
            menu,
            "Save experiment &as…",
            lambda: documents.save(ask=True),
            "Ctrl+Shift+S",
            name="save_as",
        )
    )
    menu.addAction(window.toolbar.export)
    exports = menu.addMenu("&Export as")
    for suffix, export in EXPORTS.items():
        exports.addAction(
            action(
                exports,
                f"{export.title}…",
                partial(documents.export, suffix),
                name=f"export{suffix}",
            )
        )
    menu.addAction(action(menu, "&Predict a file…", documents.predict, "Ctrl+P", name="predict"))
    menu.addSeparator()
    menu.addAction(action(menu, "&Quit", window.close, "Ctrl+Q"))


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


def _edit(menu: QMenu, window: "MainWindow") -> None:
    session = window.session
    undo = action(menu, "&Undo", lambda: session.travel(back=True), "Ctrl+Z", name="undo")
    redo = action(
        menu, "&Redo", lambda: session.travel(back=False), "Ctrl+Shift+Z Ctrl+Y", name="redo"
    )
    menu.addActions([undo, redo])

    def refresh() -> None:
        undo.setEnabled(bool(session.workspace.undos))
        redo.setEnabled(bool(session.workspace.redos))

    session.setup_changed.connect(refresh)
    refresh()


def _training(menu: QMenu, window: "MainWindow") -> None:
    toolbar = window.toolbar
    menu.addActions([toolbar.train, toolbar.step, toolbar.reset, toolbar.new_weights])


def _check(menu: QMenu, window: "MainWindow") -> None:
    toolbar, documents = window.toolbar, window.documents
    checking = action(menu, "&Gradient checking", toolbar.gradient_check.toggle, "Ctrl+G")
    checking.setCheckable(True)
    window.session.checking_changed.connect(checking.setChecked)
    menu.addAction(checking)
    bugs = menu.addMenu("Plant a &bug")
    bugs.aboutToShow.connect(lambda: fill_bug_menu(bugs, window.session))
    menu.addSeparator()
    menu.addAction(
        action(
            menu,
            "Check &my code…",
            documents.choose_code,
            "Ctrl+K",
            name="check_code",
        )
    )
    menu.addAction(action(menu, "&New from template…", documents.new_code, name="new_code"))


def _view(menu: QMenu, window: "MainWindow") -> None:
    pages = window.pages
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
    menu.addActions([window.projector.sidebar, window.projector.full_screen])
    menu.addAction(action(menu, "&Reset the layout", pages.reset_layout))


def _lessons(menu: QMenu, window: "MainWindow") -> None:
    def choose() -> None:
        if path := ask_to_open(window, "Open a lesson", "Lessons (*.toml)"):
            window.lesson_bar.open(path)

    for path in shipped_lessons():
        menu.addAction(action(menu, read_lesson(path).title, partial(window.lesson_bar.open, path)))
    menu.addSeparator()
    menu.addActions([window.projector.next, window.projector.back])
    menu.addAction(action(menu, "&Open a lesson…", choose, name="open_lesson"))


def _set_scheme(scheme: str) -> None:
    preferences().setValue("scheme", scheme)
    theme.apply(scheme)


def _help(menu: QMenu, window: "MainWindow") -> None:
    menu.addAction(action(menu, "&About nngui", lambda: QMessageBox.about(window, "nngui", _ABOUT)))
