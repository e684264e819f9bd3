"""The plane on which both the boundary and the neurons' tiles are drawn."""

from PySide6.QtCore import QObject, Signal

from nngui.analysis.input_slice import InputSlice, usual_axes
from nngui.workspace.setup import Setup


class SharedSlice(QObject):
    changed = Signal()
    _plane: InputSlice | None = None

    def of(self, setup: Setup) -> InputSlice:
        """It follows the data under the drawing, so that painting never moves the axes."""
        if self._plane is None or self._plane.dataset is not setup.prepared:
            self._plane = InputSlice(setup.prepared, usual_axes(setup.prepared))
        return self._plane

    def unless_images(self, setup: Setup) -> InputSlice | None:
        return None if setup.prepared.encoding.picture else self.of(setup)

    def choose(self, direction: int, unit: int) -> None:
        """Choosing the input that is on the other axis swaps the two."""
        if self._plane:
            axes = list(self._plane.axes)
            axes = axes[::-1] if axes[1 - direction] == unit else axes
            axes[direction] = unit
            self._plane = InputSlice(self._plane.dataset, tuple(axes))
            self.changed.emit()
