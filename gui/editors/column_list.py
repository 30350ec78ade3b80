"""Chooses several of a table's columns, from a roomy list that shows their types and can be searched."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.inputs.as_labels import AS_LABELS
from engine.tables.notation import Kind, folded
from gui.theme.theme import THEME
from gui.widgets.basics import ENTER_KEYS, line_edit, tip
from gui.widgets.several import SeveralBox, TickList

_TYPES = {"number": "Numbers", "text": "Labels", "yes_no": "Yes or no", "date": "Dates"}
_TYPE = Qt.ItemDataRole.UserRole
_SWITCH = Qt.ItemDataRole.UserRole + 1
_TO_LABELS = AS_LABELS.label
_TO_NUMBERS = "Treat as numbers"
_MARGIN = 8
_WIDTH = 34  # in lines' heights
_MOST_IN_VIEW = 13


class _RowPainter(QStyledItemDelegate):
    """The tick and the name, then the type, and then the way to change it."""

    def __init__(self, rows: "_SearchedList") -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, self._rows.row_height)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        row = self._rows.visualRect(index)
        kind, switch = self._rows.parts(row)
        name = QStyleOptionViewItem(option)
        name.rect = QRect(row.left() + _MARGIN, row.top(), kind.left() - row.left() - 2 * _MARGIN, row.height())
        name.state &= ~(name.state.State_Selected | name.state.State_HasFocus | name.state.State_MouseOver)
        painter.save()
        if index == self._rows.currentIndex():
            painter.fillRect(row, QColor(THEME.colours["chosen"]))
        for place, text, colour in ((kind, index.data(_TYPE), "muted"), (switch, index.data(_SWITCH), "accent")):
            painter.setPen(QColor(THEME.colours[colour]))
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text or "")
        painter.restore()
        super().paint(painter, name, index)


class _SearchedList(TickList):
    """Typing searches. Space ticks a row, and the right arrow switches its type."""

    switched = Signal(int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.switchable = False
        self.search = line_edit("Search the columns", placeholder="Search the columns")
        self.search.setParent(self)
        self.search.textChanged.connect(self.narrow)
        self.setItemDelegate(_RowPainter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(0, self.search_height, 0, 0)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 12

    @property
    def search_height(self) -> int:
        return self.row_height + 2 * _MARGIN

    def parts(self, row: QRect) -> tuple[QRect, QRect]:
        """Where a row shows its type, and the link that switches it."""
        measure = self.fontMetrics().horizontalAdvance
        switch = measure(_TO_NUMBERS) + 2 * _MARGIN if self.switchable else 0
        kind = max(map(measure, _TYPES.values())) + 2 * _MARGIN
        edge = row.right() - switch
        return QRect(edge - kind, row.top(), kind, row.height()), QRect(edge, row.top(), switch, row.height())

    def narrow(self) -> None:
        words = folded(self.search.text()).split()
        shown = [all(word in folded(self.item(at).text()) for word in words) for at in range(self.count())]
        for at, matches in enumerate(shown):
            self.setRowHidden(at, not matches)
        self.setCurrentRow(shown.index(True) if any(shown) else -1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.search.setGeometry(_MARGIN, _MARGIN, self.width() - 2 * _MARGIN, self.row_height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if index.data(_SWITCH) and self.parts(self.visualRect(index))[1].contains(point):
            self.setCurrentIndex(index)
            self.switched.emit(index.row())
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == Qt.Key.Key_Right and self.currentIndex().data(_SWITCH):
            self.switched.emit(self.currentRow())
        elif key in ENTER_KEYS and self.search.text():
            self.toggled.emit(self.currentRow())
            self.search.clear()
        elif key == Qt.Key.Key_Backspace:
            self.search.backspace()
        elif event.text().strip() and event.text().isprintable():
            self.search.insert(event.text())
        else:
            super().keyPressEvent(event)

    def make_ready(self, least_width: int) -> None:
        self.search.clear()
        rows = min(max(self.count(), 1), _MOST_IN_VIEW)
        width = max(least_width, _WIDTH * self.fontMetrics().height())
        self.resize(width, self.search_height + rows * self.row_height + 6)


class ColumnList(SeveralBox):
    """`switched` carries the name of a column of numbers that is to be read the other way."""

    switched = Signal(str)
    ticks: _SearchedList

    def __init__(self, name: str, empty: str = "Choose") -> None:
        super().__init__(name, empty, _SearchedList)
        self.ticks.switched.connect(lambda at: self.switched.emit(self.ticks.item(at).text()))

    def show_columns(self, kinds: Mapping[str, Kind], ticked: Sequence[str], as_labels: Collection[str] | None) -> None:
        """`as_labels` is None where numbers cannot be treated as labels."""
        self.show_ticked(list(kinds), ticked)
        self.ticks.switchable = as_labels is not None and "number" in kinds.values()
        for item in map(self.ticks.item, range(self.ticks.count())):
            kind = kinds.get(item.text())
            switch = ""
            if kind == "number" and as_labels is not None:
                kind, switch = ("text", _TO_NUMBERS) if item.text() in as_labels else (kind, _TO_LABELS)
            item.setData(_TYPE, _TYPES[kind] if kind else "")
            item.setData(_SWITCH, switch)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, item.data(_TYPE))
            item.setToolTip(tip(f"{AS_LABELS.tip} The right arrow key switches too." if switch == _TO_LABELS else ""))
