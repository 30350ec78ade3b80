"""A large button with an icon, a title and two lines under it."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from gui.theme.icons import icon
from gui.theme.theme import set_look
from gui.widgets.basics import column, row, tip
from gui.widgets.elided import ElidedLabel

_ICON = QSize(16, 16)


class TileButton(QPushButton):
    """It takes the width that it is given."""

    def __init__(self, action: Callable[[], object], look: str) -> None:
        super().__init__()
        set_look(self, look)
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: action())
        self._glyph = QIcon()
        self._icon = QWidget()
        self._icon.setFixedSize(_ICON)
        self._title = ElidedLabel("link")
        self._detail = ElidedLabel("small", lines=2)
        heading = row(self._icon, self._title)
        heading.setStretch(1, 1)
        self._layout = column(heading, self._detail, spacing=3, margin=8)
        self.setLayout(self._layout)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def show_tile(self, glyph: str, title: str, detail: str) -> None:
        self._glyph = icon(glyph, "accent")
        self._title.show_text(title)
        self._detail.show_text(detail)
        self.setAccessibleName(title)
        self.setAccessibleDescription(detail)
        self.setToolTip(tip(title) + tip(detail))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            self._glyph.paint(painter, self._icon.geometry())
