"""Points and rectangles on a page or a canvas, where y runs downwards."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

Point = tuple[float, float]


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def grown(self, across: float, down: float) -> "Rect":
        return Rect(self.left - across, self.top - down, self.width + 2 * across, self.height + 2 * down)

    @classmethod
    def around(cls, rects: Sequence["Rect"]) -> "Rect":
        left = min((each.left for each in rects), default=0)
        top = min((each.top for each in rects), default=0)
        right = max((each.right for each in rects), default=1)
        return cls(left, top, right - left, max((each.bottom for each in rects), default=1) - top)


def edges(shares: Collection[float], length: float, start: float = 0.0) -> list[float]:
    """Of the parts of a length that is divided in proportion to the shares, both ends included."""
    return [start + length * edge / sum(shares) for edge in accumulate(shares, initial=0.0)]
