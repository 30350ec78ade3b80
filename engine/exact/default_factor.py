"""The default Bayes factor for a t test (Rouder, Speckman, Sun, Morey and Iverson, 2009)."""

import math
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.real import LOG_ROOT_TAU
from engine.exact.likelihoods import NormalStatistics

DEFAULT_SCALE = math.sqrt(2) / 2
_STEP = 0.2  # in log g, over which the integrand is smooth enough for a plain sum to give ten digits


class TTest(NamedTuple):
    """`size` is the sample size that scales an effect into t. With an infinite `freedom`, the sd is known."""

    t: float
    size: float
    freedom: float

    @classmethod
    def one_sample(cls, data: NormalStatistics, null: float, sd: float | None = None) -> "TTest | None":
        """None if the values say nothing about their spread, and no `sd` is known."""
        if data.empty or not (sd or data.squares > 0):
            return None
        spread = sd or math.sqrt(data.squares / (data.count - 1))
        return cls((data.mean - null) / spread * math.sqrt(data.count), data.count, math.inf if sd else data.count - 1)

    @classmethod
    def two_samples(cls, first: NormalStatistics, second: NormalStatistics) -> "TTest | None":
        """Of the second mean less the first. The groups are unpaired, and share one sd."""
        squares = first.squares + second.squares
        if first.empty or second.empty or not squares > 0:
            return None
        freedom = first.count + second.count - 2
        count = first.count * second.count / (first.count + second.count)
        return cls((second.mean - first.mean) / math.sqrt(squares / freedom / count), count, freedom)

    def log_factor(self, scale: float = DEFAULT_SCALE) -> float:
        """For an effect, in sds, that is Cauchy(0, scale), against no effect.

        The Cauchy is a normal whose variance g is InverseGamma(1/2, scale² / 2).
        """
        log_scale = 2 * math.log(scale)
        log_g = np.arange(log_scale - 8, max(log_scale, 0) + 2 * math.log1p(abs(self.t)) + 30, _STEP)
        log_prior = (log_scale - log_g - np.exp(log_scale - log_g)) / 2 - LOG_ROOT_TAU
        log_widening = np.logaddexp(0, math.log(self.size) + log_g)
        logs = log_prior - log_widening / 2 + self._log_kernel(log_widening) - self._log_kernel(np.zeros(1))
        return float(log_sum_exp(logs)) + math.log(_STEP)

    def _log_kernel(self, log_widening: Array) -> Array:
        squared = np.square(min(abs(self.t), 1e150) * np.exp(-log_widening / 2))
        if math.isinf(self.freedom):
            return -squared / 2
        return -(self.freedom + 1) / 2 * np.log1p(squared / self.freedom)
