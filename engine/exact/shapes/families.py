"""The normal, the lognormal and the gamma, each given by its mean and its sd."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.real import LOG_ROOT_TAU
from engine.exact.likelihoods import NormalStatistics

LEAST_SHAPE = 3.2  # of a gamma total: with less, a flat prior would leave its mean with no finite sd


class Sums(NamedTuple):
    """All that any of the families needs to know of some values."""

    values: NormalStatistics
    logs: NormalStatistics


def _log_normal_rows(data: NormalStatistics, mean: Array, sd: Array) -> Array:
    squares = data.squares / sd / sd + data.count * ((data.mean - mean) / sd) ** 2
    return -data.count * (np.log(sd) + LOG_ROOT_TAU) - squares / 2


def log_gamma_ratio(ratio: Array, shape: Array) -> Array:
    """The log density of the log of a gamma variable, at `ratio` times its mean."""
    stirling = np.log(shape) / 2 - LOG_ROOT_TAU - 1 / (12 * shape)
    constant = np.where(shape > 1e3, stirling, shape * (np.log(shape) - 1) - special.gammaln(shape))
    return constant + shape * (np.log(ratio) + 1 - ratio)


class ShapeFamily(ABC):
    """Methods that end in `text` write the same in the model language."""

    name: str
    least = 0.0

    @abstractmethod
    def log_rows(self, sums: Sums, mean: Array, sd: Array) -> Array: ...

    @abstractmethod
    def log_density(self, x: Array, mean: Array, sd: Array) -> Array: ...

    @abstractmethod
    def cdf(self, x: float, mean: Array, sd: Array) -> Array: ...

    def log_cdf(self, x: float, mean: Array, sd: Array) -> Array:
        return np.log(self.cdf(x, mean, sd))

    @abstractmethod
    def draw(self, mean: Array, sd: Array, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def text(self, mean: str, sd: str) -> str: ...

    @abstractmethod
    def cdf_text(self, x: str) -> str: ...

    @abstractmethod
    def mirrored_text(self, mean: str, sd: str) -> str:
        """Of minus the value, or of one over a positive value. That turns "below a limit" into `censored`."""

    def widest(self, sums: Sums) -> float:
        """The highest sd / mean that the default prior allows."""
        return math.inf


class _Normal(ShapeFamily):
    name = "normal"
    least = -math.inf

    def log_rows(self, sums: Sums, mean: Array, sd: Array) -> Array:
        return _log_normal_rows(sums.values, mean, sd)

    def log_density(self, x: Array, mean: Array, sd: Array) -> Array:
        return -0.5 * ((x - mean) / sd) ** 2 - np.log(sd) - LOG_ROOT_TAU

    def cdf(self, x: float, mean: Array, sd: Array) -> Array:
        return special.ndtr((x - mean) / sd)

    def log_cdf(self, x: float, mean: Array, sd: Array) -> Array:
        return special.log_ndtr((x - mean) / sd)

    def draw(self, mean: Array, sd: Array, rng: np.random.Generator) -> Array:
        return rng.normal(mean, sd)

    def text(self, mean: str, sd: str) -> str:
        return f"Normal({mean}, {sd})"

    def cdf_text(self, x: str) -> str:
        return f"normal_cdf(({x} - mean) / sd)"

    def mirrored_text(self, mean: str, sd: str) -> str:
        return f"Normal(-{mean}, {sd}, censored=below)"


def _of_logs(mean: Array, sd: Array) -> tuple[Array, Array]:
    variance = np.log1p((sd / mean) ** 2)
    return np.log(mean) - variance / 2, np.sqrt(variance)


def _of_logs_text(mean: str, sd: str) -> tuple[str, str]:
    variance = f"log(1 + ({sd} / {mean})^2)"
    return f"log({mean}) - {variance} / 2", f"sqrt({variance})"


class _LogNormal(ShapeFamily):
    name = "lognormal"

    def log_rows(self, sums: Sums, mean: Array, sd: Array) -> Array:
        return _log_normal_rows(sums.logs, *_of_logs(mean, sd)) - sums.logs.count * sums.logs.mean

    def log_density(self, x: Array, mean: Array, sd: Array) -> Array:
        return BELL.log_density(np.log(x), *_of_logs(mean, sd)) - np.log(x)

    def cdf(self, x: float, mean: Array, sd: Array) -> Array:
        return BELL.cdf(math.log(x) if x > 0 else -math.inf, *_of_logs(mean, sd))

    def draw(self, mean: Array, sd: Array, rng: np.random.Generator) -> Array:
        return rng.lognormal(*_of_logs(mean, sd))

    def text(self, mean: str, sd: str) -> str:
        return f"LogNormal({', '.join(_of_logs_text(mean, sd))})"

    def cdf_text(self, x: str) -> str:
        center, spread = _of_logs_text("mean", "sd")
        return f"normal_cdf((log({x}) - ({center})) / {spread})"

    def mirrored_text(self, mean: str, sd: str) -> str:
        center, spread = _of_logs_text(mean, sd)
        return f"LogNormal(-({center}), {spread}, censored=below)"

    def widest(self, sums: Sums) -> float:
        """With no bound, a flat prior on the mean would give no posterior."""
        seen = math.sqrt(sums.logs.squares / (sums.logs.count - 1))
        return math.sqrt(math.expm1(min(2.5 * seen, seen + 1, 15) ** 2))


class _Gamma(ShapeFamily):
    name = "gamma"

    def log_rows(self, sums: Sums, mean: Array, sd: Array) -> Array:
        shape = (mean / sd) ** 2
        unevenness = math.log(sums.values.mean) - sums.logs.mean
        each = log_gamma_ratio(sums.values.mean / mean, shape) - shape * unevenness - sums.logs.mean
        return sums.values.count * each

    def log_density(self, x: Array, mean: Array, sd: Array) -> Array:
        return log_gamma_ratio(x / mean, (mean / sd) ** 2) - np.log(x)

    def cdf(self, x: float, mean: Array, sd: Array) -> Array:
        return special.gammainc((mean / sd) ** 2, max(x, 0) * mean / sd / sd)

    def draw(self, mean: Array, sd: Array, rng: np.random.Generator) -> Array:
        return rng.gamma((mean / sd) ** 2, sd / mean * sd)

    def text(self, mean: str, sd: str) -> str:
        return f"Gamma(({mean} / {sd})^2, {mean} / {sd}^2)"

    def cdf_text(self, x: str) -> str:
        return f"gamma_cdf({x} * mean / sd^2, (mean / sd)^2)"

    def mirrored_text(self, mean: str, sd: str) -> str:
        return f"InverseGamma(({mean} / {sd})^2, {mean} / {sd}^2, censored=below)"

    def widest(self, sums: Sums) -> float:
        return min(LOGNORMAL.widest(sums), math.sqrt(sums.values.count / LEAST_SHAPE))


BELL = _Normal()
LOGNORMAL = _LogNormal()
GAMMA = _Gamma()
