"""A table of results as Qt sees it: the rows that match a search, in the order asked for."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt

from engine.figures.sheet import Sheet
from gui.widgets.basics import Index, tip

_Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class SheetModel(QAbstractTableModel):
    """`order` holds the sheet's row for each row shown, and `headings` are broken into lines."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet([], [])
        self.order = np.arange(0)
        self._search = ""
        self._column = -1
        self._descending = False
        self._written: dict[int, Any] = {}
        self.headings: list[str] = []

    def show(self, sheet: Sheet) -> None:
        order = self._arranged(sheet)
        same_size = (len(order), len(sheet.headings)) == (self.rowCount(), self.columnCount())
        if not same_size:
            self.beginResetModel()
        self.sheet = sheet
        self.order = order
        self._written = {}
        if not same_size:
            self.endResetModel()
        elif len(order):  # the selection and the scroll position stay
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def show_headings(self, headings: list[str]) -> None:
        self.headings = headings
        if headings:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)

    def arrange(self, search: str, column: int, descending: bool) -> None:
        self._search = search.strip().casefold()
        self._column = column
        self._descending = descending
        self.show(self.sheet)

    def _arranged(self, sheet: Sheet) -> np.ndarray:
        order = np.arange(len(sheet.rows))
        if self._search and sheet.names:
            order = np.flatnonzero([self._search in name.casefold() for name in sheet.names])
        if 0 <= self._column < len(sheet.headings) and (keys := sheet.headings[self._column].keys) is not None:
            order = order[np.argsort(-keys[order] if self._descending else keys[order], kind="stable")]
        return order

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.sheet.headings)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.sheet.headings[column].numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def _text(self, index: Index) -> str:
        row = int(self.order[index.row()])
        if row not in self._written:
            self._written[row] = self.sheet.rows[row]
        return str(self._written[row][index.column()])

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self._text(index)
        named = not self.sheet.headings[index.column()].numeric
        if role == _Role.ToolTipRole and (named or self.sheet.names or self.sheet.looks):  # cut short, or drawn over
            return tip(self._text(index))
        return self._alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        heading = self.sheet.headings[section]
        text = self.headings[section] if len(self.headings) == self.columnCount() else heading.text
        parts: dict[int, Any] = {_Role.DisplayRole: text, _Role.ToolTipRole: tip(heading.tip)}
        return self._alignment(section) if role == _Role.TextAlignmentRole else parts.get(role)
