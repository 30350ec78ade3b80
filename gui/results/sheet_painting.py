"""Paints what a table of results holds besides plain text: intervals and their scale, sections and verdicts."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPalette, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.figures.sheet import Intervals, RowLook, Tone
from gui.results.sheet_model import Index, SheetModel
from gui.theme.icons import icon
from gui.theme.theme import THEME

MARK_WIDTH = 22  # pixels, before a verdict
_INSET = 10  # pixels, at each end of a scale
_TICK_ROOM = 42  # pixels
_COLOURS: dict[Tone, str] = {"good": "good", "bad": "alert", "unsure": "muted", "neutral": "muted"}
_MARKS: dict[Tone, str] = {
    "good": "check-circle",
    "bad": "alert",
    "unsure": "help-circle-outline",
    "neutral": "minus-circle-outline",
}


def _colour(name: str) -> QColor:
    return QColor(THEME.colours[name])


def _place(cell: QRect, share: float) -> float:
    return cell.left() + _INSET + (cell.width() - 2 * _INSET) * share


def _ticks(intervals: Intervals, cell: QRect) -> list[tuple[float, str]]:
    """As many as fit, taking the earlier ones first."""
    kept: list[tuple[float, str]] = []
    for share, text in intervals.ticks:
        x = _place(cell, share)
        if all(abs(x - other) >= (_TICK_ROOM if words != "0" else _TICK_ROOM * 0.6) for other, words in kept):
            kept.append((x, text))
    return kept


class ScaleHeader(QHeaderView):
    """Shows the scale of drawn intervals in their heading, where it stays in view as the rows scroll."""

    def __init__(self, model: SheetModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        intervals = self._model.sheet.intervals
        if intervals is None or not intervals.ticks or section != intervals.column:
            super().paintSection(painter, rect, section)
            return
        painter.save()
        painter.fillRect(rect, _colour("panel"))
        painter.fillRect(QRect(rect.left(), rect.bottom(), rect.width(), 1), _colour("border"))
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)
        painter.setPen(_colour("muted"))
        for x, text in _ticks(intervals, rect):
            width = painter.fontMetrics().horizontalAdvance(text)
            left = min(max(x - width / 2, rect.left()), rect.right() - width)
            painter.drawText(QRectF(left, rect.top(), width + 1, rect.height()), Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()


class SheetDelegate(QStyledItemDelegate):
    def __init__(self, model: SheetModel, view: QTableView) -> None:
        super().__init__(view)
        self._model = model

    def _look(self, index: Index) -> RowLook | None:
        looks = self._model.sheet.looks
        return looks[self._model.order[index.row()]] if looks else None

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        sheet, column = self._model.sheet, index.column()
        if sheet.intervals is not None and column == sheet.intervals.column:
            option.text = ""
        if (look := self._look(index)) is None:
            if not sheet.headings[column].numeric:
                option.textElideMode = Qt.TextElideMode.ElideMiddle  # names in a list often start alike
            return
        colour, strong = "ink", column == 0 and look.leads
        if look.section or (column == 0 and not look.leads):
            colour = "muted"
        elif column in sheet.toned:
            colour, strong = _COLOURS[look.tone], look.tone in ("good", "bad")
            if column == sheet.toned[-1]:
                option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
                option.icon = icon(_MARKS[look.tone], colour)
                option.decorationSize = QSize(14, 14)
        option.palette.setColor(QPalette.ColorRole.Text, _colour(colour))
        option.font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        look = self._look(index)
        cell = option.rect
        if look is not None and look.section:
            painter.fillRect(cell, _colour("panel"))
        if look is not None and look.leads and index.row():
            painter.fillRect(QRect(cell.left(), cell.top(), cell.width(), 1), _colour("border"))
        super().paint(painter, option, index)
        intervals = self._model.sheet.intervals
        if intervals is not None and index.column() == intervals.column:
            painter.save()
            self._paint_scale(painter, cell, intervals, look)
            self._paint_interval(painter, cell, intervals, self._model.order[index.row()], look)
            painter.restore()

    def _paint_scale(self, painter: QPainter, cell: QRect, intervals: Intervals, look: RowLook | None) -> None:
        lines = [] if look and look.section else [(x, "border") for x, _ in _ticks(intervals, cell)]
        if intervals.null is not None:
            lines.append((_place(cell, intervals.null), "muted"))
        for x, colour in lines:
            painter.fillRect(QRect(round(x), cell.top(), 1, cell.height()), _colour(colour))

    def _paint_interval(
        self, painter: QPainter, cell: QRect, intervals: Intervals, row: int, look: RowLook | None
    ) -> None:
        if np.isnan(intervals.middle[row]):
            return
        low, middle, high = (_place(cell, float(each[row])) + 0.5 for each in intervals[1:4])
        y = cell.toRectF().center().y()
        hollow = bool(intervals.hollow[row])
        colour = _colour("muted" if hollow else _COLOURS[look.tone] if look else "accent")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.5 if hollow else 2.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(low, y, high, y))
        painter.setPen(QPen(colour, 1.5))
        painter.setBrush(_colour("paper") if hollow else colour)
        painter.drawEllipse(QPointF(middle, y), 3.5, 3.5)
