"""The document's tables in a window of their own, edited as in a spreadsheet while the finding follows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QInputDialog, QMainWindow, QMenu, QToolButton, QWidget

from engine.errors import InputError
from engine.running.sharing import with_column_renamed
from engine.tables import editing
from engine.tables.table import Table
from engine.wording.nouns import listed
from gui.session.commands import Keys, add_toolbar, new_action
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.tables import importing
from gui.tables.cells_view import CellsView
from gui.tables.notices import Notices
from gui.tables.preview import size_in_words
from gui.widgets.basics import column, holder, label, row, show_text
from gui.widgets.fields import ChoiceBox

_Key = QKeySequence.StandardKey
_QUICK_ROWS = 20_000  # sorted within a frame or two


def show_table(parent: QWidget, workspace: Workspace, table: Table) -> "TableWindow":
    window = parent.window().findChild(TableWindow) or TableWindow(parent.window(), workspace)
    window.show()
    window.choose(table.id)
    window.raise_()
    window.activateWindow()
    window.view.setFocus()
    return window


class TableWindow(QMainWindow):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.Dialog)  # stays above the finding that it changes
        self._workspace = workspace
        self._id = ""
        self.view = CellsView("Cells", editable=True)
        self._tables = ChoiceBox("Table")
        self._about = label(look="muted", wrap=True)
        self._refusal = label(look="wrong", wrap=True)
        self._notices = Notices(self.view)
        self._cell = label(look="muted")
        self.sorting = JobQueue(self)
        heading = row(self._tables, self._about, spacing=10)
        heading.setStretch(1, 1)
        self.setCentralWidget(holder(column(heading, self._notices, self._refusal, self.view, margin=10)))
        self.statusBar().addWidget(self._cell, 1)
        self._add_commands()
        self._tables.chosen.connect(self.choose)
        self._notices.question.answered.connect(partial(importing.keep, workspace))
        self.view.cells.typed.connect(self._type)
        self.view.changed.connect(lambda: self._cell.setText(self.view.cells.reading_of(*self.view.place)))
        self.view.horizontalHeader().sectionDoubleClicked.connect(self._rename)
        workspace.changed.connect(self._refresh)
        self.resize(QSize(760, 520).boundedTo(self.screen().availableSize()))
        self.move(parent.geometry().left() + 20, parent.geometry().center().y() - self.height() // 2)

    def _action(self, text: str, run: Callable[[], object], keys: Keys = "", glyph: str = "") -> QAction:
        action = new_action(self, text, run, keys, glyph)
        self.addAction(action)
        return action

    def _add_commands(self) -> None:
        add = self._action
        workspace = self._workspace
        self._undo = add("Undo", workspace.undo, _Key.Undo, "undo")
        self._redo = add("Redo", workspace.redo, _Key.Redo, "redo")
        cells = [add("Cut", self._cut, _Key.Cut), add("Copy", self.view.copy, _Key.Copy)]
        cells += [add("Paste", self._paste, _Key.Paste), add("Clear", self._fill, _Key.Delete)]
        rows = [add("Insert rows above", self._insert_rows, "Ctrl++"), add("Delete rows", self._delete_rows, "Ctrl+-")]
        rows += [
            add("Sort rising by this column", self._sort),
            add("Sort falling by this column", partial(self._sort, True)),
        ]
        columns = [add("Insert column left", partial(self._insert_column, 0))]
        columns += [add("Insert column right", partial(self._insert_column, 1))]
        columns += [add("Rename column…", lambda: self._rename(self.view.place[1]))]
        columns += [add("Delete columns", self._delete_columns)]
        self._reload = add(
            "Reload from file", lambda: importing.reload_table(self, workspace, self.table), "F5", "refresh"
        )
        reading = add("How it is read…", lambda: importing.correct_reading(self, workspace, self.table), "", "tune")
        self._remove = add("Remove table", self._remove_table, "", "trash-can-outline")
        add("Close", self.close, _Key.Close)
        add("Save the project", self._save, _Key.Save)
        groups = {"Cells": cells, "Rows": rows, "Columns": columns}
        self._fill_toolbar(groups, [self._undo, self._redo, self._reload, reading, self._remove])
        self._offer_on_right_click(groups)

    def _fill_toolbar(self, groups: dict[str, list[QAction]], singles: list[QAction]) -> None:
        toolbar = add_toolbar(self, "Table")
        for title, actions in groups.items():
            opener = QToolButton()
            opener.setText(f"{title} ▾")
            opener.setAccessibleName(title)
            opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            opener.setMenu(QMenu(opener))
            opener.menu().addActions(actions)
            toolbar.addWidget(opener)
        toolbar.addActions(singles)
        for each in toolbar.findChildren(QToolButton):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _offer_on_right_click(self, groups: dict[str, list[QAction]]) -> None:
        menu = QMenu(self)
        for actions in groups.values():
            menu.addActions(actions)
            menu.addSeparator()
        view = self.view
        across = self.view.horizontalHeader()
        down = self.view.verticalHeader()
        for part in (view, across, down):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        across.customContextMenuRequested.connect(
            lambda at: self._reach(0, across.logicalIndexAt(at), view.selectColumn)
        )
        down.customContextMenuRequested.connect(lambda at: self._reach(1, down.logicalIndexAt(at), view.selectRow))
        for part in (view, across, down):
            part.customContextMenuRequested.connect(lambda at, part=part: menu.popup(part.viewport().mapToGlobal(at)))

    def _reach(self, is_row: int, place: int, select: Callable[[int], None]) -> None:
        """A right click on a heading outside the selection selects its row or column."""
        if place not in (self.view.chosen_rows() if is_row else self.view.chosen_columns()):
            select(place)

    @property
    def table(self) -> Table:
        return self.view.cells.table

    def choose(self, table_id: str) -> None:
        self._id = table_id
        self._refresh()

    def point_at(self, row: int, place: int, message: str) -> None:
        self.view.cells.blamed = row, place
        self.view.go_to(row, place)
        show_text(self._refusal, message)

    def _refresh(self) -> None:
        document = self._workspace.document
        history = self._workspace.history
        table = next((each for each in document.tables if each.id == self._id), None)
        if table is not self.table:
            self.sorting.cancel()  # its result would undo the newer edit
        if table is None or not self.isVisible():
            self.hide()
            self.view.show_table(Table())
            return
        if table is not self.table:
            self.view.cells.blamed = None
            self._refusal.hide()
            self.view.show_table(table)
        users = [recipe.name for recipe in document.recipes if recipe.data is not None and recipe.data.id == table.id]
        edited = ", edited by hand" if table.edited else ""
        self._about.setText(f"{size_in_words(table)}{edited}. Used in {listed(users, 4) or 'no analysis'}.")
        self._tables.show_choices({each.id: each.name for each in document.tables}, table.id)
        self.setWindowTitle(f"{table.name} – Priorwise")
        self._undo.setEnabled(history.can_undo)
        self._redo.setEnabled(history.can_redo)
        self._reload.setEnabled(table.source is not None and table.source.path is not None)
        self._remove.setVisible(not users)

    def _edit(self, change: Callable[[Table], Table]) -> None:
        try:
            importing.keep(self._workspace, change(self.table))
        except InputError as error:
            show_text(self._refusal, error.message)

    def _type(self, row: int, place: int, text: str) -> None:
        self._edit(lambda table: editing.type_cell(table, row, place, text))

    def _paste(self) -> None:
        text = QApplication.clipboard().text()
        blocks = self.view.blocks()
        row, place = min(((rows.start, columns.start) for rows, columns in blocks), default=(0, 0))
        if (cell := editing.only_cell(text)) is not None and sum(
            len(rows) * len(columns) for rows, columns in blocks
        ) > 1:
            self._fill(cell)
        else:
            self._edit(lambda table: editing.paste_block(table, row, place, text))

    def _fill(self, text: str = "") -> None:
        def filled(table: Table) -> Table:
            for rows, columns in self.view.blocks():
                table = editing.fill_block(table, rows, columns, text) if rows else table
            return table

        self._edit(filled)

    def _cut(self) -> None:
        self.view.copy()
        self._fill()

    def _insert_rows(self) -> None:
        rows = self.view.chosen_rows()
        self._edit(lambda table: editing.insert_rows(table, int(rows[0]) if len(rows) else table.rows, len(rows) or 1))

    def _delete_rows(self) -> None:
        if len(rows := self.view.chosen_rows()):
            place = self.view.place[1]
            self._edit(lambda table: table.without_rows(rows))
            self.view.go_to(int(rows[0]), place)

    def _sort(self, descending: bool = False) -> None:
        table = self.table
        sort = partial(editing.sort_rows, column=self.view.place[1], descending=descending)
        if table.rows > _QUICK_ROWS:
            self._cell.setText("Sorting…")
            keep = partial(importing.keep, self._workspace)
            self.sorting.run_newest(lambda _: sort(table), keep, lambda error: show_text(self._refusal, error.message))
        elif table.names:
            self._edit(sort)

    def _save(self) -> None:
        """The main window's shortcuts do not reach this one."""
        self.view.end_typing()
        self._workspace.save_asked.emit()

    def _insert_column(self, offset: int) -> None:
        at = min(self.view.place[1] + offset, len(self.table.names))
        self._edit(lambda table: editing.insert_column(table, at))
        self.view.go_to(self.view.place[0], at)

    def _delete_columns(self) -> None:
        if columns := self.view.chosen_columns():
            self._edit(lambda table: editing.delete_columns(table, columns))

    def _rename(self, place: int) -> None:
        if self.table.names:
            dialog = QInputDialog(self)
            dialog.setWindowTitle("Rename column")
            dialog.setModal(True)
            dialog.setLabelText("Name")
            dialog.setTextValue(self.table.names[place])
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.textValueSelected.connect(partial(self._renamed, place))
            dialog.show()

    def _renamed(self, place: int, name: str) -> None:
        """The analyses that use the column keep it."""
        old = self.table.names[place]
        try:
            table = editing.rename_column(self.table, place, name)
        except InputError as error:
            show_text(self._refusal, error.message)
            return
        document = self._workspace.document.with_table(table)
        for recipe in document.recipes:
            if recipe.data is table and not table.has(old):
                document = document.with_recipe(with_column_renamed(recipe, old, table.names[place]))
        self._workspace.record(document)

    def _remove_table(self) -> None:
        document = self._workspace.document
        self._workspace.record(replace(document, tables=tuple(each for each in document.tables if each.id != self._id)))
