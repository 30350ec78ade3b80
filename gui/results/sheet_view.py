"""Shows a table of results. One whose rows have names can be searched, sorted and selected from."""

from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.figures.sheet import Sheet
from gui.results.sheet_model import Index, SheetModel
from gui.theme.theme import THEME

_RISING, _FALLING = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
_MOST_SELECTED = 100  # names passed on to the page
_LONGEST_NAME, _SHORTEST_NAME, _SHORTEST_INTERVAL = 40, 16, 12  # in characters
_PADDING = 22  # of a cell, in pixels. Qt would also keep room for a sort mark in every column.


class _IntervalDelegate(QStyledItemDelegate):
    def __init__(self, model: SheetModel, view: QTableView) -> None:
        super().__init__(view)
        self._model, self._view = model, view

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        intervals, headings = self._model.sheet.intervals, self._model.sheet.headings
        if not headings[index.column()].numeric:
            option.textElideMode = Qt.TextElideMode.ElideMiddle  # names in a list often start alike
        if intervals is None or index.column() != intervals.column:
            super().paint(painter, option, index)
            return
        blank: Any = QStyleOptionViewItem(option)
        self.initStyleOption(blank, index)
        blank.text = ""
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, blank, painter, self._view)
        row, box = self._model.order[index.row()], option.rect.toRectF().adjusted(10, 0, -10, 0)
        low, middle, high = (box.left() + box.width() * float(each[row]) for each in intervals[1:4])
        y, hollow = box.center().y(), bool(intervals.hollow[row])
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
        self._model, self._arranging = SheetModel(), False
        self._chosen: tuple[str, ...] = ()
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

    def show_sheet(self, sheet: Sheet) -> None:
        if sheet is not self.sheet:
            self._show_new(sheet)
        if sheet.names and not self.hasFocus():  # while the user is selecting, replies lag behind
            self._chosen = tuple(sheet.selected)
        self._restore_selection()

    def _show_new(self, sheet: Sheet) -> None:
        header, named = self.horizontalHeader(), bool(sheet.names)
        self._arranging = True
        if (named, len(sheet.headings)) != (bool(self.sheet.names), len(self.sheet.headings)):
            self.search.clear()
            header.setSortIndicator(-1, _RISING)
            self.clearSelection()
        unchanged = sheet.rows is self.sheet.rows
        self._model.show(sheet)
        self._arranging = False
        self._sort.setEnabled(named)
        header.setSectionsClickable(named)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows if named else self.SelectionBehavior.SelectItems)
        if not unchanged:
            self._spread_columns()

    def _sort_by_current(self) -> None:
        header, column = self.horizontalHeader(), self.currentIndex().column()
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, _RISING)
        header.setSortIndicator(column, _FALLING if again else _RISING)

    def _arrange(self) -> None:
        header, was_arranging, self._arranging = self.horizontalHeader(), self._arranging, True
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
        wanted, selection = set(self._chosen), QItemSelection()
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

    def _snug_widths(self, drawn: int) -> list[int]:
        """From rows all through the sheet, since a search or a sort can bring any of them into view."""
        sheet, metrics = self.sheet, self.fontMetrics()
        rows = [sheet.rows[row] for row in np.unique(np.linspace(0, len(sheet.rows) - 1, 60).astype(int)).tolist()]
        return [
            max(map(metrics.horizontalAdvance, [heading.text, *(row[at] for row in rows if at != drawn)])) + _PADDING
            for at, heading in enumerate(sheet.headings)
        ]

    def natural_widths(self) -> list[int]:
        header = self.horizontalHeader()
        return [max(self.sizeHintForColumn(at), header.sectionSizeHint(at)) for at in range(self._model.columnCount())]

    def _spread_columns(self) -> None:
        """Spare room goes to the drawn intervals if there are any, and otherwise to all columns alike.

        Beside drawn intervals, long names give way so that every column is in view.
        """
        header, widths = self.horizontalHeader(), self.natural_widths()
        wide = list(range(len(widths)))
        if (intervals := self.sheet.intervals) is not None:
            character, wide = self.fontMetrics().averageCharWidth(), [intervals.column]
            widths = [min(width, _LONGEST_NAME * character) for width in self._snug_widths(intervals.column)]
            widths[intervals.column] = max(_SHORTEST_INTERVAL * character, widths[intervals.column])
            longest, excess = widths.index(max(widths)), max(sum(widths) - self.viewport().width(), 0)
            widths[longest] = max(widths[longest] - excess, min(widths[longest], _SHORTEST_NAME * character))
        spare = max(self.viewport().width() - sum(widths), 0) // max(len(wide), 1)
        for column, width in enumerate(widths):
            header.resizeSection(column, width + spare * (column in wide))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._spread_columns()
