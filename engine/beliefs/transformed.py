"""Beliefs about a power of a positive quantity: a mean time from a rate, an sd from a variance."""

import math

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.families import Exponential, Gamma, InverseGamma, LogFlat, LogNormal, Truncated
from engine.beliefs.grid import Grid
from engine.beliefs.mixture import Blend, blend
from engine.errors import InputError


def reciprocal(belief: Belief) -> Belief:
    """The belief about 1 / X."""
    match belief:
        case Gamma(shape, rate):
            return InverseGamma(shape, rate)
        case Exponential(rate):
            return InverseGamma(1, rate)
        case InverseGamma(shape, scale):
            return Gamma(shape, scale)
        case LogNormal(mu, sigma):
            return LogNormal(-mu, sigma)
        case LogFlat():
            return belief
        case Blend():
            return blend(belief.log_weights, [reciprocal(part) for part in belief.parts])
    return _Power(belief, -1.0)


def square_root(belief: Belief) -> Belief:
    """The belief about √X."""
    return _Power(belief, 0.5)


class _Power(Belief):
    def __init__(self, base: Belief, exponent: float) -> None:
        if base.discrete:
            raise InputError("This quantity is not a whole number. Give it a continuous prior, such as Gamma.")
        self._base, self._exponent = base, exponent

    @property
    def proper(self) -> bool:
        return self._base.proper

    @property
    def unimodal(self) -> bool:
        family = self._base.base if isinstance(self._base, Truncated) else self._base
        return isinstance(family, Gamma | InverseGamma)

    @property
    def support(self) -> Interval:
        with np.errstate(divide="ignore"):
            low, high = sorted(np.power(np.array(self._base.support, dtype=float), self._exponent).tolist())
        return low, high

    def _moments(self) -> Moments:
        if isinstance(self._base, InverseGamma):
            shape, scale, power = self._base.shape, self._base.scale, self._exponent
            first, second = (special.poch(shape, -k) if shape > k else math.nan for k in (power, 2 * power))
            return scale**power * first, scale**power * np.sqrt(second - first**2)
        grid = Grid(self.log_density, self.support, self.landmarks[::2])
        return grid.mean, grid.sd

    def _log_density(self, x: Array) -> Array:
        log_slope = (1 / self._exponent - 1) * np.log(x) - math.log(abs(self._exponent))
        return np.fmax(self._base.log_density(x ** (1 / self._exponent)) + log_slope, -np.inf)

    def _cdf(self, x: Array) -> Array:
        return (self._base.cdf if self._exponent > 0 else self._base.sf)(x ** (1 / self._exponent))

    def _sf(self, x: Array) -> Array:
        return (self._base.sf if self._exponent > 0 else self._base.cdf)(x ** (1 / self._exponent))

    def _quantile(self, p: Array) -> Array:
        return self._base.quantile(p if self._exponent > 0 else 1 - p) ** self._exponent
