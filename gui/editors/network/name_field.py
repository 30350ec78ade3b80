"""A field for names that other things follow. Half a name would lose them, so it reports only when it is done."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent

from gui.widgets.basics import ENTER_KEYS
from gui.widgets.fields import TextField, has_left


class NameField(TextField):
    """`entered` carries what was typed. `left` follows it, or comes alone if nothing was, or on Escape."""

    entered = Signal(str)
    left = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._held = ""

    def show_text(self, text: str) -> None:
        """What is being typed, or was refused, stays until the recipe's own text changes."""
        if text != self._held:
            self.reset(text)

    def reset(self, text: str) -> None:
        self._held = text
        self.setText(text)
        self.setCursorPosition(0)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.reset(self._held)
        if event.key() in (Qt.Key.Key_Escape, *ENTER_KEYS):
            self.finish()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if has_left(event):
            self.finish()
        super().focusOutEvent(event)
