"""Logs of distribution functions, for truncation and censoring. They stay accurate far into the tails."""

import math
from math import inf, nan

from engine.mcmc.kernels.elementary import HALF_LOG_2PI, LOG_2, log_gamma
from engine.mcmc.kernels.native import kernel

_MAX_TERMS = 100_000  # the expansions need about √shape terms
_TINY = 1e-300


@kernel
def log1m_exp(x: float) -> float:
    return math.log(-math.expm1(x)) if x > -LOG_2 else math.log1p(-math.exp(x))


@kernel
def _log_gamma(x: float) -> float:
    return log_gamma(x)[0]


@kernel
def _log_beta(a: float, b: float) -> float:
    return _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)


@kernel
def log_normal_cdf(x: float) -> tuple[float, float]:
    log_density = -0.5 * x * x - HALF_LOG_2PI
    if x < -30.0:
        z = 1.0 / (x * x)
        mills = (1.0 - z * (1.0 - 3.0 * z * (1.0 - 5.0 * z * (1.0 - 7.0 * z * (1.0 - 9.0 * z))))) / -x
        return log_density + math.log(mills), 1.0 / mills
    tail = 0.5 * math.erfc(abs(x) * math.sqrt(0.5))
    value = math.log(tail) if x < 0.0 else math.log1p(-tail)
    return value, math.exp(log_density - value)


@kernel
def _lentz(numerator: float, denominator: float, c: float, d: float) -> tuple[float, float]:
    """One more term of a continued fraction, by Lentz's method. The value grows by the factor c · d."""
    c, d = denominator + numerator / c, denominator + numerator * d
    return (c if abs(c) > _TINY else _TINY), 1.0 / (d if abs(d) > _TINY else _TINY)


@kernel
def _log_gamma_series(x: float, shape: float) -> float:
    """DLMF 8.7.1, for x below shape + 1."""
    term = total = 1.0 / shape
    for n in range(1, _MAX_TERMS):
        term *= x / (shape + n)
        total += term
        if not term > 1e-16 * total:
            break
    return math.log(total) + shape * math.log(x) - x - _log_gamma(shape)


@kernel
def _log_gamma_fraction(x: float, shape: float) -> float:
    """Legendre's continued fraction for the upper tail, for x above shape + 1."""
    c, d = 1.0 / _TINY, 1.0 / (x + 1.0 - shape)
    fraction = d
    for n in range(1, _MAX_TERMS):
        c, d = _lentz(n * (shape - n), x + 1.0 - shape + 2.0 * n, c, d)
        fraction *= c * d
        if not abs(c * d - 1.0) > 1e-15:
            break
    return math.log(fraction) + shape * math.log(x) - x - _log_gamma(shape)


@kernel
def log_gamma_cdf(x: float, shape: float, _: float, __: float) -> float:
    if x <= 0.0 or x == inf:
        return -inf if x <= 0.0 else 0.0
    return _log_gamma_series(x, shape) if x < shape + 1.0 else log1m_exp(_log_gamma_fraction(x, shape))


@kernel
def log_gamma_tail(x: float, shape: float, _: float, __: float) -> float:
    if x <= 0.0 or x == inf:
        return 0.0 if x <= 0.0 else -inf
    return log1m_exp(_log_gamma_series(x, shape)) if x < shape + 1.0 else _log_gamma_fraction(x, shape)


@kernel
def _log_beta_fraction(x: float, a: float, b: float) -> float:
    """DLMF 8.17.22, for x below (a + 1) / (a + b + 2)."""
    c, d = 1.0 / _TINY, 1.0
    fraction = 1.0
    for m in range(_MAX_TERMS):
        c, d = _lentz(-(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0)), 1.0, c, d)
        fraction *= c * d
        if not abs(c * d - 1.0) > 1e-15:
            break
        c, d = _lentz((m + 1.0) * (b - m - 1.0) * x / ((a + 2.0 * m + 1.0) * (a + 2.0 * m + 2.0)), 1.0, c, d)
        fraction *= c * d
    return math.log(fraction / a) + a * math.log(x) + b * math.log1p(-x) - _log_beta(a, b)


@kernel
def log_beta_cdf(x: float, a: float, b: float, _: float) -> float:
    if x <= 0.0 or x >= 1.0:
        return -inf if x <= 0.0 else 0.0
    if x < (a + 1.0) / (a + b + 2.0):
        return _log_beta_fraction(x, a, b)
    return log1m_exp(_log_beta_fraction(1.0 - x, b, a))


@kernel
def log_beta_binomial_cdf(k: float, n: float, a: float, b: float) -> float:
    if k < 0.0 or k >= n:
        return -inf if k < 0.0 else 0.0
    if not k < 1e7:
        return nan
    log_unit = _log_beta(a, n + b) - _log_beta(a, b)
    term = total = 1.0
    for j in range(int(k)):
        term *= (n - j) * (a + j) / ((j + 1.0) * (n - j - 1.0 + b))
        total += term
        if total > 1e100:
            log_unit, term, total = log_unit + math.log(total), term / total, 1.0
    return log_unit + math.log(total)
