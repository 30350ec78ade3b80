"""Fields that report every keystroke, and keep what was typed even when it is wrong."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QKeySequence, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyle, QStyleOptionComboBox, QStylePainter, QToolTip

from engine.errors import InputError
from engine.tables.typed import read_number, read_whole
from engine.wording.dates import iso_date, spelt_date
from engine.wording.numbers import PLAIN, Unit
from gui.widgets.basics import tip

_WIDEST_NUMBER = 27  # characters, which fill a card's line but not a tab's


def is_undo_key(event: QEvent) -> bool:
    """Undo belongs to the document, so fields must let its keys through."""
    keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
    return isinstance(event, QKeyEvent) and any(event.matches(key) for key in keys)


def has_left(event: QFocusEvent) -> bool:
    """A menu or another window only borrows the focus."""
    return event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


class TextField(QLineEdit):
    """`edited` carries the value and a gesture, which stays the same until the user leaves or presses Enter."""

    edited = Signal(object, object)

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setAcceptDrops(False)  # a file dropped here is for the window
        self._gesture = object()
        self._value: Any = None
        self.textEdited.connect(lambda text: self.edited.emit(self.read(text), self._gesture))
        self.returnPressed.connect(self._finish)

    def read(self, text: str) -> Any:
        return text if text.strip() else None

    def write(self, value: Any) -> str:
        return "" if value is None else str(value)

    def show_value(self, value: Any, default: Any = None) -> None:
        """Leaves the text alone while the user is typing it."""
        value = None if value == "" else value
        typing = self.isModified() and self.read(self.text()) == value
        self._value = default if value is None else value
        if not typing and self.text() != (text := self.write(self._value)):
            self.setText(text)
            self.setCursorPosition(0)

    def _finish(self) -> None:
        self._gesture = object()
        if self.isModified():
            self.setText(self.write(self._value))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if has_left(event):
            self._finish()

    def event(self, event: QEvent) -> bool:
        if is_undo_key(event):
            event.ignore()
            return False
        return super().event(event)


class DateField(TextField):
    """Shows 2026-03-02 as 2 Mar 2026. Anything else that is typed is kept as it is."""

    def read(self, text: str) -> str | None:
        return iso_date(text) if text.strip() else None

    def write(self, value: Any) -> str:
        return spelt_date(super().write(value))


class NumberField(TextField):
    """Its value is a number, None when empty, or else the text itself. Once left, it shows what it read.

    It is about `characters` wide. With None it takes the width that it is given, as in a form.
    """

    def __init__(self, name: str, unit: Unit = PLAIN, placeholder: str = "", characters: int | None = 7) -> None:
        super().__init__(name, placeholder)
        self.unit = unit
        if characters is None:
            self.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * _WIDEST_NUMBER)
            return
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._narrowest = max(map(self.fontMetrics().horizontalAdvance, ("0" * characters, placeholder + " "))) + 16
        self.textChanged.connect(self._fit)
        self._fit("")

    def _fit(self, text: str) -> None:
        needed = self.fontMetrics().horizontalAdvance(text) + 20
        self.setFixedWidth(min(max(self._narrowest, needed), 2 * self._narrowest))

    def read(self, text: str) -> float | str | None:
        if not text.strip():
            return None
        try:
            if self.unit.whole:
                return read_whole(text)
            return read_number(f"{text}%" if self.unit.percent and "%" not in text else text)
        except InputError:
            return text

    def write(self, value: Any) -> str:
        if not isinstance(value, int | float):
            return super().write(value)
        # Thousands marks would be read back as decimal commas, except in a whole number.
        return self.unit.exact(value, 15) if self.unit.whole else self.unit.exact(value).replace(",", "")


class ChoiceBox(QComboBox):
    """`chosen` carries the value of what the user picked. A `narrow` one takes the width it is given."""

    chosen = Signal(object)

    def __init__(self, name: str, *, narrow: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        policies = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(
            policies.AdjustToMinimumContentsLengthWithIcon if narrow else policies.AdjustToContents
        )
        self.setMinimumWidth(60)
        self.setMaxVisibleItems(20)
        self._choices: dict[Any, str] = {}
        self.activated.connect(lambda index: self.chosen.emit(list(self._choices)[index]))

    def show_choices(self, choices: Mapping[Any, str], value: Any) -> None:
        if list(choices.items()) != list(self._choices.items()):
            self._choices = dict(choices)
            self.clear()
            self.addItems(list(choices.values()))
        self.setCurrentIndex(next((at for at, choice in enumerate(choices) if choice == value), -1))

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(4, 0)  # or the longest choice would be shortened by a letter

    def in_view(self, text: str) -> str:
        """As much of a choice as there is room for. One that starts like another keeps the part that differs."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self).width() - 2
        elided = self.fontMetrics().elidedText
        start = elided(text, Qt.TextElideMode.ElideRight, room)
        if start == text:
            return text
        alike = [other for other in self._choices.values() if other.startswith(start[:-1])]
        if len(alike) < 2:
            return start
        ends = elided(text, Qt.TextElideMode.ElideMiddle, room)
        if sum(other.endswith(ends.rpartition("…")[2]) for other in alike) < 2:
            return ends
        columns = zip(*(other.split() for other in alike), strict=False)
        shared = next((at for at, words in enumerate(columns) if len(set(words)) > 1), 0)
        if not shared:
            return ends
        return elided("…" + " ".join(text.split()[shared:]), Qt.TextElideMode.ElideRight, room)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.in_view(self.currentText()) != self.currentText():
            QToolTip.showText(event.globalPos(), tip(self.currentText()) + self.toolTip(), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice off in the middle of a letter."""
        if (shown := self.in_view(self.currentText())) == self.currentText():
            super().paintEvent(event)
            return
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        option.currentText = shown
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a choice must not change it
