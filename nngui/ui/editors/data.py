"""Choosing the data and its target."""

from PySide6.QtWidgets import QToolButton

from nngui.data.datasets.describing import shape_summary
from nngui.data.derived import DERIVED
from nngui.data.samples import SAMPLES
from nngui.training.experiment import SPECS
from nngui.ui.adapter import QtSession
from nngui.ui.file_commands import BLANK, FileCommands
from nngui.ui.theme import GAP
from nngui.ui.widgets.basics import Text, boxed, button, row, tip
from nngui.ui.widgets.fields import Combo, Field, Form, Section
from nngui.workspace.columns import with_role
from nngui.workspace.setup import Setup


class DataEditor(Section):
    def __init__(self, session: QtSession, files: FileCommands) -> None:
        more = ("task", "scale", "validation", "split", "split_seed", "training_rows")
        super().__init__("Data", Form(session, more))
        self._session = session
        self.source = Combo(
            "A sample, or the open file", lambda name: files.open_sample(name) if name else None
        )
        self.source.setAccessibleName("Data")
        opener = button(
            "Open…", "Open your own data, or drop a file on the window (Ctrl+O)", files.choose
        )
        self.summary = Text(look="small", wrap=True)
        self.target = Combo("The column that the network learns to predict", self._choose_target)
        self.target.setAccessibleName("Target")
        self.guess = Text("guess", "tag")
        self.guess.setToolTip(
            tip("nngui guessed the target. Make sure that it is the one you want.")
        )
        self.form = Form(session)
        self.form.add(
            "target", boxed(row(Text("Target"), self.guess, None, gap=GAP // 2)), self.target
        )
        self.form.add("size", "Points", Field(session, "size"))
        self.form.add("noise", "Noise", Field(session, "noise"))
        self.derived = {name: QToolButton() for name in DERIVED}
        for (name, each), text in zip(self.derived.items(), ("x²", "x₁x₂", "sin"), strict=True):
            each.setText(text)
            each.setCheckable(True)
            each.setAccessibleName(name)
            each.setToolTip(tip(SPECS["derived"].help))
            each.clicked.connect(self._choose_derived)
        self.form.add(
            "derived",
            "Also feed",
            boxed(row(*((each, 1) for each in self.derived.values()), gap=2)),
        )
        self.body.addLayout(row((self.source, 1), opener, gap=GAP // 2))
        self.body.addWidget(self.summary)
        self.body.addWidget(self.form)
        session.on.setup_changed.connect(self._refresh)
        self._refresh(session.setup)

    def _refresh(self, setup: Setup) -> None:
        dataset, sample = setup.prepared, setup.origin if isinstance(setup.origin, str) else ""
        own = {} if sample else {dataset.table.name + " ": ""}
        blank = bool(sample) and len(setup.drawing.erased) == len(dataset.table)
        self.source.offer(
            own | {each.title: name for name, each in SAMPLES.items()} | {"Blank canvas": BLANK},
            BLANK if blank else sample,
        )
        self.source.setToolTip(tip(SAMPLES[sample].about if sample else dataset.table.name))
        self.summary.setText(shape_summary(setup.dataset))
        self.form.show_row(
            "derived", [each.kind for each in dataset.encoding.inputs] == ["number"] * 2
        )
        for name, each in self.derived.items():
            each.setChecked(name in dataset.encoding.derived)
        generated = "size" in dataset.table.read_as
        self.form.show_row("size", generated and not blank)
        self.form.show_row("noise", generated and not blank)
        self.form.show_row("target", not generated and setup.origin is not None)
        targets = [each.name for each in dataset.schema.targets]
        several = {", ".join(targets): ""} if len(targets) != 1 else {}
        self.target.offer(
            several | {name: name for name in dataset.table.names}, "" if several else targets[0]
        )
        self.guess.setVisible(dataset.schema.target_guessed)

    def _choose_derived(self) -> None:
        self._session.edit(
            derived=[name for name, each in self.derived.items() if each.isChecked()]
        )

    def _choose_target(self, name: str) -> None:
        if name:
            self._session.edit(**with_role(self._session.setup, name, "target"))
