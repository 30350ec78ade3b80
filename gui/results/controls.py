"""The controls of a tab, which change what it shows and never the recipe."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QSlider, QWidget

from engine.contract.finding import Control, Dial, Pick, Scrub, Stepper, Toggle
from gui.theme.icons import icon
from gui.widgets.basics import button, discard, label, literal, row
from gui.widgets.fields import ChoiceBox

_PLAY_MS = 6000
_FRAME_MS = 40
_FIRST_STEP_MS = 900
_LEAP = 100


def _show_playing(play: QPushButton, playing: bool) -> None:
    play.setText("Pause" if playing else "Play")
    play.setIcon(icon("pause" if playing else "play"))


class _Picker(QWidget):
    moved = Signal(object)

    def __init__(self, control: Pick) -> None:
        super().__init__()
        self._box = ChoiceBox(control.label)
        self._box.setMaximumWidth(460)
        self._box.chosen.connect(self.moved)
        self.setLayout(row(label(control.label, "muted"), self._box))

    def show_control(self, control: Pick) -> None:
        self._box.show_choices({choice: choice for choice in control.choices}, control.value)


class _Switch(QCheckBox):
    moved = Signal(object)

    def __init__(self, control: Toggle) -> None:
        super().__init__(literal(control.label))
        self.clicked.connect(lambda: self.moved.emit(self.isChecked()))

    def show_control(self, control: Toggle) -> None:
        self.setChecked(control.value)


class _Scrubber(QWidget):
    moved = Signal(object)

    def __init__(self, control: Scrub) -> None:
        super().__init__()
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(control.label)
        self._slider.valueChanged.connect(self.moved.emit)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._play = button("Play", lambda: self._set_playing(not self._timer.isActive()), "play")
        self._name = label(look="muted")
        self.setLayout(row(self._play, self._slider, self._name))

    def _set_playing(self, playing: bool) -> None:
        _show_playing(self._play, playing)
        self._timer.stop()
        if playing:
            if self._slider.value() == self._slider.maximum():
                self._slider.setValue(0)
            self._timer.start(min(max(_PLAY_MS // max(self._slider.maximum(), 1), _FRAME_MS), 700))

    def _advance(self) -> None:
        self._slider.setValue(self._slider.value() + max(1, self._slider.maximum() * _FRAME_MS // _PLAY_MS))
        if self._slider.value() == self._slider.maximum():
            self._set_playing(False)

    def show_control(self, control: Scrub) -> None:
        self._name.setText(control.label)
        if not (self._slider.isSliderDown() or self._timer.isActive()):
            with QSignalBlocker(self._slider):
                self._slider.setRange(0, control.last)
                self._slider.setValue(control.value)


class _Steps(QWidget):
    """Playing starts slowly enough to read each step, and gathers pace."""

    moved = Signal(object)

    def __init__(self, control: Stepper) -> None:
        super().__init__()
        self._value = self._shown = control.value
        self._last = control.last
        self._played = 0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._play = button("Play", lambda: self._set_playing(not self._timer.isActive()), "play")
        step = button(control.label, lambda: self._jump(self._value + 1), "step-forward")
        leap = button(f"+{_LEAP}", lambda: self._jump(self._value + _LEAP))
        leap.setAccessibleName(f"{_LEAP} more")
        again = button("", lambda: self._jump(1), "skip-backward")
        again.setAccessibleName("Start again")
        again.setToolTip("Start again")
        self.setLayout(row(again, self._play, step, leap, spacing=4))

    def _go(self, value: int) -> None:
        self._value = min(value, self._last)
        self.moved.emit(self._value)

    def _jump(self, value: int) -> None:
        self._set_playing(False)
        self._go(value)

    def _set_playing(self, playing: bool) -> None:
        _show_playing(self._play, playing)
        self._timer.stop()
        if playing:
            self._played = 0
            self._timer.start(_FIRST_STEP_MS)
            self._go(self._value % self._last + 1)

    def _advance(self) -> None:
        if self._shown == self._last == self._value:
            self._set_playing(False)
        elif self._shown == self._value:  # never run ahead of the picture
            self._played += 1
            self._timer.setInterval(max(int(_FIRST_STEP_MS * 0.9**self._played), _FRAME_MS))
            self._go(self._value + 1 + self._played // 80)

    def show_control(self, control: Stepper) -> None:
        self._shown = control.value
        self._last = control.last

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)


class _Notches(QWidget):
    moved = Signal(object)

    def __init__(self, control: Dial) -> None:
        super().__init__()
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setPageStep(1)
        self._slider.setAccessibleName(control.label)
        self._slider.setMinimumWidth(70)
        self._slider.valueChanged.connect(self.moved.emit)
        self._reading = label()
        self.setLayout(row(label(control.label, "muted"), self._slider, self._reading))

    def show_control(self, control: Dial) -> None:
        self._reading.setText(control.readings[control.value])
        self._reading.setMinimumWidth(max(map(self.fontMetrics().horizontalAdvance, control.readings)))
        if not self._slider.isSliderDown():
            with QSignalBlocker(self._slider):
                self._slider.setRange(0, len(control.readings) - 1)
                self._slider.setValue(control.value)


_WIDGETS: dict[type, type] = {Pick: _Picker, Toggle: _Switch, Scrub: _Scrubber, Stepper: _Steps, Dial: _Notches}


class ControlBar(QWidget):
    moved = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._widgets: dict[tuple[str, type], Any] = {}
        self._layout = row(spacing=14)
        self.setLayout(self._layout)

    def show_controls(self, controls: Sequence[Control]) -> None:
        keys = [(control.key, type(control)) for control in controls]
        for key in self._widgets.keys() - keys:
            discard(self._widgets.pop(key))
        for index, (key, control) in enumerate(zip(keys, controls, strict=True)):
            widget = self._widgets.get(key) or _WIDGETS[type(control)](control)
            if key not in self._widgets:
                self._widgets[key] = widget
                widget.moved.connect(partial(self.moved.emit, control.key))
                self._layout.insertWidget(index, widget, isinstance(control, Scrub))
            widget.show_control(control)
        stretches = any(isinstance(control, Scrub) for control in controls)
        self._layout.setAlignment(Qt.AlignmentFlag(0) if stretches else Qt.AlignmentFlag.AlignLeft)
        self.setVisible(bool(controls))
