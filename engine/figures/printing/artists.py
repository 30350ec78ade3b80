"""Turns each kind of mark into a matplotlib artist. They are given points on the page, not data values."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Bbox, Transform, TransformedBbox

from engine.figures.bars import bar_edges
from engine.figures.diagram import Diagram
from engine.figures.marks import Band, Bars, Curve, HeatMap, Mark, Points, Rule, Segments, Values
from engine.figures.palette import BAND_OPACITY, BAR_OPACITY, Palette, dashes, line_width
from engine.figures.printing.diagrams import PrintedDiagram
from engine.figures.printing.lettering import Plot

_MOST_TILES = 2500  # a finer heat map is a smooth surface, which an image holds better than shapes do


class Painter:
    """Draws the marks of one plot. `page` maps points from the top left corner to the canvas."""

    def __init__(self, plot: Plot, palette: Palette, page: Transform) -> None:
        self._plot, self._palette, self._page = plot, palette, page

    def _x(self, values: Any) -> Any:
        return self._plot.area.left + self._plot.frame.x(values)

    def _y(self, values: Any) -> Any:
        return self._plot.area.top + self._plot.frame.y(values)

    def _colour(self, mark: Mark, opacity: float = 1.0) -> tuple[float, float, float, float]:
        return to_rgba(self._palette.colour(mark), mark.opacity * opacity)

    def artist(self, mark: Mark) -> Artist | None:
        """None for marks that are only text."""
        area = self._plot.area
        match mark:
            case Curve():
                return self._line(mark, self._x(mark.x), self._y(mark.y), mark.thin)
            case Rule() if mark.vertical:
                return self._line(mark, self._x([mark.position] * 2), [area.bottom, area.top])
            case Rule():
                return self._line(mark, [area.left, area.right], self._y([mark.position] * 2))
            case Segments():
                x, y = self._x(np.column_stack([mark.x0, mark.x1])), self._y(np.column_stack([mark.y0, mark.y1]))
                ends, width = list(np.stack([x, y], axis=-1)), mark.width * self._plot.pixel
                return LineCollection(ends, colors=[self._colour(mark)], linewidths=width, transform=self._page)
            case Band():
                x, y = np.concatenate([mark.x, mark.x[::-1]]), np.concatenate([mark.high, mark.low[::-1]])
                outline = np.column_stack([self._x(x), self._y(y)])
                return self._shapes([outline[np.isfinite(outline).all(axis=1)]], [self._colour(mark, BAND_OPACITY)])
            case Bars():
                return self._bars(mark)
            case Points():
                return self._points(mark)
            case HeatMap():
                return self._cells(mark)
            case Diagram():
                return PrintedDiagram(mark, self._plot, self._palette).artist(self._page)
        return None

    def _line(self, mark: Mark, x: Any, y: Any, thin: bool = False) -> Artist:
        width = (0.8 if thin else line_width(mark)) * self._plot.pixel
        pattern: Any = (0, dashes(mark)) if dashes(mark) and not thin else "-"
        return Line2D(
            x,
            y,
            linewidth=width,
            linestyle=pattern,
            color=self._colour(mark),
            solid_capstyle="butt",
            transform=self._page,
        )

    def _shapes(self, outlines: Any, colours: Any) -> PolyCollection:
        return PolyCollection(outlines, facecolors=colours, linewidths=0, snap=False, transform=self._page)

    def _bars(self, mark: Bars) -> Artist:
        """They are one shape, or viewers would show seams where they touch."""
        area = self._plot.area
        first, last, base, tips = bar_edges(mark, self._plot.frame, self._plot.pixel)
        ends = np.minimum(base, tips), np.maximum(base, tips)
        boxes = _boxes(*ends, first, last) if mark.horizontal else _boxes(first, last, *ends)
        outline = Path.make_compound_path_from_polys(boxes + np.array([area.left, area.top]))
        return PathCollection(
            [outline], facecolors=[self._colour(mark, BAR_OPACITY)], linewidths=0, snap=False, transform=self._page
        )

    def _points(self, mark: Points) -> Artist:
        pixel, colour = self._plot.pixel, self._colour(mark)
        return Line2D(
            self._x(mark.x),
            self._y(mark.y),
            linestyle="none",
            marker="o",
            markersize=mark.size * pixel,
            markeredgewidth=1.6 * pixel * mark.hollow,
            markeredgecolor=colour,
            markerfacecolor=self._palette.paper if mark.hollow else colour,
            transform=self._page,
        )

    def _cells(self, mark: HeatMap) -> Artist:
        paper, full = np.array(to_rgb(self._palette.paper)), np.array(self._colour(mark)[:3])
        colours = paper + np.nan_to_num(mark.shades).clip(0, 1)[..., None] * (full - paper)
        rows, columns = mark.shades.shape
        if mark.shades.size > _MOST_TILES:
            (left, right), (first, last) = self._x([-0.5, columns - 0.5]), self._y([-0.5, rows - 0.5])
            box = Bbox.from_extents(min(left, right), min(first, last), max(left, right), max(first, last))
            image = BboxImage(TransformedBbox(box, self._page), interpolation="nearest", origin="upper")
            image.set_data(colours[:: 1 if first < last else -1, :: 1 if left < right else -1])
            return image
        y, x = (part.ravel() for part in np.indices((rows, columns)))
        boxes = _boxes(self._x(x - 0.5), self._x(x + 0.5), self._y(y - 0.5), self._y(y + 0.5))
        tiles = self._shapes(boxes, colours.reshape(-1, 3))
        tiles.set(edgecolor="face", linewidth=0.3)  # or viewers show seams between them
        return tiles


def _boxes(left: Values, right: Values, top: Values, bottom: Values) -> Values:
    return np.stack([np.column_stack([left, right, right, left]), np.column_stack([top, top, bottom, bottom])], axis=-1)
