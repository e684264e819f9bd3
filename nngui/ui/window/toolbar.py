"""The controls of a run: train, step, reset, speed, gradient checking and export."""

from math import inf

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QSizePolicy, QSlider, QToolBar, QToolButton

from nngui.ui.adapter import QtSession
from nngui.ui.file_commands import FileCommands
from nngui.ui.theme import theme
from nngui.ui.widgets.actions import action
from nngui.ui.widgets.basics import Text, tip
from nngui.ui.window.timeline import TimelineSlider
from nngui.workspace.setup import Setup

UNLIMITED = 100
_WATCHABLE = 70  # About 1,600 steps a second.
_ROOMY = 1180


def steps_per_second(position: int) -> float:
    return inf if position == UNLIMITED else float(f"{10 ** (position / 21.9):.2g}")


class Toolbar(QToolBar):
    def __init__(self, session: QtSession, files: FileCommands) -> None:
        super().__init__("Training", movable=False)
        self.setObjectName("toolbar")
        self.toggleViewAction().setVisible(False)
        self._session = session
        self.train = action(self, "Train", self._toggle, "Ctrl+Return", "Train, or pause", "train")
        self.train.setIconVisibleInMenu(False)  # It is white, for the button.
        self.step = action(
            self, "Step", lambda: session.train(1), "Ctrl+.", "Take one step: one batch", "step"
        )
        self.reset = action(
            self, "Reset", session.reset, "Ctrl+R", "Go back to the same initial weights", "reset"
        )
        self.new_weights = action(
            self,
            "Reset to new weights",
            session.redraw_weights,
            "Ctrl+Shift+R",
            "Draw others, from the next seed",
        )
        self.export = action(
            self,
            "Export weights",
            files.export,
            "Ctrl+E",
            "Save the weights shown as a .npz",
            "export_weights",
        )

        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(UNLIMITED)
        self.speed.setObjectName("speed")
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip(
            tip("Slow training down to watch it. The result is the same at any speed.")
        )
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.valueChanged.connect(self._set_speed)
        self._pace = Text(look="small")
        self.epoch = Text("0", "figure")
        self.epoch.setObjectName("epoch")
        self.epoch.setToolTip(tip("Passes made over all the training rows"))
        self.gradient_check = QCheckBox("Gradient checking")
        self.gradient_check.setObjectName("gradient_check")
        self.gradient_check.setToolTip(
            tip("Compare backprop with numeric slopes. This never changes the weights. (Ctrl+G)")
        )
        self.gradient_check.toggled.connect(session.set_checking)
        session.on.checking_changed.connect(self.gradient_check.setChecked)

        self._train_button = self._add_button(self.train)
        self._train_button.setProperty("look", "primary")
        self._buttons = [self._add_button(self.step)]
        resetter, menu = self._add_button(self.reset), QMenu(self)
        menu.addAction(self.new_weights)
        resetter.setMenu(menu)
        resetter.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.timeline = TimelineSlider(session)
        self.timeline.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        speed, epoch, rewind = (Text(text, "muted") for text in ("  Speed", "Epoch", "Rewind"))
        widgets = (
            speed,
            self.speed,
            self._pace,
            epoch,
            self.epoch,
            rewind,
            self.timeline,
            self.gradient_check,
        )
        places = {each: self.addWidget(each) for each in widgets}
        self._captions = {places[speed]: 880, places[rewind]: 880, places[self._pace]: _ROOMY}
        """Each with the width of toolbar that it needs."""
        self._buttons += [resetter, self._add_button(self.export)]

        session.on.polled.connect(self._refresh)
        session.on.data_opened.connect(self._pace_for)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._pace_for(session.setup)

    def _add_button(self, shown: QAction) -> QToolButton:
        widget = QToolButton()
        widget.setDefaultAction(shown)
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.iconSizeChanged.connect(widget.setIconSize)
        self.addWidget(widget)
        return widget

    def _toggle(self) -> None:
        (self._session.pause if self._session.running else self._session.train)()
        self._refresh()

    def _pace_for(self, setup: Setup) -> None:
        """A toy problem would be over before the eye could follow it."""
        toy = isinstance(setup.origin, str) and setup.plan.parameters < 1000
        self.speed.setValue(_WATCHABLE if toy else UNLIMITED)

    def set_pace(self, steps: float) -> None:
        self.speed.setValue(min(range(UNLIMITED), key=lambda at: abs(steps_per_second(at) - steps)))

    def _set_speed(self, position: int) -> None:
        speed = steps_per_second(position)
        self._pace.setText("unlimited" if speed == inf else f"{speed:,g} steps/s")
        self._session.set_speed(speed)

    def _refresh(self) -> None:
        session = self._session
        if self.train.text() != (text := "Pause" if session.running else "Train"):
            self.train.setText(text)
            self._restyle()
        for each in (self.train, self.step):
            each.setEnabled(len(session.setup.dataset.training) > 0)
        if session.frame:
            self.epoch.setText(f"{session.frame.snapshot.epoch:,}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Where it is narrow, or zoomed, captions give way so that no control has to."""
        roomy, style = self.width() >= theme.px(_ROOMY), Qt.ToolButtonStyle
        for each, width in self._captions.items():
            each.setVisible(self.width() >= theme.px(width))
        for widget in self._buttons:
            widget.setToolButtonStyle(
                style.ToolButtonTextBesideIcon if roomy else style.ToolButtonIconOnly
            )
        self.speed.setFixedWidth(theme.px(120 if roomy else 60))

    def _restyle(self) -> None:
        self._fit()
        self.setIconSize(QSize(theme.px(14), theme.px(14)))
        self.train.setIcon(theme.icon("pause" if self._session.running else "play", "#ffffff"))
        for each, icon in ((self.step, "step"), (self.reset, "reset"), (self.export, "export")):
            each.setIcon(theme.icon(icon))
        # Fixed sizes, so that a changing number does not lay the whole window out again.
        self._train_button.setFixedWidth(theme.px(88))
        self._pace.setFixedWidth(theme.px(92))
        self.epoch.setFixedSize(theme.px(80), theme.px(24))
