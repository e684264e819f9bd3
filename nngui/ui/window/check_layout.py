"""How the Gradient check tab shares its room between the user's code and the evidence."""

from dataclasses import dataclass, field

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from nngui.ui.theme import theme


@dataclass(frozen=True)
class Showing:
    """What there is to show. By default, nngui's own backprop."""

    code: bool = False
    report: bool = True
    """A network of nngui's making was nudged, so there are closer looks at it."""
    traced: bool = False


@dataclass
class CheckLayout:
    """The page is the verdict, `middle` and `closer`. In the middle are `source` and `evidence`."""

    page: QSplitter
    middle: QSplitter
    source: QWidget
    evidence: QSplitter
    worst: QWidget
    blocks: QWidget
    closer: QSplitter
    showing: Showing | None = None
    _own_states: dict[QSplitter, QByteArray] = field(default_factory=dict)
    """How the user had the splitters for nngui's own backprop."""

    def show(self, showing: Showing) -> None:
        if showing.code and not self._own_states:
            self._own_states = {each: each.saveState() for each in (self.page, self.evidence)}
        self.showing = showing
        self.source.setVisible(showing.code)
        self.evidence.setVisible(showing.report or showing.traced)
        self.worst.setVisible(showing.report)
        self.closer.setVisible(showing.report)
        self.blocks.setVisible(showing.traced)
        self.keep_tall()
        if showing.code:
            self.evidence.setOrientation(Qt.Orientation.Vertical)
            self.evidence.setSizes([5800, 4200, 4200])
            self.middle.setSizes([5800, 4200])  # In line with the row below.
            self.page.setSizes([1, 7000, 3000])  # The verdict takes just what its text needs.
        else:
            for splitter, state in self._own_states.items():
                splitter.restoreState(state)
            self._own_states = {}

    def keep_tall(self) -> None:
        """Zoomed, or under a lesson, the page scrolls rather than squash its plots."""
        beside_code = self.showing is not None and self.showing.code
        self.middle.setMinimumHeight(theme.px(380 if beside_code else 190))
        self.closer.setMinimumHeight(theme.px(190))
