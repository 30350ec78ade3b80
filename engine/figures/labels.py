"""Finds a free place for each mark's label, so that curves are named directly and no legend is needed."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.figures.figure import Panel
from engine.figures.marks import (
    Band,
    Bars,
    Callout,
    Curve,
    Handle,
    Mark,
    MarkRole,
    Points,
    Rule,
    Segments,
    Texts,
    Values,
)

_CELL = 4  # pixels a side in the map of what is already drawn
_GAP = 6
_CLEARANCE = 4  # added to the width of a label, so that it touches neither a line nor an axis
_ANCHORS = 40
_LABEL_COST = 50.0  # covering another label is far worse than crossing a line
_LINE_COST = 4.0  # of a cell. Bars, dots and faint lines cost 1.
_CROWDED = 3.0  # a place that costs more crosses a line
_FURTHER = np.array([18.0, 30.0, 46.0, 70.0])  # gaps for a label with no free place beside its mark
_BESIDE = 13  # a label further than this from its mark is joined to it
_SHARED = 14.0  # within so many pixels of another named curve, a label could be that one's
_SHARED_COST = 1.5
_SIDES = np.array([(1, 1), (-1, 1), (1, 0), (-1, 0), (0, 1), (1, -1), (-1, -1), (0, -1)])
_STEMS = np.arange(14.0, 190.0, 8.0)  # the lengths that the line of a callout may have
_WITHIN = np.reshape(np.meshgrid(np.linspace(0.1, 0.9, 17), np.linspace(0.1, 0.9, 9)), (2, -1))  # a band, as shares


class Label(NamedTuple):
    """`x` and `y` are the centre of the text, in pixels from the bottom left of the panel.

    One that could not keep clear of the lines is `backed` with paper. One that stands off has a `leader`: the ends of
    a thin line from its mark to its edge.
    """

    mark: Mark
    x: float
    y: float
    backed: bool = False
    leader: tuple[float, float, float, float] | None = None


class _Place(NamedTuple):
    x: float
    y: float
    cells: tuple[int, int, int, int]  # left, right, bottom, top
    cost: float
    covers: bool


def _cell(pixels: Values) -> np.ndarray:
    return (pixels / _CELL).astype(int)  # none is negative, and `//` is several times slower


class _Canvas:
    """A coarse map of the panel that says how much it would cost to write over each part."""

    def __init__(self, panel: Panel, width: float, height: float) -> None:
        self.panel, self.width, self.height = panel, width, height
        self.cost = np.zeros((int(width // _CELL) + 1, int(height // _CELL) + 1), np.float32)

    def pixels(self, x: Values | float, y: Values | float) -> tuple[Values, Values]:
        across, up = self.panel.x, self.panel.y
        return (
            (np.atleast_1d(x) - across.low) * (self.width / (across.high - across.low)),
            (np.atleast_1d(y) - up.low) * (self.height / (up.high - up.low)),
        )

    def outline(self, mark: Mark) -> tuple[Values, Values]:
        """The visible points of a mark, in pixels."""
        x, y = self._trace(mark)
        visible = (x >= 0) & (x <= self.width) & (y >= -1) & (y <= self.height)
        return x[visible], np.maximum(y[visible], 0)

    def _trace(self, mark: Mark) -> tuple[Values, Values]:
        match mark:
            case Curve() if len(mark.x) > 1:
                return self._evenly(*self.pixels(mark.x, mark.y))
            case Points() | Handle() | Callout() | Curve():
                return self.pixels(mark.x, mark.y)
            case Rule():
                x, y = self.pixels(mark.position, mark.position)
                along = np.arange(0.0, self.height if mark.vertical else self.width, _CELL)
                return (np.full_like(along, x[0]), along) if mark.vertical else (along, np.full_like(along, y[0]))
            case Bars():
                lengths = mark.base + np.linspace(0, 1, 30)[:, None] * mark.lengths
                sides = np.linspace(-0.5, 0.5, 5)[:, None, None] * mark.width + mark.positions
                x, y = (part.ravel() for part in np.broadcast_arrays(sides, lengths))
                return self.pixels(y, x) if mark.horizontal else self.pixels(x, y)
            case Segments():
                share = np.linspace(0, 1, 200 if len(mark.x0) < 50 else 30)[:, None]
                x, y = mark.x0 + share * (mark.x1 - mark.x0), mark.y0 + share * (mark.y1 - mark.y0)
                return self.pixels(x.ravel(), y.ravel())
        return np.empty(0), np.empty(0)

    def _evenly(self, x: Values, y: Values) -> tuple[Values, Values]:
        finite = np.isfinite(x) & np.isfinite(y)
        x, y = x[finite].clip(-_GAP, self.width + _GAP), y[finite].clip(-_GAP, self.height + _GAP)
        if len(x) < 2:
            return x, y
        travelled = np.concatenate([[0], np.hypot(np.diff(x), np.diff(y)).cumsum()])
        steps = np.linspace(0, travelled[-1], min(int(travelled[-1] / _CELL * 1.5) + 2, 4000))
        return np.interp(steps, travelled, x), np.interp(steps, travelled, y)

    def ink(self, mark: Mark, x: Values, y: Values) -> None:
        strong = isinstance(mark, Curve | Rule | Segments) and mark.opacity > 0.5 and mark.role is not MarkRole.FAINT
        if isinstance(mark, Points | Handle) and len(x) < 500:
            reach = (mark.size if isinstance(mark, Points) else 3 * _CELL) / 2
            x = (x + reach * _SIDES[:, :1]).clip(0, self.width)
            y = (y + reach * _SIDES[:, 1:]).clip(0, self.height)
        cells = _cell(x), _cell(y)
        self.cost[cells] = _LINE_COST if strong else np.maximum(self.cost[cells], 1)

    def reserve(self, mark: Texts, measure: Callable[[str], tuple[float, float]]) -> None:
        for text, *at in zip(mark.texts, *self.pixels(mark.x, mark.y), strict=True):
            size = np.array(measure(text))
            low = np.nan_to_num(at - size * mark.anchor, nan=-1e6).clip(-1e6, 1e6)
            (left, bottom), (right, top) = (np.array([low, low + size + _CELL]) // _CELL).clip(0).astype(int)
            self.cost[left:right, bottom:top] = _LABEL_COST

    @cached_property
    def _sums(self) -> np.ndarray:
        """The cost of everything below and left of each corner, once all marks are on the map."""
        sums = np.zeros((self.cost.shape[0] + 1, self.cost.shape[1] + 1), np.float32)
        sums[1:, 1:] = self.cost.cumsum(1).cumsum(0)
        return sums

    def cheapest(self, x: Values, y: Values, dislike: Values, size: tuple[float, float], taken: list[_Place]) -> _Place:
        """Of the candidate centres, each first moved inside the panel."""
        half_x, half_y = min(size[0], self.width) / 2, min(size[1], self.height) / 2
        dislike = dislike + (x < half_x + _GAP)  # against the side axis, it would read as one of its ticks
        x, y = x.clip(half_x, self.width - half_x), y.clip(half_y, self.height - half_y)
        left, right = _cell(x - half_x), _cell(x + half_x) + 1
        bottom, top = _cell(y - half_y), _cell(y + half_y) + 1
        sums, (lefts, rights, bottoms, tops) = (
            self._sums,
            np.reshape([each.cells for each in taken], (-1, 4)).T[..., None],
        )
        across = np.maximum(np.minimum(right, rights) - np.maximum(left, lefts), 0)
        up = np.maximum(np.minimum(top, tops) - np.maximum(bottom, bottoms), 0)
        covered = sums[right, top] - sums[left, top] - sums[right, bottom] + sums[left, bottom]
        costs = covered + _LABEL_COST * (across * up).sum(axis=0) + dislike
        at = costs.argmin()
        cells = left[at], right[at], bottom[at], top[at]
        return _Place(float(x[at]), float(y[at]), cells, float(costs[at]), bool(costs[at] - dislike[at] > 0.5))


def _candidates(
    canvas: _Canvas, mark: Mark, outline: tuple[Values, Values], size: tuple[float, float], side: int
) -> tuple[Values, Values, Values]:
    """Possible centres for the label, and how much each is disliked. The right is liked better, unless `side` is -1."""
    if isinstance(mark, Band):
        x, low = canvas.pixels(mark.x, mark.low)
        high = np.minimum(canvas.pixels(mark.x, mark.high)[1], canvas.height)
        across, up = _WITHIN
        if not len(x):
            return x, x, x
        at = x[0] + across * (x[-1] - x[0])
        bottom, top = np.interp(at, x, low), np.interp(at, x, high)
        return at, bottom + up * (top - bottom), abs(across - 0.5) + abs(up - 0.2)
    x, y = outline
    if isinstance(mark, Callout) and len(x):
        right, up, stem = (each.ravel() for each in np.meshgrid([1, -1], [1, -1], _STEMS))
        x, y = x + right * (size[0] / 2 + _GAP), y + up * (stem + size[1] / 2)
        fits = (abs(x - canvas.width / 2) <= (canvas.width - size[0]) / 2) & (
            abs(y - canvas.height / 2) <= (canvas.height - size[1]) / 2
        )
        return x[fits], y[fits], stem[fits] / 60
    return _around(canvas, outline, size, np.array([_GAP, 2 * _GAP] if isinstance(mark, Points) else [_GAP]), side)


def _anchors(outline: tuple[Values, Values]) -> tuple[Values, Values]:
    """Some points along the outline, and its top."""
    x, y = outline
    every = max(1, len(x) // _ANCHORS)
    return np.append(x[::every], x[y.argmax()]), np.append(y[::every], y.max())


def _around(
    canvas: _Canvas, outline: tuple[Values, Values], size: tuple[float, float], gaps: Values, side: int = 1
) -> tuple[Values, Values, Values]:
    """Centres on every side of points along the outline. Those that are high and close are liked best."""
    x, y = outline
    if not len(x):
        return x, x, x
    x, y = _anchors(outline)
    dislike = 3 * (y.max() - y) / canvas.height + 0.01 * (1 - x / canvas.width)
    gaps = gaps[:, None, None]
    return (
        (x + side * _SIDES[:, :1] * (size[0] / 2 + gaps)).ravel(),
        (y + _SIDES[:, 1:] * (size[1] / 2 + gaps / 2)).ravel(),
        (dislike + 0.05 * np.arange(len(_SIDES))[:, None] + 0.25 * (gaps / _GAP - 1)).ravel(),
    )


def _ambiguity(outline: tuple[Values, Values], rivals: list[tuple[Values, Values]]) -> Values:
    """How much each anchor of a curve is disliked for lying where a rival curve runs too."""
    x, y = _anchors(outline)
    others_x, others_y = (np.concatenate(each)[::3] for each in zip(*rivals, strict=True))
    squares = (x[:, None] - others_x) ** 2 + (y[:, None] - others_y) ** 2
    shared: Values = 1 - np.sqrt(squares.min(axis=1, initial=_SHARED**2)) / _SHARED
    return _SHARED_COST * shared


def _first_peak(curves: dict[Mark, tuple[Values, Values]]) -> Mark | None:
    """Of several curves, the one whose top lies furthest left. Its label leaves the right to the others."""
    peaks = {mark: x[y.argmax()] for mark, (x, y) in curves.items() if len(x)}
    return min(peaks, key=peaks.__getitem__) if len(peaks) > 1 else None


def _leader(
    outline: tuple[Values, Values], place: _Place, size: tuple[float, float]
) -> tuple[float, float, float, float] | None:
    x, y = outline
    edge_x = x.clip(place.x - size[0] / 2 - 2, place.x + size[0] / 2 + 2)
    edge_y = y.clip(place.y - size[1] / 2, place.y + size[1] / 2)
    distances = np.hypot(x - edge_x, y - edge_y)
    at = distances.argmin()
    return (float(x[at]), float(y[at]), float(edge_x[at]), float(edge_y[at])) if distances[at] > _BESIDE else None


def _crossed(outlines: Iterable[tuple[Values, Values]], place: _Place, size: tuple[float, float]) -> bool:
    return any(((abs(x - place.x) < size[0] / 2) & (abs(y - place.y) < size[1] / 2 - 2)).any() for x, y in outlines)


def place_labels(
    panel: Panel, width: float, height: float, measure: Callable[[str], tuple[float, float]]
) -> list[Label]:
    """Places for the labels of a panel that is `width` by `height` pixels, where `measure` gives a text's size.

    A band that has no clear room for its label inside goes without, and so does a callout that would cover much.
    """
    if not any(mark.label for mark in panel.marks) or min(width, height) < _CELL:
        return []
    canvas = _Canvas(panel, width, height)
    outlines = {mark.key: canvas.outline(mark) for mark in panel.marks}
    for mark in panel.marks:
        canvas.ink(mark, *outlines[mark.key])
    for mark in panel.marks:
        if isinstance(mark, Texts):
            canvas.reserve(mark, measure)
    curves: dict[Mark, tuple[Values, Values]] = {
        mark: outlines[mark.key] for mark in panel.marks if mark.label and isinstance(mark, Curve)
    }
    first = _first_peak(curves)
    choices = {}
    for mark in (mark for mark in panel.marks if mark.label):
        wide, tall = measure(mark.label)
        size = wide + _CLEARANCE * (not isinstance(mark, Callout)), tall
        x, y, dislike = _candidates(canvas, mark, outlines[mark.key], size, -1 if mark is first else 1)
        rivals = [outline for other, outline in curves.items() if other is not mark]
        if len(x) and mark in curves and rivals and mark.role is MarkRole.SERIES:
            dislike = dislike + np.tile(_ambiguity(curves[mark], rivals), len(_SIDES))
        if len(x) and not (isinstance(mark, Band) and np.ptp(x) < size[0]):
            choices[mark] = x, y, dislike, size

    def best(mark: Mark, taken: list[_Place]) -> _Place:
        place, size = canvas.cheapest(*choices[mark], taken), choices[mark][-1]
        if place.covers and not isinstance(mark, Band | Callout):
            further = canvas.cheapest(*_around(canvas, outlines[mark.key], size, _FURTHER), size, taken)
            return further if further.cost + 1 < place.cost else place
        return place

    def in_turn(marks: Iterable[Mark]) -> dict[Mark, _Place]:
        """Rules have the least choice, so they choose first. Bands choose last, as they can go without."""
        places: dict[Mark, _Place] = {}
        for mark in sorted(marks, key=lambda mark: (not isinstance(mark, Rule), isinstance(mark, Band))):
            places[mark] = best(mark, list(places.values()))
        return places

    places = in_turn(choices)
    if any(place.cost > _CROWDED for place in places.values()):  # an early label may have taken a later one's only room
        places = min(places, in_turn(reversed(choices)), key=lambda each: sum(place.cost for place in each.values()))
    labels = []
    for mark, place in places.items():
        size, optional = choices[mark][-1], isinstance(mark, Band | Callout)
        backed = place.covers and _crossed(outlines.values(), place, size)
        if not (optional and place.cost >= _LABEL_COST * 2) and not (backed and isinstance(mark, Band)):
            leader = None if optional else _leader(outlines[mark.key], place, size)
            labels.append(Label(mark, place.x, place.y, backed, leader))
    return labels
