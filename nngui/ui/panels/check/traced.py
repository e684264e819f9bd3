"""The evidence on a traced program, under the user's own names."""

import numpy as np

from nngui.checking.program.tracer.findings import FAIL, INCONCLUSIVE, PASS, Findings, Weights
from nngui.core.arrays import Array
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.inspector import Inspector
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import theme
from nngui.ui.widgets.basics import column
from nngui.ui.widgets.plot import Plot
from nngui.ui.widgets.tables import Grid, Heading

_COLOURS = {PASS: "good", INCONCLUSIVE: "warn", FAIL: "bad"}
_MOST_COLOURS = 6


class Slopes(Plot):
    """The program's gradient against the true slopes. A correct one lies on the diagonal.

    Each block is scaled to its largest slope, or a small one would hide at the origin.
    """

    def __init__(self) -> None:
        super().__init__("true slope, scaled for each block", "your gradient")
        self.legend: list[tuple[str, str]] = []
        self._points: list[tuple[Weights, int]] = []
        self._xy = np.empty((2, 0))
        self.describe = self._describe

    def present(self, findings: Findings) -> None:
        blocks = findings.blocks
        if len(blocks) <= _MOST_COLOURS:
            groups = [(each.name, theme.series(i), [each]) for i, each in enumerate(blocks)]
        else:  # Blue for a pass, since small dots of green and red are hard to tell apart.
            dots = {**_COLOURS, PASS: theme.series(0)}
            groups = [
                (verdict, colour, members)
                for verdict, colour in dots.items()
                if (members := [each for each in blocks if each.verdict == verdict])
            ]
        self.legend = [(name, colour) for name, colour, _ in groups]
        self.curve("equal", np.array([-1, 1]), np.array([-1, 1]), "faint", dashed=True)
        self._points, everything = [], []
        for index, (_, colour, members) in enumerate(groups):
            self._points += [(each, i) for each in members for i in range(len(each.true))]
            everything.append(xy := np.hstack([_scaled(each) for each in members]))
            self.dots(index, xy[0], xy[1], colour, 6)
        self._xy = np.hstack(everything)
        self.span((-1.05, 1.05), (-1.05, 1.05))

    def _describe(self, x: float, y: float) -> str:
        if (found := self.nearest(self._xy[0], self._xy[1], x, y)) is None:
            return ""
        each, i = self._points[found]
        return f"{each.name}\ntrue slope {each.true[i]:.10g}\nyour gradient {each.claimed[i]:.10g}"


def _scaled(block: Weights) -> Array:
    slopes = np.array([block.true, block.claimed], float)
    scaled: Array = slopes / (np.abs(slopes[np.isfinite(slopes)]).max(initial=0) or 1)
    return scaled


class BlocksPanel(Panel):
    def __init__(self, session: QtSession, inspector: Inspector) -> None:
        super().__init__(
            session,
            "Your weights",
            "Each matrix or vector that your program trains. The difference is "
            "|true − yours| / (|true| + |yours|).",
        )
        self._inspector = inspector
        self.grid = Grid(stretch=True)
        self.arrange(column(self.grid))
        inspector.changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        if before or (findings := self._inspector.traced) is None:
            return
        blocks = findings.blocks

        def colour(row: int) -> str:
            return _COLOURS.get(blocks[row].verdict, "text")

        def checked(row: int) -> str:
            return f"{blocks[row].checked:,} of {blocks[row].size:,}"

        headings = [
            Heading("name", lambda row: blocks[row].name, False),
            Heading("verdict", lambda row: blocks[row].verdict, False, colour),
            Heading("difference", lambda row: f"{blocks[row].relative_difference:.1e}"),
            Heading("checked", checked),
        ]
        self.grid.present(headings, len(blocks))
        header = self.grid.horizontalHeader()
        header.setMinimumSectionSize(theme.px(88))
        header.setSectionResizeMode(0, header.ResizeMode.ResizeToContents)
