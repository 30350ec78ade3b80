"""A table whose cells are typed into."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView

_COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class TypingTable(QTableView):
    """Keeps the keys that edit a cell from the window, where they would add an observation or rename the analysis."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            typing = event.text() and event.text().isprintable() and not event.modifiers() & _COMMANDS
            if typing or event.key() == Qt.Key.Key_F2:
                event.accept()
                return True
        return super().event(event)
