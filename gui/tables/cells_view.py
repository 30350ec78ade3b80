"""Shows a table's cells, and leads to those that do not fit."""

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.tables.editing import copy_block
from engine.tables.table import Table
from gui.tables.cells import CellsModel
from gui.tables.column_heads import ColumnHeads
from gui.tables.surveyor import Surveyor
from gui.theme.theme import THEME
from gui.widgets.basics import ENTER_KEYS, Index
from gui.widgets.typing_table import TypingTable

_FITTED_COLUMNS = 100  # the rest keep the default width


class _NamingDelegate(QStyledItemDelegate):
    """Names the field of a cell, for a screen reader and for recovery after a crash."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = super().createEditor(parent, option, index)
        cells = index.model()
        assert isinstance(cells, CellsModel)
        table = cells.table
        row = f"row {table.row_number(index.row())}" if index.row() < table.rows else "new row"
        editor.setAccessibleName(f"{table.name}: {table.names[index.column()]}, {row}")
        return editor


class CellsView(TypingTable):
    """`changed` is emitted when the current cell moves, or more is known about the columns."""

    changed = Signal()

    def __init__(self, name: str, *, editable: bool, profiled: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.cells = CellsModel(editable=editable)
        self.cells.setParent(self)
        self.heads = ColumnHeads(self.cells, self) if profiled else None
        if self.heads is not None:
            self.setHorizontalHeader(self.heads)
        self.setModel(self.cells)
        self.setItemDelegate(_NamingDelegate(self))
        self.surveyor = Surveyor(self)
        self.surveyor.finished.connect(self._repaint)
        self.selectionModel().currentChanged.connect(self.changed)
        self.changed.connect(self._mark_column)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)  # Tab leaves the table, except while typing in a cell
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._fit_rows()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setResizeContentsPrecision(30)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # To paint itself, a header would ask every row of a selected column whether it is selected.
            header.setSelectionModel(QItemSelectionModel(self.cells, header))
        THEME.zoomed.connect(self._follow_zoom)

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)

    def _fit_columns(self) -> None:
        digit = self.fontMetrics().horizontalAdvance("0")
        for place in range(min(len(self.cells.table.names), _FITTED_COLUMNS)):
            self.setColumnWidth(place, min(max(self.sizeHintForColumn(place), 10 * digit), 36 * digit))

    def _follow_zoom(self) -> None:
        self._fit_rows()
        self._fit_columns()
        self._repaint()

    def show_table(self, table: Table) -> None:
        before = self.cells.table
        if table.id != before.id:
            self.reset()  # what was being typed belongs to the other table
        self.surveyor.look_at(table.contents)
        self.cells.show_table(table)
        if (table.id, table.names) != (before.id, before.names):
            self._fit_columns()
        if table.id != before.id or not self.currentIndex().isValid():
            self.go_to(0, 0)
        self._repaint()

    def _repaint(self) -> None:
        header = self.horizontalHeader()
        widest = 36 * self.fontMetrics().horizontalAdvance("0")
        for place in range(min(header.count(), _FITTED_COLUMNS)):
            header.resizeSection(place, max(header.sectionSize(place), min(header.sectionSizeHint(place), widest)))
        for part in (self, header, self.verticalHeader()):
            part.viewport().update()
        self.changed.emit()

    def _mark_column(self) -> None:
        if self.heads is not None and self.heads.current != self.place[1]:
            self.heads.current = self.place[1]
            self.heads.viewport().update()

    @property
    def place(self) -> tuple[int, int]:
        """The current row and column."""
        return max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)

    def go_to(self, row: int, column: int) -> None:
        index = self.cells.index(row, column)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def go_to_next_misfit(self) -> None:
        misfits = self.cells.misfits()
        width = self.cells.columnCount()
        if len(misfits):
            after = np.searchsorted(misfits, self.place[0] * width + self.place[1], "right")
            self.go_to(*divmod(int(misfits[after % len(misfits)]), width))
            self.setFocus()

    def blocks(self) -> list[tuple[range, range]]:
        """The rows and columns of each selected block, less the empty row at the end."""
        rows = self.cells.table.rows
        selection = self.selectionModel().selection()
        return [
            (range(block.top(), min(block.bottom() + 1, rows)), range(block.left(), block.right() + 1))
            for block in map(selection.at, range(selection.count()))
        ]

    def chosen_rows(self) -> np.ndarray:
        chosen = np.zeros(self.cells.table.rows, bool)
        for rows, _ in self.blocks():
            chosen[rows.start : rows.stop] = True
        return np.flatnonzero(chosen)

    def chosen_columns(self) -> list[int]:
        return sorted({column for _, columns in self.blocks() for column in columns})

    def copy(self) -> None:
        QApplication.clipboard().setText(copy_block(self.cells.table, self.chosen_rows(), self.chosen_columns()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in ENTER_KEYS
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif enter and self.cells.flags(self.currentIndex()) & Qt.ItemFlag.ItemIsEditable:
            if self.state() != QTableView.State.EditingState:
                self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def end_typing(self) -> None:
        """Enters what is being typed in a cell."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down."""
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self.setCurrentIndex(self.moveCursor(QTableView.CursorAction.MoveDown, Qt.KeyboardModifier.NoModifier))
