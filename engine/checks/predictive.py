"""Data simulated from a model, to lay beside the data that were seen."""

from typing import NamedTuple

import numpy as np
from scipy import special

from engine.checks.work import Steps, between, runs
from engine.mcmc.snapshot import Snapshot
from engine.model.arithmetic import Array
from engine.model.graph import ONE, evaluate
from engine.model.lines import Observation
from engine.model.model import Model, Values
from engine.model.rowwise import take

_DATA_SETS = 400
_MOST_ROWS = 2000
_SHORTLIST = 200
_RARE = 0.05  # the chance that any row at all is so far out, below which one is named
_CLOSER_LOOK = 4000  # simulations of each row on the shortlist


class Replicates(NamedTuple):
    """`simulated` has data sets as (set, row), for the `rows` among those used whose values are `seen`."""

    rows: Array
    seen: Array
    censored: Array
    simulated: Array


class Surprises(NamedTuple):
    """Rows from the most surprising on. Of `tries` simulations, `as_far` were as high, or else as low, as the value."""

    rows: Array
    seen: Array
    censored: Array
    predicted: Array  # the 5%, 50% and 95% points, as (point, row)
    high: Array
    as_far: Array
    tries: int

    def outlying(self, count: int) -> Array:
        """Which rows are rarer than chance explains among `count` rows, by a Bonferroni bound."""
        low, middle, high = self.predicted
        rare = 2 * count * self.as_far / self.tries < _RARE
        if 2 * count / self.tries > _RARE:  # the simulations cannot reach so rare a value, so its distance must speak
            rare &= (high > low) & (np.abs(self.seen - middle) > 1.5 * (high - low))
        return rare


def after_the_data(model: Model, run: Snapshot, name: str, sets: int = _DATA_SETS) -> Steps[Replicates]:
    return _replicates(model, name, run.subset(sets), run.settings.seed)


def given_one_draw(model: Model, run: Snapshot, name: str, sets: int, place: float) -> Steps[Replicates]:
    """At the draw that lies `place` of the way through the run.

    Under a right model the data are then just one more of the sets, however many unknowns were fitted to them.
    """
    draws = {key: np.full(sets, values[int(place * len(values))]) for key, values in run.subset(sets).items()}
    return _replicates(model, name, draws, run.settings.seed)


def quantile_residuals(found: Replicates, generator: np.random.Generator) -> Array:
    """The normal score of each value among its simulations, with ties broken at random (Dunn and Smyth, 1996)."""
    below, tied = (found.simulated < found.seen).sum(axis=0), (found.simulated == found.seen).sum(axis=0)
    ranks = below + (tied + 1) * generator.random(len(found.seen))
    return np.asarray(special.ndtri(ranks / (len(found.simulated) + 1)))


def before_the_data(model: Model, run: Snapshot, name: str) -> Steps[Replicates]:
    """Raises an InputError under an improper prior."""
    seed = run.settings.seed
    return (yield from _replicates(model, name, model.prior_draws(_DATA_SETS, np.random.default_rng([seed, 1])), seed))


def _replicates(model: Model, name: str, draws: Values, seed: int) -> Steps[Replicates]:
    """Of all the rows, or a fair sample of very many. Draws that leave the data undefined give no data set."""
    generator = np.random.default_rng(seed)
    seen, censored = model.observed_values(name)
    rows = np.sort(generator.choice(len(seen), min(len(seen), _MOST_ROWS), replace=False))
    parts = []
    for some in runs(len(rows), _DATA_SETS):
        parts.append(_as_recorded(model, name, draws, generator, rows[some]))
        yield some.stop / len(rows)
    simulated = np.concatenate(parts, axis=1)
    return Replicates(rows, seen[rows], censored[rows], simulated[~np.isnan(simulated).any(axis=1)])


def _as_recorded(model: Model, name: str, draws: Values, generator: np.random.Generator, rows: Array) -> Array:
    """A simulated value below a limit of detection shows as the limit, which is the highest that the row allows."""
    simulated = model.simulate(name, draws, generator, rows)
    line = model.observations[model.observed.index(name)]
    if not (below := line.censored.data < 0).any():
        return simulated
    seen = model.observed_values(name)[0]
    limits = np.unique(np.append(seen[np.broadcast_to(below, seen.shape)], -np.inf))
    return np.maximum(simulated, limits[np.searchsorted(limits, seen[rows], side="right") - 1])


def chances_of_yes(model: Model, run: Snapshot, line: Observation, rows: Array) -> Array:
    """For an outcome of 0 or 1, in each of `rows`."""
    logs = evaluate(take([line.distribution.log_density(ONE)], rows), model.given(run.subset(_DATA_SETS)))[0]
    return np.broadcast_to(np.nan_to_num(np.exp(np.atleast_2d(logs))).mean(axis=0), len(rows))


def surprises(model: Model, run: Snapshot, name: str, most: int = 20) -> Steps[Surprises]:
    """A quick look at every row makes a shortlist, which is then simulated many more times."""
    rows = np.arange(len(model.observed_values(name)[0]))
    generator = np.random.default_rng(run.settings.seed)
    if len(rows) > _SHORTLIST:
        quick = yield from between(0, 0.9, _ranked(model, name, run.subset(_DATA_SETS), rows, generator))
        rows = quick.rows[:_SHORTLIST]
    found = yield from between(0.9, 1, _ranked(model, name, run.subset(_CLOSER_LOOK), rows, generator))
    return Surprises._make([*(part[..., :most] for part in found[:-1]), found.tries])


def _ranked(
    model: Model, name: str, draws: dict[str, Array], rows: Array, rng: np.random.Generator
) -> Steps[Surprises]:
    seen, censored = (part[rows] for part in model.observed_values(name))
    tries = len(next(iter(draws.values())))
    predicted = np.empty((3, len(rows)))
    above, below = np.empty((2, len(rows)))
    for some in runs(len(rows), tries):
        simulated = np.sort(_as_recorded(model, name, draws, rng, rows[some]).T.copy(), axis=1)
        predicted[:, some] = simulated[:, [tries // 20, tries // 2, -1 - tries // 20]].T
        above[some], below[some] = (simulated >= seen[some, None]).sum(1), (simulated <= seen[some, None]).sum(1)
        yield some.stop / len(rows)
    high = censored | (above < below)  # a censored value can only be surprisingly high
    as_far = np.where(high, above, below)
    widths = predicted[2] - predicted[0]
    order = np.lexsort((-np.abs(seen - predicted[1]) / np.where(widths > 0, widths, 1), as_far))
    return Surprises(rows[order], seen[order], censored[order], predicted[:, order], high[order], as_far[order], tries)
