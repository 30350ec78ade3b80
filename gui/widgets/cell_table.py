"""A small spreadsheet whose cells report every keystroke. It may end in an empty row, for the next entry."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QObject,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.inputs.grid import GridColumn
from engine.tables.formulas import defused
from engine.wording.dates import spelt_date
from engine.wording.numbers import MINUS
from gui.theme.theme import THEME
from gui.widgets.basics import ENTER_KEYS, Index, tip
from gui.widgets.fields import DateField, NumberField, TextField
from gui.widgets.typing_table import TypingTable

_Role, _Key, _Hint = Qt.ItemDataRole, Qt.Key, QAbstractItemDelegate.EndEditHint
_ROOT = QModelIndex()
_MOST_ROWS = 9  # in view; the rest scroll
_MEASURED = 30  # rows, for the width of a column


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[GridColumn] = ()
        self.rows, self.prompt = 1, ""
        self.value: Callable[[int, int], Any] = lambda row, column: None
        self.growing = True  # the last row is the empty one
        self.typed_columns: range | None = None  # the others only show something
        self.is_implied: Callable[[int, int], bool] = lambda row, column: False  # worked out, and not typed
        self.wrong: tuple[int | None, int | None] = (None, None)

    def reshape(self, columns: Sequence[GridColumn], rows: int) -> None:
        """Rows come and go at the end, so that the cell being typed in stays open."""
        if len(columns) != len(self.columns):
            self.beginResetModel()
            self.columns, self.rows = columns, rows
            self.endResetModel()
        elif rows > self.rows:
            self.beginInsertRows(_ROOT, self.rows, rows - 1)
            self.rows = rows
            self.endInsertRows()
        elif rows < self.rows:
            self.beginRemoveRows(_ROOT, rows, self.rows - 1)
            self.rows = rows
            self.endRemoveRows()
        self.columns = columns
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        typed = self.typed_columns is None or index.column() in self.typed_columns
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if typed else super().flags(index)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.columns[column].unit else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def text(self, row: int, column: int) -> str:
        value, unit = self.value(row, column), self.columns[column].unit
        return unit.exact(value, 15 if unit.whole else 9) if unit and isinstance(value, int | float) else value or ""

    def shown(self, row: int, column: int) -> str:
        """A copy takes `text` instead, whose dates a spreadsheet reads in any language."""
        text = self.text(row, column)
        return spelt_date(text) if self.columns[column].dated else text

    def is_wrong(self, row: int, column: int) -> bool:
        return row < self.rows - self.growing and self.wrong in ((row, column), (row, None), (None, column))

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        last = self.growing and row == self.rows - 1
        if role == _Role.DisplayRole:
            return self.prompt if last and column == 0 else self.shown(row, column)
        if role in (_Role.ForegroundRole, _Role.BackgroundRole) and self.is_wrong(row, column):
            return QColor(THEME.colours["alert" if role == _Role.ForegroundRole else "wrong"])
        if role == _Role.ForegroundRole and (last or self.is_implied(row, column)):
            return QColor(THEME.colours["muted"])
        return self._alignment(column) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        parts: dict[int, Any] = {_Role.DisplayRole: column.label, _Role.ToolTipRole: tip(column.tip or column.label)}
        return self._alignment(section) if role == _Role.TextAlignmentRole else parts.get(role)


class _Typist(QStyledItemDelegate):
    typed = Signal(object, object)

    def __init__(self, cells: _Cells, parent: QWidget) -> None:
        super().__init__(parent)
        self._cells, self._typing = cells, False
        self.before: tuple[Any, Any] | None = None  # what the open cell held, and the gesture that changed it

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        place, column = (index.row(), index.column()), self._cells.columns[index.column()]
        name, held = f"{column.label}, row {place[0] + 1}", self._cells.value(*place)
        text_field = DateField if column.dated else TextField
        field = NumberField(name, column.unit) if column.unit else text_field(name)
        field.setParent(parent)
        self.before = None

        def report(value: Any, gesture: object) -> None:
            field.setFixedWidth(width)
            self.before = {place: held}, gesture
            self._typing = True
            self.typed.emit({place: value}, gesture)
            self._typing = False

        width = option.rect.width()
        field.edited.connect(report)
        return field

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Qt would close the cell some time after Enter, and keys that came before then would go into it."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in ENTER_KEYS:
            self.closeEditor.emit(editor, _Hint.SubmitModelCache)
            return True
        return super().eventFilter(editor, event)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setFixedWidth(option.rect.width())
        editor.setGeometry(option.rect)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, TextField)
        if not self._typing:  # half a number, such as "1,2", may be read back as another
            width = editor.width()
            editor.show_value(self._cells.value(index.row(), index.column()))
            editor.setFixedWidth(width)  # a number field would fit itself to its text

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Each keystroke has been reported already."""


class CellTable(TypingTable):
    """`typed` carries the new values by row and column, and the gesture. `pasted` carries a place and the text."""

    typed = Signal(object, object)
    pasted = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells()
        self._typist = _Typist(self.cells, self)
        self._typist.typed.connect(self.typed)
        self.setModel(self.cells)
        self.setItemDelegate(self._typist)
        triggers = QTableView.EditTrigger
        self.setEditTriggers(triggers.AnyKeyPressed | triggers.EditKeyPressed | triggers.DoubleClicked)
        self.setTabKeyNavigation(False)  # Tab leaves the table, except while typing in a cell
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setStyleSheet("QHeaderView::section { padding: 4px 5px; } QTableView::item { padding: 0 2px; }")

    def show_cells(
        self, columns: Sequence[GridColumn], rows: int, value: Callable[[int, int], Any], growing: bool = True
    ) -> None:
        self.cells.value = value
        self.cells.growing = growing
        self.cells.reshape(columns, rows + growing)
        if (field := self.indexWidget(self.currentIndex())) is not None:
            self._typist.setEditorData(field, self.currentIndex())
        else:
            self._spread_columns()
        self._fit_height()
        self.viewport().update()

    def show_wrong(self, row: int | None, column: int | None) -> None:
        self.cells.wrong = row, column
        if row is not None and not self.isAncestorOf(QApplication.focusWidget() or self):
            self.scrollTo(self.cells.index(row, column or 0))
        self.viewport().update()

    def _spread_columns(self) -> None:
        """Text columns take up what room is over, and give a little when it is short. Beyond that the table scrolls."""
        columns, metrics = self.cells.columns, self.fontMetrics()
        digit, widths = metrics.horizontalAdvance("0"), []
        for at, column in enumerate(columns):
            texts = [column.label, *(self.cells.shown(row, at) for row in range(min(self.cells.rows, _MEASURED)))]
            if at == 0:
                texts.append(self.cells.prompt)
            widths.append(
                min(max(*map(metrics.horizontalAdvance, texts), 3 * digit) + 14, (22 if column.dated else 16) * digit)
            )
        spare = self.viewport().width() - sum(widths)
        giving = [at for at, column in enumerate(columns) if spare > 0 or not (column.unit or column.dated)]
        for at, width in enumerate(widths):
            fitted = width + spare // len(giving) if at in giving else width
            self.horizontalHeader().resizeSection(at, max(fitted, min(width, 10 * digit)))

    def _fit_height(self) -> None:
        rows = min(self.cells.rows, _MOST_ROWS) * self.verticalHeader().defaultSectionSize()
        scrolls = self.horizontalHeader().length() > self.viewport().width()
        bar = self.horizontalScrollBar().sizeHint().height() if scrolls else 0
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + bar + 2)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Whoever tabs in can type at once."""
        super().focusInEvent(event)
        typed, current = self.cells.typed_columns, self.currentIndex()
        tabbed = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if tabbed and typed and current.column() not in typed:
            self.setCurrentIndex(self.cells.index(max(current.row(), 0), typed.start))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._spread_columns()
            self._fit_height()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down, and Escape puts back what the cell held."""
        super().closeEditor(editor, hint)
        if hint == _Hint.RevertModelCache and self._typist.before:
            self.typed.emit(*self._typist.before)
        elif hint == _Hint.SubmitModelCache:
            self.setCurrentIndex(self.moveCursor(QTableView.CursorAction.MoveDown, Qt.KeyboardModifier.NoModifier))
        self._spread_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen, current = self.selectedIndexes(), self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Paste):
            corner = min(((each.row(), each.column()) for each in chosen), default=(0, 0))
            self.pasted.emit(corner, QApplication.clipboard().text())
        elif event.matches(QKeySequence.StandardKey.Copy):
            rows, columns = sorted({each.row() for each in chosen}), sorted({each.column() for each in chosen})
            lines = ("\t".join(defused(self.cells.text(row, column)) for column in columns) for row in rows)
            QApplication.clipboard().setText("\n".join(lines).replace(MINUS, "-"))
        elif event.key() in (_Key.Key_Delete, _Key.Key_Backspace) and chosen:
            self.typed.emit({(each.row(), each.column()): None for each in chosen}, None)
        elif event.key() in ENTER_KEYS and self.indexWidget(current) is None:
            if current.flags() & Qt.ItemFlag.ItemIsEditable:
                self.edit(current)
        else:
            super().keyPressEvent(event)
