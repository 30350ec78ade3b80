"""A table as Qt's model of cells. Only the cells in view are ever unpacked."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from engine.tables.cells import stored, written
from engine.tables.notation import Kind, folded
from engine.tables.rounding import rounded
from engine.tables.survey import surveyed
from engine.tables.table import Table
from gui.theme.theme import THEME
from gui.widgets.basics import Index, tip

KINDS: dict[Kind, str] = {"number": "Numbers", "yes_no": "Yes/no", "date": "Dates", "text": "Text"}
_CONVENTIONS = {",": "decimal comma", True: "day first", False: "month first"}
_ONE = {"number": "a number", "date": "a date"}
_EMPTY = "–"
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_Align = Qt.AlignmentFlag
_LEFT = _Align.AlignLeft | _Align.AlignVCenter
_RIGHT = _Align.AlignRight | _Align.AlignVCenter
_SHOWN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class CellsModel(QAbstractTableModel):
    """One that is `editable` ends in an empty row to type in. It changes nothing itself, and emits `typed`."""

    typed = Signal(int, int, str)

    def __init__(self, *, editable: bool) -> None:
        super().__init__()
        self.table = Table()
        self.blamed: tuple[int, int] | None = None  # a cell that an analysis refuses
        self.editable = editable  # a change takes effect with the next table
        self._rows = 0
        self._columns = 0
        self._answers = {
            int(_Role.DisplayRole): lambda row, column: self._shown(row, column) or _EMPTY,
            int(_Role.EditRole): self._text,
            int(_Role.TextAlignmentRole): lambda row, column: self._alignment(column),
            int(_Role.ForegroundRole): self._ink,
            int(_Role.BackgroundRole): self._paper,
            int(_Role.ToolTipRole): lambda row, column: tip(self.reading_of(row, column)),
            int(_Role.AccessibleDescriptionRole): self.reading_of,
        }

    def show_table(self, table: Table) -> None:
        """Rows and columns come and go at the end, so that the selection and the scrolling stay."""
        rows = table.rows + int(self.editable)
        columns = len(table.names)
        if rows < self._rows:
            self.beginRemoveRows(_ROOT, rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()
        if columns < self._columns:
            self.beginRemoveColumns(_ROOT, columns, self._columns - 1)
            self._columns = columns
            self.endRemoveColumns()
        self.table = table
        if columns > self._columns:
            self.beginInsertColumns(_ROOT, self._columns, columns - 1)
            self._columns = columns
            self.endInsertColumns()
        if rows > self._rows:
            self.beginInsertRows(_ROOT, self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        if columns:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _SHOWN | Qt.ItemFlag.ItemIsEditable if self.editable else _SHOWN

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = self._answers.get(role)
        return answer(index.row(), index.column()) if answer and index.row() < self.table.rows else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        if (text := str(value or "").strip()) != (self.data(index, _Role.EditRole) or ""):
            self.typed.emit(index.row(), index.column(), text)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == _Role.DisplayRole:
                return str(self.table.row_number(section)) if section < self.table.rows else "+"
            return _RIGHT if role == _Role.TextAlignmentRole else None
        if section >= len(self.table.names):
            return None
        if role == _Role.DisplayRole:
            return f"{self.table.names[section]}\n{self._kind_in_words(section)}"
        if role == _Role.ToolTipRole:
            return tip(self.table.names[section]) + tip(self._kind_in_words(section))
        return self._alignment(section) if role == _Role.TextAlignmentRole else None

    def heading(self, column: int) -> str:
        """What findings call it, with its unit."""
        if column >= len(self.table.names):
            return ""
        settings = self.table.settings_of(name := self.table.names[column])
        return f"{settings.title or name} ({settings.unit})" if settings.unit else settings.title or name

    def _kind_in_words(self, column: int) -> str:
        if (found := surveyed(self.table.contents[column])) is None:
            return KINDS[self.table.contents[column].likely_kind()]
        convention = found.parsed and _CONVENTIONS.get(found.parsed.convention)
        return f"{KINDS[found.kind]}, {convention}" if convention else KINDS[found.kind]

    def _text(self, row: int, column: int) -> str:
        return self.table.column(column).cell(row)

    def _shown(self, row: int, column: int) -> str:
        contents = self.table.contents[column]
        return rounded(contents.cells[self._place(row)], contents)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.table.contents[column].likely_kind() == "number" else _LEFT

    def _place(self, row: int) -> int:
        return row if self.table.order is None else int(self.table.order[row])

    def is_wrong(self, row: int, column: int) -> bool:
        found = surveyed(self.table.contents[column])
        misfit = found is not None and found.parsed is not None and found.parsed.misfits[self._place(row)]
        return bool(misfit) or self.blamed == (row, column)

    def _is_missing(self, row: int, column: int) -> bool:
        contents = self.table.contents[column]
        if (found := surveyed(contents)) and found.parsed is not None:
            value = found.parsed.values[self._place(row)]
            return bool(value != value) and not self.is_wrong(row, column)
        markers = (
            contents.notation.missing_labels if contents.likely_kind() == "text" else contents.notation.missing_values
        )
        return folded(self._text(row, column)) in markers()

    def _ink(self, row: int, column: int) -> QColor | None:
        if self.is_wrong(row, column):
            return QColor(THEME.colours["alert"])
        return QColor(THEME.colours["disabled"]) if self._is_missing(row, column) else None

    def _paper(self, row: int, column: int) -> QColor | None:
        return QColor(THEME.colours["wrong"]) if self.is_wrong(row, column) else None

    def reading_of(self, row: int, column: int) -> str:
        """What a cell is read as, where that is not plain to see."""
        if not (0 <= row < self.table.rows and 0 <= column < len(self.table.names)):
            return ""
        text = self._text(row, column)
        found = surveyed(self.table.contents[column])
        if found is not None and found.parsed is not None:
            place = self._place(row)
            if found.parsed.misfits[place]:
                return f'"{text[:60]}" does not fit as {_ONE[found.kind]} in this column.'
            if found.parsed.doubtful[place]:
                return f'"{text}" can be read in two ways.'
            if (value := written(stored(found.parsed.values[place]))) not in ("", text):
                return f'"{text}" is read as {value}.'
        if self._shown(row, column) != text:
            return f"In full, it is {text}."
        return f'"{text}" is read as missing.' if text and self._is_missing(row, column) else ""

    def misfits(self) -> np.ndarray:
        """The cells that do not fit their columns, in reading order, each as row × columns + column."""
        table = self.table
        cells = [np.empty(0, np.int64)]
        for place, contents in enumerate(table.contents):
            if (found := surveyed(contents)) is not None and (mask := found.misfits) is not None:
                cells.append(np.flatnonzero(table.column(place).own_rows(mask)) * len(table.names) + place)
        return np.sort(np.concatenate(cells))
