"""The small picture beside a row of a worksheet. The ends of a range can be dragged on it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.beliefs.belief import At
from engine.contract.cards import Glance, Sketch
from engine.figures.palette import BAND_OPACITY, BAR_OPACITY
from engine.wording.numbers import rounded_for
from gui.theme.theme import THEME
from gui.widgets.drag import Drag

_GRIP = 3.0  # pixels in radius
_MARGIN = 4


class SketchView(QWidget):
    """`moved` carries the end ("low" or "high"), its value and the gesture. The field beside it serves the keyboard."""

    moved = Signal(str, float, object)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(self.fontMetrics().horizontalAdvance("0") * 11, self.fontMetrics().height() * 2)
        self._glance: Glance | None = None
        self._sketch: Sketch | None = None
        self._fresh = True
        self._colour = "muted"
        self._scale = (0.0, 1.0)
        self._held: tuple[str, Drag] | None = None

    def show_glance(self, glance: Glance | None, colour: str) -> None:
        if colour != self._colour or not (glance and self._glance and glance.belief is self._glance.belief):
            self._glance, self._colour = glance, colour
            self._fresh = False
            self.update()

    @property
    def sketch(self) -> Sketch | None:
        """Made only once it is in view. Its scale holds still during a drag."""
        if not self._fresh:
            self._fresh = True
            self._sketch = self._glance.sketch() if self._glance else None
            draggable = self._sketch is not None and self._sketch.ends is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if draggable else Qt.CursorShape.ArrowCursor)
        if self._sketch is not None and self._held is None:
            low, high = self._sketch.x[[0, -1]].tolist()
            room = (high - low) / 4 if self._sketch.bars else 0
            self._scale = low - room, high + room
        return self._sketch

    def _across(self, value: At) -> At:
        low, high = self._scale
        return _MARGIN + (value - low) / (high - low or 1) * (self.width() - 2 * _MARGIN)

    def grips(self) -> dict[str, QPointF]:
        ends = self.sketch.ends if self.sketch else None
        places = (QPointF(self._across(end), self.height() - _MARGIN) for end in ends or ())
        return dict(zip(("low", "high"), places, strict=False))

    def paintEvent(self, event: QPaintEvent) -> None:
        if (sketch := self.sketch) is None:
            return
        base = self.height() - _MARGIN
        heights = np.nan_to_num(sketch.y / (sketch.y.max() or 1)) * (base - 2)
        points = list(map(QPointF, self._across(sketch.x).tolist(), (base - heights).tolist()))
        ink = QColor(THEME.colours[self._colour])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(THEME.colours["field"]))
            painter.drawLine(QPointF(_MARGIN, base), QPointF(self.width() - _MARGIN, base))
            if sketch.bars:
                self._paint_bars(painter, points, ink)
                return
            zero = self._across(0.0) if self._colour == "accent" and sketch.x[0] < 0 < sketch.x[-1] else 0.0
            if zero:
                self._paint_curve(painter, points, QColor(THEME.colours["alert"]), 0, zero)
            self._paint_curve(painter, points, ink, zero, self.width())
            painter.setClipping(False)
            painter.setBrush(QColor(THEME.colours["paper"]))
            for grip in self.grips().values():
                painter.drawEllipse(grip, _GRIP, _GRIP)

    def _paint_bars(self, painter: QPainter, tops: list[QPointF], ink: QColor) -> None:
        ink.setAlphaF(BAR_OPACITY)
        width = self.width() / 2 / max(len(tops), 3)
        for top in tops:
            painter.fillRect(QRectF(top.x() - width / 2, top.y(), width, self.height() - _MARGIN - top.y()), ink)

    def _paint_curve(self, painter: QPainter, points: list[QPointF], ink: QColor, left: float, right: float) -> None:
        base = self.height() - _MARGIN
        shade = QColor(ink)
        shade.setAlphaF(BAND_OPACITY)
        painter.setClipRect(QRectF(left, 0, right - left, self.height()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(shade)
        painter.drawPolygon(QPolygonF([QPointF(points[0].x(), base), *points, QPointF(points[-1].x(), base)]))
        painter.setPen(QPen(ink, 1.4))
        painter.drawPolyline(QPolygonF(points))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (grips := self.grips()):
            self._held = min(grips, key=lambda end: abs(grips[end].x() - event.position().x())), Drag()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            (end, drag), (low, high) = self._held, self._scale
            share = (event.position().x() - _MARGIN) / (self.width() - 2 * _MARGIN)
            self.moved.emit(end, rounded_for(low + share * (high - low), high - low), drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        self.update()
