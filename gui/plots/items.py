"""Turns each kind of mark into a pyqtgraph item, and updates it in place.

Items are given pixels rather than data values. Qt's transforms lose precision on values such as 1e9 ± 0.1, and
dashing a line that runs far outside the view takes seconds.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from engine.figures.bars import bar_edges
from engine.figures.frame import Frame
from engine.figures.marks import Band, Bars, Curve, Handle, HeatMap, Mark, Points, Rule, Segments, Values
from engine.figures.palette import BAND_OPACITY, BAR_OPACITY, dashes, line_width
from gui.theme.theme import THEME

HANDLE_SIZE = 13


def colour(mark: Mark, opacity: float = 1.0) -> QColor:
    made = QColor(THEME.palette.colour(mark))
    made.setAlphaF(mark.opacity * opacity)
    return made


def _pen(mark: Mark, width: float | None = None) -> QPen:
    """Solid if a `width` is given."""
    return _shared_pen(colour(mark).rgba(), width or line_width(mark), () if width else tuple(dashes(mark)))


@lru_cache(maxsize=256)
def _shared_pen(rgba: int, width: float, pattern: tuple[float, ...]) -> QPen:
    """pyqtgraph renders and stores a symbol afresh for each pen or brush object that it has not met."""
    pen: QPen = pg.mkPen(QColor.fromRgba(rgba), width=width)
    pen.setCosmetic(width <= 1)  # a cosmetic width is in the screen's own pixels: quick to draw, but halved at 200%
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if pattern:
        pen.setDashPattern(list(pattern))
    return pen


@lru_cache(maxsize=256)
def _ring(rgba: int, pixel_ratio: float) -> QPen:
    """The pen of a symbol has to be cosmetic."""
    pen: QPen = pg.mkPen(QColor.fromRgba(rgba), width=1.6 * pixel_ratio)
    return pen


@lru_cache(maxsize=256)
def _shared_brush(rgba: int) -> QBrush:
    return QBrush(QColor.fromRgba(rgba))


def new_item(mark: Mark) -> Any:
    """None for marks that are only text."""
    match mark:
        case Curve() | Segments() | Rule():
            return pg.PlotCurveItem()
        case Band() | Bars():
            item = QGraphicsPathItem()
            item.setPen(Qt.PenStyle.NoPen)
            return item
        case Points() | Handle():
            return pg.ScatterPlotItem(antialias=True)
        case HeatMap():
            return pg.ImageItem(axisOrder="row-major")
    return None


def update_item(item: Any, mark: Mark, frame: Frame) -> None:
    match mark:
        case Curve():
            pen = _pen(mark, 1 if mark.thin else None)
            item.setData(frame.x(mark.x), frame.y(mark.y), pen=pen, antialias=not mark.thin, connect="finite")
        case Segments():
            x, y = frame.x(np.column_stack([mark.x0, mark.x1])), frame.y(np.column_stack([mark.y0, mark.y1]))
            item.setData(x.ravel(), y.ravel(), pen=_pen(mark, mark.width), antialias=len(x) < 200, connect="pairs")
        case Rule():
            at = [mark.position] * 2
            x, y = (frame.x(at), [0, frame.height]) if mark.vertical else ([0, frame.width], frame.y(at))
            item.setData(np.asarray(x), np.asarray(y), pen=_pen(mark), antialias=True)
        case Band():
            x, y = np.concatenate([mark.x, mark.x[::-1]]), np.concatenate([mark.high, mark.low[::-1]])
            item.setPath(pg.arrayToQPath(frame.x(x), frame.y(y), connect="all"))
            item.setBrush(colour(mark, BAND_OPACITY))
        case Bars():
            item.setPath(_bars(mark, frame))
            item.setBrush(colour(mark, BAR_OPACITY))
        case Points():
            _show_points(item, mark, frame, mark.x, mark.y, mark.size, mark.hollow)
        case Handle():
            _show_points(item, mark, frame, np.array([mark.x]), np.array([mark.y]), HANDLE_SIZE, True)
        case HeatMap():
            rows, columns = mark.shades.shape
            item.setImage(_shaded(mark), levels=(0, 255))
            left, top = float(frame.x(-0.5)), float(frame.y(-0.5))
            item.setRect(QRectF(left, top, frame.x(columns - 0.5) - left, frame.y(rows - 0.5) - top))


def _bars(mark: Bars, frame: Frame) -> QPainterPath:
    firsts, lasts, base, tips = bar_edges(mark, frame, snapped=True)
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for side, thickness, tip in zip(firsts.tolist(), (lasts - firsts).tolist(), tips.tolist(), strict=True):
        box = (base, side, tip - base, thickness) if mark.horizontal else (side, base, thickness, tip - base)
        path.addRect(QRectF(*box).normalized())
    return path


def _show_points(item: Any, mark: Mark, frame: Frame, x: Values, y: Values, size: float, hollow: bool) -> None:
    pen = _ring(colour(mark).rgba(), item.getViewWidget().devicePixelRatioF()) if hollow else None
    fill = QColor(THEME.palette.paper) if hollow else colour(mark)
    x, y = frame.x(x), frame.y(y)
    shown = x.tobytes(), y.tobytes(), size, pen, fill.rgba()
    if shown != getattr(item, "shown", None):  # a long series stays put while a line is dragged over it
        item.shown = shown
        item.setData(x, y, size=size, pen=pen, brush=_shared_brush(fill.rgba()))


def _shaded(mark: HeatMap) -> Any:
    paper, full = (np.array(each.toTuple()) for each in (QColor(THEME.palette.paper), colour(mark)))
    return (paper + np.nan_to_num(mark.shades)[..., None] * (full - paper)).astype(np.uint8)
