"""How the size of the shocks changes over time, if it clearly does. Otherwise a lively spell would read as steps."""

import numpy as np

from engine.exact.state_space.banded import recursion
from engine.exact.state_space.lattice import Mask, bridged
from engine.figures.marks import Values

_SHORTEST_MEMORY = 10  # rows
_FREEDOM = 4.0  # of the Student's t that judges the errors, so that a few large ones count for little
_NEEDED = 6.0  # in log likelihood


def volatility(errors: Values, seen: Mask) -> Values:
    """The relative variance of each slot: a moving mean of squared errors, whose memory is cross-validated."""
    squares = errors[seen] ** 2
    if len(squares) < 4 * _SHORTEST_MEMORY or not squares.any():
        return np.ones(len(seen))
    squares = squares / squares.mean()
    memories = np.geomspace(max(_SHORTEST_MEMORY, len(squares) / 40), len(squares) / 4, 3)
    steady = _local_variances(squares, 1e3 * len(squares))
    best = max(
        (_local_variances(squares, memory) for memory in memories), key=lambda each: _log_likelihood(squares, each)
    )
    if _log_likelihood(squares, best) < _log_likelihood(squares, steady) + _NEEDED:
        return np.ones(len(seen))
    variances = np.ones(len(seen))
    variances[seen] = best / np.median(best)
    return bridged(variances, seen)


def _local_variances(squares: Values, memory: float) -> Values:
    """Of each row, from the others alone."""

    def around(values: Values) -> Values:
        return recursion(1 - 1 / memory, values) + recursion(1 - 1 / memory, values[::-1])[::-1] - 2 * values

    weights = around(np.ones(len(squares)))
    variances = np.ones(len(squares))
    for _ in range(6):
        tamed = squares * (_FREEDOM + 1) / (_FREEDOM + squares / variances)
        variances = (around(tamed) / weights).clip(1e-4)
    return variances


def _log_likelihood(squares: Values, variances: Values) -> float:
    return -0.5 * float((np.log(variances) + (_FREEDOM + 1) * np.log1p(squares / variances / _FREEDOM)).sum())
