"""Priors from what a person can say: a range they are fairly sure of, or a few quantiles."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import make, truncate
from engine.errors import InputError

_EVERYWHERE = (-math.inf, math.inf)
_STUDENT_DF = 4.0  # heavy tails that still have an sd; three quantiles or more fit the df too
_RANGES: dict[str, Interval] = {
    "Beta": (0.0, 1.0),
    **dict.fromkeys(("Gamma", "LogNormal", "Weibull", "InverseGamma"), (0.0, math.inf)),
    **dict.fromkeys(("Normal", "StudentT", "Cauchy", "Laplace", "Uniform"), _EVERYWHERE),
}
FITTABLE = tuple(_RANGES)

Arguments = Callable[[Array], Sequence[float]]


@lru_cache(maxsize=8)  # an editor and the fit both ask after each edit
def fit_range(family_name: str, low: float, high: float, sure: float, support: Interval = _EVERYWHERE) -> Distribution:
    """The member of a family, cut to `support`, that puts `sure` between low and high and the rest equally outside."""
    if not 0 < sure < 1:
        raise InputError("How sure you are must be above 0% and below 100%. Try 90%.")
    if not low < high:
        raise InputError(f"The range's low end ({low:g}) must be below its high end ({high:g}).")
    return fit_quantiles(family_name, [((1 - sure) / 2, low), ((1 + sure) / 2, high)], support)


@np.errstate(all="ignore")
def fit_quantiles(
    family_name: str, quantiles: Sequence[tuple[float, float]], support: Interval = _EVERYWHERE
) -> Distribution:
    """The member of a family, cut to `support`, with P(X ≤ x) = p for each (p, x).

    Two quantiles are met exactly. More are met as nearly as the family allows, by least squares on the probit scale.
    """
    _check(family_name, sorted(quantiles), support)
    p, x = np.array(sorted(quantiles), dtype=float).T
    arguments, start = _parametrise(family_name, p, x)
    scores = special.ndtri(p)

    def misses(free: Array) -> Array:
        try:
            return _scores(make(family_name, arguments(free)), x, support) - scores
        except InputError:
            return np.full(len(p), np.inf)

    free, miss = _least_squares(misses, start)
    if not miss < (1e-4 if len(p) == 2 else np.inf):
        raise InputError(
            f"No {family_name} distribution fits {x[0]:g} to {x[-1]:g} with that much certainty. "
            "Change the range, or choose another family."
        )
    return truncate(make(family_name, arguments(free)), *support)


def _check(name: str, quantiles: list[tuple[float, float]], support: Interval) -> None:
    if name not in _RANGES:
        raise InputError(f"{name} cannot be fitted to a range. Choose from {', '.join(FITTABLE)}.")
    if len(quantiles) < 2 or not all(0 < p < 1 for p, _ in quantiles):
        raise InputError("Give at least two values, each with a chance above 0% and below 100%.")
    low, high = max(support[0], _RANGES[name][0]), min(support[1], _RANGES[name][1])
    for _, x in quantiles:
        if not low < x < high:
            limits = [f"{word} {end:g}" for word, end in (("above", low), ("below", high)) if math.isfinite(end)]
            raise InputError(
                f"{x:g} leaves no room for a value beyond it. "
                f"For a {name} prior here, each value must be {' and '.join(limits) or 'a finite number'}."
            )
    if not all(p < q and x < y for (p, x), (q, y) in pairwise(quantiles)):
        raise InputError("The values must rise with their chances. Put the lowest first, and repeat none.")


def _scores(distribution: Distribution, x: Array, support: Interval) -> Array:
    """The probit of the cdf at x, once the distribution is cut to the support."""
    points = np.concatenate([support[:1], x, support[1:]])
    below = distribution.cdf(points)
    if below[0] > 0.5:
        below = -distribution.sf(points)
    return special.ndtri((below[1:-1] - below[0]) / (below[-1] - below[0]))


def _parametrise(name: str, p: Array, x: Array) -> tuple[Arguments, Array]:
    """A family's arguments as a function of free numbers of about unit scale, and a start through the outer points."""
    ends, outer = x[[0, -1]], p[[0, -1]]
    if name == "Beta":
        return _beta(outer, ends)
    if name == "Gamma":
        return _gamma(outer, ends)
    if name == "InverseGamma":
        return _gamma(1 - outer[::-1], 1 / ends[::-1])
    standard = {
        "Weibull": lambda: np.log(-np.log1p(-outer)),
        "Uniform": lambda: outer,
        "LogNormal": lambda: special.ndtri(outer),
        "StudentT": lambda: special.stdtrit(_STUDENT_DF, outer),
    }.get(name, lambda: make(name, (0, 1)).quantile(outer))()
    center, scale = _line(standard, np.log(ends) if name in ("LogNormal", "Weibull") else ends)

    def arguments(free: Array) -> Sequence[float]:
        location, spread = center + scale * free[0], scale * np.exp(free[1])
        if name == "StudentT":
            return np.clip(_STUDENT_DF * np.exp(free[2:].sum()), 1, 100), location, spread
        if name == "Weibull":
            return 1 / spread, np.exp(location)
        return (location, location + spread) if name == "Uniform" else (location, spread)

    return arguments, np.zeros(3 if name == "StudentT" and len(p) > 2 else 2)


def _line(standard: Array, values: Array) -> tuple[float, float]:
    scale = (values[1] - values[0]) / (standard[1] - standard[0])
    return values[0] - scale * standard[0], scale


def _beta(p: Array, x: Array) -> tuple[Arguments, Array]:
    """The logit of a Beta variable is roughly normal, with mean log(a / b) and variance 1/a + 1/b."""
    center, scale = _line(special.ndtri(p), special.logit(x))

    def arguments(free: Array) -> Sequence[float]:
        odds, spread = center + scale * free[0], scale * np.exp(free[1])
        size = 1 / spread**2 + 0.5 / spread  # the second term keeps wide ranges near the mark
        return size * (1 + np.exp(odds)), size * (1 + np.exp(-odds))

    # A wide range is skewed on the logit scale, so it starts from the mean on the plain scale.
    shift = (special.logit(x.mean()) - center) / scale
    return arguments, np.array([shift * 0.8, 0.0])


def _gamma(p: Array, x: Array) -> tuple[Arguments, Array]:
    """The ratio of two quantiles fixes the shape, and either of them then fixes the rate."""
    spread = _line(special.ndtri(p), np.log(x))[1]

    def arguments(free: Array) -> Sequence[float]:
        shape = (1 / spread**2 + 0.8 / spread) * np.exp(free[1])
        return shape, special.gammaincinv(shape, p[1]) / x[1] * np.exp(spread * free[0])

    return arguments, np.zeros(2)


def _least_squares(misses: Callable[[Array], Array], free: Array) -> tuple[Array, float]:
    """Gauss–Newton with step halving. Returns the best point and the size of its misses."""
    current = misses(free)
    for _ in range(60):
        size = np.linalg.norm(current)
        if not 1e-10 < size < np.inf:
            break
        slopes = np.column_stack([(misses(free + 1e-5 * unit) - current) / 1e-5 for unit in np.eye(len(free))])
        if not np.isfinite(slopes).all():
            break
        step = np.linalg.lstsq(slopes, -current, rcond=1e-9)[0]
        step /= max(1.0, np.abs(step).max())
        for _ in range(12):
            trial = misses(free + step)
            if np.linalg.norm(trial) < size * (1 - 1e-9):
                break
            step /= 2
        else:
            break
        free, current = free + step, trial
    return free, float(np.linalg.norm(current))
