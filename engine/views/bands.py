"""An estimate with its interval, along time or any other axis, and the steps of a survival curve."""

from collections.abc import Sequence

import numpy as np

from engine.figures.marks import Band, Curve, Mark, MarkRole, Values
from engine.views.paging import evenly

_MOST_STEPS = 600


def band_marks(
    x: Values,
    ends: Values | Sequence[Values],
    label: str = "",
    series: int | None = None,
    *,
    interval_name: str = "",
    opacity: float = 1.0,
) -> list[Mark]:
    """`ends` holds the low ends, the estimates and the high ends. One of several bands has a `series`."""
    low, middle, high = ends
    role = MarkRole.POSTERIOR if series is None else MarkRole.SERIES
    number = series or 0
    return [
        Band(f"band {number}", x, low, high, role=role, series=number, label=interval_name, opacity=opacity),
        Curve(f"estimate {number}", x, middle, role=role, series=number, label=label),
    ]


def shaded_span(key: str, start: float, end: float, opacity: float = 1.0) -> Band:
    """A stretch of the x axis, shaded from top to bottom."""
    return Band(
        key, np.array([start, end]), np.full(2, -np.inf), np.full(2, np.inf), role=MarkRole.FAINT, opacity=opacity
    )


def survival_steps(times: Values, shares: Values, start: float = 0.0) -> tuple[Values, Values]:
    """The corners of a curve that is 1 at `start`, and falls to each share at its time."""
    kept = evenly(np.arange(len(times)), _MOST_STEPS)
    return np.repeat([start, *times[kept]], 2)[1:], np.repeat([1, *shares[kept]], 2)[:-1]
