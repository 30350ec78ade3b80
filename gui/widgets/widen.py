"""A button that gives its own pane of the window more of the width, for as long as the button is in sight."""

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from gui.theme.theme import set_look

_SHARE = 0.6  # of the room that it shares with the pane on its right


class WidenButton(QPushButton):
    def __init__(self) -> None:
        super().__init__("Widen")
        self._before: list[int] = []
        self.setAutoDefault(False)
        set_look(self, "quiet")
        self.clicked.connect(lambda: self._narrow() if self._before else self._widen())

    def _pane(self) -> tuple[QSplitter, int]:
        pane: QWidget | None = self
        while pane is not None and not isinstance(splitter := pane.parentWidget(), QSplitter):
            pane = splitter
        assert pane is not None and isinstance(splitter, QSplitter)
        return splitter, splitter.indexOf(pane)

    def _widen(self) -> None:
        splitter, place = self._pane()
        self._before = splitter.sizes()
        sizes = list(self._before)
        shared = sizes[place] + sizes[place + 1]
        neighbour = splitter.widget(place + 1)
        assert neighbour is not None
        most = shared - neighbour.minimumSizeHint().width()
        sizes[place] = max(sizes[place], min(round(_SHARE * shared), most))
        sizes[place + 1] = shared - sizes[place]
        splitter.setSizes(sizes)
        self.setText("Narrow")

    def _narrow(self) -> None:
        self._pane()[0].setSizes(self._before)
        self._before = []
        self.setText("Widen")

    def hideEvent(self, event: QHideEvent) -> None:
        if self._before and not event.spontaneous():
            self._narrow()
