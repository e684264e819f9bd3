"""The live diagram, on which layers, units and single weights can be changed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QDoubleSpinBox, QFrame

from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.notation import notation
from nngui.ui.panels.diagram.diagram import Diagram
from nngui.ui.panels.panel import Panel
from nngui.ui.panels.shared_slice import SharedSlice
from nngui.ui.theme import GAP
from nngui.ui.widgets.basics import Text, column, row
from nngui.workspace import layers
from nngui.workspace.setup import describe


class NetworkPanel(Panel):
    runs_the_network = True

    def __init__(self, session: QtSession, plane: SharedSlice) -> None:
        super().__init__(
            session,
            "Network",
            "Each tile is one unit's response. Orange is positive and blue negative, in tiles and "
            "edges alike. Click an edge or a tile to change a weight or a bias.",
        )
        self._plane = plane
        self.diagram = Diagram(editable=True)
        self.diagram.control_clicked.connect(self._rebuild)
        self.diagram.weight_clicked.connect(self._edit)
        self.arrange(column(self.diagram))
        plane.changed.connect(self.redraw)

        self._editing: tuple[tuple[int, ...], int] | None = None  # The sizes, and which weight.
        self._name = Text()
        self.value = QDoubleSpinBox(decimals=4, minimum=-1e6, maximum=1e6, singleStep=0.1)
        self.value.setKeyboardTracking(False)
        self.value.valueChanged.connect(self._set)
        self.editor = QFrame(self, Qt.WindowType.Popup)
        self.editor.setFrameShape(QFrame.Shape.StyledPanel)
        self.editor.setLayout(row(self._name, self.value, margin=GAP))
        self.value.editingFinished.connect(self.editor.hide)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        plan = frame.snapshot.plan
        if not before or before.setup is not frame.setup:
            self.subtitle.setText(f"{describe(plan.sizes)}, {plan.parameters:,} parameters")
        self.diagram.present(frame.snapshot, self._plane.unless_images(frame.setup))

    def _rebuild(self, kind: str, l: int) -> None:
        if self.frame is None or len(self.frame.snapshot.plan.sizes) != len(
            self.session.setup.plan.sizes
        ):
            return  # The picture that was clicked is out of date.
        units = self.session.setup.plan.sizes[l] + (1 if kind == "more" else -1)
        if kind == "insert":
            self.session.rebuild(layers.added, l)
        elif kind == "remove" or units == 0:
            self.session.rebuild(layers.removed, l - 1)
        else:
            self.session.rebuild(layers.resized, l - 1, units)

    def _edit(self, l: int, i: int, j: int) -> None:
        if self.frame is None:
            return
        parameters = self.frame.snapshot.network.parameters
        block = parameters.blocks[2 * (l - 1) + (j < 0)]
        place, self._editing = block.start + i * block.shape[1] + max(j, 0), None
        self._name.setText(notation.entry(l, i, j))
        self.value.setValue(float(parameters.flat[place]))
        self._editing = parameters.sizes, place
        self.editor.move(QCursor.pos())
        self.editor.show()
        self.value.setFocus()
        self.value.selectAll()

    def _set(self, value: float) -> None:
        if self._editing and self._editing[0] == self.session.setup.plan.sizes:
            self.session.type_weight(self._editing[1], value)
