"""The evidence log in a window of its own, which can be opened even while the inputs are refused."""

from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.inputs.log import LogInput
from gui.editors.log import LogEditor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, row, show_text
from gui.widgets.dialog import Dialog


class LogDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, given: LogInput) -> None:
        super().__init__(parent, "Evidence log")
        self.editor = LogEditor(workspace, given, rows_shown=10)
        intro = label("Type into a cell to change it. Untick a batch to see the result without it.", "muted", wrap=True)
        self._message = label(look="wrong", wrap=True)
        self._message.setMinimumHeight(2 * self.fontMetrics().height())
        ending = row(self._message, None, button("Done", self.accept, look="primary"))
        ending.setStretch(0, 1000)
        self.setLayout(column(intro, self.editor, ending, margin=16))
        self.editor.refresh()
        self.resize(680, self.sizeHint().height())

    def show_error(self, error: InputError | None) -> None:
        """The dialog covers the places where the window shows it."""
        show_text(self._message, error.message if error else "")
