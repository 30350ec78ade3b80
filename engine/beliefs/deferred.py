"""A belief that is costly to work out and seldom looked at."""

from collections.abc import Callable

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief, Moments


class Deferred(Belief):
    """A proper, continuous belief, made when it is first asked about."""

    def __init__(self, make: Callable[[], Belief]) -> None:
        self._make = make

    @lazy
    def _made(self) -> Belief:
        return self._make()

    @property
    def support(self) -> Interval:
        return self._made.support

    @property
    def unimodal(self) -> bool:
        return self._made.unimodal

    def _moments(self) -> Moments:
        return self._made.mean, self._made.sd

    def _log_density(self, x: Array) -> Array:
        return self._made.log_density(x)

    def _cdf(self, x: Array) -> Array:
        return self._made.cdf(x)

    def _sf(self, x: Array) -> Array:
        return self._made.sf(x)

    def _quantile(self, p: Array) -> Array:
        return self._made.quantile(p)
