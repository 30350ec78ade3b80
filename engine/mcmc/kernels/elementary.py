"""exp, log and log Γ without branches or calls to libm, so that loops over them vectorise."""

from math import inf, nan

from engine.mcmc.kernels.native import bits_of, from_bits, inlined

LOG_2 = 0.6931471805599453
HALF_LOG_2PI = 0.9189385332046728
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first times any exponent is exact
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits
_ROUNDER_BITS = 0x4338000000000000
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD


@inlined
def exp(x: float) -> float:
    """2ᵏ · eʳ with |r| ≤ ½ log 2, where Taylor's series to r¹² errs by less than 2e-16."""
    rounded = x * (1 / LOG_2) + _ROUNDER
    k = rounded - _ROUNDER
    r = (x - k * _LOG_2_HIGH) - k * _LOG_2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = (1 / 2 + r * (1 / 6)) + r2 * (1 / 24 + r * (1 / 120))
    middle = (1 / 720 + r * (1 / 5040)) + r2 * (1 / 40320 + r * (1 / 362880))
    high = (1 / 3628800 + r * (1 / 39916800)) + r2 * (1 / 479001600)
    value = (1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))) * from_bits((bits_of(rounded) + 1023) << 52)
    value = inf if x > 709.4 else value
    return 0.0 if x < -708.0 else value


@inlined
def _log_ratio(s: float) -> float:
    """log((1 + s) / (1 − s)) for |s| ≤ 0.172, by the series of 2 artanh s."""
    z = s * s
    z2 = z * z
    z4 = z2 * z2
    low = (2 / 3 + z * (2 / 5)) + z2 * (2 / 7 + z * (2 / 9))
    high = (2 / 11 + z * (2 / 13)) + z2 * (2 / 15 + z * (2 / 17))
    return s * (2.0 + z * (low + z4 * (high + z4 * (2 / 19))))


@inlined
def log(x: float) -> float:
    tiny = x < 1e-300
    bits = bits_of(x * 2.0**100 if tiny else x)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = from_bits(bits - (exponent << 52))  # from √½ to √2
    k = from_bits(exponent + _ROUNDER_BITS) - (_ROUNDER + 100.0 if tiny else _ROUNDER)
    value = k * LOG_2 + _log_ratio((mantissa - 1.0) / (mantissa + 1.0))
    value = value if x < inf else x
    value = -inf if x == 0.0 else value
    return nan if x < 0.0 else value


@inlined
def log1p(x: float) -> float:
    rounded = 1.0 + x
    lost = (x - (rounded - 1.0)) / rounded
    return log(rounded) + (lost if abs(x) < 1.0 else 0.0)


@inlined
def softplus(x: float) -> tuple[float, float]:
    """log(1 + eˣ), and its slope, the inverse logit."""
    small = exp(-abs(x))
    halve = small > 0.4142
    top, bottom = (small - 1.0 if halve else small), small + (3.0 if halve else 2.0)
    shared = 1.0 / (bottom * (1.0 + small))  # one division serves both results
    value = _log_ratio(top * (1.0 + small) * shared) + (LOG_2 if halve else 0.0)
    return value + (x if x > 0.0 else 0.0), (1.0 if x > 0.0 else small) * bottom * shared


@inlined
def stirling_remainder(x: float) -> tuple[float, float]:
    """log Γ(x) − (x − ½) log x + x − ½ log 2π for x ≥ 8, and its slope (Abramowitz and Stegun 6.1.41)."""
    r = 1.0 / x
    z = r * r
    value = 1 / 12 - z * (1 / 360 - z * (1 / 1260 - z * (1 / 1680 - z * (1 / 1188 - z * (691 / 360360 - z / 156)))))
    slope = 1 / 12 - z * (1 / 120 - z * (1 / 252 - z * (1 / 240 - z * (1 / 132 - z * (691 / 32760)))))
    return r * value, -z * slope


@inlined
def log_gamma(x: float) -> tuple[float, float]:
    """log Γ(x) and its slope, for x ≥ 0. Small arguments are first raised by 8."""
    small = x < 8.0
    pair = x * (x + 7.0)
    left, right = pair * (pair + 6.0), (pair + 10.0) * (pair + 12.0)
    product = left * right  # x (x + 1) … (x + 7)
    product_slope = (2.0 * x + 7.0) * ((2.0 * pair + 6.0) * right + (2.0 * pair + 22.0) * left)
    raised = x + 8.0 if small else x
    remainder, remainder_slope = stirling_remainder(raised)
    log_raised = log(raised)
    value = (raised - 0.5) * log_raised - raised + HALF_LOG_2PI + remainder - log(product if small else 1.0)
    slope = log_raised - 0.5 / raised + remainder_slope - (product_slope / product if small else 0.0)
    return (nan if x < 0.0 else value), slope
