"""Shows a table of results."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from engine.figures.sheet import Sheet
from gui.widgets.basics import tip

_Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _SheetModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet([], [])

    def show(self, sheet: Sheet) -> None:
        if (len(sheet.rows), len(sheet.headings)) == (self.rowCount(), self.columnCount()):
            self.sheet = sheet  # the selection and the scroll position stay
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)
        else:
            self.beginResetModel()
            self.sheet = sheet
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.sheet.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.sheet.headings)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.sheet.headings[column].numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.sheet.rows[index.row()][index.column()]
        return self._alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        heading = self.sheet.headings[section]
        parts: dict[int, Any] = {_Role.DisplayRole: heading.text, _Role.ToolTipRole: tip(heading.tip)}
        return self._alignment(section) if role == _Role.TextAlignmentRole else parts.get(role)


class SheetView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _SheetModel()
        self.setModel(self._model)
        self.setAccessibleName("Table of results")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setResizeContentsPrecision(40)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)

    @property
    def sheet(self) -> Sheet:
        return self._model.sheet

    def show_sheet(self, sheet: Sheet) -> None:
        self._model.show(sheet)
        self._spread_columns()

    def _spread_columns(self) -> None:
        header, columns = self.horizontalHeader(), range(self._model.columnCount())
        widths = [max(self.sizeHintForColumn(column), header.sectionSizeHint(column)) for column in columns]
        spare = max(self.viewport().width() - sum(widths), 0) // max(len(widths), 1)
        for column, width in enumerate(widths):
            header.resizeSection(column, width + spare)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._spread_columns()
