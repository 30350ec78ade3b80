"""The gallery of questions and examples from which an analysis is started."""

from collections.abc import Sequence
from functools import partial
from string import Template

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QDialog, QGridLayout, QPushButton, QScrollArea, QSizePolicy, QWidget

from engine.project.examples import Listing, examples, question_order, questions, thumbnail
from engine.running.catalogue import analysis_named
from gui.theme.icons import icon
from gui.theme.theme import THEME
from gui.widgets.basics import button, column, holder, label, row
from gui.widgets.segments import Segments

_ACROSS = 3
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -_ACROSS, Qt.Key.Key_Down: _ACROSS}
_TITLES = ("What do you want to know?", "Start from a worked example")


class _Picture(QWidget):
    """An analysis that has no thumbnail shows its icon."""

    def __init__(self, analysis: str) -> None:
        super().__init__()
        self._analysis = analysis
        self._sketch = thumbnail(analysis)
        self.setFixedHeight(round(4.5 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._sketch is None:
                icon(analysis_named(self._analysis).icon, "accent").paint(painter, self.rect().adjusted(0, 9, 0, -9))
                return
            renderer = QSvgRenderer(Template(self._sketch).substitute(THEME.colours).encode())
            renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
            renderer.render(painter, QRectF(self.rect()))


class _Tile(QPushButton):
    stepped = Signal(int)  # by an arrow key, over so many tiles

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.setAccessibleName(listing.title)
        self.setAccessibleDescription(listing.about)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        words = [label(listing.title, "title", wrap=True), label(listing.about, "muted", wrap=True)]
        for each in words:
            each.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(column(_Picture(listing.analysis), None, *words, None, spacing=2, margin=12))
        self.setFixedHeight(round(8 * self.fontMetrics().height()) + 30)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _ARROWS.get(Qt.Key(event.key()))) is not None:
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)


class _Shelf(QScrollArea):
    """Tiles in rows, which the arrow keys move through."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[_Tile] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        for at in range(_ACROSS):
            self._grid.setColumnStretch(at, 1)
        self.setWidget(holder(column(self._grid, None)))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def add(self, listings: Sequence[Listing]) -> None:
        for listing in listings:
            tile = _Tile(listing)
            at = len(self.tiles)
            tile.clicked.connect(partial(self._pick, listing))
            tile.stepped.connect(partial(self._step, at))
            self._grid.addWidget(tile, *divmod(at, _ACROSS))
            if self.tiles:
                QWidget.setTabOrder(self.tiles[-1], tile)
            self.tiles.append(tile)
            tile.show()

    def _pick(self, listing: Listing, _: bool = False) -> None:
        self.picked.emit(listing)

    def _step(self, at: int, step: int) -> None:
        if 0 <= at + step < len(self.tiles):
            self.tiles[at + step].setFocus()
            self.ensureWidgetVisible(self.tiles[at + step], 0, 0)


class Gallery(QDialog):
    """`chosen` carries the new recipe. The rarer questions and the examples are read only when asked for."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, with_examples: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle("New analysis")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        common, self._rarer = question_order()
        self._title = label(look="headline")
        self._pages = Segments(["Questions", "Examples"])
        self._pages.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 26)
        self._pages.chosen.connect(self._turn_to)
        self._questions, self._examples = self._shelves = _Shelf(), _Shelf()
        self._more = button("More questions", self._show_more, "chevron-down")
        actions = row(self._more, None, button("Cancel", self.reject))
        self.setLayout(column(row(self._title, None, self._pages), *self._shelves, actions, spacing=14, margin=18))
        for shelf in self._shelves:
            shelf.picked.connect(self._start)
        self._questions.add(questions(common))
        line = self.fontMetrics().height()
        self.resize(QSize(50 * line, 2 * self._questions.tiles[0].height() + 4 * line + 90))
        self._turn_to(with_examples)

    def _turn_to(self, page: int) -> None:
        if page and not self._examples.tiles:
            self._examples.add(examples())
        self._pages.choose(page)
        self._title.setText(_TITLES[page])
        for at, shelf in enumerate(self._shelves):
            shelf.setVisible(at == page)
        self._more.setVisible(not page and bool(self._rarer))
        self._shelves[page].tiles[0].setFocus()

    def _show_more(self) -> None:
        shelf = self._questions
        first = len(self._questions.tiles)
        shelf.add(questions(self._rarer))
        self._rarer = []
        shelf.tiles[first].setFocus()
        self._more.hide()
        bar = shelf.verticalScrollBar()
        QTimer.singleShot(0, self, lambda: bar.setValue(shelf.tiles[first].y()))  # once the new tiles are laid out

    def _start(self, listing: Listing) -> None:
        self.chosen.emit(listing.open())
        self.accept()
