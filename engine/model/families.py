"""The one table of densities. Each function takes a value and then the parameters in the order of `SIGNATURES`."""

import math
from collections.abc import Callable
from functools import partial
from math import inf
from typing import NamedTuple

from engine.model import choices
from engine.model.functions import (
    absolute,
    exp,
    less,
    log,
    log1m_exp,
    log1p,
    log_beta_binomial_cdf,
    log_beta_cdf,
    log_gamma,
    log_gamma_cdf,
    log_gamma_tail,
    log_normal_cdf,
    log_rising,
    sqrt,
    square,
    where,
)
from engine.model.graph import ONE, ZERO, Node, Operand
from engine.model.signatures import ATOM, CORRELATED, PROCESS

HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)
_LOG_2, _LOG_PI = math.log(2), math.log(math.pi)


class FamilyFormulas(NamedTuple):
    """`log_cdf` is log P(X ≤ x) and `log_tail` is log P(X > x). An improper family has neither.

    `guess` is a rough centre and spread. For a continuous family they are on the scale that frees its support:
    the log of the distance from one bound, or the logit of the place between two.
    """

    support: Callable[..., tuple[Operand, Operand]]
    guess: Callable[..., tuple[Operand, Operand]]
    log_density: Callable[..., Node]
    log_cdf: Callable[..., Node] | None = None
    log_tail: Callable[..., Node] | None = None


def _everywhere(*_: Node) -> tuple[float, float]:
    return -inf, inf


def _positive(*_: Node) -> tuple[float, float]:
    return 0.0, inf


def _unit(*_: Node) -> tuple[float, float]:
    return 0.0, 1.0


def _normal(x: Node, mean: Operand, sd: Node) -> Node:
    return -0.5 * square((x - mean) / sd) - log(sd) - HALF_LOG_2PI


def _cauchy(x: Node, center: Operand, scale: Node) -> Node:
    return -log1p(square((x - center) / scale)) - log(scale) - _LOG_PI


def _student(x: Node, df: Node, center: Node, scale: Node) -> Node:
    normaliser = log_rising(0.5 * df, 0.5) - 0.5 * (log(df) + _LOG_PI) - log(scale)
    return normaliser - 0.5 * (df + 1) * log1p(square((x - center) / scale) / df)


def _student_beyond(z: Node, df: Operand) -> Node:
    """log P(|T| > |z|)"""
    return log_beta_cdf(df / (df + square(z)), 0.5 * df, 0.5)


def _symmetric_cdf(z: Node, log_beyond: Node) -> Node:
    return where(less(z, 0.0), log_beyond - _LOG_2, log1m_exp(log_beyond - _LOG_2))


def _student_cdf(z: Node, df: Operand) -> Node:
    return _symmetric_cdf(z, _student_beyond(z, df))


def _laplace(x: Node, center: Node, scale: Node) -> Node:
    return -absolute(x - center) / scale - log(scale) - _LOG_2


def _laplace_cdf(z: Node) -> Node:
    return _symmetric_cdf(z, -absolute(z))


def _weibull_hazard(x: Node, shape: Node, scale: Node) -> Node:
    return exp(shape * (log(x) - log(scale)))


def _weibull(x: Node, shape: Node, scale: Node) -> Node:
    return log(shape) + (shape - 1) * log(x) - shape * log(scale) - _weibull_hazard(x, shape, scale)


def _log_choose(n: Node, k: Node) -> Node:
    return log_rising(n - k + 1, k) - log_gamma(k + 1)


def _beta(x: Node, a: Node, b: Node) -> Node:
    return (a - 1) * log(x) + (b - 1) * log(1 - x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b)


def _negative_binomial(k: Node, mean: Node, shape: Node) -> Node:
    return log_rising(shape, k) - log_gamma(k + 1) + k * (log(mean) - log(shape)) - (shape + k) * log1p(mean / shape)


def _binomial_cdf(k: Node, n: Operand, p: Node) -> Node:
    return where(less(k, 0.0), -inf, where(less(k, n), log_beta_cdf(1 - p, n - k, k + 1), 0.0))


def _binomial_tail(k: Node, n: Operand, p: Node) -> Node:
    return where(less(k, 0.0), 0.0, where(less(k, n), log_beta_cdf(p, k + 1, n - k), -inf))


def _symmetric(log_density: Callable[..., Node], standard_cdf: Callable[..., Node]) -> FamilyFormulas:
    """Its last two parameters move and stretch a standard shape, whose log cdf takes any others."""

    def log_cdf(side: int, x: Node, *parameters: Node) -> Node:
        *others, center, scale = parameters
        return standard_cdf((x - center if side > 0 else center - x) / scale, *others)

    return FamilyFormulas(
        _everywhere, lambda *given: given[-2:], log_density, partial(log_cdf, 1), partial(log_cdf, -1)
    )


def _choice(*formulas: Callable[..., Node]) -> FamilyFormulas:
    """Among as many numbers, from 1, as it has parameters."""
    return FamilyFormulas(
        lambda *given: (1.0, len(given)), lambda *given: ((len(given) + 1) / 2, len(given) / 3), *formulas
    )


FAMILIES: dict[str, FamilyFormulas] = {
    "Normal": _symmetric(_normal, log_normal_cdf),
    "StudentT": _symmetric(_student, _student_cdf),
    "Cauchy": _symmetric(_cauchy, partial(_student_cdf, df=1.0)),
    "Laplace": _symmetric(_laplace, _laplace_cdf),
    "LogNormal": FamilyFormulas(
        _positive,
        lambda mu, sigma: (mu, sigma),
        lambda x, mu, sigma: _normal(log(x), mu, sigma) - log(x),
        lambda x, mu, sigma: log_normal_cdf((log(x) - mu) / sigma),
        lambda x, mu, sigma: log_normal_cdf((mu - log(x)) / sigma),
    ),
    "HalfNormal": FamilyFormulas(
        _positive,
        lambda sd: (log(sd), 1.0),
        lambda x, sd: _normal(x, 0.0, sd) + _LOG_2,
        lambda x, sd: log_gamma_cdf(0.5 * square(x / sd), 0.5),
        lambda x, sd: log_normal_cdf(-x / sd) + _LOG_2,
    ),
    "HalfCauchy": FamilyFormulas(
        _positive,
        lambda scale: (log(scale), 1.5),
        lambda x, scale: _cauchy(x, 0.0, scale) + _LOG_2,
        lambda x, scale: _student_beyond(scale / x, 1.0),
        lambda x, scale: _student_beyond(x / scale, 1.0),
    ),
    "Exponential": FamilyFormulas(
        _positive,
        lambda rate: (-log(rate), 1.0),
        lambda x, rate: log(rate) - rate * x,
        lambda x, rate: log1m_exp(-(rate * x)),
        lambda x, rate: -(rate * x),
    ),
    "Gamma": FamilyFormulas(
        _positive,
        lambda shape, rate: (log(shape) - log(rate), 1 / sqrt(shape)),
        lambda x, shape, rate: shape * log(rate) - log_gamma(shape) + (shape - 1) * log(x) - rate * x,
        lambda x, shape, rate: log_gamma_cdf(rate * x, shape),
        lambda x, shape, rate: log_gamma_tail(rate * x, shape),
    ),
    "InverseGamma": FamilyFormulas(
        _positive,
        lambda shape, scale: (log(scale) - log(shape), 1 / sqrt(shape)),
        lambda x, shape, scale: shape * log(scale) - log_gamma(shape) - (shape + 1) * log(x) - scale * (1 / x),
        lambda x, shape, scale: log_gamma_tail(scale / x, shape),
        lambda x, shape, scale: log_gamma_cdf(scale / x, shape),
    ),
    "Weibull": FamilyFormulas(
        _positive,
        lambda shape, scale: (log(scale), 1 / shape),
        _weibull,
        lambda x, shape, scale: log1m_exp(-_weibull_hazard(x, shape, scale)),
        lambda x, shape, scale: -_weibull_hazard(x, shape, scale),
    ),
    "Pareto": FamilyFormulas(
        lambda shape, minimum: (minimum, inf),
        lambda shape, minimum: (log(minimum) - log(shape), 1.5),
        lambda x, shape, minimum: log(shape) + shape * log(minimum) - (shape + 1) * log(x),
        lambda x, shape, minimum: log1m_exp(shape * (log(minimum) - log(x))),
        lambda x, shape, minimum: shape * (log(minimum) - log(x)),
    ),
    "Beta": FamilyFormulas(
        _unit,
        lambda a, b: (log(a) - log(b), sqrt(1 / a + 1 / b)),
        _beta,
        log_beta_cdf,
        lambda x, a, b: log_beta_cdf(1 - x, b, a),
    ),
    "Uniform": FamilyFormulas(
        lambda low, high: (low, high),
        lambda low, high: (0.0, 1.5),
        lambda x, low, high: -log(high - low),
        lambda x, low, high: log(x - low) - log(high - low),
        lambda x, low, high: log(high - x) - log(high - low),
    ),
    "Flat": FamilyFormulas(_everywhere, lambda: (0.0, 1.0), lambda x: ZERO),
    "LogFlat": FamilyFormulas(_positive, lambda: (0.0, 1.0), lambda x: -log(x)),
    "Bernoulli": FamilyFormulas(
        _unit,
        lambda p: (p, 0.5),
        lambda k, p: k * log(p) + (1 - k) * log(1 - p),
        lambda k, p: _binomial_cdf(k, 1.0, p),
        lambda k, p: _binomial_tail(k, 1.0, p),
    ),
    "Binomial": FamilyFormulas(
        lambda n, p: (0.0, n),
        lambda n, p: (n * p, sqrt(n * p * (1 - p))),
        lambda k, n, p: _log_choose(n, k) + k * log(p) + (n - k) * log(1 - p),
        _binomial_cdf,
        _binomial_tail,
    ),
    "BetaBinomial": FamilyFormulas(
        lambda n, a, b: (0.0, n),
        lambda n, a, b: (n * a / (a + b), sqrt(n * a * b * (a + b + n) / (a + b + 1)) / (a + b)),
        lambda k, n, a, b: _log_choose(n, k) + log_rising(a, k) + log_rising(b, n - k) - log_rising(a + b, n),
        log_beta_binomial_cdf,
        lambda k, n, a, b: log_beta_binomial_cdf(n - k - 1, n, b, a),
    ),
    "Poisson": FamilyFormulas(
        _positive,
        lambda mean: (mean, sqrt(mean)),
        lambda k, mean: k * log(mean) - mean - log_gamma(k + 1),
        lambda k, mean: where(less(k, 0.0), -inf, log_gamma_tail(mean, k + 1)),
        lambda k, mean: where(less(k, 0.0), 0.0, log_gamma_cdf(mean, k + 1)),
    ),
    "NegativeBinomial": FamilyFormulas(
        _positive,
        lambda mean, shape: (mean, sqrt(mean + square(mean) / shape)),
        _negative_binomial,
        lambda k, mean, shape: where(less(k, 0.0), -inf, log_beta_cdf(shape / (shape + mean), shape, k + 1)),
        lambda k, mean, shape: where(less(k, 0.0), 0.0, log_beta_cdf(mean / (shape + mean), k + 1, shape)),
    ),
    "DiscreteUniform": FamilyFormulas(
        lambda low, high: (low, high),
        lambda low, high: (0.5 * (low + high), 0.3 * (high - low)),
        lambda k, low, high: -log(high - low + 1),
        lambda k, low, high: log(k - low + 1) - log(high - low + 1),
        lambda k, low, high: log(high - k) - log(high - low + 1),
    ),
    "Categorical": _choice(choices.categorical, choices.categorical_cdf, choices.categorical_tail),
    "Ordinal": _choice(choices.ordinal, choices.ordinal_cdf, choices.ordinal_tail),
    ATOM: FamilyFormulas(
        lambda value: (value, value),
        lambda value: (value, 0.0),
        lambda k, value: ZERO,
        lambda k, value: where(less(k, value), -inf, 0.0),
        lambda k, value: where(less(k, value), 0.0, -inf),
    ),
    # One of a curve's z-scores. The parameters are there to be checked.
    PROCESS: FamilyFormulas(
        _everywhere,
        lambda *_: (0.0, 1.0),
        lambda z, *_: _normal(z, 0.0, ONE),
        lambda z, *_: log_normal_cdf(z),
        lambda z, *_: log_normal_cdf(-z),
    ),
    # One partial correlation: a symmetric Beta stretched from −1 to 1.
    CORRELATED: FamilyFormulas(
        lambda shape: (-1.0, 1.0),
        lambda shape: (0.0, sqrt(2 / shape)),
        lambda r, shape: _beta(0.5 * (1 + r), shape, shape) - _LOG_2,
        lambda r, shape: log_beta_cdf(0.5 * (1 + r), shape, shape),
        lambda r, shape: log_beta_cdf(0.5 * (1 - r), shape, shape),
    ),
}
