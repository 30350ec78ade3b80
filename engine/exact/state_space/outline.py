"""Turns in a level that wanders. No one row shows them, but the level follows a few straight stretches."""

from typing import NamedTuple

import numpy as np

from engine.figures.marks import Values

_PLACES = 120  # at which a corner is tried
_MARGIN = 0.08  # the share at each end in which there is none
_MOST_LEFT = 0.15  # of what one straight line leaves unexplained
_MOST_OF_CURVE = 0.4  # and of what a smooth curve with as many parameters does
_FEWEST_ERRORS = 5.5  # random walks seldom turn so sharply, even at their best places


class Corner(NamedTuple):
    slot: int  # the first on the new slope
    before: float
    after: float
    sd: float  # of the change in slope
    first: int  # the slots between which it fits nearly as well
    last: int


def corners(level: Values, least_variance: float) -> list[Corner]:
    """The one or two that outline the level, if any do. `least_variance` is that of its random move in one slot."""
    count = len(level)
    slots = np.unique(np.linspace(0, count - 1, 4 * _PLACES).astype(int))
    places = np.unique(np.linspace(_MARGIN * count, (1 - _MARGIN) * count, _PLACES).astype(int))
    if len(places) < 20:
        return []
    curves = np.linalg.qr(np.vander(2 * slots / count - 1, 6, increasing=True))[0]
    line = curves[:, :2]
    left = level[slots] - line @ (level[slots] @ line)
    ramps = (slots[:, None] - places).clip(0) / count
    ramps -= line @ (line.T @ ramps)
    products, scores = ramps.T @ ramps, left @ ramps
    singles, pairs = np.arange(len(places))[:, None], np.column_stack(np.triu_indices(len(places), 2))
    for tried in (pairs, singles):
        slopes = np.linalg.solve(products[tried[..., None], tried[:, None]], scores[tried][..., None])[..., 0]
        squares = left @ left - (slopes * scores[tried]).sum(axis=1)
        curved = left @ left - ((left @ curves[:, : 2 + 2 * tried.shape[1]]) ** 2).sum()
        if squares.min() < min(_MOST_LEFT * left @ left, _MOST_OF_CURVE * curved):
            near = places[tried[squares <= squares.min() + 0.5 * abs(squares.min())]]
            found = _measured(level, places[tried[squares.argmin()]], near, least_variance)
            if all(abs(corner.after - corner.before) > _FEWEST_ERRORS * corner.sd for corner in found):
                return found
    return []


def _measured(level: Values, places: Values, near: Values, least_variance: float) -> list[Corner]:
    """Each stretch's slope, with the error that it would have in a random walk as lively as the rest of the level."""
    edges = np.r_[0, places, len(level) - 1]
    lengths = np.diff(edges)
    slopes = np.diff(level[edges]) / lengths
    rest = level - np.interp(np.arange(len(level)), edges, level[edges])
    lag = max(2, len(level) // 60)
    variance = max(np.mean((rest[lag:] - rest[:-lag]) ** 2) / lag, least_variance)
    sds = np.sqrt(variance * (1 / lengths[1:] + 1 / lengths[:-1]))
    return [
        Corner(int(place) + 1, slopes[k], slopes[k + 1], sds[k], int(near[:, k].min()) + 1, int(near[:, k].max()) + 1)
        for k, place in enumerate(places)
    ]
