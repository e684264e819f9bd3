"""What the network has learned: a boundary, a surface, a curve, a slice, or example images."""

from functools import partial

from nngui.analysis.input_slice import InputSlice, plain_inputs
from nngui.data.samples.drawing import Drawing, can_paint
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.panels.panel import Panel
from nngui.ui.panels.playground.boundary import Boundary, value_range
from nngui.ui.panels.playground.images import Examples, Pad
from nngui.ui.panels.shared_slice import SharedSlice
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Choice, Text, boxed, button, column, row
from nngui.ui.widgets.fields import Combo
from nngui.ui.widgets.legend import Legend


class LearnedPanel(Panel):
    runs_the_network = True

    def __init__(self, session: QtSession, plane: SharedSlice) -> None:
        super().__init__(
            session,
            "Boundary",
            "What the network predicts everywhere. Filled dots are training rows, and rings are "
            "validation rows. In a slice, the other inputs stay at their usual values.",
        )
        self._plane = plane
        self.boundary, self.examples, self.pad = Boundary(self._stroke), Examples(), Pad()
        self.tool = Choice(
            look="Point to read the prediction",
            paint="Add points, even while it trains",
            erase="Remove points",
        )
        self.view = Choice(
            examples="Held-out images with their predictions", draw="Draw one yourself"
        )
        self.brush = Combo("What to paint", lambda _: None)
        self.axes = [
            Combo(f"The input that runs {way}", partial(plane.choose, i))
            for i, way in enumerate(("across", "up"))
        ]
        self._slice = boxed(
            row((self.axes[0], 1), Text("×", "muted"), (self.axes[1], 1), gap=GAP // 2)
        )
        self._clear = button("Clear", "Start again from a blank canvas", self._wipe)
        self._tools = boxed(row((self.brush, 1), None, self._clear, gap=GAP // 2))
        self._legend = Legend()
        body = column(
            self._slice,
            self._tools,
            (self.boundary, 1),
            (self.examples, 1),
            (self.pad, 1),
            self._legend,
            gap=GAP // 2,
        )
        self.arrange(body, self.tool, self.view)
        for changed in (self.tool.changed, self.view.changed, plane.changed):
            changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        snapshot = frame.snapshot
        if not before or before.setup.prepared is not frame.setup.prepared:
            self._set_up(frame)
        if self.boundary.isHidden():
            (self.examples if self.pad.isHidden() else self.pad).present(snapshot)
        else:
            self.boundary.present(snapshot, self._plane.of(frame.setup), frame.running)

    def _set_up(self, frame: Frame) -> None:
        dataset = frame.setup.prepared
        images, paintable = dataset.encoding.picture is not None, can_paint(dataset)
        if images and not len(dataset.training):
            self.view.choose("draw", quietly=True)
        drawing = images and self.view.value == "draw" and bool(dataset.classes)
        if paintable and not len(frame.setup.dataset.training) and self.tool.value == "look":
            self.tool.choose("paint", quietly=True)
        tool = self.boundary.tool = self.tool.value if paintable else "look"
        plane = None if images else self._plane.of(frame.setup)
        shown = {
            self.boundary: not images,
            self.examples: images and not drawing,
            self.pad: drawing,
            self.view: images and bool(dataset.classes),
            self.tool: paintable,
            self._slice: bool(plane and plane.is_slice),
            self._tools: drawing or tool != "look",
            self.brush: tool == "paint" and bool(plane and len(plane.axes) == 2),
            self._legend: not images,
        }
        for widget, visible in shown.items():
            widget.setVisible(visible)
        if plane:
            self._label(plane)
        else:
            self.title.setText("Images")
            self.subtitle.setText("")

    def _label(self, plane: InputSlice) -> None:
        classes, flat = plane.dataset.classes, len(plane.axes) == 1
        self.title.setText(
            "Slice" if plane.is_slice else "Boundary" if classes else "Curve" if flat else "Surface"
        )
        self.subtitle.setText("other inputs at their usual values" if plane.is_slice else "")
        for combo, axis in zip(self.axes, plane.axes, strict=False):
            combo.offer({name: i for i, name in enumerate(plain_inputs(plane.dataset))}, axis)
        if classes:
            brushes: dict[str, float] = {f"class {name}": k for k, name in enumerate(classes)}
            legend = [(name, theme.series(k)) for k, name in enumerate(classes[:10])]
        else:
            low, high = value_range(plane)
            brushes = {"high": high, "middle": (low + high) / 2, "low": low}
            target = plane.dataset.encoding.targets[0].column
            ends = [
                (f"{target} = {low:.3g}", theme.colours.signed[0]),
                (f"{high:.3g}", theme.colours.signed[-1]),
            ]
            legend = [("data", theme.series(0)), ("network", theme.series(1))] if flat else ends
        chosen = self.brush.currentData()
        self.brush.offer(
            brushes, chosen if chosen in brushes.values() else next(iter(brushes.values()))
        )
        self._legend.present([*legend, *[("○ validation", "")] * (len(legend) < 4)])

    def _stroke(self, centre: tuple[float, float], radii: tuple[float, float]) -> None:
        setup = self.session.setup
        if self.frame is None or self.frame.setup.prepared is not setup.prepared:
            return
        classes = setup.prepared.classes
        if self.tool.value == "erase":
            self.session.draw(setup.drawing.without(setup.prepared, centre, radii))
        elif len(setup.prepared.encoding.inputs) == 2:
            self.session.draw(setup.drawing.painted((*centre, self.brush.currentData())))
        else:
            target = min(max(round(centre[1]), 0), len(classes) - 1) if classes else centre[1]
            self.session.draw(setup.drawing.painted((centre[0], target)))

    def _wipe(self) -> None:
        if not self.pad.isHidden():
            self.pad.clear()
        elif can_paint(self.session.setup.prepared):
            self.session.draw(Drawing.blank(self.session.setup.prepared))
