"""A slider with two handles, for the ends of a range."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from superqt import QRangeSlider

from engine.wording.numbers import rounded_for
from gui.window.workspace import Drag

_STEPS = 1000


class RangeSlider(QRangeSlider):
    """`moved` carries the end ("low" or "high"), its value and the gesture. The scale holds still during a drag."""

    moved = Signal(str, float, object)

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(0, _STEPS)
        self.setBarMovesAllHandles(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the fields beside it serve the keyboard
        self._scale, self._shown = (0.0, 1.0), (0, _STEPS)
        self._drag: Drag | None = None
        self.valueChanged.connect(self._report)

    def show_range(self, low: float, high: float, support: tuple[float, float]) -> None:
        if self._drag is None:
            room = 1.5 * (high - low)
            self._scale = start, end = max(low - room, support[0]), min(high + room, support[1])
            self._shown = (
                round((low - start) / (end - start) * _STEPS),
                round((high - start) / (end - start) * _STEPS),
            )
            self.setValue(self._shown)

    def _report(self, steps: tuple[int, int]) -> None:
        before, self._shown, (start, end) = self._shown, steps, self._scale
        for name, old, new in zip(("low", "high"), before, steps, strict=True):
            if old != new:
                self.moved.emit(name, rounded_for(start + (end - start) * new / _STEPS, end - start), self._drag)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = Drag()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._drag = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past the slider must not move it
