"""What a fitted regression expects along one predictor, with the others held as they are on average."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.bases.glm.fitted import DRAWS, Fitted
from engine.bases.glm.groups import Groups
from engine.bases.glm.predictors import Predictor
from engine.bases.glm.spelling import NewRows
from engine.figures.marks import Values

_MOST_KINDS = 16  # of row, over which labels and curves are averaged
_MOST_CELLS = 300_000  # draws times rows
_MOST_LOOKED_AT = 5000  # rows


class Profile(NamedTuple):
    """`expected` is (draws, places). `single` has the low and the high ends for single rows, if they were asked for."""

    expected: Values
    single: Values | None = None


def _kinds_of_row(fitted: Fitted, held: list[Predictor], rows: np.ndarray) -> tuple[np.ndarray, Values]:
    """A few rows that stand for all in the predictors `held`, with their shares.

    Where they come in many kinds, these are spread evenly by what those predictors add.
    """
    rows = rows[:: len(rows) // _MOST_LOOKED_AT + 1]
    if not held:
        return rows[:1], np.ones(1)
    _, first, counts = np.unique([each.values[rows] for each in held], axis=1, return_index=True, return_counts=True)
    if len(first) <= _MOST_KINDS:
        return rows[first], counts / counts.sum()
    design = fitted.design
    own = (each for each in design.regressors if all(factor.predictor in held for factor in each.term.factors))
    added = sum(fitted.coefficients[each.name] * design.values(each)[rows] for each in own)
    middles = ((np.arange(_MOST_KINDS) + 0.5) / _MOST_KINDS * len(rows)).astype(int)
    return rows[np.argsort(added, kind="stable")[middles]], np.full(_MOST_KINDS, 1 / _MOST_KINDS)


def profile(
    fitted: Fitted,
    settings: Mapping[Predictor, Values | float],
    group: tuple[Groups, int] | None = None,
    *,
    single_rows: bool = False,
) -> Profile:
    """At each place that `settings` give. In one `group`, the other predictors are as they are in that."""
    design = fitted.design
    places = max(map(np.size, settings.values()), default=1)
    rows = np.flatnonzero(design.kept & (group[0].labels.codes == group[1]) if group else design.kept)
    averaged = [each for each in design.predictors if each not in settings and (each.levels or design.is_curved(each))]
    kinds, shares = _kinds_of_row(fitted, averaged, rows)
    count = len(kinds) * places

    def values(predictor: Predictor) -> Values:
        if predictor in settings:
            return np.tile(np.broadcast_to(settings[predictor], places), len(kinds))
        if predictor in averaged:
            return np.repeat(predictor.values[kinds], places)
        return np.full(count, predictor.values[rows].mean())

    new = NewRows(
        [*map(values, design.predictors)], np.ones(count), {group[0]: np.full(count, group[1])} if group else {}
    )
    draws = min(DRAWS, _MOST_CELLS // count)
    expected = shares @ fitted.expected(fitted.predict(new, draws, average_groups=True)).reshape(-1, len(kinds), places)
    if not single_rows:
        return Profile(expected)
    simulated = fitted.simulated(fitted.predict(new, draws)).reshape(-1, places)
    tails = (1 - fitted.interval) / 2, (1 + fitted.interval) / 2
    weights = np.tile(shares, len(expected))
    return Profile(expected, np.quantile(simulated, tails, axis=0, method="inverted_cdf", weights=weights))
