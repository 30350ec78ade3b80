"""The names of the views: the first few as tabs, and the rest under More."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from gui.widgets.basics import button, literal, row

_MOST_TABS = 6


class ViewTabs(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self._shown: list[str] = []
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Views")
        self.bar.currentChanged.connect(self._choose)
        self.bar.tabBarClicked.connect(lambda index: self._choose(index) if index == self.bar.currentIndex() else None)
        self._menu = QMenu(self)
        self.more = button("More", self._offer_more, "chevron-down", "quiet")
        self.setLayout(row(self.bar, self.more, None, spacing=0))

    def _choose(self, index: int) -> None:
        if index >= 0:
            self.chosen.emit(self._shown[index])

    def step(self, by: int) -> None:
        """To a neighbouring view, those under More included."""
        if self.names:
            at = self.names.index(self._shown[self.bar.currentIndex()])
            self.chosen.emit(self.names[(at + by) % len(self.names)])

    def _offer_more(self) -> None:
        self._menu.clear()
        for name in self.names:
            if name not in self._shown:
                self._menu.addAction(literal(name), partial(self.chosen.emit, name))
        self._menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def show_views(self, names: Sequence[str], current: str) -> None:
        """A view from under More takes the last tab while it is showing. More never holds only one."""
        self.names = names
        shown = list(names[: _MOST_TABS - 1] if len(names) == _MOST_TABS + 1 else names[:_MOST_TABS])
        if names and current not in shown:
            shown[-1] = current
        with QSignalBlocker(self.bar):
            if shown != self._shown:
                self._shown = shown
                while self.bar.count():
                    self.bar.removeTab(0)
                for name in shown:
                    self.bar.addTab(literal(name))
            self.bar.setCurrentIndex(shown.index(current) if shown else -1)
        self.more.setVisible(len(names) > _MOST_TABS)
