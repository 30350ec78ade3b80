"""A slider with two handles, for the ends of a range. superqt has one, but importing it adds a tenth to the launch."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.wording.numbers import rounded_for
from gui.theme.theme import THEME
from gui.widgets.drag import Drag

_RADIUS = 7
_MARGIN = _RADIUS + 2
_CLOSEST = 0.002  # of the scale, between the two ends


class RangeSlider(QWidget):
    """`moved` carries the end ("low" or "high"), its value and the gesture. The scale holds still during a drag.

    It takes no focus, as the fields beside it serve the keyboard.
    """

    moved = Signal(str, float, object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedHeight(2 * _MARGIN + 2)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._scale = (0.0, 1.0)
        self._shares = {"low": 0.0, "high": 1.0}
        self._held: tuple[str, Drag] | None = None

    def show_range(self, low: float, high: float, support: tuple[float, float]) -> None:
        if self._held is None:
            room = 1.5 * (high - low)
            self._scale = start, end = max(low - room, support[0]), min(high + room, support[1])
            self._shares = {"low": (low - start) / (end - start), "high": (high - start) / (end - start)}
            self.update()

    def handle(self, end: str) -> QPointF:
        return self._point(self._shares[end])

    def _point(self, share: float) -> QPointF:
        return QPointF(_MARGIN + share * (self.width() - 2 * _MARGIN), self.height() / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = THEME.colours
        accent = QColor(colours["accent" if self.isEnabled() else "disabled"])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, shares in ((QColor(colours["field"]), (0.0, 1.0)), (accent, tuple(self._shares.values()))):
                painter.setPen(QPen(colour, 4, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawLine(self._point(shares[0]), self._point(shares[1]))
            painter.setPen(QPen(accent, 2))
            painter.setBrush(QColor(colours["paper"]))
            for end in self._shares:
                painter.drawEllipse(self.handle(end), _RADIUS, _RADIUS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            distances = {end: abs(self.handle(end).x() - event.position().x()) for end in self._shares}
            self._held = min(distances, key=distances.__getitem__), Drag()
            if min(distances.values()) > _RADIUS:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            return
        (end, drag), (start, stop) = self._held, self._scale
        share = (event.position().x() - _MARGIN) / (self.width() - 2 * _MARGIN)
        least, most = (0, self._shares["high"] - _CLOSEST) if end == "low" else (self._shares["low"] + _CLOSEST, 1)
        self._shares[end] = share = min(max(share, least + _CLOSEST), most - _CLOSEST)
        self.update()
        self.moved.emit(end, rounded_for(start + (stop - start) * share, stop - start), drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
