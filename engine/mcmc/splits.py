"""Starts for a mixture, whose density has many poor peaks: give each part its own stretch of the data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.model.arithmetic import Array
from engine.model.distributions import Mixed, atoms
from engine.model.graph import ZERO
from engine.model.lines import Observation
from engine.model.model import Model
from engine.model.rowwise import take

_MOST_POINTS = 200  # quantiles that stand for the data


def split_models(model: Model) -> Iterator[Model]:
    """The model with each row of its mixtures assigned to one part: in rising order of value, then in falling."""
    mixed = [line for line in model.observations if _splittable(line)]
    plain = [line for line in model.observations if line not in mixed]
    for rising in (True, False) if mixed else ():
        yield replace(model, observations=(*plain, *(part for line in mixed for part in _split(line, rising))))


def _splittable(line: Observation) -> bool:
    mixture = line.distribution
    return isinstance(mixture, Mixed) and not atoms(mixture) and line.values.size >= 2 * len(mixture.parts)


def _split(line: Observation, rising: bool) -> Iterator[Observation]:
    parts = line.distribution.parts[:: 1 if rising else -1]
    stretches = np.searchsorted(_cuts(line.values.data, len(parts)), line.values.data)
    for number, part in enumerate(parts):
        if len(rows := np.flatnonzero(stretches == number)):
            distribution = part.changed(lambda nodes: take(nodes, rows))
            values = take([line.values], rows)[0]
            yield replace(line, values=values, distribution=distribution, censored=ZERO, rows=len(rows))


def _cuts(values: Array, count: int) -> Array:
    """Between the stretches that leave the least variance within them, by dynamic programming (Fisher 1958)."""
    size = max(count, min(len(values), _MOST_POINTS))
    points = np.quantile(values, (np.arange(size) + 0.5) / size)
    sums = np.append(0.0, np.cumsum(points - points.mean()))
    lengths = np.arange(size + 1) - np.arange(size + 1)[:, None]
    explained = np.where(lengths > 0, (sums - sums[:, None]) ** 2 / np.maximum(lengths, 1), -np.inf)  # by (start, end)
    best, starts = explained[0], []
    for _ in range(count - 1):
        totals = best[:, None] + explained
        best = totals.max(axis=0)
        starts.append(totals.argmax(axis=0))
    ends = [size]
    for start in reversed(starts):
        ends.append(start[ends[-1]])
    places = np.array(ends[:0:-1])
    return 0.5 * (points[places - 1] + points[places])
