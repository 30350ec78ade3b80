"""Lays out the panels of a figure: their axes, titles and labels."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.figures.diagram import Diagram
from engine.figures.figure import Figure, Panel
from engine.figures.labels import place_labels
from engine.figures.marks import Band, Callout, Curve, Handle, HeatMap, Mark, Texts
from engine.figures.palette import Palette
from engine.figures.printing.diagrams import PrintedDiagram
from engine.figures.printing.lettering import Face, Lines, PageLayout, PlacedText, Plot
from engine.figures.rect import Rect, edges

_TEXT_PIXELS = 13  # the window's text, against which marks are sized
_WIDEST_NAMES = 0.4  # of a cell
_LEAST_PLOT = 4  # lines of text, in each direction
_LEAST_STRIP = 2  # lines of text, in the height of a plot that has no scale up its side or is minor by design
_MOST_LINES = 4  # of a text inside a plot
_Named = list[tuple[float, Lines]]


class _Margins(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class _Axes:
    """The words around one panel, wrapped to the room that its cell allows."""

    def __init__(self, panel: Panel, cell: Rect, face: Face) -> None:
        self._given = panel
        self.cell = cell
        self.face = face
        self.gap = face.size / 3
        self.upright = False
        self.side: _Named = []
        self.below: _Named = []
        self.fit(Rect(0, 0, cell.width * 0.8, cell.height * 0.8))

    def fit(self, area: Rect) -> None:
        face = self.face
        panel = self.panel = self._given.fitted(area.width, face.width)
        self.title = Face(face.size, True).wrapped(panel.title, area.width, 2)
        self.x_label = face.wrapped(panel.x.label, area.width, 2)
        self.y_label = face.wrapped(panel.y.label, max(area.height, 0.7 * self.cell.height), 2)
        self.side, self.below = self._side_ticks(area.height), self._bottom_ticks(area.width)

    def _side_ticks(self, height: float) -> _Named:
        axis = self.panel.y
        face = self.face
        ticks = axis.ticks(height, lambda _: face.size * 1.15 if axis.categories else face.line * 1.7)
        pitch = height / abs(axis.high - axis.low) if axis.categories else 0
        most = min(max(int(pitch / face.line - 0.15), 1), 3)
        return [(value, face.wrapped(text, self.cell.width * _WIDEST_NAMES, most)) for value, text in ticks]

    def _bottom_ticks(self, width: float) -> _Named:
        axis = self.panel.x
        face = self.face
        if axis.hidden or not axis.categories:
            ticks = axis.ticks(width, lambda text: face.width(text) + face.line)
            return [(value, Lines(face, [text])) for value, text in ticks]
        pitch = width / abs(axis.high - axis.low)
        slot = pitch - self.gap
        parts = (part for name in axis.categories for part in name.split())
        self.upright = any(face.width(part) > slot for part in parts) or any(
            face.wrapped(name, slot, 3).cut for name in axis.categories
        )
        if not self.upright:
            return [(value, face.wrapped(text, slot, 3)) for value, text in axis.ticks(width, lambda _: 0)]
        most = min(max(int(pitch / face.line - 0.15), 1), 3)
        length = self.cell.height * _WIDEST_NAMES
        return [
            (value, face.wrapped(text, length, most)) for value, text in axis.ticks(width, lambda _: face.size * 1.15)
        ]

    @property
    def _side_width(self) -> float:
        return max((lines.width + 2 * self.gap for _, lines in self.side), default=0)

    @property
    def _below_height(self) -> float:
        return max(
            ((lines.width if self.upright else lines.height) + 1.5 * self.gap for _, lines in self.below), default=0
        )

    def margins(self) -> _Margins:
        line = self.face.line
        gap = self.gap
        ends = [lines.width / 2 + gap for _, lines in self.below[:1] + self.below[-1:] if not self.panel.x.categories]
        first, last = ends or (0, 0)
        left = self._side_width + (self.y_label.height + gap if self.y_label.texts else 0)
        bottom = self._below_height + (self.x_label.height + gap if self.x_label.texts else 0)
        top = self.title.height + 2.5 * gap if self.title.texts else 0
        return _Margins(max(left + gap, first), top + line / 2, max(last, line), max(bottom + gap, line / 2))

    def losses(self) -> int:
        texts = [self.title, self.x_label, self.y_label, *(lines for _, lines in self.side + self.below)]
        unnamed = sum(
            sum(min(axis.low, axis.high) <= at <= max(axis.low, axis.high) for at in range(len(axis.categories)))
            - len(ticks)
            for axis, ticks in ((self.panel.x, self.below), (self.panel.y, self.side))
            if axis.categories and not axis.hidden
        )
        return sum(lines.cut for lines in texts) + 3 * max(unnamed, 0)

    def rules(self, plot: Plot) -> Iterator[tuple[float, float, float, float]]:
        area = plot.area
        if not self.panel.x.hidden:
            yield area.left, area.bottom, area.left + plot.frame.scale_width, area.bottom
            yield from ((plot.x(value), area.bottom, plot.x(value), area.bottom + self.gap) for value, _ in self.below)
        if not self.panel.y.hidden:
            yield area.left, area.top, area.left, area.bottom
            yield from ((area.left - self.gap, plot.y(value), area.left, plot.y(value)) for value, _ in self.side)

    def blocks(self, plot: Plot, palette: Palette) -> Iterator[list[PlacedText]]:
        area = plot.area
        gap = self.gap
        muted = palette.muted
        middle = area.left + area.width / 2
        yield self.title.at(middle, area.top - gap, palette.ink, (0.5, 1))
        under_scale = area.left + max(plot.frame.scale_width, self.x_label.width) / 2
        yield self.x_label.at(under_scale, area.bottom + self._below_height + gap, muted, (0.5, 0))
        left = area.left - self._side_width - gap - self.y_label.height
        yield self.y_label.upright_at(left, area.top + area.height / 2, muted)
        names = palette.ink if self.panel.y.categories else muted
        for value, lines in self.side:
            yield lines.at(area.left - 2 * gap, plot.y(value), names, (1, 0.5))
        for value, lines in self.below:
            x, y = plot.x(value), area.bottom + 1.5 * gap
            yield (
                lines.upright_at(x - lines.height / 2, y, muted, 1) if self.upright else lines.at(x, y, muted, (0.5, 0))
            )


def _areas(axes: dict[tuple[int, int], _Axes], aligned: bool) -> dict[tuple[int, int], Rect]:
    """Panels in one column share their sides if `aligned`, and those in one row their top and bottom."""
    needs = {place: each.margins() for place, each in axes.items()}
    areas = {}
    for place, each in axes.items():
        left, _, right, _ = np.max([need for (_, column), need in needs.items() if column == place[1]], axis=0)
        left = left if aligned else needs[place].left
        _, top, _, bottom = np.max([need for (row, _), need in needs.items() if row == place[0]], axis=0)
        cell = each.cell
        areas[place] = Rect(
            cell.left + left, cell.top + top, max(cell.width - left - right, 1), max(cell.height - top - bottom, 1)
        )
    return areas


def lay_out_figure(layout: PageLayout, figure: Figure, room: Rect, face: Face, palette: Palette) -> None:
    across = edges(figure.widths, room.width, room.left)
    down = edges(figure.row_heights, room.height, room.top)
    axes = {}
    for row, column, panel in figure.placed():
        printed = replace(panel, marks=[mark for mark in panel.marks if not isinstance(mark, Handle)])
        cell = Rect(across[column], down[row], across[column + 1] - across[column], down[row + 1] - down[row])
        axes[row, column] = _Axes(printed, cell, face)
    for _ in range(2):  # the margins and the words in them depend on each other, and soon settle
        for place, area in _areas(axes, figure.aligned).items():
            axes[place].fit(area)
    for place, area in _areas(axes, figure.aligned).items():
        each = axes[place]
        plot = Plot(each.panel, area, face.size / _TEXT_PIXELS)
        layout.plots.append(plot)
        layout.rules += each.rules(plot)
        minor = figure.row_heights[place[0]] <= max(figure.row_heights) / 2
        layout.losses += each.losses() + 5 * _squeeze(plot, face, minor)
        blocks = [*each.blocks(plot, palette), *_texts(plot, face, palette), *_labels(layout, plot, face, palette)]
        _keep_apart(layout, blocks, each.cell)
        for mark in each.panel.marks:
            if isinstance(mark, HeatMap) and len(mark.texts):
                _write_cells(layout, plot, mark, face, palette)
            if isinstance(mark, Diagram):
                printed_diagram = PrintedDiagram(mark, plot, palette)
                layout.words += printed_diagram.words()
                layout.losses += printed_diagram.squeeze


def _squeeze(plot: Plot, face: Face, minor: bool) -> float:
    """By how many lines a plot is too small to read. One with no axes, such as a margin's bars, may be thin."""
    bare = plot.panel.x.hidden and plot.panel.y.hidden
    across = 1 if bare else _LEAST_PLOT
    down = min(across, _LEAST_STRIP) if minor or plot.panel.y.hidden else across
    return max(across - plot.area.width / face.line, down - plot.area.height / face.line, 0)


def _keep_apart(layout: PageLayout, blocks: list[list[PlacedText]], cell: Rect) -> None:
    """Moves each block of text inside the cell, and leaves out any that would cover an earlier one."""
    taken = np.empty((0, 4))
    for block in filter(None, blocks):
        corners = np.array([(box.left, box.top, box.right, box.bottom) for box in (word.box for word in block)])
        low, high = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
        shift = np.maximum((cell.left, cell.top) - low, 0) + np.minimum((cell.right, cell.bottom) - high, 0)
        low, high = low + shift, high + shift
        too_large = ((high - low) > (cell.width, cell.height)).any()
        if too_large or ((taken[:, :2] < high) & (taken[:, 2:] > low)).all(axis=1).any():
            layout.losses += 3
        else:
            taken = np.vstack([taken, [*low, *high]])
            layout.words += [word._replace(x=word.x + shift[0], y=word.y + shift[1]) for word in block]


def _texts(plot: Plot, face: Face, palette: Palette) -> Iterator[list[PlacedText]]:
    area = plot.area
    for mark in plot.panel.marks:
        if isinstance(mark, Texts):
            for text, x, y in zip(mark.texts, mark.x, mark.y, strict=True):
                in_view = plot.panel.x.whole is None or area.left <= plot.x(x) <= area.right
                if in_view and math.isfinite(x + y) and area.top - face.line <= plot.y(y) <= area.bottom + face.line:
                    lines = face.wrapped(text, area.width, _MOST_LINES)
                    yield lines.at(plot.x(x), plot.y(y), palette.lettering(mark), (mark.anchor[0], 1 - mark.anchor[1]))


def _label(plot: Plot, mark: Mark, face: Face) -> Lines:
    """That of a narrow band is stacked, to stay inside it."""
    widest = min(plot.area.width, max(plot.area.width * 0.4, face.size * 12))
    if isinstance(mark, Band) and len(mark.x):
        longest = max(map(face.width, mark.label.split()), default=0)
        widest = min(widest, max(0.55 * abs(plot.x(mark.x[-1]) - plot.x(mark.x[0])), longest))
    return Face(face.size, isinstance(mark, Curve)).wrapped(mark.label, widest, 3)


def _labels(layout: PageLayout, plot: Plot, face: Face, palette: Palette) -> Iterator[list[PlacedText]]:
    area = plot.area
    pixel = plot.pixel
    labels = {mark.label: _label(plot, mark, face) for mark in plot.panel.marks if mark.label}

    def measure(text: str) -> tuple[float, float]:
        lines = labels.get(text) or face.wrapped(text, area.width, _MOST_LINES)
        return lines.width / pixel + 2, lines.height / pixel

    for mark, x, y, backed, leader in place_labels(plot.panel, area.width / pixel, area.height / pixel, measure):
        if leader:
            x0, y0, x1, y1 = (end * pixel for end in leader)
            ends = (area.left + x0, area.bottom - y0), (area.left + x1, area.bottom - y1)
            layout.leaders.append((*ends, palette.colour(mark)))
        middle = area.bottom - y * pixel
        words = labels[mark.label].at(area.left + x * pixel, middle, palette.lettering(mark), (0.5, 0.5))
        if isinstance(mark, Callout):
            layout.rules.append((plot.x(mark.x), plot.y(mark.y), plot.x(mark.x), middle))
        yield [word._replace(backed=backed) for word in words]


def _write_cells(layout: PageLayout, plot: Plot, mark: HeatMap, face: Face, palette: Palette) -> None:
    """The numbers in a heat map, in text as small as it takes within reason, or else none."""
    width, height = abs(plot.x(1) - plot.x(0)), abs(plot.y(1) - plot.y(0))
    longest = max((text for line in mark.texts for text in line), key=len)
    shrink = min(1, 0.85 * width / (face.width(longest) or 1), height / face.line)
    if shrink < 0.7:
        return
    small = Face(face.size * shrink)
    for (row, column), shade in np.ndenumerate(mark.shades):
        lines = small.wrapped(mark.texts[row][column], width)
        layout.words += lines.at(plot.x(column), plot.y(row), palette.ink_on(mark, shade), (0.5, 0.5))
