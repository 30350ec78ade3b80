"""A box from which several choices can be ticked."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from gui.widgets.basics import ENTER_KEYS, tip
from gui.widgets.fields import ChoiceBox

_MOST_IN_VIEW = 14


class TickList(QListWidget):
    toggled = Signal(int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setAccessibleName(f"Choices for {parent.accessibleName()}")
        self.itemPressed.connect(lambda item: self.toggled.emit(self.row(item)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggled.emit(self.currentRow())
        elif event.key() in (*ENTER_KEYS, Qt.Key.Key_Escape):
            self.hide()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:  # outside the list, as its viewport gets those within
            self.hide()
        return super().event(event)

    def make_ready(self, least_width: int) -> None:
        """Just before it is shown."""
        rows = min(max(self.count(), 1), _MOST_IN_VIEW)
        width = max(least_width, min(self.sizeHintForColumn(0) + 24, 400))
        self.resize(width, rows * max(self.sizeHintForRow(0), 16) + 6)


class SeveralBox(ChoiceBox):
    """`chosen` carries the list of ticked choices. Its list stays open while they are ticked."""

    def __init__(self, name: str, empty: str = "Choose", listing: type[TickList] = TickList) -> None:
        super().__init__(name, narrow=True)
        self._empty = empty
        self._offered: list[str] = []
        self._ticked: list[str] = []
        self.ticks = listing(self)
        self.ticks.toggled.connect(self._toggle)

    def show_ticked(self, choices: Sequence[str], ticked: Sequence[str]) -> None:
        """One that is ticked but not among the choices is listed too, so that it can be unticked."""
        offered = list(dict.fromkeys([*choices, *ticked]))
        if offered != self._offered:
            self._offered = offered
            self.ticks.clear()
            for choice in offered:
                QListWidgetItem(choice, self.ticks).setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        self._ticked = list(ticked)
        for index, choice in enumerate(offered):
            self.ticks.item(index).setCheckState(Qt.CheckState.Checked if choice in ticked else Qt.CheckState.Unchecked)
        self.show_choices({None: ", ".join(ticked) or self._empty}, None)
        self.setToolTip(tip(", ".join(ticked)))

    def _toggle(self, index: int) -> None:
        if index >= 0:
            ticked = set(self._ticked) ^ {self._offered[index]}
            self.chosen.emit([choice for choice in self._offered if choice in ticked])

    def showPopup(self) -> None:
        ticks = self.ticks
        ticks.make_ready(self.width())
        corner, room = self.mapToGlobal(self.rect().bottomLeft()), self.screen().availableGeometry()
        ticks.move(min(corner.x(), room.right() - ticks.width()), min(corner.y(), room.bottom() - ticks.height()))
        ticks.setCurrentRow(0)
        ticks.show()
        ticks.setFocus()
