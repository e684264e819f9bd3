"""Every layer's weights and biases as a heatmap, or their gradient, or how far they have moved."""

import numpy as np

from nngui.analysis.health import Probe
from nngui.core.parameters import Parameters
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.notation import notation
from nngui.ui.panels.panel import Panel
from nngui.ui.panels.playground.receptive import Fields
from nngui.ui.widgets.basics import Choice, column, row
from nngui.ui.widgets.heatmaps import Heatmaps, Matrix, Scale


class WeightsPanel(Panel):
    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session,
            "Weights",
            "Each layer's matrix has a row for each of its units and a column for each unit that "
            "feeds it. The separate column holds the biases.",
        )
        self.showing = Choice(
            value="The weights themselves",
            gradient="The slope of the cost along each weight, on a sample of training rows",
            change="How far each weight has moved since the start",
        )
        self.heatmaps = Heatmaps(self._describe)
        self.fields = Fields()
        self.form = Choice(
            pictures="Each unit of the first layer as a picture of its weights",
            matrices="Every layer's matrix",
        )
        self.arrange(
            column((self.heatmaps, 1), (self.fields, 1), row(None, self.form, None), gap=2),
            self.showing,
        )
        self.form.changed.connect(self.redraw)
        self.showing.changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        snapshot, showing = frame.snapshot, self.showing.value
        shown = snapshot.network.parameters
        self.say()
        if showing == "change":
            shown = Parameters(shown.sizes, shown.flat - snapshot.initial)
        elif showing == "gradient":
            if self.lacks_data(frame):
                return
            shown = Probe.of(snapshot).gradient
        picture = snapshot.dataset.encoding.picture
        as_pictures = picture is not None and self.form.value == "pictures"
        if not before or before.setup is not frame.setup:
            self.form.setVisible(picture is not None)
            self.fields.setVisible(as_pictures)
            self.heatmaps.setVisible(not as_pictures)
        if picture and as_pictures:
            self.fields.present(shown.W[1], picture)
            return
        matrices = [
            Matrix(notation.matrix(l), W, shown.b[l], "×".join(map(str, W.shape)))
            for l, W in shown.W.items()
        ]
        self.heatmaps.present(matrices, Scale.signed(_reach(shown)))

    def _describe(self, index: int, i: int, j: int) -> str:
        matrix = self.heatmaps.matrices[index]
        assert matrix.bias is not None and self.frame is not None
        value = matrix.bias[i, 0] if j < 0 else matrix.values[i, j]
        what = {"value": "", "gradient": "gradient of ", "change": "change in "}[self.showing.value]
        text = f"{what}{notation.entry(index + 1, i, j)} = {value:.6g}"
        if index == 0 and j >= 0:
            text += f"\nfrom {self.frame.snapshot.dataset.encoding.input_names[j][:40]}"
        return text


def _reach(shown: Parameters) -> float:
    """The end of the colour scale. In a large network, a few outliers would wash out the rest."""
    sizes = np.abs(shown.flat[:: 1 + len(shown.flat) // 2000])
    return float(sizes.max() if len(sizes) < 500 else np.partition(sizes, -8)[-8] or sizes.max())
