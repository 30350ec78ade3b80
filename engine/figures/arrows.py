"""Routes the arrows of a diagram from box to box."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.figures.layered import GAP_ACROSS
from engine.figures.rect import Point, Rect

_HEAD = 9
_BETWEEN_ENDS = 30
_MOST_AVOIDED = 60  # boxes; among more, an arrow passes behind those in its way
_DOWN = (0.0, 1.0)


class Arrow(NamedTuple):
    """`path` is a start, and then three points for each cubic Bézier curve. `head` is a triangle."""

    cause: int
    effect: int
    path: Sequence[Point]
    head: Sequence[Point]


def routed(boxes: Sequence[Rect], pairs: Sequence[tuple[int, int]]) -> list[Arrow]:
    """The ends on one side of a box are spread out, in the order of the boxes that they lead to."""
    headings = {pair: _heading(boxes[pair[0]], boxes[pair[1]]) for pair in pairs}
    sides = defaultdict(list)
    for (cause, effect), (across, down) in headings.items():
        sides[cause, (across, down)].append((effect, (cause, effect)))
        sides[effect, (-across, -down)].append((cause, (cause, effect)))
    ends = {}
    for (node, (across, down)), others in sides.items():
        box = boxes[node]
        x, y = box.middle
        step = min(_BETWEEN_ENDS, 0.8 * (box.height if across else box.width) / len(others))
        others.sort(key=lambda other: boxes[other[0]].middle[bool(across)])
        for place, (_, pair) in enumerate(others):
            aside = step * (place - (len(others) - 1) / 2)
            end = (x + across * box.width / 2, y + aside) if across else (x + aside, y + down * box.height / 2)
            ends[node, pair] = end
    avoided = boxes if len(boxes) <= _MOST_AVOIDED else ()
    return [_arrow(pair, ends[pair[0], pair], ends[pair[1], pair], headings[pair], avoided) for pair in pairs]


def _heading(cause: Rect, effect: Rect) -> Point:
    if effect.top > cause.bottom + _HEAD:
        return _DOWN
    if cause.top > effect.bottom + _HEAD:
        return 0.0, -1.0
    return (1.0 if effect.left >= cause.left else -1.0), 0.0


def _arrow(pair: tuple[int, int], start: Point, tip: Point, heading: Point, avoided: Sequence[Rect]) -> Arrow:
    across, down = heading
    x, y = neck = tip[0] - across * _HEAD, tip[1] - down * _HEAD
    wing = _HEAD / 2
    head = [tip, (x + down * wing, y + across * wing), (x - down * wing, y - across * wing)]
    stops = [start, *(_detours(start, neck, avoided) if heading == _DOWN else ()), neck]
    path = [start]
    for (x0, y0), (x1, y1) in pairwise(stops):
        reach = 0.55 * abs(across * (x1 - x0) + down * (y1 - y0))
        path += [(x0 + across * reach, y0 + down * reach), (x1 - across * reach, y1 - down * reach), (x1, y1)]
    return Arrow(*pair, path, head)


def _detours(start: Point, end: Point, boxes: Sequence[Rect]) -> Iterator[Point]:
    """Through the nearest gap in each row of boxes that is in the way."""
    x, y = start
    between = sorted((box for box in boxes if box.top > y + _HEAD and box.bottom < end[1]), key=lambda box: box.top)
    for first in between:
        if first.top < y:
            continue
        row = [box.grown(GAP_ACROSS / 2, 0) for box in between if first.top <= box.top < first.bottom]
        bottom = max(box.bottom for box in row)
        left, right = sorted(x + (end[0] - x) * _eased((level - y) / (end[1] - y)) for level in (first.top, bottom))
        if any(box.left < right and left < box.right for box in row):
            edges = [edge for box in row for edge in (box.left, box.right)]
            free = [edge for edge in edges if not any(box.left + 1 < edge < box.right - 1 for box in row)]
            x = free[min(range(len(free)), key=[abs(edge - (left + right) / 2) for edge in free].__getitem__)]
            y = bottom
            yield from ((x, first.top), (x, y))


def _eased(share: float) -> float:
    """About how far across a curve has come, at that share of its way down."""
    return (1 - math.cos(math.pi * share)) / 2
