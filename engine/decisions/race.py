"""Which of several quantities is the best, and what it costs to pick each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.scored import Scored


class Race(NamedTuple):
    """For each runner: the chance of being best, the mean gap to the best, and the chance of beating the baseline.

    A gap with no finite mean is infinite.
    """

    p_best: Array
    expected_loss: Array
    p_beats: Array

    @property
    def order(self) -> list[int]:
        """From the least expected loss up, and among equals from the likeliest to be best."""
        return [int(place) for place in np.lexsort((-self.p_best, self.expected_loss))]


def race(beliefs: Sequence[Scored], baseline: int, higher_is_better: bool) -> Race:
    """For independent beliefs with cdfs F: p_best = ∫ Π F_others dF_own, and loss = ∫ F_own (1 − Π F_others) dx."""
    stride = 2 if len(beliefs) < 10 else 4
    x = np.unique(np.concatenate([belief.table.x[::stride] for belief in beliefs]))
    scores = np.array([belief.table.score(x) for belief in beliefs])
    if not higher_is_better:
        x, scores = -x[::-1], -scores[:, ::-1]
    # The columns of 0 and 1 share out any mass that lies closer to an edge than floats can tell.
    below = np.pad(special.ndtr(scores), ((0, 0), (1, 1)), constant_values=((0, 0), (0, 1)))
    others, steps = _products_of_others(below), np.diff(below)
    p_best = (_midway(others) * steps).sum(axis=1)
    loss = _midway((below * (1 - others))[:, 1:-1]) @ np.diff(x)
    endless = any(belief.mean is None for belief in beliefs)
    return Race(p_best / p_best.sum(), loss + (np.inf if endless else 0), steps @ _midway(below[baseline]))


def race_of_draws(draws: Array, baseline: int, higher_is_better: bool) -> Race:
    """`draws` has a row for each runner."""
    draws = draws if higher_is_better else -draws
    best = draws.max(axis=0)
    return Race(shares_of_best(draws).mean(axis=1), (best - draws).mean(axis=1), (draws > draws[baseline]).mean(axis=1))


def shares_of_best(values: Array) -> Array:
    """1 where a row holds the greatest value of its column. Rows that tie share that 1."""
    best = values == values.max(axis=0)
    return best / best.sum(axis=0)


def _midway(values: Array) -> Array:
    return (values[..., 1:] + values[..., :-1]) / 2


def _products_of_others(rows: Array) -> Array:
    products = np.ones_like(rows)
    products[1:] = np.cumprod(rows[:-1], axis=0)
    products[:-1] *= np.cumprod(rows[:0:-1], axis=0)[::-1]
    return products
