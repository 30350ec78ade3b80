"""A slider for a probability, on a scale of log odds so that 0.01% and 99.9% are both within reach."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

from engine.wording.numbers import significant
from gui.widgets.drag import Drag

_STEPS = 100  # each side of even odds
_REACH = math.log(1e5)


def _chance(step: int) -> float:
    """With two significant digits in the smaller of the chance and its complement."""
    smaller = significant(1 / (1 + math.exp(abs(step) / _STEPS * _REACH)), 2)
    return smaller if step < 0 else round(1 - smaller, 12)


class ChanceSlider(QSlider):
    """`moved` carries the chance and the gesture."""

    moved = Signal(float, object)

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(-_STEPS, _STEPS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._gesture = Drag()
        self.sliderPressed.connect(self._begin)
        self.sliderReleased.connect(self._begin)
        self.valueChanged.connect(lambda step: self.moved.emit(_chance(step), self._gesture))

    def _begin(self) -> None:
        self._gesture = Drag()

    def show_chance(self, chance: float) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(min(range(-_STEPS, _STEPS + 1), key=lambda step: abs(_chance(step) - chance)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past the slider must not move it
