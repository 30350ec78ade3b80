"""The gallery's cards, in a column for each theme."""

from collections.abc import Sequence
from functools import partial
from string import Template

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QPushButton, QScrollArea, QSizePolicy, QWidget

from engine.contract.topics import Topic
from engine.project.listings import Listing
from engine.project.search import search
from gui.theme.icons import icon
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import ENTER_KEYS, column, holder, label, row, tip
from gui.widgets.elided import ElidedLabel

_GAP = 8
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class _Picture(QWidget):
    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self._listing = listing

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self._listing.thumbnail:
                icon(self._listing.icon, "accent").paint(painter, self.rect())
                return
            series = {f"series{at}": colour for at, colour in enumerate(THEME.palette.series)}
            renderer = QSvgRenderer(Template(self._listing.thumbnail).substitute(THEME.colours | series).encode())
            renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
            renderer.render(painter, QRectF(self.rect()))


class Tile(QPushButton):
    """A `tall` one has a large picture above its words, and any other has a small one beside them."""

    stepped = Signal(int, int)  # by an arrow key: across and down
    focused = Signal()

    def __init__(self, listing: Listing, tall: bool) -> None:
        super().__init__()
        self.listing = listing
        set_look(self, "listing")
        self.setAccessibleName(listing.title)
        self.setAccessibleDescription(listing.about)
        self.setToolTip(tip(", ".join(listing.known_as)))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAutoDefault(False)
        line = self.fontMetrics().height()
        picture = self._picture = _Picture(listing)
        self._narrowest_pictured = 0 if tall else 12 * line
        title = label(listing.title, "strong", wrap=True)
        about = label(listing.about, "small", wrap=True)
        self._found_as = ElidedLabel("link")
        words = column(title, about, self._found_as, spacing=1)
        if tall:
            picture.setFixedHeight(4 * line)
            self.setLayout(column(picture, words, None, spacing=5, margin=10))
        else:
            picture.setFixedSize(round(4.6 * line), 2 * line)
            self.setLayout(row(picture, column(None, words, None, spacing=0), spacing=8, margin=8))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.setMinimumHeight(round(line * (9.8 if tall else 5.6)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """With large text or in a small window, the words need all the width."""
        self._picture.setVisible(self.width() >= self._narrowest_pictured)

    def show_found_as(self, name: str) -> None:
        self._found_as.show_text(name)
        self._found_as.setVisible(bool(name))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason:  # scrolling would take it from under the click
            self.focused.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self.stepped.emit(*_ARROWS[key])
        elif key in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


class Shelf(QWidget):
    """The headings stay in view while the cards scroll. `left` is emitted by a step up from the top of a column."""

    picked = Signal(object)
    left = Signal()

    def __init__(self, listings: Sequence[Listing], tall: bool) -> None:
        super().__init__()
        self.best: Tile | None = None  # of those that the search found
        self._tiles = [Tile(listing, tall) for listing in listings]
        self._columns = [[tile for tile in self._tiles if tile.listing.topic is topic] for topic in Topic]
        self._headings = [label(topic, "group", wrap=True) for topic in Topic]
        headings, cards = row(spacing=_GAP), row(spacing=_GAP)
        for heading, tiles in zip(self._headings, self._columns, strict=True):
            heading.setIndent(2)
            heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            headings.addWidget(heading, 1)
            cards.addWidget(holder(column(*tiles, None, spacing=_GAP)), 1)
        self.area = QScrollArea()
        self.area.setWidget(holder(cards))
        self.area.setWidgetResizable(True)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(headings, self.area, spacing=6))
        for tile in self._tiles:
            tile.clicked.connect(partial(self._pick, tile.listing))
            tile.stepped.connect(partial(self._step, tile))
            tile.focused.connect(partial(self._reveal, tile))

    @property
    def tiles(self) -> list[Tile]:
        """Column by column."""
        return [tile for tiles in self._columns for tile in tiles]

    def show_matches(self, text: str) -> int:
        """Hides the cards that the text does not find, and returns how many are left."""
        matches = search([tile.listing for tile in self._tiles], text)
        found_as = {match.listing.title: match.known_as for match in matches}
        for tile in self._tiles:
            tile.setVisible(tile.listing.title in found_as)
            tile.show_found_as(found_as.get(tile.listing.title, ""))
        for heading, tiles in zip(self._headings, self._columns, strict=True):
            heading.setEnabled(any(not tile.isHidden() for tile in tiles))
        self.best = next((tile for tile in self._tiles if matches and tile.listing is matches[0].listing), None)
        return len(matches)

    def _pick(self, listing: Listing, _: bool = False) -> None:
        self.picked.emit(listing)

    def _reveal(self, tile: Tile) -> None:
        self.area.ensureWidgetVisible(tile, 0, 0)

    def _step(self, start: Tile, across: int, down: int) -> None:
        columns = [shown for tiles in self._columns if (shown := [tile for tile in tiles if not tile.isHidden()])]
        at = next(at for at, tiles in enumerate(columns) if start in tiles)
        place = columns[at].index(start) + down
        if place < 0:
            self.left.emit()
        elif 0 <= at + across < len(columns):
            tiles = columns[at + across]
            tiles[min(place, len(tiles) - 1)].setFocus()
