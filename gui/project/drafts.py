"""Text that is being typed and is not yet part of the document: an observation before Add, a cell, a pasted list."""

from itertools import product

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QDropEvent, QInputEvent, QInputMethodEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QWidget
from shiboken6 import isValid

from gui.editors.observations import ObservationsEditor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, row

Field = QLineEdit | QPlainTextEdit
_EDITS = "edits_document"


def _text(field: Field) -> str:
    return field.text() if isinstance(field, QLineEdit) else field.toPlainText()


class Drafts(QObject):
    """Most fields edit the document at each key. One that is typed in and never does holds a draft."""

    changed = Signal()

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._watched: Field | None = None
        self._before = workspace.document
        self._fields: list[Field] = []
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def current(self) -> list[tuple[str, str]]:
        """The name and the text of each field."""
        self._fields = [field for field in self._fields if isValid(field) and field.isVisible() and _text(field)]
        return [(field.accessibleName(), _text(field)) for field in self._fields]

    def restore(self, name: str, text: str) -> None:
        """Into its field if the window has that, and otherwise into a dialog."""
        fields: list[Field] = [*self._window.findChildren(QLineEdit), *self._window.findChildren(QPlainTextEdit)]
        named = [field for field in fields if name and field.accessibleName() == name]
        for editor, field in product(self._window.findChildren(ObservationsEditor), named):
            if editor.isAncestorOf(field):
                editor.reveal(field)
        named = [field for field in named if field.isVisible()]
        if len(named) != 1 or _text(field := named[0]):
            RecoveredText(self._window, name, text).show()
            return
        (field.setText if isinstance(field, QLineEdit) else field.setPlainText)(text)
        field.setFocus()
        self._fields.append(field)
        self.changed.emit()

    def _watch(self, _: QWidget | None, focused: QWidget | None) -> None:
        if self._watched is not None and isValid(self._watched):
            self._watched.textChanged.disconnect(self._note_typing)
            self._watched.removeEventFilter(self)
        self._watched = None
        if isinstance(focused, Field) and not focused.isReadOnly() and not isinstance(focused.window(), QFileDialog):
            self._watched = focused
            focused.textChanged.connect(self._note_typing)
            focused.installEventFilter(self)
        if self._fields:
            self.changed.emit()  # a dialog may have been closed, and its draft given up

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputEvent | QInputMethodEvent | QDropEvent):
            self._before = self._workspace.document  # as it stands before the field handles a key or a paste
        return False

    def _note_typing(self) -> None:
        """The field's own handlers have run by now."""
        field = self._watched
        if field is not None and (isinstance(field, QPlainTextEdit) or field.isModified()):
            field.setProperty(_EDITS, field.property(_EDITS) or self._workspace.document is not self._before)
            others = [other for other in self._fields if other is not field]
            self._fields = others if field.property(_EDITS) else [*others, field]
            self.changed.emit()


class RecoveredText(QDialog):
    """Shows a draft for copying, as its field may have been in a dialog or a cell that is no longer open."""

    def __init__(self, parent: QWidget, name: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Recovered text")
        shown = QPlainTextEdit(readOnly=True)
        shown.setPlainText(text)
        shown.setAccessibleName("Recovered text")
        where = f' in "{name}"' if name else ""
        message = label(f"You had typed this{where}, but not yet entered it. Copy it to where it belongs.", wrap=True)
        copy = button("Copy", lambda: QApplication.clipboard().setText(text), look="primary")
        self.setLayout(column(message, shown, row(None, button("Close", self.accept), copy), margin=16))
        self.resize(460, 260)
