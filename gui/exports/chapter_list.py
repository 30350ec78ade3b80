"""The analyses of a report, to be ticked and put in order."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gui.theme.theme import set_look
from gui.widgets.basics import tip

_ID = Qt.ItemDataRole.UserRole
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_MOVING = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier


class ChapterList(QListWidget):
    """Space ticks one. A drag moves it, and so do the arrow keys with Alt or Ctrl."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Analyses in the report")
        set_look(self, "ticks")
        self._held: int | None = None  # the row in which a drag began
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.itemChanged.connect(self.setCurrentItem)  # Qt does not select one whose box is clicked
        self.itemChanged.connect(self.edited)
        self.model().rowsMoved.connect(self.edited)

    @property
    def _items(self) -> list[QListWidgetItem]:
        return [self.item(at) for at in range(self.count())]

    @property
    def order(self) -> list[str]:
        return [item.data(_ID) for item in self._items]

    @property
    def ticked(self) -> list[str]:
        return [item.data(_ID) for item in self._items if item.checkState() == Qt.CheckState.Checked]

    @property
    def current(self) -> str:
        return str(self.currentItem().data(_ID)) if self.currentRow() >= 0 else ""

    def show_analyses(self, names: Mapping[str, str], ticked: Collection[str], current: str) -> None:
        """`names` are by id, and in order."""
        self.blockSignals(True)
        self.clear()
        for key, name in names.items():
            item = QListWidgetItem(name, self)
            item.setData(_ID, key)
            item.setToolTip(tip(name))
        self.setCurrentRow(list(names).index(current))
        self.blockSignals(False)
        self.tick(ticked)

    def tick(self, keys: Collection[str]) -> None:
        """Those and no others."""
        self.blockSignals(True)
        for item in self._items:
            item.setCheckState(Qt.CheckState.Checked if item.data(_ID) in keys else Qt.CheckState.Unchecked)
        self.blockSignals(False)
        self.edited.emit()

    def move_current(self, step: int) -> None:
        row = self.currentRow()
        if 0 <= row + step < self.count():
            root = self.rootIndex()
            self.model().moveRow(root, row, root, row + step + (step > 0))  # Qt takes the row that it goes before
            self.scrollToItem(self.currentItem())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        row = self.indexAt(event.position().toPoint()).row()
        self._held = row if row >= 0 and event.button() == Qt.MouseButton.LeftButton else None
        if self._held is not None:
            self.setCurrentRow(row)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """The held row follows the pointer."""
        if self._held is None:
            return
        row = self.indexAt(QPoint(0, round(event.position().y()))).row()
        if row >= 0 and row != self.currentRow():
            self.move_current(row - self.currentRow())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        moved = self._held not in (None, self.currentRow())
        self._held = None
        if not moved:  # or a row that was held by its box would be ticked
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & _MOVING and event.key() in _STEPS:
            self.move_current(_STEPS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)
