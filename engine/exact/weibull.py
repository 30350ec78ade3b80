"""Waits whose risk rises or falls as they go on: the Weibull, with censoring. Its rate is 1 / the mean time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.families import Normal, truncate
from engine.beliefs.grid import Grid, NoAreaError
from engine.estimators.life_table import LifeTable
from engine.exact.likelihoods import Likelihood, MeanWaitLikelihood, PoissonLikelihood, Sketch
from engine.exact.quadrature.nuisance import Branch, JointPosterior, WithNuisance
from engine.exact.shapes.families import LEAST_SHAPE, log_gamma_ratio
from engine.exact.shapes.populations import average_density

_LOWEST = 0.125  # shape
_SHAPE_SD = 0.7  # of the prior on the log shape: 95% of it lies between 1/4 and 4
FEWEST_MODEL_FREE = 20  # events
_DRAWS = 377


def positive_times(times: Array) -> Array:
    """A wait of 0 was too short to record, so it counts as half the shortest that was."""
    return times if times.min(initial=1) > 0 else np.maximum(times, times[times > 0].min(initial=times.max()) / 2)


def log_scale(rate: Array, shape: Array) -> Array:
    return -np.log(rate) - special.gammaln(1 + 1 / shape)


def log_hazard(time: Array, rate: Array, shape: Array) -> Array:
    """The log of the cumulative hazard."""
    return shape * (np.log(time) - log_scale(rate, shape))


class WeibullFit(NamedTuple):
    """The maximum likelihood estimates, and the gain in log likelihood over a shape of 1.

    `widening` is how many times the variance of the log mean grows, at a shape of 1, for not knowing the shape.
    """

    rate: float
    shape: float
    gain: float
    widening: float


class WeibullBranch(Branch):
    """The unknown is the rate, and the nuisance is the log of the shape."""

    def __init__(self, events: Array, times: Array) -> None:
        self.table = LifeTable.of(events, positive_times(times))
        self.events = float(self.table.events.sum())
        self._longest = math.log(self.table.times[-1])
        logs = np.log(self.table.times) - self._longest
        self._ended = float(self.table.events @ logs)
        offsets = logs - self._ended / max(self.events, 1)
        scatter = math.sqrt(self.table.events @ offsets**2 / self.events) if self.events > 1 else 1.0
        self._log_shapes = math.log(_LOWEST), math.ceil(math.log(np.clip(5 / max(scatter, 1e-9), 50, 1e5)))
        # The log of the sum of time^shape, as a function of the log shape.
        self._log_total = Chebyshev.interpolate(
            lambda u: log_sum_exp(np.exp(u)[:, None] * logs + np.log(self.table.rows)), 48, self._log_shapes
        )
        least = max(min(LEAST_SHAPE / max(self.events, 1), 0.5), _LOWEST)
        self.log_shape = truncate(Normal(0, _SHAPE_SD), round(math.log(least), 2), self._log_shapes[1])

    def bounds(self, x: Array) -> tuple[Array, Array]:
        low, high = self.log_shape.support
        return np.full(len(x), low), np.full(len(x), high)

    def _log_rows(self, u: Array, log_risk: Array) -> Array:
        """`log_risk` is the log of the cumulative hazard at the longest time."""
        constant = self.events * self._longest
        return (
            self.events * (u + log_risk) + np.expm1(u) * self._ended - np.exp(self._log_total(u) + log_risk) - constant
        )

    def log_joint(self, x: Array, u: Array) -> Array:
        shape = np.exp(u)
        return self._log_rows(u, shape * (self._longest - log_scale(x, shape))) + self.log_shape.log_density(u)

    def _profile(self, u: Array) -> tuple[Array, Array]:
        """For each log shape, the highest log likelihood and the log rate there."""
        log_risk = math.log(max(self.events, 0.5)) - self._log_total(u)
        return self._log_rows(u, log_risk), log_risk * np.exp(-u) - self._longest - special.gammaln(1 + np.exp(-u))

    @lazy
    def fit(self) -> WeibullFit:
        u = np.linspace(*self._log_shapes, 200)
        for _ in range(3):
            best = int(self._profile(u)[0].argmax())
            u = np.linspace(u[max(best - 1, 0)], u[min(best + 1, len(u) - 1)], 21)
        step = 0.01
        logs, log_rates = self._profile(np.array([-step, 0, step, u[10]]))
        slope = (log_rates[2] - log_rates[0]) / (2 * step)
        widening = 1 + slope**2 * self.events / max((2 * logs[1] - logs[0] - logs[2]) / step**2, self.events, 1)
        return WeibullFit(math.exp(min(log_rates[3], 700)), math.exp(u[10]), max(logs[3] - logs[1], 0.0), widening)

    def likely_rate(self) -> float:
        u = np.linspace(*self.log_shape.support, 2000)
        logs, log_rates = self._profile(u)
        return math.exp(log_rates[(logs + self.log_shape.log_density(u)).argmax()])


class WeibullLikelihood(WithNuisance):
    """Of the rate."""

    def __init__(self, events: Array, times: Array) -> None:
        self.branch = WeibullBranch(events, times)
        self.branches = [self.branch]

    @property
    def support(self) -> Interval:
        return 0.0, math.inf

    def _guess(self) -> tuple[float, float]:
        rate = self.branch.likely_rate()
        return rate, rate / math.sqrt(self.branch.events + 10)

    def effective(self) -> PoissonLikelihood:
        """Waits at a steady rate that would pin the rate down about as well."""
        low, middle, high = self._near[0].quantile(special.ndtr(np.array([-1.0, 0, 1])))
        events = max(round(4 / math.log(high / low) ** 2 - 0.5), min(self.branch.events, 1))
        return PoissonLikelihood(events, (events + 2 / 3) / middle)

    def model_free(self) -> PoissonLikelihood:
        """The same for the Kaplan–Meier mean, which holds where the Weibull does not."""
        if self.branch.events < FEWEST_MODEL_FREE:
            return self.effective()
        mean, variance = self.branch.table.mean()
        events = max(round(1 / variance), 1)
        return PoissonLikelihood(events, events * mean)

    def discounted(self, design_effect: float) -> PoissonLikelihood:
        return self.effective().discounted(design_effect)


class WeibullMeanLikelihood(Likelihood):
    """The same, of the mean time."""

    def __init__(self, events: Array, times: Array) -> None:
        self.rates = WeibullLikelihood(events, times)

    @property
    def support(self) -> Interval:
        return 0.0, math.inf

    @property
    def empty(self) -> bool:
        return False

    @lazy
    def _shape(self) -> Belief | None:
        try:
            return Grid(self._log, self.support, self.landmarks[::4], tolerance=1e-5, depth=40)
        except NoAreaError:
            return None

    def normalised(self) -> Belief | None:
        return self._shape

    @property
    def landmarks(self) -> Array:
        return 1 / self.rates.landmarks[::-1]

    def _log(self, x: Array) -> Array:
        return np.fmax(self.rates.log(1 / x), -np.inf)

    def sketches(self) -> Iterator[Sketch]:
        return map(_of_reciprocal, self.rates.sketches())

    def effective(self) -> MeanWaitLikelihood:
        return MeanWaitLikelihood(self.rates.effective())

    def model_free(self) -> MeanWaitLikelihood:
        return MeanWaitLikelihood(self.rates.model_free())

    def discounted(self, design_effect: float) -> MeanWaitLikelihood:
        return self.effective().discounted(design_effect)


def _of_reciprocal(sketch: Sketch) -> Sketch:
    return Sketch(lambda x: sketch.log(1 / x), sketch.floor)


def model_free(likelihood: Likelihood) -> Likelihood:
    return likelihood.model_free() if isinstance(likelihood, WeibullLikelihood | WeibullMeanLikelihood) else likelihood


class WeibullWaits:
    """Single waits, given a belief about the rate. The sum of several is taken to be a gamma with their variance."""

    def __init__(self, likelihood: WeibullLikelihood, rate: Belief) -> None:
        self._joint = JointPosterior(likelihood.branches, rate)
        self._rates, log_shapes, _ = self._joint.evenly(_DRAWS)
        self._shapes = np.exp(log_shapes)

    @property
    def typical_shape(self) -> float:
        return float(np.median(self._shapes))

    @np.errstate(all="ignore")
    def lasting(self, times: Array, levels: Array) -> Array:
        """Quantiles of the share that lasts beyond each time."""
        return np.quantile(np.exp(-np.exp(log_hazard(times, self._rates[:, None], self._shapes[:, None]))), levels, 0)

    def predict(self, count: float, mean_time: Belief) -> Belief:
        rates, shapes = self._rates, self._shapes

        def log_densities(time: Array) -> Array:
            if count > 1:
                return log_gamma_ratio(time * rates / count, count / relative_variance(shapes)) - np.log(time)
            logs = log_hazard(time, rates, shapes)
            return np.log(shapes / time) + logs - np.exp(logs)

        hints = np.quantile(_total(rates, shapes, count, np.random.default_rng(0)), [0, 0.1, 0.5, 0.9, 1])
        if mean_time.mean is None or mean_time.sd is None:
            return average_density(
                log_densities, (0.0, math.inf), hints, (mean_time.mean and count * mean_time.mean, None)
            )
        sd = math.sqrt(count * np.mean(relative_variance(shapes) / rates**2) + (count * mean_time.sd) ** 2)
        return average_density(log_densities, (0.0, math.inf), hints, (count * mean_time.mean, sd))

    def simulate(self, rates: Array, count: float, rng: np.random.Generator) -> Array:
        return _total(rates, np.exp(self._joint.beside(rates, rng).u), count, rng)


def relative_variance(shapes: Array) -> Array:
    return np.expm1(special.gammaln(1 + 2 / shapes) - 2 * special.gammaln(1 + 1 / shapes))


def _total(rates: Array, shapes: Array, count: float, rng: np.random.Generator) -> Array:
    if count == 1:
        return np.exp(log_scale(rates, shapes)) * rng.weibull(shapes)
    variances = relative_variance(shapes)
    return rng.gamma(count / variances, variances / rates)
