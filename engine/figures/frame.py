"""Where a panel's values fall on the screen or the page."""

from typing import Any, NamedTuple

import numpy as np

from engine.figures.axis import Axis

_OVERSHOOT = 2  # panel sizes beyond the edge at which coordinates are cut off


class Frame(NamedTuple):
    """Maps a panel's values to distances from its top left corner."""

    across: Axis
    up: Axis
    width: float
    height: float

    def x(self, values: Any) -> Any:
        return _share(self.across, values) * self.width

    def y(self, values: Any) -> Any:
        return (1 - _share(self.up, values)) * self.height

    @property
    def scale_width(self) -> float:
        """Without any room for words on the right."""
        return min(float(self.x(self.across.last_tick)), self.width) if self.across.last_tick < np.inf else self.width

    def value_at(self, x: float, y: float) -> tuple[float, float]:
        across, up = self.across, self.up
        return across.low + x / self.width * (across.high - across.low), up.high - y / self.height * (up.high - up.low)


def _share(axis: Axis, values: Any) -> Any:
    shares = (np.asarray(values, float) - axis.low) / (axis.high - axis.low)
    return np.minimum(np.maximum(shares, -_OVERSHOOT), 1 + _OVERSHOOT)  # `clip` is several times slower on one number
