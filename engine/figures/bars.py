"""Where bars fall in a panel, so that they look even on any grid of pixels."""

from typing import NamedTuple

import numpy as np

from engine.figures.frame import Frame
from engine.figures.marks import Bars, Values

# In pixels
_DENSE = 7.0  # bars closer together than this touch, since hairline gaps would beat against the pixels
_LEAST_LENGTH = 2.0  # of a named row's bar, unless it is nothing at all


class BarEdges(NamedTuple):
    """Distances from the panel's top left corner. Each bar lies between `first` and `last`, from `base` to its tip."""

    first: Values
    last: Values
    base: float
    tips: Values


def bar_edges(mark: Bars, frame: Frame, pixel: float = 1.0, *, snapped: bool = False) -> BarEdges:
    """`pixel` is the size of one in the frame's units. `snapped` bars have whole sides, and gaps that are all alike."""
    along, across = (frame.x, frame.y) if mark.horizontal else (frame.y, frame.x)
    axis, length = (frame.up, frame.height) if mark.horizontal else (frame.across, frame.width)
    scale = length / abs(axis.high - axis.low) / pixel
    width = mark.width * scale
    steps = abs(np.diff(mark.positions)) * scale
    pitch = float(steps.min(initial=np.inf))
    if not width <= pitch * 1.001 <= 2 * width:  # they stand apart, rather than side by side
        pitch = width
    gap = 0.0 if pitch < _DENSE else max(pitch - width, 0.0)
    middles = across(mark.positions) / pixel
    first, last = middles - pitch / 2, middles + pitch / 2
    if snapped:
        gap = max(round(gap), gap > 0.1)
        first, last = np.round(first + gap / 2 + 1e-6), np.round(last + gap / 2 + 1e-6) - gap
    else:
        first, last = first + gap / 2, last - gap / 2
    base, tips = float(along(mark.base)), along(mark.base + mark.lengths)
    if axis.categories and mark.horizontal:
        tips = base + np.sign(tips - base) * np.maximum(abs(tips - base), _LEAST_LENGTH * pixel)
    return BarEdges(first * pixel, np.maximum(last, first + 1) * pixel, base, tips)
