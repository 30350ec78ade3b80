"""Normal measurements whose mean and sd are both unknown."""

import math
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution, check_arguments, number_text
from engine.beliefs.families import Flat, InverseGamma, LogFlat, StudentT, truncate
from engine.beliefs.grid import Grid, NoAreaError
from engine.beliefs.panels import FULL, SHALLOW
from engine.beliefs.real import LOG_ROOT_TAU
from engine.beliefs.transformed import square_root
from engine.errors import InputError
from engine.exact.likelihoods import Likelihood, NormalLikelihood, NormalStatistics, QuickLikelihood
from engine.exact.next_value import log_blurred, next_average, next_value
from engine.exact.quadrature.costly import CostlyLikelihood
from engine.exact.quadrature.expectations import NESTED_TOLERANCE, log_expectations
from engine.exact.update import CLOSED_FORM, QUADRATURE, no_posterior, update

_SCORES = np.array([-6.0, -2, 0, 2, 6])


@dataclass(frozen=True)
class NormalInverseGamma:
    """The variance is InverseGamma(shape, scale), and the mean given it is Normal(mean, √(variance / count))."""

    mean: float
    count: float
    shape: float
    scale: float

    def __post_init__(self) -> None:
        check_arguments("NormalInverseGamma", astuple(self))

    def text(self, digits: int | None = None) -> str:
        mean = number_text(self.mean, digits, math.sqrt(self.scale / self.shape / self.count))
        return f"NormalInverseGamma({mean}, {', '.join(number_text(value, digits) for value in astuple(self)[1:])})"

    @property
    def mean_margin(self) -> StudentT:
        return StudentT(2 * self.shape, self.mean, math.sqrt(self.scale / self.shape / self.count))

    @property
    def log_area(self) -> float:
        """Of the density written without its constant."""
        return math.lgamma(self.shape) - self.shape * math.log(self.scale) - math.log(self.count) / 2


Spread = float | Distribution | NormalInverseGamma  # a known sd, a prior on the sd, or a joint prior


@dataclass(frozen=True)
class MeasurementUpdate:
    mean: Belief
    sd: Belief
    log_evidence: float | None
    method: str
    predict: Callable[[], Belief] | None
    joint: NormalInverseGamma | None = None  # the posterior itself, where it has this form

    @lazy
    def next(self) -> Belief | None:
        """The next value; None under an improper prior with no data."""
        return self.predict() if self.predict else None


def update_conjugate(prior: NormalInverseGamma, data: NormalStatistics) -> MeasurementUpdate:
    pooled = NormalStatistics(prior.count, prior.mean, 2 * prior.scale) + data
    posterior = NormalInverseGamma(pooled.mean, pooled.count, prior.shape + data.count / 2, pooled.squares / 2)
    return _marginals(posterior, posterior.log_area - prior.log_area - data.count * LOG_ROOT_TAU)


def update_separate(mean_prior: Belief, sd_prior: Belief, data: NormalStatistics) -> MeasurementUpdate:
    """The posterior under independent priors on the mean and the sd."""
    if mean_prior.discrete or sd_prior.discrete:
        raise InputError("A mean or a spread is not a whole number. Give it a continuous prior, such as Normal.")
    if isinstance(sd_prior, Distribution):
        sd_prior = truncate(sd_prior, 0.0)
    proper = mean_prior.proper and sd_prior.proper
    if data.empty:
        predict = (lambda: next_value(mean_prior, mean_prior, sd_prior, data)) if proper else None
        return MeasurementUpdate(mean_prior, sd_prior, 0.0 if proper else None, CLOSED_FORM, predict)
    if isinstance(mean_prior, Flat) and isinstance(sd_prior, LogFlat):
        if data.squares == 0:
            raise _no_posterior(data)
        return _marginals(NormalInverseGamma(data.mean, data.count, (data.count - 1) / 2, data.squares / 2), None)
    try:
        joint = _Joint(mean_prior, sd_prior, data)
        sd, mean = joint.sd(), joint.mean()
    except NoAreaError:
        raise _no_posterior(data) from None
    log_evidence = sd.log_area + joint.log_best if proper else None
    return MeasurementUpdate(mean, sd, log_evidence, QUADRATURE, lambda: next_value(mean_prior, mean, sd, data))


def average_of(count: float, after: MeasurementUpdate, mean_prior: Belief, data: NormalStatistics) -> Belief | None:
    """The average of the next `count` values."""
    if count == 1 or not (after.mean.proper and after.sd.proper):
        return after.next
    if joint := after.joint:
        scale = math.sqrt(joint.scale / joint.shape * (1 / count + 1 / joint.count))
        return StudentT(2 * joint.shape, joint.mean, scale)
    return next_average(count, mean_prior, after.mean, after.sd, data)


def paired_draws(
    after: MeasurementUpdate, mean_prior: Belief, data: NormalStatistics, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draws of the mean and the sd together. Without a closed form, sds that nearly agree share one update."""
    sds = after.sd.draws(count, rng)
    if joint := after.joint:
        return joint.mean + sds / math.sqrt(joint.count) * rng.standard_normal(count), sds
    means = np.empty(count)
    for group in np.array_split(np.argsort(sds), min(count // 25 + 1, 64)):
        given = NormalLikelihood(data, float(np.median(sds[group])))
        means[group] = update(mean_prior, given).posterior.draws(len(group), rng)
    return means, sds


@dataclass(frozen=True)
class MeanLikelihood(Likelihood):
    """Of the mean, up to a constant, with the sd averaged over its prior."""

    data: NormalStatistics
    spread: Distribution | NormalInverseGamma

    def given(self, spread: Spread) -> Likelihood:
        return NormalLikelihood(self.data, spread) if isinstance(spread, float) else MeanLikelihood(self.data, spread)

    @property
    def support(self) -> Interval:
        return -math.inf, math.inf

    @property
    def empty(self) -> bool:
        return self.data.empty

    @lazy
    def _ratio(self) -> tuple[Belief, Belief]:
        """A posterior and its prior, whose ratio this is where it has a closed form."""
        spread, data = self.spread, self.data
        if isinstance(spread, NormalInverseGamma):
            return update_conjugate(spread, data).mean, spread.mean_margin
        return update_separate(Flat(), spread, data).mean, Flat()

    @lazy
    def _integrated(self) -> "_OverSds | None":
        if self.empty or isinstance(self.spread, NormalInverseGamma | LogFlat):
            return None
        return _over_sds(self.data, self.spread)

    @lazy
    def _shape(self) -> Belief | None:
        try:
            if self._integrated:
                return self._integrated.normalised()
            after, before = self._ratio
            return Grid(self.log, self.support, after.landmarks[::4]) if before.proper else after
        except (InputError, NoAreaError):
            return None

    def normalised(self) -> Belief | None:
        return None if self.empty else self._shape

    def sketches(self) -> Iterator[QuickLikelihood]:
        """Values that are all alike may give a pole, which no table resolves."""
        return self._integrated.sketches() if self._integrated and self.data.squares else iter(())

    def _log(self, x: Array) -> Array:
        if self.empty:
            return np.zeros(x.shape)
        if self._integrated:
            return self._integrated.log(x)
        after, before = self._ratio
        return after.log_density(x) - before.log_density(x)

    def discounted(self, design_effect: float) -> "MeanLikelihood":
        return MeanLikelihood(self.data.discounted(design_effect), self.spread)

    def __add__(self, other: "MeanLikelihood") -> "MeanLikelihood":
        return MeanLikelihood(self.data + other.data, self.spread)


class _OverSds(CostlyLikelihood):
    support, empty = (-math.inf, math.inf), False

    def __init__(self, data: NormalStatistics, spread: Distribution) -> None:
        self._data, self._joint = data, _Joint(Flat(), spread, data)

    def _tabulate(self, depth: float) -> tuple[Grid, float]:
        try:
            shape = self._joint.mean(depth)
        except NoAreaError:
            raise _no_posterior(self._data) from None
        return shape, shape.log_area


_over_sds = lru_cache(maxsize=64)(_OverSds)  # a new row leaves the earlier steps of a history as they were


def _no_posterior(data: NormalStatistics) -> InputError:
    if data.squares > 0:
        return no_posterior()
    cause = "One value says" if data.count == 1 else "The values are all the same, so they say"
    return InputError(
        f"The posterior does not exist. {cause} nothing about the spread. Add a different value, or state the spread."
    )


def _marginals(joint: NormalInverseGamma, log_evidence: float | None) -> MeasurementUpdate:
    df, spread = 2 * joint.shape, math.sqrt(joint.scale / joint.shape)
    following = StudentT(df, joint.mean, spread * math.sqrt(1 + 1 / joint.count))
    sd = square_root(InverseGamma(joint.shape, joint.scale))
    return MeasurementUpdate(joint.mean_margin, sd, log_evidence, CLOSED_FORM, lambda: following, joint)


class _Joint:
    """Prior × likelihood, with either unknown integrated out. The likelihood is divided by `log_best`."""

    def __init__(self, mean_prior: Belief, sd_prior: Belief, data: NormalStatistics) -> None:
        self._mean_prior, self._sd_prior, self._data = mean_prior, sd_prior, data
        self._spread = math.sqrt(data.squares / data.count)
        proper = [prior.quantile(0.75) - prior.quantile(0.25) for prior in (sd_prior, mean_prior) if prior.proper]
        self._unit = self._spread or next(iter(proper), 0.0) or 1.0
        self.log_best = -data.count * (math.log(self._unit) + LOG_ROOT_TAU + 0.5)

    def _log_likelihood(self, spread: float | Array, sd: Array) -> Array:
        """`spread` is the root mean square distance of the values from the mean in question."""
        return -self._data.count * (np.log(sd / self._unit) + ((spread / sd) ** 2 - 1) / 2)

    def sd(self) -> Grid:
        def log_density(sd: Array) -> Array:
            error = sd / math.sqrt(self._data.count)
            over_means = (
                log_blurred(self._mean_prior, np.full(len(sd), self._data.mean), error) + np.log(error) + LOG_ROOT_TAU
            )
            return self._sd_prior.log_density(sd) + self._log_likelihood(self._spread, sd) + over_means

        hints = [self._unit * np.exp(_SCORES / math.sqrt(2 * self._data.count)), _own_hints(self._sd_prior)]
        if self._mean_prior.proper:  # a mean held far from the data is explained by a wide spread
            hints.append(np.hypot(self._spread, self._mean_prior.quantile(np.array([0.5])) - self._data.mean))
        return Grid(
            log_density, self._sd_prior.support, np.concatenate(hints), tolerance=NESTED_TOLERANCE, depth=SHALLOW
        )

    def mean(self, depth: float = FULL) -> Grid:
        count = self._data.count
        steps = np.exp(np.append(_SCORES / math.sqrt(2 * count), 40 / max(count - 1, 1) + 8 / math.sqrt(count)))

        def log_density(mean: Array) -> Array:
            spreads = np.maximum(np.hypot(self._spread, mean - self._data.mean), 1e-20 * self._unit)
            # Means equally far above and below the data share one integral.
            alike = np.round(count * np.log(spreads / self._unit), 10)
            _, firsts, places = np.unique(alike, return_index=True, return_inverse=True)
            spreads = spreads[firsts]
            over_sds = log_expectations(
                self._sd_prior, lambda row, sd: self._log_likelihood(spreads[row], sd), spreads[:, None] * steps
            )
            return self._mean_prior.log_density(mean) + over_sds[places]

        hints = np.append(self._data.mean + _SCORES * self._unit / math.sqrt(count), _own_hints(self._mean_prior))
        return Grid(log_density, self._mean_prior.support, hints, tolerance=NESTED_TOLERANCE, depth=depth)


def _own_hints(prior: Belief) -> Array:
    return prior.landmarks[::6] if prior.proper else np.empty(0)
