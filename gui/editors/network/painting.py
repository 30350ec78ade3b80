"""Paints a diagram on screen, and finds what lies under a point."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF

from engine.figures.arrows import Arrow
from engine.figures.diagram import ARROW_WIDTH, TEXT_SIZE, NodeCard, Shape, Words, drawn
from engine.figures.rect import Rect
from gui.theme.theme import THEME

DETAILED = 0.45  # below this zoom, a card shows only its name and bars
_NAMED = 0.2  # and below this, only its bars
_LARGE_NAME = 20
_SIDES = {0: Qt.AlignmentFlag.AlignLeft, 0.5: Qt.AlignmentFlag.AlignHCenter, 1: Qt.AlignmentFlag.AlignRight}
_FLAGS = {share: int(side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip) for share, side in _SIDES.items()}

_colour = lru_cache(maxsize=128)(QColor)


class PaintedArrow(NamedTuple):
    """An arrow, ready to paint."""

    arrow: Arrow
    path: QPainterPath
    head: QPolygonF
    bounds: QRectF

    @classmethod
    def of(cls, arrow: Arrow) -> "PaintedArrow":
        points = [QPointF(*point) for point in arrow.path]
        path = QPainterPath(points[0])
        for start in range(1, len(points), 3):
            path.cubicTo(points[start], points[start + 1], points[start + 2])
        head = QPolygonF([QPointF(*point) for point in arrow.head])
        return cls(arrow, path, head, path.controlPointRect().adjusted(-12, -12, 12, 12))

    def is_near(self, point: QPointF, reach: float) -> bool:
        if not self.bounds.contains(point):
            return False
        stroker = QPainterPathStroker()
        stroker.setWidth(2 * reach)
        return stroker.createStroke(self.path).contains(point)


def paint_lines(painter: QPainter, lines: Sequence[PaintedArrow], colour: str, zoom: float, weight: float = 1) -> None:
    """A pen of one pixel is several times as quick as any other."""
    pen = QPen(_colour(colour), weight * ARROW_WIDTH)
    if pen.widthF() * zoom < 1:
        pen.setWidthF(0)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for line in lines:
        painter.drawPath(line.path)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_colour(colour))
    for line in lines if zoom >= _NAMED else ():
        painter.drawPolygon(line.head)


def paint_ring(painter: QPainter, rect: Rect, radius: float, colour: str, pixels: float) -> None:
    pen = QPen(_colour(colour), pixels)
    pen.setCosmetic(True)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(*rect), radius, radius)


class CardPainter:
    def __init__(self, font: QFont, dots_an_inch: float) -> None:
        self._fonts = {}
        for style, (size, bold) in {"plain": (TEXT_SIZE, 0), "bold": (TEXT_SIZE, 1), "large": (_LARGE_NAME, 0)}.items():
            self._fonts[style] = made = QFont(font)
            made.setPointSizeF(size * 72 / dots_an_inch)
            made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
            made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it scales evenly
        metrics = {style: QFontMetricsF(each) for style, each in self._fonts.items()}

        @lru_cache(maxsize=4096)
        def fitted(text: str, width: float, style: str) -> str:
            return metrics[style].elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, width)

        self._fitted = fitted

    def paint(self, painter: QPainter, card: NodeCard, zoom: float) -> None:
        detailed = zoom >= DETAILED
        for part in drawn(card, THEME.palette, words=detailed):
            if isinstance(part, Words):
                self._write(painter, part, "bold" if part.bold else "plain")
            elif part.edge or (detailed and part.radius):
                self._outline(painter, part)
            else:
                painter.fillRect(QRectF(*part.rect), _colour(part.fill))
        if _NAMED <= zoom < DETAILED:
            self._write(painter, Words(card.title.grown(-7, 0), card.name, THEME.palette.ink), "large")

    def _outline(self, painter: QPainter, shape: Shape) -> None:
        if shape.edge:
            painter.setPen(QPen(_colour(shape.edge), 0))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_colour(shape.fill))
        painter.drawRoundedRect(QRectF(*shape.rect), shape.radius, shape.radius)

    def _write(self, painter: QPainter, words: Words, style: str) -> None:
        painter.setFont(self._fonts[style])
        painter.setPen(_colour(words.colour))
        painter.drawText(QRectF(*words.rect), _FLAGS[words.align], self._fitted(words.text, words.rect.width, style))
