"""The tape's element-by-element operations: a formula with its slopes, wrapped in a loop."""

import math
from math import inf
from typing import Any

import numpy as np

from engine.mcmc.kernels import elementary, tails
from engine.mcmc.kernels.native import Record, floats_at, inlined, kernel
from engine.model.opcodes import WANTED


def _unary(formula: Any) -> Any:
    @kernel
    def loop(instruction: Record) -> None:
        out, a, slopes = floats_at(instruction.out), floats_at(instruction.a), floats_at(instruction.slopes)
        for i in range(instruction.size):
            out[i], slopes[i] = formula(a[i])

    return loop


def _straight(formula: Any) -> Any:
    """For operations whose slopes need no storing."""

    @inlined
    def loop(instruction: Record) -> None:
        out, a, b = floats_at(instruction.out), floats_at(instruction.a), floats_at(instruction.b)
        size, a0, b0 = instruction.size, a[0], b[0]
        if size == 1:
            out[0] = formula(a0, b0)
        elif not instruction.flags & 1:
            for i in range(size):
                out[i] = formula(a0, b[i])
        elif not instruction.flags & 2:
            for i in range(size):
                out[i] = formula(a[i], b0)
        else:
            for i in range(size):
                out[i] = formula(a[i], b[i])

    return loop


def _binary(formula: Any) -> Any:
    @kernel
    def loop(instruction: Record) -> None:
        out, a, b = floats_at(instruction.out), floats_at(instruction.a), floats_at(instruction.b)
        size, flags, slopes, a0, b0 = instruction.size, instruction.flags, floats_at(instruction.slopes), a[0], b[0]
        for i in range(size):
            out[i], slopes[i], slopes[size + i] = formula(a[i] if flags & 1 else a0, b[i] if flags & 2 else b0)

    return loop


def _differenced(formula: Any) -> Any:
    """For distribution functions, whose slopes by shape have no closed form. Inexact slopes cannot bias NUTS."""

    @kernel
    def loop(instruction: Record) -> None:
        size, flags, slopes = instruction.size, instruction.flags, floats_at(instruction.slopes)
        for i in range(size):
            a, b = floats_at(instruction.a)[i * (flags & 1)], floats_at(instruction.b)[i * (flags >> 1 & 1)]
            c, d = floats_at(instruction.c)[i * (flags >> 2 & 1)], floats_at(instruction.d)[i * (flags >> 3 & 1)]
            floats_at(instruction.out)[i] = formula(a, b, c, d)
            for j in range(4):
                if flags >> (WANTED + j) & 1:
                    da, db, dc, dd = 1e-6 * a * (j == 0), 1e-6 * b * (j == 1), 1e-6 * c * (j == 2), 1e-6 * d * (j == 3)
                    rise = formula(a + da, b + db, c + dc, d + dd) - formula(a - da, b - db, c - dc, d - dd)
                    slope = rise / (2.0 * (da + db + dc + dd))
                    slopes[j * size + i] = slope if abs(slope) < inf else 0.0

    return loop


@inlined
def times(a: float, b: float) -> float:
    return 0.0 if (a == 0.0) | (b == 0.0) else a * b


@inlined
def _exp(x: float) -> tuple[float, float]:
    value = elementary.exp(x)
    return value, value


@inlined
def _invlogit(x: float) -> tuple[float, float]:
    small = elementary.exp(-abs(x))
    larger = 1.0 / (1.0 + small)
    return (larger if x > 0.0 else small * larger), small * larger * larger


@inlined
def _log_add_exp(a: float, b: float) -> tuple[float, float, float]:
    gap = 0.0 if a == b else -abs(a - b)  # both may be −∞
    excess, share = elementary.softplus(gap)
    return (a if a > b else b) + excess, (1.0 - share if a > b else share), (share if a > b else 1.0 - share)


@inlined
def _power(base: float, exponent: float) -> tuple[float, float, float]:
    value = base**exponent
    return value, times(exponent, base ** (exponent - 1.0)), times(value, math.log(base))


@inlined
def _log_rising(a: float, k: float) -> tuple[float, float, float]:
    top, top_slope = elementary.log_gamma(a + k)
    if a < 1e4 or k < 0.0:
        bottom, bottom_slope = elementary.log_gamma(a)
        return top - bottom, top_slope - bottom_slope, top_slope
    # The difference would lose its digits, so subtract Stirling's series term by term.
    growth, gap = math.log1p(k / a), k / (a * (a + k))
    return (a - 0.5) * growth + k * (math.log(a + k) - 1.0) - gap / 12.0, growth + 0.5 * gap, top_slope


@kernel
def where(instruction: Record) -> None:
    out, test, slopes = floats_at(instruction.out), floats_at(instruction.a), floats_at(instruction.slopes)
    size, flags, yes, no = instruction.size, instruction.flags, floats_at(instruction.b), floats_at(instruction.c)
    test0, yes0, no0 = test[0], yes[0], no[0]
    for i in range(size):
        holds = (test[i] if flags & 1 else test0) != 0.0
        first, second = (yes[i] if flags & 2 else yes0), (no[i] if flags & 4 else no0)
        out[i] = first if holds else second
        slopes[size + i] = 1.0 if holds else 0.0
        slopes[2 * size + i] = 0.0 if holds else 1.0


@inlined
def add_product(instruction: Record) -> None:
    """If only one operand is a vector, it comes first."""
    out, a, b = floats_at(instruction.out), floats_at(instruction.a), floats_at(instruction.b)
    size, factor, a0 = instruction.size, floats_at(instruction.slopes)[0], a[0]
    if instruction.flags & 2:
        for i in range(size):
            out[i] += times(times(a[i], b[i]), factor)
        return
    factor = times(factor, b[0])
    if size == 1:
        out[0] += times(a0, factor)
        return
    many = instruction.flags & 1
    for i in range(size):
        out[i] += times(a[i] if many else a0, factor)


add = _straight(inlined(lambda a, b: a + b))
subtract = _straight(inlined(lambda a, b: a - b))
multiply = _straight(times)
less = _straight(inlined(lambda a, b: 1.0 if a < b else 0.0))
less_equal = _straight(inlined(lambda a, b: 1.0 if a <= b else 0.0))
equal = _straight(inlined(lambda a, b: 1.0 if a == b else 0.0))
divide = _binary(inlined(lambda a, b: (a / b, 1.0 / b, -(a / b) * (1.0 / b))))
power = _binary(_power)
log_add_exp = _binary(_log_add_exp)
log_rising = _binary(_log_rising)
floor = _unary(inlined(lambda x: (np.floor(x), 0.0)))
exp = _unary(_exp)
log = _unary(inlined(lambda x: (elementary.log(x), 1.0 / x)))
log1p = _unary(inlined(lambda x: (elementary.log1p(x), 1.0 / (1.0 + x))))
log1m_exp = _unary(inlined(lambda x: (tails.log1m_exp(x), -1.0 / math.expm1(-x))))
softplus = _unary(elementary.softplus)
invlogit = _unary(_invlogit)
sqrt = _unary(inlined(lambda x: (math.sqrt(x), 0.5 / math.sqrt(x))))
absolute = _unary(inlined(lambda x: (abs(x), -1.0 if x < 0.0 else 1.0)))
sin = _unary(inlined(lambda x: (math.sin(x), math.cos(x))))
cos = _unary(inlined(lambda x: (math.cos(x), -math.sin(x))))
log_gamma = _unary(elementary.log_gamma)
log_normal_cdf = _unary(tails.log_normal_cdf)
log_gamma_cdf = _differenced(tails.log_gamma_cdf)
log_gamma_tail = _differenced(tails.log_gamma_tail)
log_beta_cdf = _differenced(tails.log_beta_cdf)
log_beta_binomial_cdf = _differenced(tails.log_beta_binomial_cdf)
