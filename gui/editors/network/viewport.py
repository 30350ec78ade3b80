"""The part of a diagram that is in view."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QRectF, QSize

from engine.figures.rect import Point, Rect
from gui.theme.theme import THEME

READABLE = 0.8  # the zoom at which a node is shown if it was too small to read
_LEAST_ZOOM = 0.01
_MOST_ZOOM = 2.5
_MARGIN = 34  # around something that is brought into view


@dataclass
class Viewport:
    """The diagram's origin lies at (x, y) on screen. It `follows` the whole diagram until the user moves it."""

    zoom: float = 1.0
    x: float = 0.0
    y: float = 0.0
    follows: bool = True

    def at(self, point: QPointF) -> Point:
        return (point.x() - self.x) / self.zoom, (point.y() - self.y) / self.zoom

    def on_screen(self, rect: Rect) -> QRect:
        left, top, width, height = (self.zoom * each for each in rect)
        return QRectF(self.x + left, self.y + top, width, height).toAlignedRect()

    def fit(self, bounds: Rect, size: QSize) -> None:
        fitting = min(size.width() / bounds.width, size.height() / bounds.height)
        self.zoom = max(min(fitting, THEME.zoom / 100), _LEAST_ZOOM)
        self.centre(bounds, size)
        self.follows = True

    def centre(self, rect: Rect, size: QSize) -> None:
        self.x = round(size.width() / 2 - self.zoom * rect.middle[0])
        self.y = round(size.height() / 2 - self.zoom * rect.middle[1])
        self.follows = False

    def pan(self, across: float, down: float) -> None:
        self.x += across
        self.y += down
        self.follows = False

    def scale(self, factor: float, about: QPointF) -> None:
        x, y = self.at(about)
        self.zoom = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        self.pan(about.x() - self.zoom * x - self.x, about.y() - self.zoom * y - self.y)

    def reveal(self, rect: Rect, size: QSize) -> None:
        """Moves no further than it must."""
        shown = self.on_screen(rect)
        if not QRect(0, 0, size.width(), size.height()).contains(shown):
            across = max(_MARGIN - shown.left(), min(size.width() - _MARGIN - shown.right(), 0))
            self.pan(across, max(_MARGIN - shown.top(), min(size.height() - _MARGIN - shown.bottom(), 0)))
