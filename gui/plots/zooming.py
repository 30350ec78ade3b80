"""Turns the wheel, a drag of the background and keys into the part of a plot over time that is to be in view."""

from PySide6.QtCore import QObject, Qt, Signal

from engine.figures.axis import Axis
from engine.figures.zoom import Zoom

_A_NOTCH = 0.8  # of the width stays in view
_A_KEY = 0.2  # of the width is panned
_NOTCHES = {Qt.Key.Key_Plus: 2, Qt.Key.Key_Equal: 2, Qt.Key.Key_Minus: -2}
_SIDES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Zooming(QObject):
    """Each move starts from the last one asked for, since the plot may be a few moves behind."""

    changed = Signal(object)  # a Zoom, or None for the whole

    def __init__(self) -> None:
        super().__init__()
        self.axis: Axis | None = None
        self._asked: Zoom | None = None

    def follow(self, axis: Axis | None, zoom: Zoom | None) -> None:
        self.axis, self._asked = axis, zoom

    def show(self, zoom: Zoom | None) -> None:
        if self.axis is not None:
            self._asked = None if zoom is None or zoom.is_whole(self.axis) else zoom
            self.changed.emit(self._asked)

    def _current(self, axis: Axis) -> Zoom:
        return (self._asked or Zoom(float("inf"))).within(axis)

    def scale(self, notches: float, share: float) -> None:
        if self.axis is not None:
            self.show(self._current(self.axis).scaled(_A_NOTCH**notches, share, self.axis))

    def pan(self, share: float) -> None:
        if self.axis is not None and self._asked is not None:
            self.show(self._current(self.axis).panned(share, self.axis))

    def press(self, key: int) -> bool:
        """Says whether the key is one of its own. The latest times stay in view."""
        if self.axis is None or key not in (*_NOTCHES, *_SIDES, Qt.Key.Key_Home):
            return False
        if key in _NOTCHES:
            self.scale(_NOTCHES[Qt.Key(key)], 0.5 if self._current(self.axis).back else 1.0)
        elif key in _SIDES:
            self.pan(_A_KEY * _SIDES[Qt.Key(key)])
        else:
            self.show(None)
        return True
