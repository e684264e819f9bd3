"""The live gradient check: its verdict, its evidence, and what it costs."""

from PySide6.QtCore import Qt

from nngui.analysis.file_check import FileCheck, grounds, overall_difference
from nngui.analysis.monitor import Findings
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.inspector import Inspector
from nngui.ui.notation import notation
from nngui.ui.panels.check.traced import Slopes
from nngui.ui.panels.check.views import Discrepancies, OverTime, Scatter
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Line, Text, boxed, column, duration, row, set_look, tip
from nngui.ui.widgets.fields import Field
from nngui.ui.widgets.legend import Legend

_INVITATION = (
    "Is backprop right? Nudge each weight by ±ε, see how the cost moves, and compare that slope "
    "with the one that backprop computes."
)


class CheckPanel(Panel):
    def __init__(self, session: QtSession, inspector: Inspector, over_time: bool = True) -> None:
        super().__init__(session, "Gradient check", _INVITATION)
        self._inspector, self._whole = inspector, over_time
        self._shown: object = None
        self.verdict, self.summary = Text(), Line()
        self.coverage, self.price = Line(look="small"), Line(look="small")
        self.scatter, self.heatmaps, self.over_time = Scatter(), Discrepancies(), OverTime()
        self.slopes, self._legend = Slopes(), Legend()
        self.subtitle.setToolTip(tip("|numeric − backprop| / (|numeric| + |backprop|)"))
        caption = Line("discrepancy of each weight", "small")
        caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        plots = column(
            (row(self.scatter, self.slopes, self.over_time, gap=0), 1), self._legend, gap=2
        )
        self._each_weight = boxed(column((self.heatmaps, 1), caption, gap=2))
        views = row((plots, 2 if over_time else 1), (self._each_weight, 1), gap=GAP // 2)
        epsilon, difference = Field(session, "epsilon"), Field(session, "difference")
        difference.setMinimumContentsLength(7)
        self._nudging = boxed(row(Text("ε", "muted"), epsilon, difference, gap=GAP * 3 // 4))
        self.arrange(
            column(
                row(self.verdict, (column(self.summary, self.coverage, gap=0), 1)),
                (views, 1),
                self.price,
                gap=GAP // 2,
            ),
            self._nudging,
        )
        self.scatter.picked.connect(inspector.choose)
        self.heatmaps.clicked.connect(self._pick)
        inspector.changed.connect(self.redraw)

    def _pick(self, *cell: int) -> None:
        if entry := self.heatmaps.entry_at(*cell):
            self._inspector.choose(entry)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        inspector = self._inspector
        report, findings = inspector.report, None if inspector.path else frame.findings
        shown = (report, frame.checking, frame.setup, inspector.code, inspector.explanation)
        if before and shown == self._shown:
            return
        self._shown = shown
        self._nudging.setVisible(report is not None or not inspector.path)
        for each in (self.verdict, self.summary, self.coverage, self.price):
            each.setVisible(self._whole)
        for part in (self.scatter, self._each_weight):
            part.setVisible(report is not None)
        self.slopes.setVisible(report is None)
        self.over_time.setVisible(self._whole and findings is not None)
        if inspector.code and inspector.traced:
            self._show_traced(inspector.code)
            return
        if report is None:
            self._explain_absence(frame)
            return
        self.say()
        self.verdict.setText(report.verdict.capitalize())
        set_look(self.verdict, report.verdict)
        whose = f"{inspector.path.name}: " if inspector.path else ""
        self.summary.setText(whose + notation.text(report.summary))
        self.subtitle.setText(f"relative difference {report.relative_difference():.1e}")
        cause = report.diagnosis.cause if report.diagnosis and not self.session.quiz else ""
        self.coverage.setText(notation.text(report.forward_fault or cause) or report.coverage)
        self.price.setText(_price(findings) if findings else report.coverage)
        self.scatter.present(report)
        self.heatmaps.show_report(report)
        if findings and self._whole:
            self.over_time.present(findings.history)
        layers = report.case.network.W
        self._legend.present([(notation.layer(l), theme.series(l - 1)) for l in layers])

    def _show_traced(self, code: FileCheck) -> None:
        findings, difference = code.findings, overall_difference(code.findings)
        self.say()
        self.verdict.setText(code.verdict_name)
        set_look(self.verdict, findings.verdict)
        self.summary.setText(f"{code.path.name}: {findings.summary}")
        self.subtitle.setText("" if difference is None else f"relative difference {difference:.1e}")
        self.coverage.setText(findings.diagnosis or grounds(findings))
        self.price.setText(grounds(findings) if findings.diagnosis else "")
        self.slopes.present(findings)
        self._legend.present(self.slopes.legend)

    def _explain_absence(self, frame: Frame) -> None:
        inspector = self._inspector
        self.subtitle.setText("")
        if code := inspector.code:
            message = f"{code.verdict_name}: {code.path.name}\n{code.findings.summary[:300]}"
            self.say(message, "See why", inspector.attention_asked.emit)
        elif inspector.cancelled:
            self.say(inspector.waiting, "Check again", inspector.check_again)
        elif inspector.path:
            self.say(inspector.waiting)
        elif not frame.checking:
            self.say(_INVITATION, "Check the gradient", lambda: self.session.set_checking(True))
        elif not self.lacks_data(frame):
            self.say("Checking…")


def _price(findings: Findings) -> str:
    took, plain = duration(findings.report.seconds), duration(findings.report.plain_seconds)
    if findings.share is None or findings.plain_share is None:
        return f"This check took {took}. Nudging every weight, one at a time, would take {plain}."
    return (
        f"Checking takes {findings.share:.0%} of the training time. One weight at a time would "
        f"take {min(findings.plain_share, 0.99):.0%} ({plain} a check)."
    )
