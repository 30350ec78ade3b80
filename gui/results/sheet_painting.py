"""Paints what a table of results holds besides plain text: intervals and their scale, sections and verdicts."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.figures.sheet import Intervals, RowLook, Sheet, Tone
from gui.results.sheet_model import SheetModel
from gui.theme.theme import THEME
from gui.widgets.basics import Index

MARK_WIDTH = 22  # pixels, before a verdict
_INSET = 10  # pixels, at each end of a scale
_TICK_ROOM = 42  # pixels
_COLOURS: dict[Tone, str] = {"good": "good", "bad": "alert", "unsure": "muted", "neutral": "muted"}
_MARKS: dict[Tone, str] = {"good": "✓", "bad": "!", "unsure": "?", "neutral": "–"}
_MARGIN = 8  # pixels, beside the text of a cell
_MARK_RADIUS = 6.0
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_UNCLIPPED = int(Qt.TextFlag.TextDontClip)
_CHOSEN = (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus).value
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def _colour(name: str) -> QColor:
    return _colours(THEME.name)[name]


@cache
def _colours(theme: str) -> dict[str, QColor]:
    return {name: QColor(value) for name, value in THEME.colours.items()}


def _place(cell: QRect, share: float) -> float:
    return cell.left() + _INSET + (cell.width() - 2 * _INSET) * share


def _ticks(intervals: Intervals, cell: QRect) -> list[tuple[float, str]]:
    """As many as fit, taking the earlier ones first."""
    return _fitting(tuple(intervals.ticks), cell.left(), cell.width(), _TICK_ROOM * THEME.zoom / 100)


@lru_cache(maxsize=4)  # every row asks
def _fitting(ticks: tuple[tuple[float, str], ...], left: int, width: int, room: float) -> list[tuple[float, str]]:
    kept: list[tuple[float, str]] = []
    for share, text in ticks:
        x = _place(QRect(left, 0, width, 1), share)
        if all(abs(x - other) >= room * (len(text + words) + 3) / 11 for other, words in kept):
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
    """Rows with a look are painted here alone, which is several times as quick as through the style."""

    def __init__(self, model: SheetModel, view: QTableView) -> None:
        super().__init__(view)
        self._model = model

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        sheet, column = self._model.sheet, index.column()
        if sheet.intervals is not None and column == sheet.intervals.column:
            option.text = ""
        if sheet.headings[column].numeric or option.rect.height() < 2 * option.fontMetrics.height():
            option.features &= ~QStyleOptionViewItem.ViewItemFeature.WrapText
        if not sheet.headings[column].numeric:
            option.textElideMode = Qt.TextElideMode.ElideMiddle  # names in a list often start alike

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        sheet, column = self._model.sheet, index.column()
        row = int(self._model.order[index.row()])
        look = sheet.looks[row] if sheet.looks else None
        if look is None:
            super().paint(painter, option, index)
        else:
            _paint_ground(painter, option, look, first=not row)
            if text := sheet.rows[row][column]:
                _paint_text(painter, option, sheet, column, text, look)
        if sheet.intervals is not None and column == sheet.intervals.column:
            _paint_scale(painter, option.rect, sheet.intervals, look)
            _paint_interval(painter, option.rect, sheet.intervals, row, look)


def _paint_ground(painter: QPainter, option: Any, look: RowLook, *, first: bool) -> None:
    cell = option.rect
    if option.state.value & _CHOSEN:
        painter.fillRect(cell, _colour("chosen"))
    elif look.section:
        painter.fillRect(cell, _colour("panel"))
    if look.leads and not first:
        painter.fillRect(cell.left(), cell.top(), cell.width(), 1, _colour("border"))


def _paint_text(painter: QPainter, option: Any, sheet: Sheet, column: int, text: str, look: RowLook) -> None:
    colour, strong = "ink", column == 0 and look.leads
    if look.section or (column == 0 and not look.leads):
        colour = "muted"
    elif column in sheet.toned:
        colour, strong = _COLOURS[look.tone], look.tone in ("good", "bad")
    box = option.rect.adjusted(_MARGIN, 0, -_MARGIN, 0)
    font = QFont(option.font)
    font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    painter.save()
    if column in sheet.toned[-1:]:
        _paint_mark(painter, QPointF(box.left() + _MARK_RADIUS, box.toRectF().center().y()), look.tone, option.font)
        box.setLeft(box.left() + MARK_WIDTH - 3)
    painter.setFont(font)
    painter.setPen(_colour(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width() + _MARGIN // 2)
    painter.drawText(box, (_RIGHT if sheet.headings[column].numeric else _LEFT) | _UNCLIPPED, shown)
    painter.restore()


def _paint_mark(painter: QPainter, centre: QPointF, tone: Tone, font: QFont) -> None:
    """It tells the verdicts apart without their colours."""
    colour = _colour(_COLOURS[tone])
    filled = tone in ("good", "bad")
    small = QFont(font)
    small.setPixelSize(9)
    small.setBold(True)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour)
    painter.setBrush(colour if filled else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, _MARK_RADIUS, _MARK_RADIUS)
    painter.setFont(small)
    painter.setPen(_colour("paper") if filled else colour)
    painter.drawText(QRectF(centre.x() - 8, centre.y() - 8, 16, 16), Qt.AlignmentFlag.AlignCenter, _MARKS[tone])


def _paint_scale(painter: QPainter, cell: QRect, intervals: Intervals, look: RowLook | None) -> None:
    lines = [] if look and look.section else [(x, "border") for x, _ in _ticks(intervals, cell)]
    if intervals.null is not None:
        lines.append((_place(cell, intervals.null), "muted"))
    for x, colour in lines:
        painter.fillRect(round(x), cell.top(), 1, cell.height(), _colour(colour))


def _paint_interval(painter: QPainter, cell: QRect, intervals: Intervals, row: int, look: RowLook | None) -> None:
    if np.isnan(intervals.middle[row]):
        return
    low, middle, high = (_place(cell, float(each[row])) + 0.5 for each in intervals[1:4])
    y = cell.toRectF().center().y()
    hollow = bool(intervals.hollow[row])
    colour = _colour("muted" if hollow else _COLOURS[look.tone] if look else "accent")
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour, 1.5 if hollow else 2.5, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(QLineF(low, y, high, y))
    painter.setPen(QPen(colour, 1.5))
    painter.setBrush(_colour("paper") if hollow else colour)
    painter.drawEllipse(QPointF(middle, y), 3.5, 3.5)
    painter.restore()
