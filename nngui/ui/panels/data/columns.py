"""The table as it was read, and the place to correct that reading."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QScrollArea

from nngui.data.datasets.dataset import Dataset
from nngui.data.datasets.describing import shape_summary, split_summary
from nngui.data.formats.source import Source
from nngui.data.schema.kinds import KINDS
from nngui.data.schema.roles import real_columns
from nngui.errors import listed
from nngui.session.frame import Frame
from nngui.session.problems import Problem
from nngui.training.experiment import SPECS, Changes
from nngui.ui.adapter import QtSession
from nngui.ui.panels.data.column_header import ROLE_COLOURS, ColumnHeader
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.actions import action
from nngui.ui.widgets.banner import Banner
from nngui.ui.widgets.basics import Text, boxed, column, row
from nngui.ui.widgets.fields import Field
from nngui.ui.widgets.pictures import ink
from nngui.ui.widgets.tables import Grid, Heading
from nngui.workspace.columns import with_group, with_kind, with_real, with_role

_READING = ("sheet", "x", "y", "encoding", "separator", "header", "decimal", "missing_codes")


class DataPanel(Panel):
    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session, "Data", "The table as it was read. Drop or paste another to open it."
        )
        self._reading = {}
        for name in _READING:
            field = Field(session, name)
            field.setMinimumContentsLength(11 if name != "missing_codes" else 4)
            self._reading[name] = boxed(row(Text(SPECS[name].label, "muted"), field, gap=GAP // 2))
        self.guess = Banner(closable=False)
        self.notes = Text(look="muted", wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._notes_area = QScrollArea(widgetResizable=True)
        self._notes_area.setFrameShape(QScrollArea.Shape.NoFrame)
        self._notes_area.setWidget(self.notes)
        self.grid = Grid()
        self.header = ColumnHeader(self.grid)
        self.grid.setHorizontalHeader(self.header)
        self.header.sectionClicked.connect(self._pop_up)
        self.grid.activated.connect(lambda index: self._pop_up(index.column()))
        self.column_menu = QMenu(self)
        reading = row(*self._reading.values(), None, gap=GAP * 3 // 2)
        self.arrange(column(reading, self.guess, self._notes_area, (self.grid, 1)))

    def draw(self, frame: Frame, before: Frame | None) -> None:
        dataset = frame.setup.dataset
        if (before and before.setup.dataset is dataset) or self.lacks_data(frame):
            return
        table, schema = dataset.table, dataset.schema
        self.subtitle.setText(f"{table.name}: {shape_summary(dataset)}. {split_summary(dataset)}")
        coded = (
            any(each.missing_code for each in schema.profiles)
            or frame.setup.experiment["missing_codes"] != "auto"
        )
        from_file = isinstance(frame.setup.origin, Source)
        for name, field in self._reading.items():
            field.setVisible(
                coded if name == "missing_codes" else name in table.read_as and from_file
            )
        targets = [each.name for each in schema.targets]
        guess = Problem(
            f"The target, {listed([f'“{name}”' for name in targets])}, is a guess.",
            "To predict something else, click that column.",
            {"Keep it": lambda: self.session.edit(target=targets)},
            "warning",
        )
        self.guess.present(guess if schema.target_guessed else None)
        self.notes.setText("\n".join(f"•  {note}" for note in dataset.notes))
        self._notes_area.setVisible(bool(dataset.notes))
        self._notes_area.setFixedHeight(
            min(theme.px(92), max(0, self.notes.heightForWidth(self.width() - 5 * GAP)))
        )
        self._show_table(dataset)

    def _show_table(self, dataset: Dataset) -> None:
        """The targets come first, or a wide table would hide them. Images stand beside theirs."""
        table, schema = dataset.table, dataset.schema
        profiles = sorted(schema.profiles, key=lambda each: each not in schema.targets)
        self.header.schema, self.header.profiles = schema, profiles
        self.header.on_log_scale = dataset.encoding.on_log_scale
        self.header.setDefaultSectionSize(theme.px(136))
        headings = [
            Heading(
                each.name, each.column.text, each.kind == "number", ROLE_COLOURS[schema.role(each)]
            )
            for each in profiles
        ]
        pixels = [each.written for each in schema.inputs] if schema.picture else []
        if (shape := schema.picture) and len(pixels) == shape.height * shape.width:

            def picture(row: int) -> QImage:
                return ink(shape.fold(np.nan_to_num([float(each[row]) for each in pixels])))

            headings[0] = replace(headings[0], picture=picture)
        self.grid.present(headings, len(table), table.line)

    def _pop_up(self, section: int) -> None:
        setup, menu = self.session.setup, self.column_menu
        schema, profile = setup.dataset.schema, self.header.profiles[section]

        def offer(text: str, changes: Changes, chosen: bool) -> None:
            menu.addAction(entry := action(menu, text, partial(self.session.edit, **changes)))
            entry.setCheckable(True)
            entry.setChecked(chosen)

        menu.clear()
        roles = {"input": "Input", "target": "Target", "ignored": "Ignored"}
        if profile.kind == "date":
            roles["input"] = "Input: weekday, month and hour"
        if (
            schema.task == "regression"
            and profile.kind == "number"
            and profile not in schema.targets
        ):
            roles["another target"] = "A target too"
        for role, text in roles.items():
            offer(text, with_role(setup, profile.name, role), role == schema.role(profile))
        menu.addSeparator()
        for kind in KINDS:
            offer(kind.capitalize(), with_kind(setup, profile.name, kind), kind == profile.kind)
        menu.addSeparator()
        groups = schema.groups
        is_group = groups is not None and groups.profile.name == profile.name
        offer(
            "Rows that share it stay together",
            with_group(setup, profile.name, not is_group),
            is_group,
        )
        if profile.kind == "number":
            is_real = profile.name in real_columns(setup.dataset.table, setup.experiment.data)
            offer("All real, however far off", with_real(setup, profile.name, not is_real), is_real)
        menu.popup(
            self.header.mapToGlobal(
                QPoint(self.header.sectionViewportPosition(section), theme.px(42))
            )
        )
