"""The verdict of a check in full: each block, the diagnosis, and how the user's code was run."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QScrollArea

from nngui.checking.report import Report
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.editors.bugs import fill_bug_menu
from nngui.ui.file_commands import FileCommands
from nngui.ui.inspector import Inspector
from nngui.ui.notation import notation
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Text, boxed, button, column, row, set_look, tip
from nngui.ui.widgets.fields import Field

_MOST_BLOCKS = 12


class VerdictPanel(Panel):
    def __init__(self, session: QtSession, inspector: Inspector, files: FileCommands) -> None:
        super().__init__(
            session,
            "Verdict",
            "Where the gradient is wrong, and why, judged from the gradient alone.",
        )
        self._inspector = inspector
        self._shown: object = None
        self.verdict, self.summary, self.diagnosis = (
            Text(),
            Text(wrap=True),
            Text(look="title", wrap=True),
        )
        self.details = Text(look="muted", wrap=True)
        for each in (self.diagnosis, self.details):
            each.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.blocks = [Text() for _ in range(_MOST_BLOCKS)]
        self.bugs = QMenu(self)
        self.bugs.aboutToShow.connect(lambda: fill_bug_menu(self.bugs, session))
        planter = button(
            "Plant a bug…",
            "Make a classic mistake on purpose, and watch the check find it",
            lambda: None,
        )
        planter.setMenu(self.bugs)
        choose = button(
            "Check my code…",
            "Check the backprop in a .py file or a notebook",
            files.choose_code,
        )
        new = button(
            "New from template…",
            "Write a starter file, and check it on each save",
            files.new_code,
        )
        self._stop = button(
            "Back to nngui's own", "Stop checking your code", lambda: inspector.watch(None)
        )
        self._limit = boxed(
            row(Text("Time limit, s", "muted"), Field(session, "time_limit"), gap=GAP // 2)
        )
        text = self._text = QScrollArea(widgetResizable=True)
        text.setFrameShape(QScrollArea.Shape.NoFrame)
        headline = row(self.verdict, (self.summary, 1), row(*self.blocks, gap=GAP // 2))
        text.setWidget(
            boxed(column(headline, self.diagnosis, self.details, None, gap=GAP * 3 // 4))
        )
        self.arrange(column(text), self._limit, self._stop, planter, choose, new)
        self.setMinimumHeight(0)  # It is left to the text.
        inspector.changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        inspector = self._inspector
        report, code = inspector.report, inspector.code
        shown = (report, frame.checking, inspector.explanation)
        if before and shown == self._shown:
            return
        self._shown = shown
        self._stop.setVisible(inspector.path is not None)
        self._limit.setVisible(inspector.path is not None)
        self.subtitle.setText(
            f"{inspector.path.name}, checked on each save"
            if inspector.path
            else "nngui's own backprop"
        )
        error = code.outcome.error if code else None
        self.verdict.setVisible(bool(report or error))
        self.verdict.setText(report.verdict.capitalize() if report else "Cannot run")
        set_look(self.verdict, report.verdict if report else "inconclusive")
        waiting = (
            "Checking…"
            if inspector.busy or (frame.checking and not inspector.path)
            else "Turn on gradient checking, plant a bug, or check your own code."
        )
        self.summary.setText(
            notation.text(report.summary) if report else error.what if error else waiting
        )
        self.diagnosis.setText(error.remedy if error else notation.text(inspector.explanation))
        self.diagnosis.setVisible(bool(self.diagnosis.text()))
        figures = (
            [f"Relative difference {report.relative_difference():.1e}. {report.coverage}"]
            if report
            else []
        )
        self.details.setText("\n".join([*figures, *(code.details if code else [])]))
        self._show_blocks(report)
        self._fit_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def _fit_text(self) -> None:
        """The verdict is what the page is for, so it takes the room to be read whole."""
        if inside := self._text.widget():
            needed = max(0, inside.heightForWidth(self.width() - 3 * GAP))
            self._text.setMinimumHeight(min(needed, theme.px(200)))

    def _show_blocks(self, report: Report | None) -> None:
        blocks = report.blocks[-_MOST_BLOCKS:] if report else ()
        for index, pill in enumerate(self.blocks):
            pill.setVisible(index < len(blocks))
        for pill, each in zip(self.blocks, blocks, strict=False):
            assert report is not None
            mark = {"pass": "✓", "fail": "✗"}.get(each.verdict, "?")
            pill.setText(f"{notation.block(each.block)} {mark}")
            difference = report.relative_difference(each.block.name)
            pill.setToolTip(tip(f"{each.verdict}: relative difference {difference:.1e}"))
            set_look(pill, each.verdict)
