"""A walk through the real window, one part at a time. It changes nothing in the user's work."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QToolButton, QWidget

from gui.learning.strip import Strip
from gui.theme.theme import THEME
from gui.widgets.basics import button, discard

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow

_FOLLOW_MS = 60  # the ring keeps up with scrolling, resizing, and cards that are made anew
_RING = 3
Parts = Callable[[], Sequence[QWidget]]


class _Stop(NamedTuple):
    title: str
    text: str
    parts: Parts


def _stops(window: "MainWindow") -> list[_Stop]:
    """Those that the open analysis has something to show for."""
    cards = window.cards
    pane = window.pane

    def tools(*texts: str) -> Parts:
        return lambda: [each for each in window.commands.toolbar.findChildren(QToolButton) if each.text() in texts]

    stops = [
        _Stop(
            "Say what you believed before",
            "This is the prior. Try changing it: there is no Run button, and Undo takes back any edit.",
            lambda: cards.titled("Before the data"),
        ),
        _Stop(
            "Add what you saw",
            "Type your observations, or take them from a table. The more there are, the less the prior matters.",
            lambda: cards.titled("Observations"),
        ),
        _Stop(
            "Read the finding",
            "Prior and data together give the posterior: what to believe now. Point at a number for its meaning.",
            lambda: [pane.finding_view] if window.workspace.recipe else [],
        ),
        _Stop(
            "Look closer",
            "Each tab answers a further question, such as what to expect next, or whether the prior matters.",
            lambda: [pane.tabs, pane.page] if window.workspace.recipe else [],
        ),
        _Stop(
            "Put it in your report",
            "Copy the figure into a document or a slide, or write a whole report for Word, PDF or the web.",
            tools("Report…", "Copy figure"),
        ),
        _Stop(
            "Now ask your own question",
            "Pick one under New analysis, or import a spreadsheet. Help (F1) explains whichever analysis is open.",
            tools("New analysis", "Import data"),
        ),
    ]
    return [stop for stop in stops if stop.parts()]


class _Ring(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def surround(self, parts: Sequence[QWidget]) -> None:
        area = reduce(QRect.united, map(self._seen, parts), QRect())
        self.setVisible(not area.isEmpty())
        if (around := area.adjusted(-2 * _RING, -_RING, 2 * _RING, _RING)) != self.geometry():
            self.setGeometry(around)
            inside = self.rect().adjusted(2 * _RING, 2 * _RING, -2 * _RING, -2 * _RING)
            self.setMask(QRegion(self.rect()).subtracted(QRegion(inside)))  # or each frame of the plot would repaint it
            self.raise_()

    def _seen(self, part: QWidget) -> QRect:
        """In the window, less what is scrolled out of sight."""
        area = QRect(part.mapTo(self._window, QPoint()), part.size())
        parent = part.parentWidget()
        return area if parent is None or part is self._window else area.intersected(self._seen(parent))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(THEME.colours["data"]), _RING))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(_RING / 2, _RING / 2, -_RING / 2, -_RING / 2), 8, 8)


class Tour(Strip):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._cards = window.cards
        self._stops = _stops(window)
        self._at = 0
        self.ring = _Ring(window)
        self._back = button("Back", lambda: self._go(self._at - 1))
        self._next = button("Next", lambda: self._go(self._at + 1), look="primary")
        self._next.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 10)
        self.lay_out([self._back, self._next, button("Skip the tour", self.finish, look="quiet")])
        self._timer = QTimer(self, interval=_FOLLOW_MS)
        self._timer.timeout.connect(lambda: self.ring.surround(self._stops[self._at].parts()))

    def start(self) -> None:
        self._go(0)
        self._timer.start()

    def _go(self, at: int) -> None:
        if at == len(self._stops):
            self.finish()
            return
        self._at = at
        stop = self._stops[at]
        self.say(f"{at + 1} of {len(self._stops)}: {stop.title}", stop.text)
        self._next.setText("Done" if at + 1 == len(self._stops) else "Next")
        self._next.setAccessibleDescription(f"{stop.title}. {stop.text}")
        if at == 0:
            self._next.setFocus()
        self._back.setEnabled(at > 0)
        for part in filter(self._cards.isAncestorOf, stop.parts()):
            self._cards.ensureVisible(0, part.geometry().center().y(), 0, part.height() // 2 + 2 * _RING)

    def finish(self) -> None:
        self._timer.stop()
        discard(self.ring)
        super().finish()
