"""The level of a series at each row, averaged over where it changed and whether it did."""

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.arrays import Array
from engine.exact.changes.conjugate import Change, SwitchSeries

_POINTS = 60
_DRAWS = 4000


def expected_level(
    change: Change, series: SwitchSeries, interval: float, rng: np.random.Generator
) -> tuple[NDArray[np.intp], Array]:
    """Some rows, and at each the low end of the level's central interval, its mean and the high end.

    The rows are spread evenly, with more where a change is likely. The mean is exact, and the ends are simulated.
    """
    cuts = series.cuts
    likely = np.searchsorted(np.cumsum(change.chances), np.linspace(0.002, 0.998, _POINTS)).clip(0, len(cuts) - 1)
    evenly = np.linspace(0, len(series.values) - 1, _POINTS).round().astype(int)
    rows = np.unique(np.concatenate([evenly, cuts[likely] - 1, cuts[likely]]))
    means = (np.where(change.chances > 0, level.means, 0) for level in change.levels)
    before, after = (np.append(0, np.cumsum(change.chances * each)) for each in means)
    passed = np.searchsorted(cuts, rows, side="right")
    mean = change.no_change * change.steady[0] + (1 - change.no_change) * (after[passed] + before[-1] - before[passed])
    chosen, early, late = change.draws(_DRAWS, rng)
    steady = round(_DRAWS * change.no_change)
    early[:steady] = late[:steady] = change.steady_draws(steady, rng)
    levels = np.where(cuts[chosen] <= rows[:, None], late, early)
    low, high = np.quantile(levels, [(1 - interval) / 2, (1 + interval) / 2], axis=1)
    return rows, np.array([low, mean, high])
