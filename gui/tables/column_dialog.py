"""Sets what a column is called."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import InputError
from engine.running.sharing import with_column_renamed
from engine.tables import editing
from engine.tables.table import Table
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, line_edit, row, show_text


class ColumnDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, table: Table, place: int) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Name, unit and order")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._table = table
        self._place = place
        self._name = line_edit("Name", table.names[place])
        self._name.selectAll()
        self._refusal = label(look="wrong", wrap=True)
        apply = button("Apply", self._apply, look="primary")
        apply.setDefault(True)
        self.setLayout(column(self._name, self._refusal, row(None, button("Cancel", self.reject), apply), margin=16))

    def _apply(self) -> None:
        """The analyses that use the column keep it."""
        old = self._table.names[self._place]
        try:
            table = editing.rename_column(self._table, self._place, self._name.text())
        except InputError as error:
            show_text(self._refusal, error.message)
            return
        document = self._workspace.document.with_table(table)
        for recipe in document.recipes:
            if recipe.data is table and not table.has(old):
                document = document.with_recipe(with_column_renamed(recipe, old, table.names[self._place]))
        self._workspace.record(document)
        self.accept()
