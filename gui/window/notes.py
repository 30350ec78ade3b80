"""The user's own notes on the selected analysis."""

from dataclasses import replace

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFocusEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from gui.widgets.fields import is_undo_key
from gui.window.workspace import Workspace


class Notes(QPlainTextEdit):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._gesture = object()
        self.setAccessibleName("Notes")
        self.setPlaceholderText("Where the data came from, why this prior, what you decided…")
        self.setTabChangesFocus(True)
        self.setUndoRedoEnabled(False)  # undo belongs to the document
        self.textChanged.connect(self._type)

    def refresh(self) -> None:
        recipe = self._workspace.recipe
        self.setEnabled(recipe is not None)
        if (text := recipe.notes if recipe else "") != self.toPlainText():
            self.blockSignals(True)
            self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End if self.hasFocus() else QTextCursor.MoveOperation.Start)
            self.blockSignals(False)

    def _type(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(replace(recipe, notes=self.toPlainText()), (self._gesture, self.blockCount()))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._gesture = object()
        super().focusOutEvent(event)

    def event(self, event: QEvent) -> bool:
        if is_undo_key(event):
            event.ignore()
            return False
        return super().event(event)
