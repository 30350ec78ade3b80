"""What can be done to the cells, rows and columns that are selected, as in a spreadsheet."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.errors import InputError
from engine.tables import editing
from engine.tables.table import Table
from gui.session.commands import Keys, new_action
from gui.session.job import JobQueue
from gui.tables.cells_view import CellsView

_Key = QKeySequence.StandardKey
_QUICK_ROWS = 20_000  # sorted within a frame or two


class CellCommands(QObject):
    edited = Signal(object)  # the table
    refused = Signal(str)
    column_asked = Signal(int)  # the place of one whose name, unit and order the user wants to set

    def __init__(self, view: CellsView) -> None:
        super().__init__(view)
        self._view = view
        self.sorting = JobQueue(self)
        self._editing: list[QAction] = []
        add = self._action
        self.groups = {
            "Cells": [
                add("Cut", self._cut, _Key.Cut),
                add("Copy", view.copy, _Key.Copy, edits=False),
                add("Paste", self._paste, _Key.Paste),
                add("Clear", self._fill, _Key.Delete),
            ],
            "Rows": [
                add("Insert rows above", self._insert_rows, "Ctrl+Alt+="),
                add("Delete rows", self.delete_rows, "Ctrl+Alt+-"),
                add("Sort rising by this column", self.sort, edits=False),
                add("Sort falling by this column", partial(self.sort, descending=True), edits=False),
            ],
            "Columns": [
                add("Name, unit and order…", self._describe_column, "Alt+Return", edits=False),
                add("Insert column left", partial(self._insert_column, 0)),
                add("Insert column right", partial(self._insert_column, 1)),
                add("Delete columns", self._delete_columns),
            ],
        }
        view.cells.typed.connect(self._type)
        view.horizontalHeader().sectionDoubleClicked.connect(self.column_asked)
        self._offer_on_right_click()

    def _action(self, text: str, run: Callable[[], object], keys: Keys = "", *, edits: bool = True) -> QAction:
        action = new_action(self._view, text, run, keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._view.addAction(action)
        if edits:
            self._editing.append(action)
        return action

    def allow_edits(self, allowed: bool) -> None:
        for action in self._editing:
            action.setEnabled(allowed)

    def _offer_on_right_click(self) -> None:
        view = self._view
        self._menu = QMenu(view)
        for actions in self.groups.values():
            self._menu.addActions(actions)
            self._menu.addSeparator()
        view.horizontalHeader().customContextMenuRequested.connect(self._reach_column)
        view.verticalHeader().customContextMenuRequested.connect(self._reach_row)
        for part in (view, view.horizontalHeader(), view.verticalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(partial(self._pop_up, part.viewport()))

    def _pop_up(self, viewport: QWidget, at: QPoint) -> None:
        self._menu.popup(viewport.mapToGlobal(at))

    def _reach_column(self, at: QPoint) -> None:
        """A right click on a heading outside the selection selects its column."""
        if (place := self._view.horizontalHeader().logicalIndexAt(at)) not in self._view.chosen_columns():
            self._view.selectColumn(place)

    def _reach_row(self, at: QPoint) -> None:
        if (row := self._view.verticalHeader().logicalIndexAt(at)) not in self._view.chosen_rows():
            self._view.selectRow(row)

    @property
    def _table(self) -> Table:
        return self._view.cells.table

    def _edit(self, change: Callable[[Table], Table]) -> None:
        try:
            self.edited.emit(change(self._table))
        except InputError as error:
            self.refused.emit(error.message)

    def _type(self, row: int, place: int, text: str) -> None:
        self._edit(lambda table: editing.type_cell(table, row, place, text))

    def _paste(self) -> None:
        text = QApplication.clipboard().text()
        blocks = self._view.blocks()
        row, place = min(((rows.start, columns.start) for rows, columns in blocks), default=(0, 0))
        selected = sum(len(rows) * len(columns) for rows, columns in blocks)
        if selected > 1 and (cell := editing.only_cell(text)) is not None:
            self._fill(cell)
        else:
            self._edit(lambda table: editing.paste_block(table, row, place, text))

    def _fill(self, text: str = "") -> None:
        def filled(table: Table) -> Table:
            for rows, columns in self._view.blocks():
                table = editing.fill_block(table, rows, columns, text) if rows else table
            return table

        self._edit(filled)

    def _cut(self) -> None:
        self._view.copy()
        self._fill()

    def _insert_rows(self) -> None:
        rows = self._view.chosen_rows()
        self._edit(lambda table: editing.insert_rows(table, int(rows[0]) if len(rows) else table.rows, len(rows) or 1))

    def delete_rows(self) -> None:
        if len(rows := self._view.chosen_rows()):
            place = self._view.place[1]
            self._edit(lambda table: table.without_rows(rows))
            self._view.go_to(int(rows[0]), place)

    def sort(self, *, descending: bool = False) -> None:
        table = self._table
        sort = partial(editing.sort_rows, column=self._view.place[1], descending=descending)
        if table.rows > _QUICK_ROWS:
            self.sorting.run_newest(
                lambda _: sort(table), self.edited.emit, lambda error: self.refused.emit(error.message)
            )
            self._view.changed.emit()
        elif table.names:
            self._edit(sort)

    def _insert_column(self, offset: int) -> None:
        row, place = self._view.place
        at = min(place + offset, len(self._table.names))
        self._edit(lambda table: editing.insert_column(table, at))
        self._view.go_to(row, at)

    def _delete_columns(self) -> None:
        if columns := self._view.chosen_columns():
            self._edit(lambda table: editing.delete_columns(table, columns))

    def _describe_column(self) -> None:
        if self._table.names:
            self.column_asked.emit(self._view.place[1])
