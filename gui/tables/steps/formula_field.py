"""A line for a formula, which completes names and underlines a fault."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit

from engine.tables.steps.typing_aids import Completion, FormulaFault, completions
from engine.tables.table import Table
from gui.theme.theme import THEME
from gui.widgets.completer import Completer, asks_for_completions, types_text
from gui.widgets.fields import is_undo_key
from gui.widgets.text_area import text_units

_WIDEST_POPUP = 520


class FormulaField(QLineEdit):
    """`table` has the columns that it may use."""

    def __init__(self, name: str, table: Table, text: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setAccessibleDescription("Ctrl+Space offers names.")
        self.setAcceptDrops(False)  # a file dropped here is for the window
        self.setCursorPosition(0)
        self.table = table
        self.fault: FormulaFault | None = None
        self._offered: list[Completion] = []
        self._completer = Completer(self, _WIDEST_POPUP)
        self._completer.chosen.connect(self._complete)
        self.textEdited.connect(lambda: self.show_fault(None))

    @property
    def _before_cursor(self) -> str:
        units = self.text().encode("utf-16-le", "surrogatepass")
        return units[: 2 * self.cursorPosition()].decode("utf-16-le", "surrogatepass")

    @property
    def is_offering(self) -> bool:
        return self._completer.is_open

    def show_fault(self, fault: FormulaFault | None) -> None:
        self.fault = fault
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.fault is not None:
            width = self.fontMetrics().horizontalAdvance
            origin = self.cursorRect().center().x() - width(self._before_cursor)
            left = origin + width(self.text()[: self.fault.start])
            right = max(origin + width(self.text()[: self.fault.end]), left + 6)
            bottom = (self.height() + self.fontMetrics().height()) // 2 + 1
            with QPainter(self) as painter:
                painter.setPen(QPen(QColor(THEME.colours["alert"]), 2))
                painter.drawLine(left, bottom, right, bottom)

    def event(self, event: QEvent) -> bool:
        if is_undo_key(event) and not self.isUndoAvailable():  # it is then the document's
            event.ignore()
            return False
        return super().event(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab takes a completion while there is one."""
        return not self.is_offering and super().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._completer.takes(event):
            event.ignore()
        elif asks_for_completions(event):
            self._offer(asked=True)
        else:
            super().keyPressEvent(event)
            if types_text(event) or event.key() == Qt.Key.Key_Backspace:
                self._offer(asked=False)
            elif event.key() != Qt.Key.Key_Shift:
                self._show_offers([])

    def _offer(self, *, asked: bool) -> None:
        """Unasked, it waits for a letter, and stops once a name is whole, so that Enter can end the formula."""
        found = completions(self.text(), len(self._before_cursor), self.table)
        typed = self.text()[found[0].start : found[0].end].casefold() if found else ""
        whole = any(each.text.casefold() == typed for each in found)
        self._show_offers(found if asked or (typed and not whole) else [])

    def _show_offers(self, found: list[Completion]) -> None:
        self._offered = found
        if found:
            self._completer.open([f"{each.label}  ·  {each.meaning}" for each in found], self.cursorRect())
        else:
            self._completer.close()

    def _complete(self, place: int) -> None:
        chosen = self._offered[place]
        start = text_units(self.text()[: chosen.start])
        self.setSelection(start, text_units(self.text()[: chosen.end]) - start)
        self.insert(chosen.text)
