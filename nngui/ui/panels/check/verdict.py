"""The verdict of a check in full: each block, the diagnosis, and how the user's code was run."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QScrollArea, QSizePolicy

from nngui.analysis.file_check import grounds
from nngui.checking.program.tracer.findings import ERROR, FAIL, INCONCLUSIVE, PASS
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.editors.bugs import fill_bug_menu
from nngui.ui.editors.interpreter import InterpreterChoice
from nngui.ui.file_commands import FileCommands
from nngui.ui.inspector import Inspector
from nngui.ui.notation import notation
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Text, boxed, button, column, row, set_look, tip
from nngui.ui.widgets.fields import Field

_MOST_BLOCKS = 12
_PIXELS_A_LETTER = 8
_INVITATION = (
    "Turn on gradient checking, plant a bug, or check your own code: drop a script, a notebook or "
    "an Octave file on this window."
)


class _Pill(NamedTuple):
    name: str
    verdict: str
    difference: float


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
        self._more = Text(look="muted")
        self.bugs = QMenu(self)
        self.bugs.aboutToShow.connect(lambda: fill_bug_menu(self.bugs, session))
        planter = self._planter = button(
            "Plant a bug…",
            "Make a classic mistake on purpose, and watch the check find it",
            lambda: None,
        )
        planter.setMenu(self.bugs)
        choose = button(
            "Check my code…",
            "Check the backprop in a Python script, a notebook or an Octave file",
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
        self.python = InterpreterChoice(inspector)
        python = row(Text("Python", "muted"), self.python, gap=GAP // 2)
        limit = row(Text("Time limit, s", "muted"), Field(session, "time_limit"), gap=GAP // 2)
        self._running = boxed(row(python, limit))
        for each in (self.verdict, *self.blocks):  # Beside a summary of several lines.
            each.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        text = self._text = QScrollArea(widgetResizable=True)
        text.setFrameShape(QScrollArea.Shape.NoFrame)
        headline = row(self.verdict, (self.summary, 1), row(*self.blocks, self._more, gap=GAP // 2))
        text.setWidget(
            boxed(column(headline, self.diagnosis, self.details, None, gap=GAP * 3 // 4))
        )
        self.arrange(column(text), self._running, self._stop, planter, choose, new)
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
        self._running.setVisible(inspector.path is not None)
        self._planter.setVisible(inspector.path is None)
        self.verdict.setVisible(bool(report or code))
        self.subtitle.setText(inspector.path.name if inspector.path else "nngui's own backprop")
        details = []
        if report:
            self._state(report.verdict.capitalize(), report.verdict, report.summary)
            details = [f"Relative difference {report.relative_difference():.1e}. {report.coverage}"]
        elif code:
            self._state(code.verdict_name, code.findings.verdict, code.findings.summary)
            details = [grounds(code.findings)]
        elif inspector.path:
            self.summary.setText(inspector.waiting)
        else:
            self.summary.setText("Checking…" if frame.checking else _INVITATION)
        self.diagnosis.setText(notation.text(inspector.explanation))
        self.details.setText(
            "\n".join(filter(None, details + (code.findings.notes if code else [])))
        )
        for each in (self.diagnosis, self.details):
            each.setVisible(bool(each.text()))
        self._show_pills(self._pills())
        self._fit_text()

    def _state(self, name: str, verdict: str, summary: str) -> None:
        self.verdict.setText(name)
        set_look(self.verdict, INCONCLUSIVE if verdict == ERROR else verdict)
        self.summary.setText(notation.text(summary))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_pills(self._pills())
        self._fit_text()

    def _fit_text(self) -> None:
        """The verdict is what the page is for, so it takes the room to be read whole."""
        if inside := self._text.widget():
            needed = max(0, inside.heightForWidth(self.width() - 3 * GAP))
            self._text.setMinimumHeight(min(needed, theme.px(140 if self._inspector.path else 200)))

    def _pills(self) -> list[_Pill]:
        if report := self._inspector.report:
            return [
                _Pill(
                    notation.block(each.block),
                    each.verdict,
                    report.relative_difference(each.block.name),
                )
                for each in report.blocks
            ]
        blocks = traced.blocks if (traced := self._inspector.traced) else []
        return [_Pill(each.name, each.verdict, each.relative_difference) for each in blocks]

    def _show_pills(self, pills: list[_Pill]) -> None:
        shown = _those_that_fit(pills, self.width() // 2 // theme.px(_PIXELS_A_LETTER))
        for index, label in enumerate(self.blocks):
            label.setVisible(index < len(shown))
        for label, (name, verdict, difference) in zip(self.blocks, shown, strict=False):
            mark = {PASS: "✓", FAIL: "✗"}.get(verdict, "?")
            label.setText(f"{name} {mark}")
            label.setToolTip(tip(f"{verdict}: relative difference {difference:.1e}"))
            set_look(label, verdict)
        self._more.setText(f"+{len(pills) - len(shown):,} more")
        self._more.setVisible(len(pills) > len(shown))


def _those_that_fit(pills: list[_Pill], letters: int) -> list[_Pill]:
    """Users' names can be long. Those that pass go first, then those nearest the input."""
    kept = sorted(range(len(pills)), key=lambda i: (pills[i].verdict != PASS, i))[-_MOST_BLOCKS:]
    while sum(len(pills[i].name) + 3 for i in kept) > letters:
        del kept[0]
    return [pills[i] for i in sorted(kept)]
