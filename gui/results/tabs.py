"""The names of the views: the first few as tabs, and the rest under More."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from gui.widgets.basics import button, literal, row

_MOST_TABS = 6
_PADDING = 28  # pixels beside the name of a tab


class ViewTabs(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self._current = ""
        self._shown: list[str] = []
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Views")
        self.bar.currentChanged.connect(self._choose)
        self.bar.tabBarClicked.connect(lambda index: self._choose(index) if index == self.bar.currentIndex() else None)
        self._menu = QMenu(self)
        self.more = button("More", self._offer_more, "chevron-down", "quiet")
        self.setLayout(row(self.bar, self.more, None, spacing=0))
        self.setMinimumWidth(1)  # tabs that have no room go under More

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

    def _first(self, count: int) -> list[str]:
        """A view from under More takes the last tab while it is showing."""
        shown = list(self.names[:count])
        if shown and self._current not in shown:
            shown[-1] = self._current
        return shown

    def _fits(self, shown: Sequence[str]) -> bool:
        needed = sum(self.fontMetrics().horizontalAdvance(name) + _PADDING for name in shown)
        if len(shown) < len(self.names):
            needed += self.more.sizeHint().width()
        return needed <= self.width()

    def _in_sight(self) -> list[str]:
        """As many as fit, except that More never holds only one."""
        total = len(self.names)
        counts = (count for count in range(min(total, _MOST_TABS), 0, -1) if count != total - 1)
        return next(filter(self._fits, map(self._first, counts)), self._first(1 if total > 2 else total))

    def show_views(self, names: Sequence[str], current: str) -> None:
        self.names = names
        self._current = current
        shown = self._in_sight()
        with QSignalBlocker(self.bar):
            if shown != self._shown:
                self._shown = shown
                while self.bar.count():
                    self.bar.removeTab(0)
                for name in shown:
                    self.bar.addTab(literal(name))
            self.bar.setCurrentIndex(shown.index(current) if shown else -1)
        self.more.setVisible(len(names) > len(shown))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_views(self.names, self._current)
