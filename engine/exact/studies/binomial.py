"""Studies that count events, whose log odds are a straight line in the effect.

Integrating each effect out is costly, and does not depend on the priors. So it is done once, on a lattice of means and
spreads, and a spline answers from then on.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.real import LOG_ROOT_TAU
from engine.exact.studies.likelihoods import Likelihoods, Peak, Places

_FALL = 12.0  # how far the log of an integrand falls before it no longer counts
_NODES, _WEIGHTS = legendre.leggauss(8)
_STEP = 0.3  # of the lattice, in both of its stretched coordinates
_EVEN = 3.0  # standard errors of the mean, within which the lattice is even
_REACH = 60.0  # of the lattice's means, to either side
_NARROWEST = 1e-7
_AT_ONCE = 8  # studies, which keeps the arrays in the processor's cache
_NEWTON_STEPS = 7
_METROPOLIS_STEPS = 6


class BinomialCounts(NamedTuple):
    """Events out of trials, with log odds of `offsets + slopes * effect`."""

    events: Array
    trials: Array
    offsets: Array
    slopes: Array

    @classmethod
    def of_rates(cls, successes: Array, trials: Array) -> "BinomialCounts":
        """The effect is the log odds."""
        return cls(successes, trials, np.zeros(len(trials)), np.ones(len(trials)))

    @classmethod
    def of_two_arms(
        cls, events: Array, trials: Array, control_events: Array, control_trials: Array
    ) -> "BinomialCounts":
        """The effect is the log risk ratio, told by how the events split between the arms (Stijnen and others, 2010).

        That is exact for rare events, and needs no correction for an arm with none. Common events say more, so the
        likelihood is narrowed about its peak to the variance of a log risk ratio (Chandler and Bate, 2007).
        """
        own = events + 0.5
        other = control_events + 0.5
        split_variance = 1 / own + 1 / other
        slopes = np.sqrt(split_variance / (split_variance - 1 / (trials + 1) - 1 / (control_trials + 1)))
        log_ratio = np.log(own / (trials + 1)) - np.log(other / (control_trials + 1))
        offsets = np.log(trials / control_trials) + (1 - slopes) * log_ratio
        return cls(events, events + control_events, offsets, slopes)


def _softplus(x: Array) -> Array:
    """As `logaddexp(0, x)`, at a third of its cost."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _likeliest_log_odds(events: Array, trials: Array, centre: Array, variance: Array) -> Array:
    """Under a normal prior. Mirrored to lie below 0, where the score is concave and Newton's steps cannot cycle."""
    sign = np.where(variance * (events - trials / 2) + centre > 0, -1.0, 1.0)
    events = np.where(sign > 0, events, trials - events)
    centre = sign * centre
    trials = np.maximum(trials, 1e-12)
    alone = np.maximum(special.logit((events / trials).clip(1e-300, 0.5)), np.minimum(centre, 0) - 30)
    most = (events + np.maximum(centre - alone, 0) / variance) / trials
    found = np.minimum(special.logit(most.clip(1e-300, 0.5)), centre + variance * events)
    for _ in range(_NEWTON_STEPS):
        chance = special.expit(found)
        score = variance * (events - trials * chance) + centre - found
        found = np.minimum(found + score / (1 + variance * trials * chance * (1 - chance)), 0)
    return sign * found


class _Lattice:
    """Each study's log likelihood by spread, and by the mean's distance from its first guess in standard errors."""

    def __init__(self, studies: "BinomialLikelihoods") -> None:
        self._first_guess = studies.weighted_mean
        self._finest = float(studies.errors.min())
        top = math.asinh(studies.widest / self._finest)
        self.rows = np.linspace(0, top, max(math.ceil(top / _STEP), 12))
        self.spreads = self._finest * np.sinh(self.rows)
        side = math.ceil(math.asinh(_REACH / _EVEN / self._first_guess(np.zeros(1))[1][0]) / _STEP)
        self.columns: Array = _STEP * np.arange(-side, side + 1, dtype=float)
        means = self.means(self.columns)
        spreads = np.repeat(self.spreads, len(self.columns))
        batches = np.array_split(np.arange(len(studies)), math.ceil(len(studies) / _AT_ONCE))
        logs = np.concatenate([studies.log_marginal(batch, means.ravel(), spreads) for batch in batches])
        self.logs = logs.reshape(len(studies), *means.shape)

    def means(self, columns: Array) -> Array:
        middle, error = self._first_guess(self.spreads)
        return middle[:, None] + _EVEN * error[:, None] * np.sinh(columns)

    def row_of(self, spreads: Array) -> Array:
        return np.arcsinh(spreads / self._finest)

    def column_of(self, means: Array, spreads: Array) -> Array:
        middle, error = self._first_guess(spreads)
        return np.arcsinh((means - middle[:, None]) / (_EVEN * error[:, None]))


class BinomialLikelihoods(Likelihoods):
    """`among` is the lattice of a larger set of studies, and the places of these in it."""

    widest = 100.0
    errors_are_given = False

    def __init__(self, counts: BinomialCounts, among: tuple[_Lattice, Places] | None = None) -> None:
        events = counts.events + 0.5
        others = counts.trials - counts.events + 0.5
        estimates = (np.log(events / others) - counts.offsets) / counts.slopes
        super().__init__(estimates, np.sqrt(1 / events + 1 / others) / counts.slopes)
        self.counts = counts
        self._among = among

    def _own(self, studies: Places) -> BinomialCounts:
        return BinomialCounts(*(column[studies, None] for column in self.counts))

    @lazy
    def _tabulated(self) -> tuple[_Lattice, Places]:
        return self._among or (_Lattice(self), np.arange(len(self)))

    @lazy
    def _spline(self) -> Any:
        from scipy.interpolate import RectBivariateSpline  # slow to import, and the gallery would wait for it

        lattice, places = self._tabulated
        return RectBivariateSpline(lattice.rows, lattice.columns, lattice.logs[places].sum(axis=0), kx=5, ky=5)

    @lazy
    def _mean_moments(self) -> tuple[Array, Array]:
        """For each row of the lattice, as a distance from the first guess and a width, in that guess's errors.

        With few events the guess is far off. A weak pull towards it gives a place even to a one-sided likelihood.
        """
        lattice, _ = self._tabulated
        columns = np.linspace(lattice.columns[0], lattice.columns[-1], 25 * len(lattice.columns))
        middle, error = self.weighted_mean(lattice.spreads)
        gaps = lattice.means(columns) - middle[:, None]
        pull = np.abs(gaps) / (2 + lattice.spreads[:, None])
        logs = self._spline(lattice.rows, columns) + np.log(np.cosh(columns)) - pull
        masses = special.softmax(logs, axis=1)
        distance = (masses * gaps).sum(axis=1)
        width = np.sqrt((masses * (gaps - distance[:, None]) ** 2).sum(axis=1))
        return distance / error, np.maximum(width / error, 0.05)

    def likely_mean(self, spreads: Array) -> tuple[Array, Array]:
        lattice, _ = self._tabulated
        middle, error = self.weighted_mean(spreads)
        distance, width = (np.interp(lattice.row_of(spreads), lattice.rows, each) for each in self._mean_moments)
        return middle + distance * error, width * error

    def log_total(self, means: Array, spreads: Array) -> Array:
        lattice, _ = self._tabulated
        return self._spline.ev(lattice.row_of(spreads)[:, None], lattice.column_of(means, spreads))

    def log_at(self, studies: Places, effects: Array) -> Array:
        events, trials, offsets, slopes = self._own(studies)
        log_odds = offsets + slopes * effects
        return events * log_odds - trials * _softplus(log_odds)

    def peak(self, studies: Places, means: Array, spreads: Array) -> Peak:
        events, trials, offsets, slopes = self._own(studies)
        variance = (slopes * np.maximum(spreads, _NARROWEST)) ** 2
        log_odds = _likeliest_log_odds(events, trials, offsets + slopes * means, variance)
        chance = special.expit(log_odds)
        information = slopes**2 * trials * chance * (1 - chance)
        return Peak((log_odds - offsets) / slopes, slopes * (events - trials * chance), information)

    def _log_joint(self, studies: Places, effects: Array, means: Array, spreads: Array) -> Array:
        return self.log_at(studies, effects) - 0.5 * ((effects - means) / spreads) ** 2

    def log_marginal(self, studies: Places, means: Array, spreads: Array) -> Array:
        """By Gauss–Legendre on each side of the peak, since with no events one side is far the longer."""
        spreads = np.maximum(spreads, _NARROWEST)
        events, trials, offsets, slopes = self._own(studies)
        peak = self.peak(studies, means, spreads)
        top = self._log_joint(studies, peak.effect, means, spreads)
        area = np.zeros(top.shape)
        for side in (-1, 1):
            reach = spreads * np.sqrt(2 * _FALL / (1 + peak.information * spreads**2))
            for _ in range(3):  # Newton's steps, on the logs of the reach and of the fall
                end = peak.effect + side * reach
                fall = np.maximum(top - self._log_joint(studies, end, means, spreads), 1e-3)
                slope = slopes * (events - trials * special.expit(offsets + slopes * end)) - (end - means) / spreads**2
                reach = reach * (_FALL / fall) ** (1 / np.maximum(np.abs(slope) * reach / fall, 1))
            for node, weight in zip(_NODES, _WEIGHTS, strict=True):
                logs = self._log_joint(studies, peak.effect + side * reach * (1 + node) / 2, means, spreads)
                area += weight * reach / 2 * np.exp(np.minimum(logs - top, 0))
        return top + np.log(area / spreads) - LOG_ROOT_TAU

    def draw(self, study: int, means: Array, spreads: Array, rng: np.random.Generator) -> Array:
        """By independent Metropolis steps from a logistic about the peak."""
        studies = np.array([study])
        spreads = np.maximum(spreads, _NARROWEST)
        peak = self.peak(studies, means, spreads)
        width = 0.65 * spreads / np.sqrt(1 + peak.information * spreads**2)
        effects = peak.effect
        held = np.full(effects.shape, -np.inf)
        for _ in range(_METROPOLIS_STEPS):
            step = rng.logistic(size=effects.shape)
            proposed = peak.effect + width * step
            weight = self._log_joint(studies, proposed, means, spreads) + _softplus(step) + _softplus(-step)
            taken = weight + rng.exponential(size=effects.shape) > held
            effects = np.where(taken, proposed, effects)
            held = np.where(taken, weight, held)
        return effects[0]

    def without(self, study: int) -> Likelihoods:
        lattice, places = self._tabulated
        counts = BinomialCounts(*(np.delete(column, study) for column in self.counts))
        return BinomialLikelihoods(counts, (lattice, np.delete(places, study)))
