"""The user's own notes on the selected analysis."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QTextCursor

from gui.session.workspace import Workspace
from gui.widgets.text_area import TextArea


class Notes(TextArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Notes")
        self._workspace = workspace
        self.setPlaceholderText("Where the data came from, why this prior, what you decided…")
        self.textChanged.connect(self._type)

    def refresh(self) -> None:
        recipe = self._workspace.recipe
        self.setEnabled(recipe is not None)
        if (text := recipe.notes if recipe else "") != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)
                self.moveCursor(QTextCursor.MoveOperation.End if self.hasFocus() else QTextCursor.MoveOperation.Start)

    def _type(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(replace(recipe, notes=self.toPlainText()), self.gesture)
