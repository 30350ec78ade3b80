"""A series that had begun to part from its controls before the start, and may have gone on doing so.

The model of a series needs strong evidence of a turn, and one near its last row can have little. Yet a slight turn,
carried on, is as large as an effect. So it is weighed here at kinder odds, and carried on in that share of the draws.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.exact.state_space.fit import SeriesFit
from engine.figures.marks import Values

_FEWEST_POINTS = 16
_LENGTHS = (0.15, 0.22, 0.32, 0.45, 0.65)  # of a parting, as shares of the points before the start
_SHORTEST = 5  # points
_SIZES = (1.5, 4.0)  # the prior sd of the gap that it has opened by the start, in sds of the noise
_TREND_SIZES = (1e-3, 3.0, 30.0)  # the same for a trend through all the points: none, slight or strong
_PRIOR_ODDS = 1 / 2  # at even odds, ordinary series too often get a range that is too wide to use
_FLAT = 1e3
_MOST_MEMORY = 0.9


class _Account(NamedTuple):
    """A regression on a level, steps, a trend, and last a line that starts at `knot`."""

    log_evidence: float
    mean: Values
    covariance: Values
    knot: float


class _Gaps:
    """The working values without seasons, events and controls, whitened and in sds of their noise."""

    def __init__(self, fit: SeriesFit) -> None:
        foreseen = fit.one_step
        values = foreseen.mean + foreseen.errors * foreseen.sd - fit.scale.forward(fit.expected) + fit.level.mean
        values[[each.row for each in fit.incidents if each.kind == "outlier"]] = np.nan
        self._used = np.isfinite(values)
        self.times = fit.series.times[self._used]
        self._steps = [fit.series.times[each.row] for each in fit.incidents if each.kind == "step"]
        self.centre = float(values[self._used].mean())
        self._values = values[self._used] - self.centre
        self.span = float(np.ptp(self.times))
        lengths = {max(round(share * len(self.times)), _SHORTEST) for share in _LENGTHS}
        self.knots = [float(self.times[-1 - length]) for length in sorted(lengths) if length < len(self.times)]

    def columns(self, times: Values, knot: float) -> Values:
        last = self.times[-1]
        line = (times - knot).clip(0) / (last - knot)
        steps = [times >= start for start in self._steps]
        return np.column_stack([np.ones(len(times)), *steps, (times - last) / self.span, line])

    def noise(self) -> tuple[float, float]:
        """Its correlation between neighbours and the sd of what is new in it, about the best bent line."""
        fits = (self.columns(self.times, knot) for knot in self.knots)
        left = min((self._values - x @ np.linalg.lstsq(x, self._values)[0] for x in fits), key=lambda each: each @ each)
        count = len(left)
        memory = float(np.clip(left[1:] @ left[:-1] / (left @ left + 1e-300) + 2 / count, 0, _MOST_MEMORY))
        fresh = left[1:] - memory * left[:-1]
        return memory, math.sqrt(fresh @ fresh / max(count - len(self._steps) - 4, 1))

    def account(self, knot: float, size: float, trend: float, memory: float, sd: float) -> _Account:
        both = np.column_stack([self.columns(self.times, knot), self._values / sd])
        both = np.vstack([both[:1] * math.sqrt(1 - memory**2), both[1:] - memory * both[:-1]])
        x, y = both[:, :-1], both[:, -1]
        priors = np.array([*[_FLAT] * (x.shape[1] - 2), trend, size]) / math.sqrt(1 - memory**2)
        covariance = np.linalg.inv(x.T @ x + np.diag(priors**-2.0))
        mean = covariance @ (x.T @ y)
        log_evidence = (mean @ (x.T @ y) + np.linalg.slogdet(covariance)[1]) / 2 - np.log(priors).sum()
        return _Account(float(log_evidence), mean * sd, covariance * sd**2, knot)


@dataclass(frozen=True, eq=False)
class Parting:
    """`log_factor` is the evidence for it against none."""

    fit: SeriesFit
    gaps: _Gaps
    accounts: list[_Account]
    log_factor: float

    @classmethod
    def of(cls, fit: SeriesFit) -> "Parting | None":
        """None if there are too few points, or too little noise, to look for one."""
        gaps = _Gaps(fit)
        if len(gaps.times) < _FEWEST_POINTS:
            return None
        memory, sd = gaps.noise()
        if not sd > 1e-9 * abs(gaps.centre):
            return None
        none = [gaps.account(gaps.knots[0], 1e-6, trend, memory, sd) for trend in _TREND_SIZES]
        some = [
            gaps.account(knot, size, trend, memory, sd)
            for knot in gaps.knots
            for size in _SIZES
            for trend in _TREND_SIZES
        ]
        with_it, without = (
            special.logsumexp([each.log_evidence for each in accounts]) - math.log(len(accounts))
            for accounts in (some, none)
        )
        return cls(fit, gaps, some, float(with_it - without))

    @property
    def seen(self) -> bool:
        """Whether it is more likely than not."""
        return self.chance > 0.5

    @property
    def chance(self) -> float:
        return float(special.expit(self.log_factor + math.log(_PRIOR_ODDS)))

    def shifts(self, times: Values, levels: Values) -> Values:
        """What to add to each of the fit's own draws of the `levels` at later times, for the parting to go on."""
        rng = np.random.default_rng(0)
        scale = self.fit.scale
        count = len(levels)
        weights = special.softmax([each.log_evidence for each in self.accounts]) * self.chance
        chosen = rng.choice(len(weights) + 1, count, p=[*weights, max(1 - weights.sum(), 0)])
        usual = np.median(levels, axis=0)
        shifts = np.zeros(levels.shape)
        for place, account in enumerate(self.accounts):
            draws = np.flatnonzero(chosen == place)
            coefficients = rng.multivariate_normal(account.mean, account.covariance, len(draws), check_valid="ignore")
            working = self.gaps.centre + coefficients @ self.gaps.columns(times, account.knot).T
            shifts[draws] = scale.back(working) - usual
        return shifts
