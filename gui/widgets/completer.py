"""The list of completions that opens under the cursor of a field."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QWidget

from gui.widgets.basics import ENTER_KEYS

_OWN_KEYS = (*ENTER_KEYS, Qt.Key.Key_Tab, Qt.Key.Key_Escape)
_COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier


def asks_for_completions(event: QKeyEvent) -> bool:
    return event.key() == Qt.Key.Key_Space and bool(event.modifiers() & _COMMANDS)


def types_text(event: QKeyEvent) -> bool:
    return bool(event.text()) and event.text().isprintable()


class Completer(QCompleter):
    """It shows the lines that it is given, unfiltered. `chosen` carries the place of one among them."""

    chosen = Signal(int)

    def __init__(self, field: QWidget, widest: int) -> None:
        super().__init__(field)
        self._widest = widest  # pixels
        self._lines = QStringListModel(self)
        self.setModel(self._lines)
        self.setWidget(field)
        self.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.activated[QModelIndex].connect(self._choose)  # type: ignore[index]

    @property
    def view(self) -> QAbstractItemView:
        popup = self.popup()
        assert popup is not None
        return popup

    @property
    def is_open(self) -> bool:
        return self._lines.rowCount() > 0 and self.view.isVisible()  # Qt makes the view when first asked for it

    def takes(self, event: QKeyEvent) -> bool:
        """Whether the field is to ignore this key, so that the list acts on it."""
        return self.is_open and event.key() in _OWN_KEYS

    def open(self, lines: Sequence[str], cursor: QRect) -> None:
        self._lines.setStringList(list(lines))
        self.view.setAccessibleName("Completions")
        below = cursor.translated(0, 6)
        below.setWidth(min(self.view.sizeHintForColumn(0) + 24, self._widest))
        self.complete(below)
        self.view.setCurrentIndex(self.completionModel().index(0, 0))

    def close(self) -> None:
        if self.is_open:
            self.view.hide()

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(index.row())
