"""The slider that rewinds a run."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from nngui.session.frame import Frame
from nngui.training.records.timeline import Moment
from nngui.ui.adapter import QtSession
from nngui.ui.widgets.basics import tip


class TimelineSlider(QSlider):
    """It has a stop for each moment that was kept, and a last one for the present."""

    def __init__(self, session: QtSession) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._session = session
        self._moments: tuple[Moment, ...] = ()
        self._generation = 0
        self.setObjectName("timeline")
        self.setAccessibleName("Timeline")
        self.setToolTip(
            tip(
                "Drag back to see the network as it was. You can export it, or train on from there."
            )
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.valueChanged.connect(self._rewind)
        session.on.frame_arrived.connect(self._follow)

    def _follow(self, frame: Frame) -> None:
        if self._session.moment is None and not self.isSliderDown():
            snapshot, self._generation = frame.snapshot, frame.generation
            self._moments = snapshot.moments if snapshot.steps else ()
            if (
                not frame.running
                or self.maximum() < min(50, len(self._moments))
                or self.value() < self.maximum()
            ):
                self._fit()

    def _fit(self) -> None:
        with QSignalBlocker(self):
            self.setMaximum(len(self._moments))
            self.setValue(self.maximum())
        self.setEnabled(bool(self._moments))

    def _rewind(self, value: int) -> None:
        frame = self._session.current_frame
        if frame and frame.generation == self._generation:
            index = round(value / max(1, self.maximum()) * len(self._moments))
            self._session.rewind(self._moments[index] if index < len(self._moments) else None)
