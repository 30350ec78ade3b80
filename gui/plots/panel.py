"""One panel of a figure on screen: its axes, marks and text."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem, QGraphicsScene

from engine.figures.axis import Tick
from engine.figures.figure import Panel
from engine.figures.frame import Frame
from engine.figures.labels import Label, place_labels
from engine.figures.marks import Callout, Curve, Handle, HeatMap, Texts
from engine.figures.palette import BACKING_OPACITY
from gui.plots.items import new_item, update_item
from gui.theme.theme import THEME

_TICK = 4
_PAD = 4
_REMEMBERED = 512  # sizes of texts, most of which come again in the next frame
_SMALLEST = 0.72  # of the usual size, for words in tight rows
_ROOMY = 2.6  # lines of text in a row whose name may take two
_WIDEST_NAMES = 0.35  # of a cell, for category names at its left


class _Word(NamedTuple):
    """Text whose `anchor`, as a share of its size from the top left, lies at (x, y)."""

    text: str
    x: float
    y: float
    colour: Any
    anchor: tuple[float, float] = (0.5, 0.5)
    bold: bool = False
    upright: bool = False
    backed: bool = False
    scale: float = 1.0


def _size(metrics: dict[bool, QFontMetricsF], text: str, bold: bool = False) -> tuple[float, float]:
    size = metrics[bold].size(0, text)
    return size.width(), size.height()


class _Lettering(pg.GraphicsObject):
    """Paints axis lines and plain text, which pyqtgraph's own labels would read as HTML."""

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.fonts = {False: font, True: QFont(font)}
        self.fonts[True].setWeight(QFont.Weight.DemiBold)
        self.metrics = {bold: QFontMetricsF(each) for bold, each in self.fonts.items()}
        self.words: list[_Word] = []
        self.lines: list[tuple[float, float, float, float]] = []
        self.leaders: list[tuple[QLineF, str]] = []
        self.bounds = QRectF()
        self.size = lru_cache(_REMEMBERED)(partial(_size, self.metrics))

    def shortened(self, text: str, width: float, bold: bool = False) -> str:
        """It keeps its end, which is often what tells it from the next."""
        if self.size(text, bold)[0] <= width:
            return text
        return self.metrics[bold].elidedText(text, Qt.TextElideMode.ElideMiddle, width)

    def folded(self, text: str, width: float) -> str:
        """On two lines if one would be wider than `width`."""
        if self.size(text)[0] <= width:
            return text
        folds = [f"{text[:at]}\n{text[at + 1 :]}" for at, letter in enumerate(text) if letter == " "]
        narrowest = min(folds, key=lambda fold: self.size(fold)[0], default=text)
        return "\n".join(self.shortened(line, width) for line in narrowest.split("\n"))

    def box(self, word: _Word) -> QRectF:
        """Before it is turned upright or scaled."""
        width, height = self.size(word.text, word.bold)
        return QRectF(word.x - width * word.anchor[0], word.y - height * word.anchor[1], width, height)

    def boundingRect(self) -> QRectF:
        return self.bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(THEME.palette.line))
        for x0, y0, x1, y1 in self.lines:
            painter.drawLine(QPointF(x0, y0), QPointF(x1, y1))
        backing = QColor(THEME.palette.paper)
        backing.setAlphaF(BACKING_OPACITY)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for leader, ink in self.leaders:
            painter.setPen(QPen(QColor(ink), 0.8))
            painter.drawLine(leader)
        for word in self.words:
            painter.save()
            painter.translate(word.x, word.y)
            painter.rotate(-90 if word.upright else 0)
            painter.scale(word.scale, word.scale)
            painter.setFont(self.fonts[word.bold])
            painter.setPen(QColor(word.colour))
            box = self.box(word).translated(-word.x, -word.y)
            if word.backed:
                painter.fillRect(box.adjusted(-2, 0, 2, 0), backing)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, word.text)
            painter.restore()


class PanelItems:
    def __init__(self, scene: QGraphicsScene, font: QFont) -> None:
        self._scene = scene
        self._items: dict[tuple[str, type], Any] = {}
        self._clip = QGraphicsRectItem()
        self._clip.setPen(Qt.PenStyle.NoPen)
        self._clip.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        self._grid = QGraphicsPathItem(self._clip)
        self._grid.setZValue(-1)
        self._lettering = _Lettering(font)
        self._line = self._lettering.size("0")[1]
        self._title = ""  # of the side axis, as its margin has room for it
        scene.addItem(self._clip)
        scene.addItem(self._lettering)

    def remove(self) -> None:
        for item in (*self._items.values(), self._clip, self._lettering):
            self._scene.removeItem(item)

    def _side_ticks(self, panel: Panel, height: float, widest: float) -> list[Tick]:
        ticks = panel.y.ticks(height, lambda _: self._line * (_SMALLEST if panel.y.categories else 1.5))
        roomy = height >= _ROOMY * self._line * abs(panel.y.high - panel.y.low)
        fitted = self._lettering.folded if panel.y.categories and roomy else self._lettering.shortened
        return [(value, fitted(text, widest)) for value, text in ticks]

    def room_below(self, panel: Panel) -> float:
        line = self._line
        return (0 if panel.x.hidden else line + _TICK + 2) + (line + _PAD if panel.x.label else 0) + _PAD

    def margins(self, panel: Panel, cell: QRectF, bottom: float) -> QMarginsF:
        """The room that the axes and title need around the plot, given that its row keeps `bottom` below."""
        line = self._line
        top = line + 2 * _PAD if panel.title else line / 2
        ticks = self._side_ticks(panel, cell.height() - top - bottom, cell.width() * _WIDEST_NAMES)
        left = max((self._lettering.size(text)[0] + _TICK + _PAD for _, text in ticks), default=0)
        self._title = "" if panel.y.hidden else self._lettering.folded(panel.y.label, cell.height() - bottom + _TICK)
        left += self._lettering.size(self._title)[1] + _PAD if self._title else 0
        return QMarginsF(max(left + 1, line), top, line * 1.2, bottom)

    def show(self, panel: Panel, cell: QRectF, area: QRectF) -> None:
        """`area` is the part of `cell` that lies inside the axes."""
        panel = panel.fitted(max(area.width(), 1), lambda text: self._lettering.size(text)[0])
        panel = panel.with_headroom(max(area.height(), 1), self._line)
        self.panel, self.area = panel, area
        self.frame = Frame(panel.x, panel.y, max(area.width(), 1), max(area.height(), 1))
        self._clip.setPos(area.topLeft())
        self._clip.setRect(QRectF(0, 0, area.width(), area.height() + panel.overhang))
        self._show_marks()
        lettering = self._lettering
        lettering.prepareGeometryChange()
        lettering.setPos(area.topLeft())
        lettering.bounds = cell.translated(-area.topLeft())
        lettering.lines = []
        lettering.leaders = []
        labels = list(self._labels())
        lettering.words = [*self._bottom_axis(), *self._side_axis(), *labels]
        if panel.title:
            title = lettering.shortened(panel.title, cell.width() - 2 * _PAD, True)
            middle = min(area.width() / 2, lettering.bounds.right() - _PAD - lettering.size(title, True)[0] / 2)
            lettering.words.append(_Word(title, middle, -_PAD, THEME.palette.ink, (0.5, 1), True))
        lettering.update()
        self._show_grid(labels)

    def _show_grid(self, labels: list[_Word]) -> None:
        """Faint lines lead the eye from the scale across a long series. They break for the labels."""
        path, ink = QPainterPath(), QColor(THEME.palette.line)
        ink.setAlphaF(0.35)
        levels = [y for x0, y, x1, _ in self._lettering.lines if x0 < x1 == 0 and self.panel.x.zooms]
        boxes = sorted(map(self._lettering.box, labels), key=QRectF.left) if levels else []
        for y in (round(level) + 0.5 for level in levels):
            path.moveTo(0, y)
            for box in (box for box in boxes if box.top() < y < box.bottom()):
                path.lineTo(max(box.left() - _PAD, 0), y)
                path.moveTo(box.right() + _PAD, y)
            path.lineTo(self.frame.width, y)
        self._grid.setPen(QPen(ink))
        self._grid.setPath(path)

    def _show_marks(self) -> None:
        marks = {(mark.key, type(mark)): mark for mark in self.panel.marks}
        for key in self._items.keys() - marks.keys():
            self._scene.removeItem(self._items.pop(key))
        for depth, (key, mark) in enumerate(marks.items()):
            if (item := self._items.get(key) or new_item(mark)) is None:
                continue
            if key not in self._items:
                self._items[key] = item
                # A handle on the baseline would be cut in half by the clip.
                item.setParentItem(self._lettering if isinstance(mark, Handle) else self._clip)
            item.setZValue(depth)
            item.setVisible(not isinstance(mark, Handle) or 0 <= float(self.frame.x(mark.x)) <= self.frame.width)
            update_item(item, mark, self.frame)

    def _bottom_axis(self) -> Iterator[_Word]:
        axis, frame, lettering = self.panel.x, self.frame, self._lettering
        if axis.hidden:
            return
        lettering.lines.append((0, frame.height, frame.scale_width, frame.height))
        slot = max(frame.width / max(len(axis.categories), 1) - _PAD, 5 * self._line)
        gap = _PAD if axis.categories else 1.4 * self._line
        for value, full in axis.ticks(frame.width, lambda text: min(lettering.size(text)[0], slot) + gap):
            text, x = lettering.shortened(full, slot), float(frame.x(value))
            half = lettering.size(text)[0] / 2
            lettering.lines.append((x, frame.height, x, frame.height + _TICK))
            inside = min(max(x, lettering.bounds.left() + half), lettering.bounds.right() - half)
            yield _Word(text, inside, frame.height + _TICK + 2, THEME.palette.muted, (0.5, 0))
        below = frame.height + _TICK + 2 + self._line + _PAD
        room = lettering.bounds.adjusted(_PAD, 0, -_PAD, 0)
        title = lettering.shortened(axis.label, room.width())
        half = lettering.size(title)[0] / 2
        middle = min(max(frame.scale_width / 2, room.left() + half), room.right() - half)
        yield _Word(title, middle, below, THEME.palette.muted, (0.5, 0))

    def _side_axis(self) -> Iterator[_Word]:
        axis, frame, lettering = self.panel.y, self.frame, self._lettering
        if axis.hidden:
            return
        lettering.lines.append((0, 0, 0, frame.height))
        ticks = self._side_ticks(self.panel, frame.height, lettering.bounds.width() * _WIDEST_NAMES)
        pitch = abs(float(frame.y(ticks[1][0]) - frame.y(ticks[0][0]))) if len(ticks) > 1 else self._line
        scale = min(max(pitch / self._line, _SMALLEST), 1.0)
        for value, text in ticks:
            y = float(frame.y(value))
            lettering.lines += [(-_TICK, y, 0, y)] if text else []
            yield _Word(text, -_TICK - _PAD, y, THEME.palette.muted, (1, 0.5), scale=scale)
        middle = min(frame.height / 2, frame.height + _TICK - lettering.size(self._title)[0] / 2)
        yield _Word(self._title, lettering.bounds.left(), middle, THEME.palette.muted, (0.5, 0), upright=True)

    def _labels(self) -> Iterator[_Word]:
        frame = self.frame
        for mark in self.panel.marks:
            if isinstance(mark, Texts):
                anchor = (mark.anchor[0], 1 - mark.anchor[1])
                for text, x, y in zip(mark.texts, frame.x(mark.x), frame.y(mark.y), strict=True):
                    if self.panel.x.whole is None or 0 <= x <= frame.width:
                        yield _Word(text, x, y, THEME.palette.lettering(mark), anchor)
            elif isinstance(mark, HeatMap) and len(mark.texts):
                yield from self._cell_texts(mark)
        for label in place_labels(self.panel, frame.width, frame.height, lambda t: self._lettering.size(t, True)):
            mark, x, y, backed, leader = label
            ink = THEME.palette.lettering(mark)
            if leader:
                x0, y0, x1, y1 = leader
                self._lettering.leaders.append((QLineF(x0, frame.height - y0, x1, frame.height - y1), ink))
            if isinstance(mark, Callout):
                yield from self._callout(mark, label)
            else:
                yield _Word(mark.label, x, frame.height - y, ink, bold=isinstance(mark, Curve), backed=backed)

    def _callout(self, mark: Callout, label: Label) -> Iterator[_Word]:
        """Its lines stand flush against its stem, with the first in bold."""
        x, y = float(self.frame.x(mark.x)), float(self.frame.y(mark.y))
        height = self._lettering.size(mark.label, True)[1]
        top = self.frame.height - label.y - height / 2
        self._lettering.lines.append((x, y, x, top if top < y else top + height))
        edge, anchor = (x + _PAD + 2, 0) if label.x > x else (x - _PAD - 2, 1)
        title, _, detail = mark.label.partition("\n")
        yield _Word(title, edge, top, THEME.palette.lettering(mark), (anchor, 0), bold=True, backed=label.backed)
        yield _Word(detail, edge, top + self._line, THEME.palette.muted, (anchor, 0), backed=label.backed)

    def _cell_texts(self, mark: HeatMap) -> Iterator[_Word]:
        frame, palette = self.frame, THEME.palette
        width, height = self._lettering.size(max((text for line in mark.texts for text in line), key=len))
        scale = min(abs(frame.x(1) - frame.x(0)) / (width + 2), abs(frame.y(1) - frame.y(0)) / height, 1.0)
        if scale >= _SMALLEST:
            for (row, column), shade in np.ndenumerate(mark.shades):
                ink = palette.ink_on(mark, shade)
                yield _Word(mark.texts[row][column], float(frame.x(column)), float(frame.y(row)), ink, scale=scale)
