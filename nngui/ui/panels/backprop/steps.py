"""Backprop, step by step, on one training row."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLabel, QListWidget

from nngui.analysis.steps import Step, StepKind
from nngui.analysis.walkthrough import Walkthrough
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.notation import notation, set_theta
from nngui.ui.panels.backprop.equation import Equation
from nngui.ui.panels.backprop.formulas import formula
from nngui.ui.panels.diagram.diagram import Diagram
from nngui.ui.panels.panel import Panel
from nngui.ui.panels.shared_slice import SharedSlice
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Choice, Text, button, column, row
from nngui.ui.widgets.fields import Spin

# For each kind of step: its name in the list, and what it is.
_STEPS = {
    StepKind.INPUT: (
        "Input",
        "The example's values, scaled, are the activations of the input layer.",
    ),
    StepKind.Z: ("z", "Each unit adds up its inputs, each times a weight, and then adds its bias."),
    StepKind.A: (
        "a",
        "The activation function bends each sum. Without it, layers would add nothing.",
    ),
    StepKind.COST: ("Cost", "One number for how wrong the outputs are on this example."),
    StepKind.CANCELLED_DELTA: (
        "δ",
        "How the cost changes with each output's z. With this cost, g′ cancels out.",
    ),
    StepKind.OUTPUT_DELTA: (
        "δ",
        "How the cost changes with each output's z: the error, times the slope of g.",
    ),
    StepKind.HIDDEN_DELTA: (
        "δ",
        "Delta goes back along the same weights, and is scaled by the slope of g.",
    ),
    StepKind.GRADIENT: (
        "Gradient",
        "A weight's gradient is the delta it feeds, times the activation that feeds it.",
    ),
    StepKind.MEAN: (
        "Batch mean",
        "The gradients of the batch's examples are summed, and divided by their number.",
    ),
    StepKind.UPDATE: (
        "Update",
        "Each weight moves against its gradient. This is a preview until you apply it.",
    ),
}
_OF_NO_LAYER = {StepKind.INPUT, StepKind.COST}
# In these steps the diagram lights up a layer's weights, and in the others its units.
_ABOUT_WEIGHTS = {
    StepKind.Z,
    StepKind.HIDDEN_DELTA,
    StepKind.GRADIENT,
    StepKind.MEAN,
    StepKind.UPDATE,
}


def _title(step: Step) -> str:
    name = _STEPS[step.kind][0]
    return name if step.kind in _OF_NO_LAYER else f"{name}, {notation.layer(step.layer)}"


def _rich(look: str) -> QLabel:
    label = Text(look=look, wrap=True)
    label.setTextFormat(Qt.TextFormat.RichText)
    return label


class BackpropPanel(Panel):
    def __init__(self, session: QtSession, plane: SharedSlice) -> None:
        super().__init__(
            session,
            "Backprop",
            "One pass, forwards and backwards, with the real numbers. Dropout is left out.",
        )
        self._plane = plane
        self.walkthrough: Walkthrough | None = None
        self.example = Spin("Which training row to follow", 1, 1, lambda _: self.redraw())
        self.example.setAccessibleName("Example")
        self.notation = Choice(
            weights="W and b, with the input as layer 0",
            theta="The course's Θ with its bias unit, and the input as layer 1",
        )
        self.notation.buttons["weights"].setText("W, b")
        self.notation.buttons["theta"].setText("Θ")
        self.notation.changed.connect(lambda: set_theta(self.notation.value == "theta"))
        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.currentRowChanged.connect(self._show_step)
        session.on.data_opened.connect(self._start_over)
        self.formula, self.story, self.working = (
            _rich("formula"),
            Text(look="muted", wrap=True),
            _rich("working"),
        )
        self.diagram, self.equation = Diagram(editable=False), Equation()
        self.equation.selected.connect(self._show_working)
        self.back = button("Back", "The step before (Page Up)", lambda: self.turn(-1))
        self.next = button("Next", "The next step (Page Down)", lambda: self.turn(1))
        self.apply = button(
            "Apply the update", "Take this step for real, in every layer", self._apply, "primary"
        )
        heading = row(
            (column(self.formula, self.story, row(self.apply, None), None), 3), (self.diagram, 2)
        )
        side = column((self.steps, 1), row(self.back, self.next, gap=GAP // 2))
        main = column((heading, 2), (self.equation, 6), self.working)
        self.arrange(
            row(side, (main, 1), gap=2 * GAP), Text("Example", "muted"), self.example, self.notation
        )

    def _start_over(self) -> None:
        self.steps.setCurrentRow(0)

    def turn(self, by: int) -> bool:
        """Go forwards or backwards. False at the end."""
        wanted = self.steps.currentRow() + by
        if possible := bool(self.walkthrough) and 0 <= wanted < self.steps.count():
            self.steps.setCurrentRow(wanted)
        return possible

    def draw(self, frame: Frame, before: Frame | None) -> None:
        snapshot, part = frame.snapshot, frame.snapshot.dataset.training
        if frame.running or (not len(part) and self.lacks_data(frame)):
            self.walkthrough = None
            if frame.running and not (before and before.running):
                self.say(
                    "The numbers would change too fast to read.",
                    "Pause training",
                    self.session.pause,
                )
            return
        if before and before.snapshot is snapshot:
            return
        self.say()
        self.notation.choose("theta" if notation.theta else "weights", quietly=True)
        self.steps.setFixedWidth(theme.px(158))
        with QSignalBlocker(self.example), QSignalBlocker(self.steps):
            self.example.setMaximum(len(part))
            example, current = self.example.value() - 1, self.steps.currentRow()
            self.walkthrough = Walkthrough(snapshot, example)
            self.steps.clear()
            self.steps.addItems([_title(step) for step in self.walkthrough.steps])
            self.steps.setCurrentRow(min(max(current, 0), self.steps.count() - 1))
        classes, target = snapshot.dataset.classes, part.targets[example, 0]
        about = f"class “{classes[int(target)]}”" if classes else f"target {target:.4g}"
        self.subtitle.setText(
            f"row {part.table.line(part.rows[example])}, {about}, in a batch of "
            f"{len(self.walkthrough.rows)}"
        )
        self.diagram.present(snapshot, self._plane.unless_images(frame.setup))
        self._show_step()

    def _show_step(self) -> None:
        if self.walkthrough is None or (index := self.steps.currentRow()) < 0:
            return
        step, optimiser = self.walkthrough.steps[index], self.walkthrough.optimiser
        self.formula.setText(formula(step, self.walkthrough.snapshot.plan.cost))
        more = (
            f" The step is the gradient as {optimiser} reshapes it."
            if step.kind is StepKind.UPDATE and optimiser != "sgd"
            else ""
        )
        self.story.setText(_STEPS[step.kind][1] + more)
        self.apply.setVisible(step.kind is StepKind.UPDATE)
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index < self.steps.count() - 1)
        self.diagram.active = (
            step.layer + (step.kind is StepKind.HIDDEN_DELTA),
            step.kind in _ABOUT_WEIGHTS,
        )
        self.diagram.update()
        self.equation.present(step)
        self._show_working()

    def _show_working(self) -> None:
        self.working.setText(self.equation.explanation())

    def _apply(self) -> None:
        walk, frame = self.walkthrough, self.session.current_frame
        if walk and frame and frame.snapshot is walk.snapshot and np.isfinite(walk.weights).all():
            self.walkthrough = None  # A second click must not take the same step again.
            self.session.take_step(walk.weights, walk.memory)
