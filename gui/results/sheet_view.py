"""Shows a table of results. One whose rows have names can be searched, sorted and selected from."""

from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from engine.figures.sheet import Sheet
from gui.results.column_widths import ColumnWidths
from gui.results.sheet_model import SheetModel
from gui.results.sheet_painting import ScaleHeader, SheetDelegate
from gui.theme.theme import THEME

_RISING = Qt.SortOrder.AscendingOrder
_FALLING = Qt.SortOrder.DescendingOrder
_MOST_SELECTED = 100  # names passed on to the page
_AIRIEST = 14  # pixels around the text of a row
_ANY_HEIGHT = 2**24 - 1  # Qt's own "no limit"


def _titles(sheet: Sheet) -> list[str]:
    return [heading.text for heading in sheet.headings]


class SheetView(QTableView):
    """`search` is for the owner to lay out."""

    selected = Signal(tuple)  # of names

    def __init__(self) -> None:
        super().__init__()
        self._model = SheetModel()
        self._arranging = False
        self._chosen: tuple[str, ...] = ()
        self._columns = ColumnWidths(self.sheet, self.fontMetrics())
        self._whole = False
        self._wrapped: set[int] = set()
        self.setHorizontalHeader(ScaleHeader(self._model))
        self.setModel(self._model)
        self.setItemDelegate(SheetDelegate(self._model, self))
        self.setAccessibleName("Table of results")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(40)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setSortIndicator(-1, _RISING)
        header.sortIndicatorChanged.connect(self._arrange)
        self.search = QLineEdit(placeholderText="Search by name", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the table")
        self.search.textChanged.connect(self._arrange)
        self._sort = QAction("Sort by this column", self)
        self._sort.setShortcut(Qt.Key.Key_Return)
        self._sort.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._sort.triggered.connect(self._sort_by_current)
        self.addAction(self._sort)
        THEME.zoomed.connect(self._measure)

    @property
    def sheet(self) -> Sheet:
        return self._model.sheet

    def show_sheet(self, sheet: Sheet, *, whole: bool = False) -> None:
        """A `whole` sheet is exactly as tall as its rows."""
        self._whole = whole
        if sheet is not self.sheet:
            self._show_new(sheet)
        self._fit_height()
        if sheet.names and not self.hasFocus():  # while the user is selecting, replies lag behind
            self._chosen = tuple(sheet.selected)
        self._restore_selection()

    def _show_new(self, sheet: Sheet) -> None:
        header = self.horizontalHeader()
        named = bool(sheet.names)
        self._arranging = True
        if (named, len(sheet.headings)) != (bool(self.sheet.names), len(self.sheet.headings)):
            self.search.clear()
            header.setSortIndicator(-1, _RISING)
            self.clearSelection()
        unchanged = sheet.rows is self.sheet.rows and _titles(sheet) == _titles(self.sheet)
        self._model.show(sheet)
        self._arranging = False
        self._sort.setEnabled(named)
        header.setSectionsClickable(named)
        self.setAlternatingRowColors(not sheet.looks)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows if named else self.SelectionBehavior.SelectItems)
        if not unchanged:
            self._measure()

    def _measure(self) -> None:
        self._columns = ColumnWidths(self.sheet, self.fontMetrics())
        self._spread_columns()

    def _sort_by_current(self) -> None:
        header = self.horizontalHeader()
        column = self.currentIndex().column()
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, _RISING)
        header.setSortIndicator(column, _FALLING if again else _RISING)

    def _arrange(self) -> None:
        header = self.horizontalHeader()
        was_arranging = self._arranging
        self._arranging = True
        column = header.sortIndicatorSection()
        header.setSortIndicatorShown(column >= 0)
        self._model.arrange(self.search.text(), column, header.sortIndicatorOrder() == _FALLING)
        self._arranging = was_arranging
        if not was_arranging:
            self._spread_columns()
        self._restore_selection()

    def _selected_names(self) -> tuple[str, ...]:
        selection = self.selectionModel().selection()
        spans = [range(part.top(), part.bottom() + 1) for part in map(selection.at, range(selection.count()))]
        rows = dict.fromkeys(row for span in spans for row in span[:_MOST_SELECTED])
        return tuple(self.sheet.names[self._model.order[row]] for row in rows)[:_MOST_SELECTED]

    def _restore_selection(self) -> None:
        """The selection follows the names, wherever their rows have moved."""
        if not self.sheet.names or self._arranging or set(self._selected_names()) == set(self._chosen):
            return
        wanted = set(self._chosen)
        selection = QItemSelection()
        for row in np.flatnonzero(np.array([name in wanted for name in self.sheet.names])[self._model.order]).tolist():
            selection.select(self._model.index(row, 0), self._model.index(row, self._model.columnCount() - 1))
        self._arranging = True
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._arranging = False

    def selectionChanged(self, added: QItemSelection, removed: QItemSelection) -> None:
        super().selectionChanged(added, removed)
        if self.sheet.names and not self._arranging:
            self._chosen = self._selected_names()
            self.selected.emit(self._chosen)

    def natural_width(self) -> int:
        return sum(self._columns.natural.widths)

    def _spread_columns(self) -> None:
        headings, widths = self._columns.within(self.viewport().width())
        for column, width in enumerate(widths):
            self.horizontalHeader().resizeSection(column, width)
        if headings != self._model.headings:
            self._model.show_headings(headings)
            self.updateGeometries()
        self._fit_height()

    def _row_height(self) -> int:
        """Rows in sections close up so that all are in view, and spread out where there is room."""
        line = self.fontMetrics().height()
        if not self.sheet.looks or self._whole:
            return line + 9
        return min(max(self.viewport().height() // len(self.sheet.looks), line + 5), line + _AIRIEST)

    def _fit_height(self) -> None:
        """The frame ends with the last row, unless a search can change how many there are."""
        rows = self.verticalHeader()
        rows.setDefaultSectionSize(self._row_height())
        self._wrap_long_rows()
        height = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        if self.horizontalHeader().length() > self.viewport().width():
            height += self.horizontalScrollBar().sizeHint().height()
        spreads = self.sheet.looks and not self._whole
        height += rows.count() * (self.fontMetrics().height() + _AIRIEST) if spreads else rows.length()
        self.setMinimumHeight(height if self._whole else 0)
        self.setMaximumHeight(_ANY_HEIGHT if self.sheet.names else min(height, _ANY_HEIGHT))

    def _wrap_long_rows(self) -> None:
        """A name that its column would cut short takes a second line."""
        rows = self.verticalHeader()
        widths = [self.columnWidth(column) for column in range(len(self.sheet.headings))]
        long = set() if self.sheet.looks else self._columns.too_long(widths)
        wrapped = {at for at, row in enumerate(self._model.order) if row in long} if long else set()
        for at in wrapped | self._wrapped:
            rows.resizeSection(at, rows.defaultSectionSize() + self.fontMetrics().height() * (at in wrapped))
        self._wrapped = wrapped

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if not self._arranging:  # in the midst of a reset, the headers still count the old rows and columns
            self._spread_columns()
            if self._chosen and event.size().height() < event.oldSize().height():  # their figure has taken room
                self.scrollTo(self.currentIndex())
