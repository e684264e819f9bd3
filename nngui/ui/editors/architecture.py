"""Adding, removing, reordering and resizing layers."""

from PySide6.QtWidgets import QWidget

from nngui.core.activations import ACTIVATIONS
from nngui.errors import counted
from nngui.training.experiment import SPECS
from nngui.ui.adapter import QtSession
from nngui.ui.theme import GAP
from nngui.ui.widgets.basics import IconButton, Line, button, column, row
from nngui.ui.widgets.fields import Combo, Form, Section, Spin
from nngui.workspace import layers
from nngui.workspace.setup import Setup


class LayerRow(QWidget):
    def __init__(self, session: QtSession, index: int) -> None:
        super().__init__()
        hidden = SPECS["hidden"]
        self.units = Spin(
            "Units in this layer. More can fit finer detail, and overfit sooner.",
            int(hidden.low),
            int(hidden.high),
            lambda units: session.rebuild(layers.resized, index, units),
        )
        self.units.setMinimumWidth(1)
        self.activation = Combo(
            SPECS["activation"].help, lambda name: session.rebuild(layers.activated, index, name)
        )
        self.activation.setMinimumWidth(1)
        self.units.setAccessibleName(f"Units of hidden layer {index + 1}")
        self.activation.setAccessibleName(f"Activation of hidden layer {index + 1}")
        self.up = IconButton(
            "up", "Move towards the input", lambda: session.rebuild(layers.swapped, index - 1)
        )
        self.down = IconButton(
            "down", "Move towards the output", lambda: session.rebuild(layers.swapped, index)
        )
        self.remove = IconButton(
            "close", "Remove this layer", lambda: session.rebuild(layers.removed, index)
        )
        buttons = row(self.up, self.down, self.remove, gap=0)
        self.setLayout(row((self.units, 2), (self.activation, 3), buttons, gap=GAP // 2))


class ArchitectureEditor(Section):
    def __init__(self, session: QtSession) -> None:
        super().__init__("Architecture", Form(session, ("cost", "init", "init_range")))
        self._session = session
        self.rows: list[LayerRow] = []
        self._stack = column(gap=GAP // 2)
        self._inputs, self._outputs = Line(look="small"), Line(look="small")
        self.add = button(
            "Add layer",
            "Add a hidden layer like the last one",
            lambda: session.rebuild(layers.added),
        )
        self.rule_of_thumb = button(
            "Rule of thumb",
            "The course's starting point: one hidden layer, as wide as the input",
            lambda: session.rebuild(layers.rule_of_thumb),
        )
        self.body.addWidget(self._inputs)
        self.body.addLayout(self._stack)
        self.body.addWidget(self._outputs)
        self.body.addLayout(row(self.add, self.rule_of_thumb, gap=GAP // 2))
        session.on.setup_changed.connect(self._refresh)
        self._refresh(session.setup)

    def _refresh(self, setup: Setup) -> None:
        plan, hidden = setup.plan, layers.hidden_layers(setup.plan)
        while len(self.rows) < len(hidden):
            self.rows.append(LayerRow(self._session, len(self.rows)))
            self._stack.addWidget(self.rows[-1])
        for index, each in enumerate(self.rows):
            each.setVisible(index < len(hidden))
        for index, (each, (units, activation)) in enumerate(zip(self.rows, hidden, strict=False)):
            each.units.show_value(units)
            each.activation.offer({name: name for name in ACTIVATIONS}, activation)
            each.up.setEnabled(index > 0)
            each.down.setEnabled(index < len(hidden) - 1)
        self._inputs.setText(
            counted(plan.sizes[0], "input") + ("" if hidden else ", no hidden layer")
        )
        self._outputs.setText(
            f"{plan.sizes[-1]} {plan.activations[-1]} out · {plan.parameters:,} parameters"
        )
        self.more.show_row("init_range", setup.experiment.network.init == "uniform")
