"""The belief about a rising function of a quantity, such as a lift from the logarithm of a ratio."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval
from engine.beliefs.belief import Belief, Moments


class Mapping(NamedTuple):
    """A rising function, its inverse, and the logarithm of the inverse's slope."""

    forward: Function
    back: Function
    log_slope: Function


EXPM1 = Mapping(np.expm1, np.log1p, lambda x: -np.log1p(x))
EXP = Mapping(np.exp, np.log, lambda x: -np.log(x))
EXPIT = Mapping(special.expit, special.logit, lambda x: -np.log(x) - np.log1p(-x))
LOG1P = Mapping(np.log1p, np.expm1, lambda x: x)


def times(factor: float) -> Mapping:
    return Mapping(lambda x: x * factor, lambda x: x / factor, lambda x: np.full(x.shape, -math.log(factor)))


class Mapped(Belief):
    """`base` is continuous, with one peak. It is `long_tailed` if the result has no mean worth giving."""

    def __init__(self, base: Belief, mapping: Mapping, *, long_tailed: bool = False) -> None:
        self._base = base
        self._mapping = mapping
        self._long_tailed = long_tailed

    @property
    def unimodal(self) -> bool:
        return self._base.unimodal

    @property
    def support(self) -> Interval:
        with np.errstate(all="ignore"):
            low, high = self._mapping.forward(np.array(self._base.support, float)).tolist()
        return low, high

    def _moments(self) -> Moments:
        if self._long_tailed:
            return None, None
        values, weights = self.nodes
        mean = float(weights @ values)
        return mean, math.sqrt(weights @ (values - mean) ** 2)

    def _log_density(self, x: Array) -> Array:
        return np.fmax(self._base.log_density(self._mapping.back(x)) + self._mapping.log_slope(x), -np.inf)

    def _cdf(self, x: Array) -> Array:
        return self._base.cdf(self._mapping.back(x))

    def _sf(self, x: Array) -> Array:
        return self._base.sf(self._mapping.back(x))

    def _quantile(self, p: Array) -> Array:
        return self._mapping.forward(self._base.quantile(p))
