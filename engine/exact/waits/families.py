"""The Weibull and the lognormal as models of a wait. Each is given by its rate, which is 1 / mean, and a shape."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.exact.shapes.families import BELL


class WaitFamily(ABC):
    """Methods that end in `text` write the same in the model language, where the shape is called `shape_name`."""

    name: str
    shape_name: str
    shape_meaning: str

    @abstractmethod
    def hazard(self, time: Array, rate: Array, shape: Array) -> Array:
        """The cumulative hazard."""

    @np.errstate(divide="ignore", over="ignore")
    def lasting(self, time: Array, rate: Array | float, shape: Array | float) -> Array:
        return np.exp(-self.hazard(time, np.asarray(rate), np.asarray(shape)))

    @abstractmethod
    def log_density(self, time: Array, rate: Array, shape: Array) -> Array: ...

    @abstractmethod
    def draw(self, rate: Array, shape: Array, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def relative_variance(self, shape: Array) -> Array: ...

    @abstractmethod
    def text(self, rate: str, shape: str, options: str = "") -> str: ...

    @abstractmethod
    def relative_variance_text(self, shape: str) -> str: ...


def weibull_log_scale(rate: Array, shape: Array) -> Array:
    return -np.log(rate) - special.gammaln(1 + 1 / shape)


class _Weibull(WaitFamily):
    name = "Weibull"
    shape_name = "shape"
    shape_meaning = "above 1, the risk rises with the wait"

    def hazard(self, time: Array, rate: Array, shape: Array) -> Array:
        return np.exp(shape * (np.log(time) - weibull_log_scale(rate, shape)))

    def log_density(self, time: Array, rate: Array, shape: Array) -> Array:
        log_hazard = shape * (np.log(time) - weibull_log_scale(rate, shape))
        return np.log(shape / time) + log_hazard - np.exp(log_hazard)

    def draw(self, rate: Array, shape: Array, rng: np.random.Generator) -> Array:
        return np.exp(weibull_log_scale(rate, shape)) * rng.weibull(shape)

    def relative_variance(self, shape: Array) -> Array:
        return np.expm1(special.gammaln(1 + 2 / shape) - 2 * special.gammaln(1 + 1 / shape))

    def text(self, rate: str, shape: str, options: str = "") -> str:
        return f"Weibull({shape}, exp(-log_gamma(1 + 1 / {shape})) / {rate}{options})"

    def relative_variance_text(self, shape: str) -> str:
        return f"exp(log_gamma(1 + 2 / {shape}) - 2 * log_gamma(1 + 1 / {shape})) - 1"


def log_median(rate: Array, sigma: Array) -> Array:
    """Of a lognormal."""
    return -np.log(rate) - sigma**2 / 2


class _LogNormal(WaitFamily):
    name = "lognormal"
    shape_name = "sigma"
    shape_meaning = "the sd of the log of a wait"

    def hazard(self, time: Array, rate: Array, shape: Array) -> Array:
        return -special.log_ndtr((log_median(rate, shape) - np.log(time)) / shape)

    def log_density(self, time: Array, rate: Array, shape: Array) -> Array:
        return BELL.log_density(np.log(time), log_median(rate, shape), shape) - np.log(time)

    def draw(self, rate: Array, shape: Array, rng: np.random.Generator) -> Array:
        return rng.lognormal(log_median(rate, shape), shape)

    def relative_variance(self, shape: Array) -> Array:
        return np.expm1(shape**2)

    def text(self, rate: str, shape: str, options: str = "") -> str:
        return f"LogNormal(-log({rate}) - {shape}^2 / 2, {shape}{options})"

    def relative_variance_text(self, shape: str) -> str:
        return f"exp({shape}^2) - 1"


WEIBULL = _Weibull()
LOGNORMAL_WAIT = _LogNormal()
