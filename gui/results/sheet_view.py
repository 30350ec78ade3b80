"""Shows a table of results. One whose rows have names can be searched, sorted and selected from."""

from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.figures.sheet import Sheet
from gui.results.column_widths import ColumnWidths
from gui.results.sheet_model import Index, SheetModel
from gui.theme.theme import THEME

_RISING = Qt.SortOrder.AscendingOrder
_FALLING = Qt.SortOrder.DescendingOrder
_MOST_SELECTED = 100  # names passed on to the page
_ANY_HEIGHT = 2**24 - 1  # Qt's own "no limit"


def _titles(sheet: Sheet) -> list[str]:
    return [heading.text for heading in sheet.headings]


class _IntervalDelegate(QStyledItemDelegate):
    def __init__(self, model: SheetModel, view: QTableView) -> None:
        super().__init__(view)
        self._model = model
        self._view = view

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        intervals = self._model.sheet.intervals
        headings = self._model.sheet.headings
        if not headings[index.column()].numeric:
            option.textElideMode = Qt.TextElideMode.ElideMiddle  # names in a list often start alike
        if intervals is None or index.column() != intervals.column:
            super().paint(painter, option, index)
            return
        blank: Any = QStyleOptionViewItem(option)
        self.initStyleOption(blank, index)
        blank.text = ""
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, blank, painter, self._view)
        row = self._model.order[index.row()]
        box = option.rect.toRectF().adjusted(10, 0, -10, 0)
        low, middle, high = (box.left() + box.width() * float(each[row]) for each in intervals[1:4])
        y = box.center().y()
        hollow = bool(intervals.hollow[row])
        colour = QColor(THEME.colours["muted" if hollow else "accent"])
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.5 if hollow else 2.5))
        painter.drawLine(QLineF(low, y, high, y))
        painter.setPen(QPen(colour, 1.5))
        painter.setBrush(QColor(THEME.colours["paper"]) if hollow else colour)
        painter.drawEllipse(QPointF(middle, y), 3.5, 3.5)
        painter.restore()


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
        self.setModel(self._model)
        self.setItemDelegate(_IntervalDelegate(self._model, self))
        self.setAccessibleName("Table of results")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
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
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows if named else self.SelectionBehavior.SelectItems)
        if not unchanged:
            self._columns = ColumnWidths(sheet, self.fontMetrics())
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

    def _fit_height(self) -> None:
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2 * self.frameWidth()
        self.setMinimumHeight(height if self._whole else 0)
        self.setMaximumHeight(height if self._whole else _ANY_HEIGHT)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._spread_columns()
