"""The panels, arranged in tabs and splitters."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QWidget

from nngui.ui.adapter import QtSession
from nngui.ui.file_commands import FileCommands
from nngui.ui.inspector import Inspector
from nngui.ui.panels.backprop.steps import BackpropPanel
from nngui.ui.panels.check.details import EpsilonPanel, SectionPanel, WorstPanel
from nngui.ui.panels.check.overview import CheckPanel
from nngui.ui.panels.check.source import SourcePanel
from nngui.ui.panels.check.traced import BlocksPanel
from nngui.ui.panels.check.verdict import VerdictPanel
from nngui.ui.panels.data.columns import DataPanel
from nngui.ui.panels.health.layers import HealthPanel
from nngui.ui.panels.panel import Panel
from nngui.ui.panels.playground.cost import CostPanel
from nngui.ui.panels.playground.learned import LearnedPanel
from nngui.ui.panels.playground.network import NetworkPanel
from nngui.ui.panels.playground.weights import WeightsPanel
from nngui.ui.panels.results.scores import ResultsPanel
from nngui.ui.panels.runs.listing import RunsPanel
from nngui.ui.panels.runs.sweep import SweepPanel
from nngui.ui.panels.shared_slice import SharedSlice
from nngui.ui.preferences import preferences
from nngui.ui.theme import GAP, theme
from nngui.ui.window.check_layout import CheckLayout, Showing
from nngui.ui.window.panel_pictures import add_picture_actions


def _scrolling(page: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("scrolling_page")
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(page)
    return area


class Pages(QTabWidget):
    def __init__(self, session: QtSession, inspector: Inspector, files: FileCommands) -> None:
        super().__init__()
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(False)
        self._shares: dict[QSplitter, list[int]] = {}
        self._hidden: list[QWidget] = []
        plane = SharedSlice(self)
        self.network, self.learned = NetworkPanel(session, plane), LearnedPanel(session, plane)
        self.cost, self.weights = CostPanel(session), WeightsPanel(session)
        self.check = CheckPanel(session, inspector)
        top = self._across((self.network, 37), (self.learned, 30), (self.cost, 33))
        bottom = self._across((self.weights, 37), (self.check, 63))

        self.verdict, self.worst = (
            VerdictPanel(session, inspector, files),
            WorstPanel(session, inspector),
        )
        self.section, self.epsilon = (
            SectionPanel(session, inspector),
            EpsilonPanel(session, inspector),
        )
        self.source, self.blocks = SourcePanel(session, inspector), BlocksPanel(session, inspector)
        self.evidence = CheckPanel(session, inspector, over_time=False)
        evidence = self._across((self.evidence, 58), (self.worst, 42), (self.blocks, 42))
        middle = QSplitter(handleWidth=GAP, childrenCollapsible=False)
        middle.addWidget(self.source)
        middle.addWidget(evidence)
        closer = self._across((self.section, 58), (self.epsilon, 42))
        inspector.attention_asked.connect(lambda: self.reveal(self.verdict))

        self.backprop, self.health = BackpropPanel(session, plane), HealthPanel(session)
        self.data, self.results = DataPanel(session), ResultsPanel(session)
        self.runs, self.sweep = RunsPanel(session), SweepPanel(session)
        playground = self._down((top, 54), (bottom, 46))
        check = self._down((self.verdict, 24), (middle, 39), (closer, 37))
        self._inspector = inspector
        self._check_layout = CheckLayout(
            check, middle, self.source, evidence, self.worst, self.blocks, closer
        )
        inspector.changed.connect(self._follow_check)
        tabs: dict[str, tuple[str, QWidget]] = {
            "playground": ("Playground", playground),
            "backprop": ("Backprop", self.backprop),
            "check": ("Gradient check", _scrolling(check)),
            "health": ("Layer health", self.health),
            "results": ("Results", self.results),
            "data": ("Data", self.data),
            "runs": ("Runs", _scrolling(self._down((self.runs, 52), (self.sweep, 48)))),
        }
        self._tabs = {key: self.addTab(page, title) for key, (title, page) in tabs.items()}
        self.panels = list(self.findChildren(Panel))
        for panel in self.panels:
            panel.maximise_asked.connect(self.maximise)
            add_picture_actions(panel)
            panel.grow.setVisible(self.indexOf(panel) < 0)
        theme.changed.connect(self._keep_tall)
        self._keep_tall()
        self.reset_layout()
        for index, splitter in enumerate(self._shares):
            if isinstance(state := preferences().value(f"splitter{index}"), QByteArray):
                splitter.restoreState(state)

    def _keep_tall(self) -> None:
        """Zoomed, or under a lesson, these pages scroll rather than squash their plots."""
        self._check_layout.keep_tall()
        for part in (self.runs, self.sweep):
            part.setMinimumHeight(theme.px(190))

    def _follow_check(self) -> None:
        inspector, showing = self._inspector, Showing()
        if inspector.path:
            showing = Showing(True, inspector.report is not None, inspector.traced is not None)
        if showing != self._check_layout.showing:
            if any(map(self._check_layout.page.isAncestorOf, self._hidden)):
                self.restore()
            self._check_layout.show(showing)

    def _across(self, *parts: tuple[QWidget, int]) -> QSplitter:
        splitter = QSplitter(handleWidth=GAP, childrenCollapsible=False)
        for widget, _ in parts:
            splitter.addWidget(widget)
        self._shares[splitter] = [100 * share for _, share in parts]
        return splitter

    def _down(self, *parts: tuple[QWidget, int]) -> QSplitter:
        splitter = self._across(*parts)
        splitter.setOrientation(Qt.Orientation.Vertical)
        return splitter

    def turn_to(self, key: str) -> None:
        self.setCurrentIndex(self._tabs[key])

    def reveal(self, panel: Panel) -> None:
        """Turn to the tab that holds a panel."""
        for index in range(self.count()):
            if (page := self.widget(index)) and (page is panel or page.isAncestorOf(panel)):
                self.setCurrentIndex(index)

    def maximise(self, panel: Panel | None) -> None:
        """Give a panel its whole page. If one has it already, put everything back instead."""
        restoring, self._hidden = self._hidden, []
        for widget in restoring:
            widget.show()
        inner: QWidget | None = None if restoring else panel
        while inner and isinstance(splitter := inner.parentWidget(), QSplitter):
            others = (splitter.widget(i) for i in range(splitter.count()))
            self._hidden += [
                each for each in others if each and each is not inner and not each.isHidden()
            ]
            inner = splitter
        for widget in self._hidden:
            widget.hide()
        for each in self.panels:
            each.grow.set_icon("shrink" if self._hidden and each is panel else "grow")

    def restore(self) -> None:
        self.maximise(None)

    def reset_layout(self) -> None:
        self.restore()
        self._check_layout.show(Showing())
        for splitter, shares in self._shares.items():
            splitter.setSizes(shares)
        self._follow_check()

    def remember_layout(self) -> None:
        self.restore()
        self._check_layout.show(Showing())  # As the next sitting starts.
        for index, splitter in enumerate(self._shares):
            preferences().setValue(f"splitter{index}", splitter.saveState())
