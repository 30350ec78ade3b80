"""The evidence log in a window of its own, which can be opened even while the inputs are refused."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.analyses.contract.log import LogInput
from gui.editors.log import LogEditor
from gui.widgets.basics import button, column, label, row
from gui.window.workspace import Workspace


class LogDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, given: LogInput) -> None:
        super().__init__(parent)
        self.setWindowTitle("Evidence log")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editor = LogEditor(workspace, given, rows_shown=10)
        intro = label("Type into a cell to change it. Untick a batch to see the result without it.", "muted", wrap=True)
        self.setLayout(column(intro, self.editor, row(None, button("Done", self.accept, look="primary")), margin=16))
        self.editor.refresh()
        self.resize(680, self.sizeHint().height())
