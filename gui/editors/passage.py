"""Running text, typed or pasted."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.analyses.joint.passage import PassageInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column
from gui.widgets.fields import is_undo_key

_LINES = 20


class _Passage(QPlainTextEdit):
    gesture = object()  # one stay in the text is one step to undo

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.gesture = object()
        if is_undo_key(event):
            event.ignore()
            return False
        return super().event(event)


class PassageEditor(Editor[PassageInput]):
    def __init__(self, workspace: Workspace, given: PassageInput) -> None:
        super().__init__(workspace, given)
        self._shown: str | None = None
        self._text = text = _Passage()
        text.setAccessibleName(given.setting.label)
        text.setPlaceholderText("Type or paste any text.")
        text.setTabChangesFocus(True)
        text.setUndoRedoEnabled(False)
        text.setFixedHeight(_LINES * text.fontMetrics().lineSpacing())
        text.textChanged.connect(self._type)
        self.setLayout(column(text))

    def _type(self) -> None:
        if self._shown is not None and (text := self._text.toPlainText()) != self._shown:
            self._shown = text
            self.edit(self.input.write(self.recipe, text), self._text.gesture)

    def refresh(self) -> None:
        if (text := str(self.recipe.options.get(self.input.setting.key, ""))) != self._shown:
            self._shown = None  # this change is not the user's
            self._text.setPlainText(text)
            self._shown = text

    def fields(self) -> Mapping[str, QWidget]:
        return {self.input.setting.field: self._text}


EDITOR = PassageEditor
