"""A row of buttons of which one is chosen."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from gui.theme.theme import set_look
from gui.widgets.basics import literal, row


class SegmentedControl(QWidget):
    chosen = Signal(int)

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(self.chosen)
        for index, title in enumerate(titles):
            segment = QPushButton(literal(title))
            segment.setCheckable(True)
            set_look(segment, "segment")
            self._group.addButton(segment, index)
        self.setLayout(row(*self._group.buttons(), spacing=4))
        self.choose(0)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def choose(self, index: int) -> None:
        self._group.button(index).setChecked(True)
