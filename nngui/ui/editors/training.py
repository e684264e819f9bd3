"""The optimiser, the penalties, and when to stop."""

from PySide6.QtWidgets import QCheckBox

from nngui.training.experiment import SPECS
from nngui.ui.adapter import QtSession
from nngui.ui.widgets.basics import tip
from nngui.ui.widgets.fields import Form, Section
from nngui.workspace.setup import Setup


class TrainingEditor(Section):
    def __init__(self, session: QtSession) -> None:
        more = ("l1", "dropout", "decay", "patience", "seed", "precision", "threads")
        super().__init__("Training", Form(session, more))
        self.automatic = QCheckBox("Stop automatically")
        self.automatic.setToolTip(tip(SPECS["epochs"].help))
        self.automatic.clicked.connect(
            lambda on: session.edit(epochs=None if on else _ahead(session))
        )
        self._epochs = Form(session, ("epochs",))
        self.body.addWidget(Form(session, ("optimizer", "learning_rate", "batch_size", "l2")))
        self.body.addWidget(self.automatic)
        self.body.addWidget(self._epochs)
        session.on.setup_changed.connect(self._refresh)
        self._refresh(session.setup)

    def _refresh(self, setup: Setup) -> None:
        automatic = setup.experiment.training.epochs is None
        self.automatic.setChecked(automatic)
        self._epochs.setVisible(not automatic)
        self.more.show_row("patience", automatic)


def _ahead(session: QtSession) -> int:
    """A round number of epochs that lies well beyond the present one."""
    epoch = session.frame.snapshot.epoch if session.frame else 0
    return int(10 ** max(3, len(str(2 * epoch))))
