"""Several lines of text that are part of the document, and so are undone with it."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit

from gui.widgets.fields import is_undo_key


def text_units(text: str) -> int:
    """Qt counts places in UTF-16, where an emoji takes two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class TextArea(QPlainTextEdit):
    """`gesture` stays the same until the user leaves or starts another line."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.gesture = object()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.setUndoRedoEnabled(False)
        self.blockCountChanged.connect(self._new_gesture)

    def _new_gesture(self) -> None:
        self.gesture = object()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._new_gesture()
        super().focusOutEvent(event)

    def event(self, event: QEvent) -> bool:
        if is_undo_key(event):
            event.ignore()
            return False
        return super().event(event)
