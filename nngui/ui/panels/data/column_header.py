"""The Data tab's header: a card for each column, with its role, kind, gaps and histogram."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from nngui.data.datasets.describing import column_summary
from nngui.data.schema.kinds import Profile
from nngui.data.schema.roles import Schema
from nngui.ui.theme import theme
from nngui.ui.widgets.canvas import LEFT, RIGHT, write

ROLE_COLOURS = {"input": "text", "target": "accent", "ignored": "faint"}


class ColumnHeader(QHeaderView):
    schema: Schema | None = None
    profiles: Sequence[Profile] = ()
    """In the order shown."""
    on_log_scale: Collection[str] = ()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setSectionsClickable(True)
        self.setToolTip("Click a column to change how it is used")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(100, theme.px(122))

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        if self.schema is None or section >= len(self.profiles):
            return
        profile = self.profiles[section]
        role, line = self.schema.role(profile), theme.px(17)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("tint" if role == "target" else "window"))
        painter.drawRoundedRect(QRectF(rect).adjusted(2, 0, -2, -4), 6, 6)
        box = QRectF(rect).adjusted(theme.px(9), theme.px(5), -theme.px(9), -theme.px(8))

        def lines(first: float, count: float = 1) -> QRectF:
            return QRectF(box.left(), box.top() + first * line, box.width(), count * line)

        painter.setFont(theme.font(12, bold=True))
        write(painter, lines(0), profile.name, "muted" if role == "ignored" else "text", LEFT)
        painter.setFont(theme.font())
        write(
            painter,
            lines(1),
            f"{role} · {'log scale' if profile.name in self.on_log_scale else profile.kind}",
            "accent" if role == "target" else "muted",
            LEFT,
        )
        write(painter, lines(1), "▾", align=RIGHT)
        missing = len(profile.absent)
        write(
            painter,
            lines(2),
            f"{missing:,} missing" if missing else "none missing",
            "warn" if missing else "muted",
            LEFT,
        )
        if role == "ignored":
            painter.setPen(theme.colour("muted"))
            painter.drawText(
                lines(3.2, 3.3), Qt.TextFlag.TextWordWrap, self.schema.ignored[profile.name]
            )
        else:
            _paint_histogram(
                painter, lines(3.3, 2.1), profile, "accent" if role == "target" else "faint"
            )
            write(painter, lines(5.5), column_summary(profile), align=LEFT)
        painter.restore()


def _paint_histogram(painter: QPainter, box: QRectF, profile: Profile, colour: str) -> None:
    counts = profile.histogram
    width = box.width() / max(1, len(counts))
    for i, count in enumerate(counts):
        height = max(count / counts.max() * box.height(), min(count, 1))
        painter.fillRect(
            QRectF(box.left() + i * width, box.bottom() - height, width - 1, height),
            theme.colour(colour),
        )
