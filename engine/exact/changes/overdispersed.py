"""A change in rows that vary more than a Poisson or binomial allows.

Nothing is conjugate here. Each side's level is integrated on a lattice that all cuts share, so one running sum over the
rows serves every cut. The lattice is dense where a cut that matters has its peak, and thins out steadily from there.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, first_reaching, lazy, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid
from engine.exact.changes.conjugate import Change, Conjugate, Level, SwitchSeries, log_mean, proper_priors
from engine.exact.conjugate.components import BETAS, Pair, RateComponents, pooled_moments
from engine.exact.overdispersion.densities import LogJoint, log_joint, row_logs
from engine.exact.quadrature.rules import close_rule, log_area, wide_rule

_FEWEST_ROWS = 4
_MANY_ROWS = 300
_CLEAR_FACTOR = 3  # the Bayes factor for extra variation at which it is allowed for
_STEP = 0.25  # of the lattice, in asinh of the distance from a peak
_CELLS_AT_ONCE = 400_000


class _Peak(NamedTuple):
    """On the link scale."""

    level: float
    sd: float


class OverdispersedSeries:
    """A rough look at the rows with no change and with the sharpest one, which finds how closely they agree."""

    def __init__(self, family: RateComponents, series: SwitchSeries) -> None:
        self.family = family
        self.series = series
        typical = series.sizes.mean() if family is BETAS else max(series.values.mean(), 1)
        self.limits = math.log(0.05), math.log(100 * typical)

    def _sharpest_cut(self) -> int:
        """The one that best fits rows with no extra variation."""
        events, sizes = np.array([self.series.sides(self.series.values), self.series.sides(self.series.sizes)])
        rates = events / np.maximum(sizes, 1e-300)
        misses = special.xlog1py(sizes - events, -rates) if self.family is BETAS else -events
        return int(self.series.cuts[(special.xlogy(events, rates) + misses).sum(axis=0).argmax()])

    @lazy
    def _stretches(self) -> list[tuple[LogJoint, Array, float]]:
        """Of all rows, those before the cut and those after: the likelihood, likely levels, and the total size."""
        found = []
        cut = self._sharpest_cut()
        for rows in (slice(None), slice(cut), slice(cut, None)):
            values, sizes = self.series.values[rows], self.series.sizes[rows]
            total = float(sizes.sum()) or 1.0
            averaged = (values / np.maximum(sizes, 1e-300)).sum() / max(np.count_nonzero(sizes), 1)
            rates = np.linspace(values.sum() / total, averaged, 5)
            rates = np.clip(rates, 0.01 / total, 1 - 0.01 / total if self.family is BETAS else np.inf)
            found.append((log_joint(self.family, values, sizes), self.family.link(rates), total))
        return found

    def _profile(self, *stretches: int) -> Function:
        chosen = [self._stretches[each] for each in stretches]
        return lambda x: sum((joint(levels[:, None], x).max(axis=0) for joint, levels, _ in chosen), 0 * x)

    def evident(self, plain: Change) -> bool:
        """Whether extra variation is favoured, with or without a change. A step alone does not count as any."""
        series = self.series
        if len(series.values) < _FEWEST_ROWS or (series.sizes if self.family is BETAS else series.values).max() <= 1:
            return False
        gains = []
        for profile in (self._profile(0), self._profile(1, 2)):
            alike = profile(np.array([self.limits[1] + 12]))[0]
            gains.append(log_area(profile, self.limits) - math.log(self.limits[1] - self.limits[0]) - alike)
        gain = np.logaddexp(gains[0], gains[1] + plain.log_bf) - np.logaddexp(0, plain.log_bf)
        return bool(gain > math.log(_CLEAR_FACTOR))

    def _rule(self, profile: Function) -> Pair:
        many = len(self.series.values) > _MANY_ROWS
        return close_rule(profile, self.limits, 0.08) if many else wide_rule(profile, self.limits, 20)

    def _peak(self, stretch: int, agreement: float, prior: Conjugate) -> _Peak:
        joint, levels, _ = self._stretches[stretch]
        center = float(levels[2])
        half = 30.0
        while True:
            x = center + np.linspace(-half, half, 41)
            logs = joint(x, np.array(agreement)) + _log_prior(self.family, prior, x)
            top = int(np.clip(logs.argmax(), 1, len(x) - 2))
            bend = 2 * logs[top] - logs[top - 1] - logs[top + 1]
            if bend < 2 or half < 1e-7:
                return _Peak(float(x[top]), min(half / 20 / math.sqrt(max(bend, 1e-9)), 1.0))
            center = float(x[top])
            half = half / 10

    def change(self, priors: tuple[Conjugate, Conjugate]) -> Change:
        """A flat prior would leave a short side without a posterior, so the weak prior stands in for it."""
        priors = proper_priors(self.series, priors)
        steady = self._profile(0)
        changed = self._profile(1, 2)
        agreements, log_weights = self._rule(lambda x: np.maximum(steady(x), changed(x)))
        closest = float(agreements[changed(agreements).argmax()]) + 0.5 * (len(agreements) > 1)
        sides = [
            _Side(self.family, rows, prior, agreements, [self._peak(stretch, closest, prior)])
            for stretch, rows, prior in ((1, self.series, priors[0]), (2, self.series.reversed(), priors[1]))
        ]
        for _ in range(8):
            logs = log_weights[:, None] + sides[0].logs + sides[1].logs[:, ::-1]
            shares = logs - log_sum_exp(logs.ravel())
            finer = [sides[0].refined(shares), sides[1].refined(shares[:, ::-1])]
            if finer == sides:
                break
            sides = finer
        log_cuts = log_sum_exp(logs, axis=0)
        log_steady, moments = self._steady(priors[0])
        before, after = sides[0].level(shares), sides[1].level(shares[:, ::-1])
        after = Level(after.means[::-1], after.variances[::-1], after.belief)
        log_bf = log_mean(log_cuts) - log_steady
        return Change(self.family, log_cuts, log_bf, (before, after), moments, "enumeration and quadrature")

    def _steady(self, prior: Conjugate) -> tuple[float, tuple[float, float]]:
        agreements, log_weights = self._rule(self._profile(0))
        levels, log_widths = _lattice([self._peak(0, float(agreements.max()), prior)], prior)
        logs = log_sum_exp(self._stretches[0][0](levels[:, None], agreements) + log_weights)
        logs += log_widths + _log_prior(self.family, prior, levels)
        total = float(log_sum_exp(logs))
        mean, variance = pooled_moments(np.exp(logs - total), self.family.back(levels), np.zeros(1))
        return total, (float(mean), float(variance))


def _log_prior(family: RateComponents, prior: Conjugate, levels: Array) -> Array:
    """The density on the link scale."""
    a, b = np.array(prior)
    if family is BETAS:
        return a * special.log_expit(levels) + b * special.log_expit(-levels) - family.log_area(a, b)
    return a * levels - b * np.exp(levels) - family.log_area(a, b)


def _lattice(peaks: list[_Peak], prior: Conjugate) -> Pair:
    """Levels that are evenly spaced in the sum of asinh(distance from each peak), and the log of their spacing."""
    centers, scales = np.array(peaks).T * [[1], [2.5]]
    reach = min(25 / min(prior[0], 1), 200)
    low, high = centers.min() - reach, centers.max() + 25

    def position(levels: Array) -> Array:
        return np.arcsinh((levels[:, None] - centers) / scales).sum(axis=1) / _STEP

    wanted = np.arange(*position(np.array([low, high])), dtype=float)
    levels = first_reaching(position, wanted, np.full(len(wanted), low), np.full(len(wanted), high))
    return levels, -np.log((1 / np.hypot(levels[:, None] - centers, scales)).sum(axis=1) / _STEP)


class _Side:
    """The rows before each cut. `logs` holds their log evidence, by agreement and cut."""

    def __init__(
        self, family: RateComponents, series: SwitchSeries, prior: Conjugate, agreements: Array, peaks: list[_Peak]
    ) -> None:
        self._family = family
        self._series = series
        self._prior = prior
        self._agreements = agreements
        self._peaks = peaks
        self._levels, self._log_widths = _lattice(peaks, prior)
        shape = (len(agreements), len(series.cuts))
        self.logs, self._means, self._variances, self._tops, self._bends = (np.empty(shape) for _ in range(5))
        for cuts, terms in self._terms():
            self._integrate(cuts, terms)

    def _terms(self) -> Iterator[tuple[slice, Array]]:
        """The log of what each level adds to the evidence, by agreement, level and cut, a run of cuts at a time."""
        series = self._series
        levels = self._levels
        carried = (self._log_widths + _log_prior(self._family, self._prior, levels))[:, None]
        length = max(_CELLS_AT_ONCE // (len(levels) * len(self._agreements)), 200)
        for start in range(0, int(series.cuts[-1]), length):
            rows = slice(start, start + length)
            sums = row_logs(self._family, series.values[rows], series.sizes[rows], levels, self._agreements)
            sums[..., :1] += carried
            np.cumsum(sums, axis=-1, out=sums)
            carried = sums[..., -1:].copy()
            cuts = slice(*np.searchsorted(series.cuts, [start, start + length], side="right"))
            every = cuts.stop - cuts.start == sums.shape[-1]
            yield cuts, sums if every else sums[..., series.cuts[cuts] - 1 - start]

    def _integrate(self, cuts: slice, terms: Array) -> None:
        """A peak that falls between the levels is measured by the parabola through its three highest terms."""
        top = terms.argmax(axis=1)[:, None]
        middle = np.clip(top, 1, len(self._levels) - 2)
        places = middle - 1, middle, middle + 1, top
        left, center, right, peak = (np.take_along_axis(terms, at, 1)[:, 0] for at in places)
        bend = np.maximum(2 * center - left - right, 1e-9)
        shift = np.clip((right - left) / (2 * bend), -1, 1)
        terms -= peak[:, None]
        heights = np.exp(np.maximum(terms, -100, out=terms), out=terms)
        rates = self._family.back(self._levels)
        anchor = float(self._family.back(np.array(self._peaks[0].level)))
        area, first, second = np.moveaxis((rates - anchor) ** np.arange(3)[:, None] @ heights, 1, 0)
        parabola = center + bend * shift**2 / 2 + np.log(2 * math.pi / bend) / 2
        self.logs[:, cuts] = np.where(bend > 4, parabola, peak + np.log(area))
        self._means[:, cuts] = anchor + first / area
        least = (1e-6 * self._family.unit_variance(self._means[:, cuts])) ** 2
        self._variances[:, cuts] = np.maximum(second / area - (first / area) ** 2, least)
        self._tops[:, cuts] = middle[:, 0] + shift
        self._bends[:, cuts] = bend

    def refined(self, log_shares: Array) -> "_Side":
        """With the lattice made dense at the weightiest peak that it is too coarse for, if that matters."""
        coarse = np.where(self._bends > 1.5, np.exp(log_shares), 0)
        if coarse.sum() < 1e-4:
            return self
        at = np.unravel_index(coarse.argmax(), coarse.shape)
        places = np.arange(len(self._levels))
        level, log_width = (float(np.interp(self._tops[at], places, each)) for each in (self._levels, self._log_widths))
        peaks = [*self._peaks, _Peak(level, math.exp(log_width) / math.sqrt(self._bends[at]))]
        return _Side(self._family, self._series, self._prior, self._agreements, peaks)

    def level(self, log_shares: Array) -> Level:
        within = np.exp(log_shares - log_sum_exp(log_shares, axis=0))
        return Level(*pooled_moments(within.T, self._means.T, self._variances.T), partial(self._belief, log_shares))

    def _belief(self, log_shares: Array) -> Belief:
        masses = np.full(len(self._levels), 1e-300)
        others = log_shares - self.logs
        last = np.flatnonzero(log_shares.max(axis=0) > -40)[-1]
        for cuts, terms in self._terms():
            terms += others[:, None, cuts]
            masses += np.exp(np.maximum(terms, -700, out=terms), out=terms).sum(axis=(0, 2))
            if cuts.stop > last:
                break
        family = self._family
        logs = np.log(masses) - self._log_widths
        live = np.flatnonzero(masses > 1e-25)
        kept = slice(max(live[0] - 2, 0), live[-1] + 3)
        rates = family.back(self._levels)
        shares = masses / masses.sum()
        mean, variance = pooled_moments(shares, rates, np.zeros(1))

        def log_density(x: Array) -> Array:
            return _between(self._levels[kept], logs[kept], family.link(x)) - np.log(family.unit_variance(x))

        hints = rates[np.searchsorted(np.cumsum(shares), [1e-4, 0.03, 0.2, 0.5, 0.8, 0.97, 1 - 1e-4])]
        return Grid(log_density, family.support, hints, tolerance=1e-5, moments=(float(mean), math.sqrt(variance)))


def _between(knots: Array, logs: Array, x: Array) -> Array:
    """The cubic through the four nearest knots, kept from soaring between them. Beyond the knots it falls away."""
    inside = np.clip(x, knots[0], knots[-1])
    near = np.clip(np.searchsorted(knots, inside) - 2, 0, len(knots) - 4)[:, None] + np.arange(4)
    own = knots[near][:, :, None]
    others = knots[near][:, None, :]
    alone = np.eye(4, dtype=bool)
    basis = np.where(alone, 1, (inside[:, None, None] - others) / np.where(alone, 1, own - others)).prod(axis=2)
    return np.minimum((basis * logs[near]).sum(axis=1), np.interp(inside, knots, logs) + 0.5) - 5 * np.abs(x - inside)
