"""Rows that are typed or pasted into a small table."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QApplication

from engine.errors import InputError
from engine.inputs.grid import GridEntry, Place
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, row, show_text, tip
from gui.widgets.cell_table import CellTable


class GridEditor(Editor[GridEntry]):
    def __init__(self, workspace: Workspace, given: GridEntry) -> None:
        super().__init__(workspace, given)
        self.table = CellTable()
        self.table.typed.connect(self._type)
        self.table.pasted.connect(self._paste)
        self._add = button("Add", self._add_row, look="quiet")
        self._remove = button("Remove", self._remove_rows, look="quiet")
        self._remove.setToolTip(tip("Removes the selected rows, or else the last."))
        paste = button("Paste", self._paste_below, look="quiet")
        paste.setToolTip(tip("Adds rows that you have copied from a spreadsheet."))
        self._clear = button("Clear", lambda: self.edit(self.input.with_table(self.recipe, None)), look="quiet")
        self._mistake = label(look="wrong", wrap=True)
        actions = row(self._add, paste, None, self._remove, self._clear, spacing=0)
        self.setLayout(column(self.table, actions, self._mistake, spacing=2))
        self._mistake.hide()

    @property
    def _rows(self) -> int:
        return self.table.cells.rows - 1

    def _type(self, cells: Mapping[Place, Any], gesture: object) -> None:
        self.edit(self.input.write(self.recipe, cells), gesture)

    def _paste(self, at: Place, text: str) -> None:
        try:
            self.edit(self.input.paste(self.recipe, at, text))
        except InputError as error:
            show_text(self._mistake, error.message)

    def _paste_below(self) -> None:
        self._paste((self._rows, 0), QApplication.clipboard().text())

    def _add_row(self) -> None:
        first = self.table.cells.index(self._rows, 0)
        self.table.setFocus()
        self.table.setCurrentIndex(first)
        self.table.edit(first)

    def _remove_rows(self) -> None:
        chosen = {index.row() for index in self.table.selectedIndexes()} - {self._rows}
        self.edit(self.input.without_rows(self.recipe, chosen or [self._rows - 1]))

    def refresh(self) -> None:
        given, table = self.input, self.input.table(self.recipe)
        self.table.setAccessibleName(f"Table with a row for each {given.row}")
        self.table.cells.prompt = "Type here…"
        self.table.show_cells(given.columns, table.rows if table else 0, partial(given.value, table))
        self._add.setText(f"Add {given.row}".replace("&", "&&"))
        self._remove.setAccessibleName(f"Remove {given.row}")
        self._remove.setEnabled(self._rows > 0)
        self._clear.setEnabled(self._rows > 0)
        self._mistake.hide()

    def explained(self, error: InputError) -> str:
        return self.input.explained(error)

    def show_error(self, error: InputError | None) -> bool:
        own = error is not None and any(f"{error.field}.".startswith(f"{field}.") for field in self.input.fields)
        self.table.show_wrong(*(self.input.place_of(error) if error and own else (None, None)))
        return own


EDITOR = GridEditor
