"""Source code to be read: numbered lines, with a sign and a remark beside some of them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QToolTip

from nngui.analysis.listing import Listing
from nngui.checking.program.tracer.findings import Place
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import tip
from nngui.ui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas
from nngui.ui.widgets.syntax import OCTAVE, PYTHON, SyntaxColours

_LONGEST_LINE = 500
_MOST_LINES_COLOURED = 3000
_QT_LINE_BREAKS = re.compile("[\u2028\u2029\ufdd0\ufdd1]")


@dataclass(frozen=True)
class Note:
    """What stands beside one line."""

    sign: str
    colour: str
    """`good`, `bad` or `warn`."""
    remark: str = ""
    highlighted: bool = False


class SourceView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.listing: Listing | None = None
        self.notes: Mapping[Place, Note] = {}
        self._rows: list[Place | int] = []
        """What each row shows: a line, or the heading of the cell with that number."""
        self._target: Place | None = None
        self._colours = SyntaxColours(self.document())
        self._gutter = _Gutter(self)
        self.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # A file that is dropped here is for the window.
        self.setMinimumSize(60, 40)
        self.updateRequest.connect(lambda: self._gutter.update())
        self.verticalScrollBar().actionTriggered.connect(lambda: self.scroll_to(None))
        theme.changed.connect(self._restyle)

    def present(self, listing: Listing, notes: Mapping[Place, Note]) -> None:
        """A new version of the same file stays scrolled as it was."""
        before, self.listing, self.notes = self.listing, listing, notes
        if listing != before:
            self._rows, texts = [], []
            for place, text in listing.lines.items():
                if place.cell and place.line == 1:
                    self._rows.append(place.cell)
                    texts.append("")
                self._rows.append(place)
                texts.append(_QT_LINE_BREAKS.sub(" ", text[:_LONGEST_LINE]).expandtabs(4))
            language = OCTAVE if listing.file.suffix.lower() == ".m" else PYTHON
            self._colours.language = language if len(texts) <= _MOST_LINES_COLOURED else None
            top = self.verticalScrollBar().value() if before and before.file == listing.file else 0
            self.setPlainText("\n".join(texts))
            self.verticalScrollBar().setValue(top)
            self._fit_gutter()
        self.viewport().update()

    def scroll_to(self, place: Place | None) -> None:
        """Keep a line in the middle, whatever size the view takes, until the user scrolls."""
        self._target = place
        if place and place in self._rows:
            block = self.document().findBlockByNumber(self._rows.index(place))
            self.setTextCursor(QTextCursor(block))
            self.centerCursor()

    def rows_in_view(self) -> Iterator[tuple[Place | int, QRectF, QTextBlock]]:
        """Each with its box, which is as wide as the view."""
        block = self.firstVisibleBlock()
        while block.isValid() and block.blockNumber() < len(self._rows):
            top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
            if top > self.viewport().height():
                return
            height = block.layout().lineAt(0).height()
            box = QRectF(0, top, self.viewport().width(), height)
            yield self._rows[block.blockNumber()], box, block
            block = block.next()

    def remark_at(self, y: float) -> str:
        for row, box, _ in self.rows_in_view():
            if box.top() <= y < box.bottom() and isinstance(row, Place) and row in self.notes:
                return self.notes[row].remark
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = list(self.rows_in_view())
        noted = [
            (self.notes[row], box, block.layout().lineAt(0).naturalTextWidth() + 3 * GAP)
            for row, box, block in rows
            if isinstance(row, Place) and row in self.notes
        ]
        # Remarks line up, except after a line so long that it would crowd them all out.
        column = max((end for _, box, end in noted if end < 0.6 * box.width()), default=0)
        with QPainter(self.viewport()) as painter:
            painter.setFont(_prose_font(11))
            for row, box, _ in rows:
                if isinstance(row, int):
                    painter.fillRect(box, theme.colour("hover"))
            for note, box, end in noted:
                if note.highlighted:
                    painter.fillRect(box, theme.colour(f"{note.colour}_tint"))
                box.setLeft(self.contentOffset().x() + max(end, column))
                _write_remark(painter, box, note)
        super().paintEvent(event)

    def event(self, event: QEvent) -> bool:
        """The gutter has no tooltip, so its requests for one end up here."""
        return self._show_tip(event) or super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        return self._show_tip(event) or super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._gutter.setFixedHeight(self.viewport().height())
        self.scroll_to(self._target)

    def _show_tip(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return False
        QToolTip.showText(event.globalPos(), tip(self.remark_at(event.pos().y())), self)
        return True

    def _restyle(self) -> None:
        self._colours.rehighlight()
        self._fit_gutter()

    def _fit_gutter(self) -> None:
        width = theme.px(8 * max(3, len(str(len(self._rows)))) + 28)
        self._gutter.setFixedWidth(width)
        self.setViewportMargins(width, 0, 0, 0)


class _Gutter(Canvas):
    """The lines' numbers and signs, which stay put when the code scrolls sideways."""

    def __init__(self, view: SourceView) -> None:
        super().__init__()
        self.setParent(view)
        self._view = view

    def paint(self, painter: QPainter) -> None:
        sign_width = theme.px(22)
        for row, box, _ in self._view.rows_in_view():
            box.setWidth(self.width())
            if isinstance(row, int):
                painter.fillRect(box, theme.colour("hover"))
                painter.setFont(theme.font(10, bold=True))
                painter.setPen(theme.colour("muted"))
                painter.drawText(box.adjusted(GAP / 2, 0, 0, 0), LEFT, f"Cell {row}")
                continue
            note = self._view.notes.get(row)
            if note and note.highlighted:
                painter.fillRect(box, theme.colour(f"{note.colour}_tint"))
                painter.fillRect(
                    QRectF(0, box.top(), theme.px(3), box.height()), theme.colour(note.colour)
                )
            painter.setFont(self._view.font())
            painter.setPen(theme.colour(note.colour if note else "faint"))
            painter.drawText(box.adjusted(0, 0, -sign_width, 0), RIGHT, str(row.line))
            if note:
                painter.setFont(theme.font(12, bold=True))
                box.setLeft(self.width() - sign_width)
                painter.drawText(box, CENTRE, note.sign)


def _prose_font(size: int, bold: bool = False) -> QFont:
    """With its family spelled out, or a painter would fill in the code's."""
    font = theme.font(size, bold)
    font.setFamily(font.family())
    return font


def _write_remark(painter: QPainter, box: QRectF, note: Note) -> None:
    """Its first line, as far as there is room. Hovering gives the whole of it."""
    if box.width() > theme.px(70):
        remark = painter.fontMetrics().elidedText(
            note.remark.partition("\n")[0].replace("`", ""),
            Qt.TextElideMode.ElideRight,
            int(box.width()),
        )
        painter.setPen(theme.colour(note.colour if note.highlighted else "muted"))
        painter.drawText(box, LEFT, remark)
