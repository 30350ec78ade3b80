"""Bayes' rule for one unknown: by closed form where the prior is conjugate, and otherwise by quadrature."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution, Family
from engine.beliefs.families import (
    Beta,
    Exponential,
    Flat,
    Gamma,
    HalfNormal,
    InverseGamma,
    LogFlat,
    Normal,
    Uniform,
    restrict,
    truncate,
)
from engine.beliefs.grid import Grid, NoAreaError
from engine.beliefs.mixture import Blend, blend
from engine.beliefs.real import LOG_ROOT_TAU
from engine.beliefs.tabulated import Tabulated
from engine.beliefs.truncated import Truncated
from engine.errors import InputError
from engine.exact.likelihoods import (
    BinomialLikelihood,
    Likelihood,
    MeanWaitLikelihood,
    NormalLikelihood,
    PoissonLikelihood,
)

CLOSED_FORM, QUADRATURE = "closed form", "quadrature"
_MOST_VALUES = 1_000_000
_CLEAR = 18.0  # in logs, which leaves an error below 1e-7


@dataclass(frozen=True)
class Update:
    posterior: Belief
    log_evidence: float | None  # None under an improper prior
    method: str


class _ImpossibleError(InputError):
    def __init__(self) -> None:
        super().__init__("The prior rules out every value that could have produced these data. Widen the prior.")


def update(prior: Belief, likelihood: Likelihood) -> Update:
    """The posterior. A written prior is first cut to the range of the unknown, and scaled up again."""
    if isinstance(prior, Distribution):
        prior = truncate(prior, *likelihood.support)
    if likelihood.empty:
        return Update(prior, 0.0 if prior.proper else None, CLOSED_FORM)
    level = isinstance(prior.base if isinstance(prior, Truncated) else prior, Flat)
    if (
        level
        and not prior.proper
        and prior.support == likelihood.support
        and isinstance(shape := likelihood.normalised(), Grid)
    ):
        return Update(shape, None, QUADRATURE)
    posterior, log_area, method = _multiply(prior, likelihood)
    if not prior.proper:
        return Update(posterior, None, method)
    low, high = likelihood.support
    inside = prior.between(low, high) if prior.support[0] < low or prior.support[1] > high else 1.0
    return Update(posterior, log_area - math.log(inside or 1.0), method)


def by_quadrature(prior: Belief, likelihood: Likelihood) -> Grid:
    """Prior × likelihood for any continuous prior. Its `log_area` is the log evidence."""
    support = _overlap(prior.support, likelihood.support)
    hints = np.concatenate([prior.landmarks[::4] if prior.proper else [], likelihood.landmarks[::4]])

    def multiplied(log: Function) -> Grid:
        return Grid(lambda x: prior.log_density(x) + log(x), support, hints)

    # A prior of area 1 can gather no more than the floor from wherever a sketch is wrong.
    for sketch in likelihood.sketches() if prior.proper else ():
        with suppress(NoAreaError):
            if (grid := multiplied(sketch.log)).log_area > sketch.floor + _CLEAR:
                return grid
    try:
        return multiplied(likelihood.log)
    except NoAreaError as error:
        raise (no_posterior() if error.infinite else _ImpossibleError()) from None


def no_posterior() -> InputError:
    return InputError(
        "The posterior does not exist: the prior is spread over an endless range, and these data are too few to pin "
        "it down. Add observations, or state a plausible range."
    )


def _multiply(prior: Belief, likelihood: Likelihood) -> tuple[Belief, float, str]:
    """Prior × likelihood scaled to area 1, the log of its area before that, and the method."""
    if isinstance(prior, Blend):
        return _multiply_parts(prior, likelihood)
    if prior.discrete:
        return *_enumerate(prior, likelihood), CLOSED_FORM
    base, log_mass = (prior.base, prior.log_mass) if isinstance(prior, Truncated) else (prior, 0.0)
    if conjugate := _conjugate(base, likelihood):
        posterior, log_kept = restrict(conjugate[0], *prior.support)
        if posterior is None:
            raise _ImpossibleError
        return posterior, float(conjugate[1] + log_kept - log_mass), CLOSED_FORM
    grid = by_quadrature(prior, likelihood)
    return grid, grid.log_area, QUADRATURE


def _multiply_parts(prior: Blend, likelihood: Likelihood) -> tuple[Belief, float, str]:
    parts, log_weights, methods = [], [], set()
    for log_weight, part in zip(prior.log_weights, prior.parts, strict=True):
        try:
            posterior, log_area, method = _multiply(part, likelihood)
        except _ImpossibleError:
            continue
        parts.append(posterior)
        log_weights.append(log_weight + log_area)
        methods.add(method)
    if not parts:
        raise _ImpossibleError
    total = float(log_sum_exp(np.array(log_weights)))
    return blend(log_weights, parts), total, QUADRATURE if QUADRATURE in methods else CLOSED_FORM


def _enumerate(prior: Belief, likelihood: Likelihood) -> tuple[Belief, float]:
    marks = np.concatenate([prior.eti(1 - 1e-14), likelihood.landmarks])
    low, high = np.clip([np.floor(marks.min()) - 50, np.ceil(marks.max()) + 50], *prior.support)
    if high - low > _MOST_VALUES:
        raise InputError(f"The prior covers more than {_MOST_VALUES:,} whole numbers. Use a continuous distribution.")
    values: Array = np.arange(low, high + 1)
    logs = prior.log_density(values) + likelihood.log(values)
    total = float(log_sum_exp(logs))
    if total == -math.inf:
        raise _ImpossibleError
    return Tabulated(values, np.exp(logs - total)), total


def _overlap(first: Interval, second: Interval) -> Interval:
    low, high = max(first[0], second[0]), min(first[1], second[1])
    if not low < high:
        raise _ImpossibleError
    return low, high


def _conjugate(prior: Belief, likelihood: Likelihood) -> tuple[Family, float] | None:
    """The posterior before any cut to the prior's range, and the log area of prior × likelihood over all of it."""
    match likelihood:
        case BinomialLikelihood():
            return _update_beta(prior, likelihood)
        case PoissonLikelihood():
            return _update_gamma(prior, likelihood)
        case MeanWaitLikelihood():
            return _update_inverse_gamma(prior, likelihood.rates)
        case NormalLikelihood():
            return _update_normal(prior, likelihood)
    return None


def _update_beta(prior: Belief, data: BinomialLikelihood) -> tuple[Family, float] | None:
    match prior:
        case Beta(a, b):
            log_scale = -special.betaln(a, b)
        case Uniform() | Flat():
            a, b, log_scale = 1, 1, _level(prior)
        case LogFlat() if data.successes > 0:
            a, b, log_scale = 0, 1, 0.0
        case _:
            return None
    posterior = Beta(a + data.successes, b + data.failures)
    return posterior, log_scale + special.betaln(posterior.a, posterior.b) + data.log_constant


def _update_gamma(prior: Belief, data: PoissonLikelihood) -> tuple[Family, float] | None:
    match prior:
        case Gamma(shape, rate):
            log_scale = shape * math.log(rate) - math.lgamma(shape)
        case Exponential(rate):
            shape, log_scale = 1, math.log(rate)
        case Uniform() | Flat() if data.exposure > 0:
            shape, rate, log_scale = 1, 0, _level(prior)
        case LogFlat() if data.events > 0 and data.exposure > 0:
            shape, rate, log_scale = 0, 0, 0.0
        case _:
            return None
    posterior = Gamma(shape + data.events, rate + data.exposure)
    log_area = math.lgamma(posterior.shape) - posterior.shape * math.log(posterior.rate)
    return posterior, log_scale + log_area + data.log_constant


def _update_inverse_gamma(prior: Belief, data: PoissonLikelihood) -> tuple[Family, float] | None:
    """The same update as that of the rate, seen through its reciprocal."""
    on_rate = Gamma(prior.shape, prior.scale) if isinstance(prior, InverseGamma) else prior
    found = _update_gamma(on_rate, data) if isinstance(prior, InverseGamma | LogFlat) else None
    return found and (InverseGamma(*found[0].arguments), found[1])


def _update_normal(prior: Belief, likelihood: NormalLikelihood) -> tuple[Family, float] | None:
    seen, error = likelihood.data.mean, likelihood.standard_error
    log_area = likelihood.log_constant + math.log(error) + LOG_ROOT_TAU
    match prior:
        case Normal(mean, sd):
            log_scale = 0.0
        case HalfNormal(sd):
            mean, log_scale = 0.0, math.log(2)
        case Uniform() | Flat():
            return Normal(seen, error), log_area + _level(prior)
        case _:
            return None
    both = math.hypot(sd, error)
    center = seen + (mean - seen) * (error / both) ** 2 if error < sd else mean + (seen - mean) * (sd / both) ** 2
    return Normal(center, sd / both * error), log_scale + log_area + Normal(mean, both).log_density(seen)


def _level(prior: Uniform | Flat) -> float:
    return -math.log(prior.high - prior.low) if isinstance(prior, Uniform) else 0.0
