"""The gallery of questions and examples from which an analysis is started."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStackedLayout, QWidget

from engine.project.listings import Listing, examples, questions
from gui.theme.icons import icon
from gui.widgets.basics import ENTER_KEYS, button, column, label, line_edit, row
from gui.widgets.dialog import Dialog
from gui.widgets.elided import ElidedLabel
from gui.widgets.segments import SegmentedControl
from gui.widgets.tab_order import order_tabs, tab_stops
from gui.window.shelf import Shelf

_TITLES = ("What do you want to know?", "Start from a worked example")
_NOTHING_FOUND = "Nothing goes by that name. Try another word, or empty the search to see them all."
_SIZE = QSize(81, 41)  # in lines of text
_SHARE_OF_WINDOW = 0.95


class Gallery(Dialog):
    """`chosen` carries the new recipe. The examples are read only when asked for."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, with_examples: bool = False) -> None:
        super().__init__(parent, "New analysis")
        line = self.fontMetrics().height()
        self._title = ElidedLabel("headline")
        self._search = line_edit("Search", placeholder="Search: t-test, ANOVA, forecast, NPS…")
        self._search.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self._search.setMinimumWidth(min(21 * line, parent.width() // 4))
        self._search.textChanged.connect(self._show_matches)
        self._pages = SegmentedControl(["Questions", "Examples"])
        self._pages.setMinimumWidth(11 * line)
        self._pages.chosen.connect(self._turn_to)
        self._shelves: dict[int, Shelf] = {}
        self._stack = QStackedLayout()
        self._hint = label(look="muted", wrap=True)
        self._cancel = button("Cancel", self.reject)
        top = row(self._title, self._search, self._pages, spacing=12)
        foot = row(self._hint, self._cancel)
        for each in (top, foot):
            each.setStretch(0, 1)
        layout = column(top, self._stack, foot, spacing=12, margin=18)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize((_SIZE * line).boundedTo(parent.size() * _SHARE_OF_WINDOW))
        self._turn_to(int(with_examples))

    @property
    def _shelf(self) -> Shelf:
        return self._shelves[self._pages.index]

    def _turn_to(self, page: int) -> None:
        self._pages.choose(page)
        self._title.show_text(_TITLES[page])
        if page not in self._shelves:
            self._shelves[page] = Shelf(examples() if page else questions(), tall=bool(page))
            self._shelf.picked.connect(self._start)
            self._shelf.left.connect(self._search.setFocus)
            self._stack.addWidget(self._shelf)
        self._stack.setCurrentWidget(self._shelf)
        self._show_matches()
        self._search.setFocus()

    def _show_matches(self) -> None:
        text = self._search.text()
        found = self._shelf.show_matches(text)
        for tile in self._shelf.tiles:
            tile.setDefault(tile is self._shelf.best and bool(text))
        if not found:
            self._hint.setText(_NOTHING_FOUND)
        elif text and self._shelf.best:
            self._hint.setText(f"{found} found. Enter opens: {self._shelf.best.listing.title}")
        else:
            self._hint.setText("")

    def focusNextPrevChild(self, forward: bool) -> bool:
        """The cards come and go."""
        order_tabs([self._search, *tab_stops(self._pages), *self._shelf.tiles, self._cancel])
        return super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Takes the keys that the focus had no use for: typing always goes to the search."""
        key, best = event.key(), self._shelf.best
        searching = self._search.hasFocus()
        entered = key in ENTER_KEYS
        if searching and best and key == Qt.Key.Key_Down:
            best.setFocus()
        elif searching and best and entered:
            best.click()
        elif entered and self._cancel.hasFocus():
            self.reject()
        elif not searching and (key == Qt.Key.Key_Backspace or (event.text() and event.text().isprintable())):
            self._search.setFocus()
            self._search.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _start(self, listing: Listing) -> None:
        self.chosen.emit(listing.open())
        self.accept()
