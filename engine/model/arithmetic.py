"""What each element-by-element operation means: its value in numpy, and the range that it can take."""

from collections.abc import Callable
from math import exp, inf, isnan, log, sqrt
from typing import Any

import numpy as np
from scipy import special

from engine.model.opcodes import Op

Array = np.ndarray[Any, Any]
Range = tuple[float, float]
ANYTHING = (-inf, inf)


def times(a: Array, b: Array) -> Array:
    product = a * b
    return np.where((a == 0) | (b == 0), 0.0, product) if np.isnan(product).any() else product


def _log_rising(a: Array, k: Array) -> Array:
    stirling = (a - 0.5) * np.log1p(k / a) + k * (np.log(a + k) - 1) - k / (a * (a + k)) / 12
    return np.where((a < 1e4) | (k < 0), _log_gamma(a + k) - _log_gamma(a), stirling)


def _where(test: Array, yes: Array, no: Array) -> Array:
    return np.where(test != 0, yes, no)


def _log_gamma(x: Array) -> Array:
    return np.where(x < 0, np.nan, special.gammaln(x))


def _log_beta_binomial_cdf(k: Array, n: Array, a: Array, b: Array) -> Array:
    from scipy.stats import betabinom

    return betabinom.logcdf(k, n, a, b)


FORMULAS: dict[Op, Callable[..., Array]] = {
    Op.ADD: np.add,
    Op.SUBTRACT: np.subtract,
    Op.MULTIPLY: times,
    Op.LESS: lambda a, b: (a < b).astype(float),
    Op.LESS_EQUAL: lambda a, b: (a <= b).astype(float),
    Op.EQUAL: lambda a, b: (a == b).astype(float),
    Op.FLOOR: np.floor,
    Op.DIVIDE: np.divide,
    Op.POWER: np.power,
    Op.EXP: np.exp,
    Op.LOG: np.log,
    Op.LOG1P: np.log1p,
    Op.LOG1M_EXP: lambda x: np.where(x > -log(2), np.log(-np.expm1(x)), np.log1p(-np.exp(x))),
    Op.LOG_ADD_EXP: np.logaddexp,
    Op.SOFTPLUS: lambda x: np.maximum(x, 0.0) + np.log1p(np.exp(-abs(x))),
    Op.INVLOGIT: special.expit,
    Op.SQRT: np.sqrt,
    Op.ABS: np.abs,
    Op.SIN: np.sin,
    Op.COS: np.cos,
    Op.WHERE: _where,
    Op.LOG_GAMMA: _log_gamma,
    Op.LOG_RISING: _log_rising,
    Op.LOG_NORMAL_CDF: special.log_ndtr,
    Op.LOG_GAMMA_CDF: lambda x, shape: np.where(x > 0, np.log(special.gammainc(shape, x)), -inf),
    Op.LOG_GAMMA_TAIL: lambda x, shape: np.where(x > 0, np.log(special.gammaincc(shape, x)), 0.0),
    Op.LOG_BETA_CDF: lambda x, a, b: np.where(x > 0, np.where(x < 1, np.log(special.betainc(a, b, x)), 0.0), -inf),
    Op.LOG_BETA_BINOMIAL_CDF: _log_beta_binomial_cdf,
}

COMPARING = frozenset({Op.LESS, Op.LESS_EQUAL, Op.EQUAL})
STEPWISE = COMPARING | {Op.FLOOR}  # their results are whole, and their slopes zero


def _product_range(a: Range, b: Range) -> Range:
    corners = [x * y if x and y else 0.0 for x in a for y in b]
    return min(corners), max(corners)


def _quotient_range(a: Range, b: Range) -> Range:
    return _product_range(a, (1 / b[1], 1 / b[0] if b[0] else inf)) if b[0] >= 0 and b[1] > 0 else ANYTHING


def _rising(function: Callable[[float], float]) -> Callable[[Range], Range]:
    return lambda a: (function(a[0]), function(a[1]))


def _below(surely: bool, never: bool) -> Range:
    return float(surely), float(surely or not never)


_RANGES: dict[Op, Callable[..., Range]] = {
    Op.ADD: lambda a, b: (a[0] + b[0], a[1] + b[1]),
    Op.SUBTRACT: lambda a, b: (a[0] - b[1], a[1] - b[0]),
    Op.MULTIPLY: _product_range,
    Op.DIVIDE: _quotient_range,
    Op.LESS: lambda a, b: _below(a[1] < b[0], a[0] > b[1]),
    Op.LESS_EQUAL: lambda a, b: _below(a[1] <= b[0], a[0] > b[1]),
    Op.EQUAL: lambda a, b: (0.0, 1.0),
    Op.FLOOR: _rising(lambda x: float(np.floor(x))),
    Op.POWER: lambda a, b: (0.0, inf) if a[0] >= 0 else ANYTHING,
    Op.EXP: lambda a: (exp(min(a[0], 700)), exp(a[1]) if a[1] < 700 else inf),
    Op.LOG: _rising(lambda x: log(x) if x > 0 else -inf),
    Op.SOFTPLUS: lambda a: (0.0, inf),
    Op.INVLOGIT: lambda a: (0.0, 1.0),
    Op.SQRT: _rising(lambda x: sqrt(max(x, 0.0))),
    Op.ABS: lambda a: (max(a[0], -a[1], 0.0), max(-a[0], a[1])),
    Op.SIN: lambda a: (-1.0, 1.0),
    Op.COS: lambda a: (-1.0, 1.0),
    Op.WHERE: lambda _, yes, no: (min(yes[0], no[0]), max(yes[1], no[1])),
}


def result_range(op: Op, operands: list[Range]) -> Range:
    """Bounds that hold whatever values the operands take within theirs."""
    low, high = _RANGES[op](*operands) if op in _RANGES else ANYTHING
    return (-inf if isnan(low) else low), (inf if isnan(high) else high)
