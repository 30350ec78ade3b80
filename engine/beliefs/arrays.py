"""Small numerical tools that beliefs share."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Interval = tuple[float, float]
Function = Callable[[Array], Array]
T = TypeVar("T")

_SIGN = np.int64(-(2**63))


class lazy(Generic[T]):
    """A cached property without the lock that Python 3.11 shares between instances, which makes threads queue."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


def elementwise(function: Function, x: float | Array) -> Any:
    """Apply a function of flat arrays to a float or any array. Overflow to 0 or infinity is the right answer here."""
    values = np.asarray(x, dtype=float)
    with np.errstate(all="ignore"):
        result = function(values.ravel())
    return result.reshape(values.shape) if values.ndim else float(result[0])


def subdivide(points: Array, parts: int) -> Array:
    """Sorted points with each gap cut into equal parts."""
    inner = points[:-1, None] + (points[1:] - points[:-1])[:, None] * (np.arange(parts) / parts)
    return np.concatenate([inner.ravel(), points[-1:]])


def log_sum_exp(terms: Array, axis: int | None = -1) -> Array:
    """As scipy's `logsumexp`, at a tenth of its overhead."""
    peak = terms.max(axis=axis, keepdims=True)
    peak = np.where(np.isfinite(peak), peak, 0.0)
    with np.errstate(divide="ignore", over="ignore"):
        return np.log(np.exp(terms - peak).sum(axis=axis)) + peak.squeeze(axis)


def central_levels(interval: float) -> Array:
    """The probabilities below the low end, the median and the high end of an equal-tailed interval."""
    return np.array([(1 - interval) / 2, 0.5, (1 + interval) / 2])


def central(draws: Array, interval: float, axis: int = 0) -> Array:
    """The low end, the median and the high end, over the draws."""
    return np.quantile(draws, central_levels(interval), axis=axis)


def first_reaching(increasing: Function, targets: Array, low: Array, high: Array, whole: bool = False) -> Array:
    """For each target, the least value from `low` to `high` at which an increasing function reaches it.

    Floats are searched by their rank among all floats, so the answer has full precision at any magnitude.
    """
    below, above = (_rank(end, whole) for end in (low, high))
    below = below - 1
    steps, rows = np.arange(1, 16), np.arange(len(targets))
    while (below + 1 < above).any():
        stride = np.maximum(above // 16 - below // 16, 1)
        trial = np.minimum(below[:, None] + stride[:, None] * steps, above[:, None])
        values = trial.astype(float) if whole else _mirror(trial).view(np.float64)
        short = (increasing(values.ravel()).reshape(trial.shape) < targets[:, None]) & (trial < above[:, None])
        ladder, count = np.column_stack([below, trial, above]), short.sum(axis=1)
        below, above = ladder[rows, count], ladder[rows, count + 1]
    return above.astype(float) if whole else _mirror(above).view(np.float64)


def _rank(x: Array, whole: bool) -> NDArray[np.int64]:
    if whole:
        return np.clip(x, -(2.0**62), 2.0**62).astype(np.int64)
    return _mirror(np.clip(x, -1e308, 1e308).view(np.int64))


def _mirror(bits: NDArray[np.int64]) -> NDArray[np.int64]:
    """Between a float's sign-and-magnitude bits and its rank, in either direction."""
    return np.where(bits < 0, _SIGN - bits, bits)
