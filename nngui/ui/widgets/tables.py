"""Tables whose cells are looked up as they scroll into view, so that their size does not matter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QHeaderView, QTableView

from nngui.core.arrays import Array
from nngui.data.column import Column
from nngui.data.table import Table
from nngui.ui.theme import theme
from nngui.ui.widgets.canvas import LEFT, RIGHT

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_PICTURE = 32


@dataclass(frozen=True)
class Heading:
    name: str
    text: Callable[[int], str]
    """The text for a row."""
    numeric: bool = True
    colour: str | Callable[[int], str] = "text"
    picture: Callable[[int], QImage] | None = None
    """To stand beside the text."""


class Cells(QAbstractTableModel):
    headings: Sequence[Heading] = ()
    length = 0
    label: Callable[[int], object] | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.length

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        heading = self.headings[index.column()]
        if role == _Role.DisplayRole:
            return heading.text(index.row())[:200]
        if role == _Role.TextAlignmentRole:
            return RIGHT if heading.numeric else LEFT
        if role == _Role.DecorationRole and heading.picture:
            side = theme.px(_PICTURE)
            return heading.picture(index.row()).scaled(
                side, side, Qt.AspectRatioMode.KeepAspectRatio
            )
        if role == _Role.ForegroundRole:
            colour = heading.colour
            return theme.colour(colour if isinstance(colour, str) else colour(index.row()))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self.label(section) if self.label and role == _Role.DisplayRole else None
        if section >= len(self.headings):
            return None
        if role == _Role.TextAlignmentRole:
            return RIGHT if self.headings[section].numeric else LEFT
        return self.headings[section].name if role == _Role.DisplayRole else None


class Grid(QTableView):
    def __init__(self, stretch: bool = False) -> None:
        super().__init__()
        self.cells = Cells()
        self.setModel(self.cells)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setMinimumSize(60, 40)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().setHighlightSections(False)
        if stretch:
            self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def present(
        self, headings: Sequence[Heading], length: int, label: Callable[[int], object] | None = None
    ) -> None:
        """`label` numbers the rows. A table of the same shape keeps its selection and scrolling."""
        cells = self.cells
        same = (length, [each.name for each in headings]) == (
            cells.length,
            [each.name for each in cells.headings],
        )
        if not same:
            cells.beginResetModel()
        cells.headings, cells.length, cells.label = headings, length, label
        if not same:
            cells.endResetModel()
        self.verticalHeader().setVisible(label is not None)
        tall = any(each.picture for each in headings)
        self.verticalHeader().setDefaultSectionSize(theme.px(_PICTURE + 4 if tall else 22))
        for part in (self, self.verticalHeader(), self.horizontalHeader()):
            part.viewport().update()

    def show_rows(self, table: Table, rows: Array) -> None:
        """Some rows of a table, under their numbers in the file."""

        def reader(column: Column) -> Callable[[int], str]:
            def text(row: int) -> str:
                written = column.text(rows[row])
                long = column.codes is None and len(written.partition(".")[2]) > 6
                return f"{float(written):.5g}" if long else written

            return text

        headings = [Heading(each.name, reader(each), each.codes is None) for each in table.columns]
        self.present(headings, len(rows), lambda row: table.line(rows[row]))
        for j, heading in enumerate(headings[:40]):
            texts = [heading.name, *map(heading.text, range(min(8, len(rows))))]
            widest = max(map(self.fontMetrics().horizontalAdvance, texts))
            self.setColumnWidth(j, min(widest, theme.px(120)) + theme.px(24))
