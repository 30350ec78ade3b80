"""Shows a part of a figure over time, with the other axis fitted to what is then in view."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, Mark, Points, Rule, Values
from engine.wording.dates import SECONDS_A_DAY

_PRESETS = {"1 day": 1, "1 week": 7, "1 month": 31, "3 months": 92, "1 year": 365, "5 years": 1826, "20 years": 7305}
_NARROWEST = 1e-5  # of the whole axis


class Zoom(NamedTuple):
    """`width` of the axis is in view, ending `back` from its end. It thus follows rows that are added."""

    width: float
    back: float = 0.0

    @classmethod
    def of(cls, axis: Axis) -> "Zoom":
        """The part that the axis shows."""
        return cls(axis.high - axis.low, axis.extent[1] - axis.high)

    def within(self, axis: Axis) -> "Zoom":
        whole = axis.extent[1] - axis.extent[0]
        width = min(max(self.width, 4 * axis.finest, _NARROWEST * whole), whole)
        return Zoom(width, min(max(self.back, 0.0), whole - width))

    def ends(self, axis: Axis) -> tuple[float, float]:
        width, back = self.within(axis)
        return axis.extent[1] - back - width, axis.extent[1] - back

    def scaled(self, factor: float, share: float, axis: Axis) -> "Zoom":
        """About the point that lies a `share` of the way across, which stays put."""
        width = Zoom(self.width * factor).within(axis).width
        return Zoom(width, self.back + (1 - share) * (self.width - width)).within(axis)

    def panned(self, share: float, axis: Axis) -> "Zoom":
        return Zoom(self.width, self.back - share * self.width).within(axis)

    def is_whole(self, axis: Axis) -> bool:
        return self.width >= (axis.extent[1] - axis.extent[0]) * (1 - 1e-9)


def time_axis(figure: Figure | None) -> Axis | None:
    """The first that zooms."""
    return next((panel.x for panel in figure.panels if panel and panel.x.zooms), None) if figure else None


def presets(axis: Axis) -> dict[str, Zoom]:
    """The two longest round stretches of the latest rows, with whatever lies ahead of them, and then everything."""
    low, high = axis.extent
    ahead = max(high - axis.present, 0.0)
    lengths = {name: days * SECONDS_A_DAY for name, days in _PRESETS.items() if axis.dates}
    fitting = [name for name, length in lengths.items() if 5 * axis.finest < length < 0.8 * (high - low - ahead)]
    return {**{name: Zoom(lengths[name] + ahead) for name in fitting[-2:]}, "All": Zoom(high - low)}


def zoomed(figure: Figure, zoom: Zoom) -> Figure:
    return replace(figure, panels=[_zoomed(each, zoom) if each and each.x.zooms else each for each in figure.panels])


def _zoomed(panel: Panel, zoom: Zoom) -> Panel:
    low, high = zoom.ends(panel.x)
    panel = replace(panel, x=replace(panel.x, low=low, high=high, whole=panel.x.extent))
    heights = np.concatenate([[], *(_heights(mark, low, high) for mark in panel.marks)])
    heights = heights[np.isfinite(heights)]
    y = panel.y
    if y.categories or y.low > y.high or not len(heights) or not np.ptp(heights):
        return panel
    fitted = Axis.around(heights.min(), heights.max(), margin=0.08)
    bottom, top = max(fitted.low, y.low), min(fitted.high, y.high)
    return replace(panel, y=replace(y, low=bottom, high=top)) if bottom < top else panel


def _heights(mark: Mark, low: float, high: float) -> Values:
    """Of what lies from `low` to `high`."""

    def crossing(x: Values, y: Values) -> Values:
        edges = np.interp([low, high], x, y, left=np.nan, right=np.nan) if len(x) else np.empty(0)
        return np.concatenate([y[(x >= low) & (x <= high)], edges])

    match mark:
        case Curve():
            return crossing(mark.x, mark.y)
        case Band():
            return np.concatenate([crossing(mark.x, mark.low), crossing(mark.x, mark.high)])
        case Points():
            return mark.y[(mark.x >= low) & (mark.x <= high)]
        case Bars():
            return mark.base + np.append(mark.lengths[(mark.positions >= low) & (mark.positions <= high)], 0)
        case Rule() if not mark.vertical:
            return np.array([mark.position])
    return np.empty(0)
