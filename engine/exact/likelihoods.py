"""What the data say about one unknown, held as sufficient statistics."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Function, Interval, elementwise
from engine.beliefs.belief import Belief
from engine.beliefs.families import Beta, Gamma, InverseGamma, Normal
from engine.beliefs.real import LOG_ROOT_TAU
from engine.beliefs.whole import log_choose


class QuickLikelihood(NamedTuple):
    """A log likelihood that is quick to work out, and right wherever it is above `floor`."""

    log: Function
    floor: float


class Likelihood(ABC):
    """The probability of the rows, as a function of the unknown."""

    design_effect = 1.0  # how many times the plain model's variance it gives the estimate

    @property
    @abstractmethod
    def support(self) -> Interval: ...

    @property
    @abstractmethod
    def empty(self) -> bool:
        """Whether there are no data, so that every value is equally likely."""

    @abstractmethod
    def normalised(self) -> Belief | None:
        """The likelihood scaled to area 1, or None if there are no data or the area is infinite."""

    @abstractmethod
    def _log(self, x: Array) -> Array: ...

    @overload
    def log(self, x: float) -> float: ...
    @overload
    def log(self, x: Array) -> Array: ...
    def log(self, x: float | Array) -> float | Array:
        """The log probability of the rows, constants included."""
        low, high = self.support
        return elementwise(lambda v: np.where((v >= low) & (v <= high), self._log(v), -np.inf), x)

    def discounted(self, design_effect: float) -> "Likelihood":
        """Of fewer rows that give the same estimate, with `design_effect` times its variance (Kish, 1965)."""
        raise NotImplementedError

    def effective(self) -> "Likelihood":
        """Plain data that would pin the unknown down about as well, where there are such."""
        return self

    def sketches(self) -> Iterator[QuickLikelihood]:
        """Where `log` is slow, stand-ins for it that reach ever lower."""
        yield from ()

    @property
    def landmarks(self) -> Array:
        """Points that cover the values which the data favour."""
        shape = self.normalised()
        return np.empty(0) if shape is None else shape.landmarks


def _fewer(events: float, design_effect: float) -> float:
    """It stays a whole number, so that a model can hold it."""
    return min(max(round(events / design_effect), 1), events)


@dataclass(frozen=True)
class BinomialLikelihood(Likelihood):
    """rate^successes × (1 − rate)^failures."""

    successes: float = 0
    trials: float = 0
    log_constant: float = 0.0

    @classmethod
    def of(cls, successes: Array, trials: Array) -> "BinomialLikelihood":
        """From rows, with their binomial coefficients."""
        mixed = (successes > 0) & (successes < trials)
        constant = log_choose(trials[mixed], successes[mixed]).sum()
        return cls(float(successes.sum()), float(trials.sum()), float(constant))

    @property
    def failures(self) -> float:
        return self.trials - self.successes

    @property
    def support(self) -> Interval:
        return 0.0, 1.0

    @property
    def empty(self) -> bool:
        return self.trials == 0

    def normalised(self) -> Belief | None:
        return None if self.empty else Beta(self.successes + 1, self.failures + 1)

    def _log(self, x: Array) -> Array:
        return special.xlogy(self.successes, x) + special.xlog1py(self.failures, -x) + self.log_constant

    def discounted(self, design_effect: float) -> "BinomialLikelihood":
        rarer = min(self.successes, self.failures)
        kept = _fewer(rarer, design_effect)
        trials = round(self.trials * (kept / rarer if rarer else 1 / design_effect))
        return BinomialLikelihood(kept if rarer == self.successes else trials - kept, trials)

    def __add__(self, other: "BinomialLikelihood") -> "BinomialLikelihood":
        return BinomialLikelihood(
            self.successes + other.successes, self.trials + other.trials, self.log_constant + other.log_constant
        )


@dataclass(frozen=True)
class PoissonLikelihood(Likelihood):
    """rate^events × exp(−rate × exposure). For waiting times, the exposure is the total time and the constant is 0."""

    events: float = 0
    exposure: float = 0
    log_constant: float = 0.0

    @classmethod
    def of(cls, counts: Array, exposures: Array) -> "PoissonLikelihood":
        """From rows of counts, with their constants."""
        constant = (special.xlogy(counts, exposures) - special.gammaln(counts + 1)).sum()
        return cls(float(counts.sum()), float(exposures.sum()), float(constant))

    @property
    def support(self) -> Interval:
        return 0.0, math.inf

    @property
    def empty(self) -> bool:
        return self.exposure == 0 and self.events == 0

    def normalised(self) -> Belief | None:
        return Gamma(self.events + 1, self.exposure) if self.exposure else None

    def _log(self, x: Array) -> Array:
        return special.xlogy(self.events, x) - self.exposure * x + self.log_constant

    def discounted(self, design_effect: float) -> "PoissonLikelihood":
        kept = _fewer(self.events, design_effect)
        return PoissonLikelihood(kept, self.exposure * (kept / self.events if self.events else 1 / design_effect))

    def __add__(self, other: "PoissonLikelihood") -> "PoissonLikelihood":
        return PoissonLikelihood(
            self.events + other.events, self.exposure + other.exposure, self.log_constant + other.log_constant
        )


@dataclass(frozen=True)
class MeanWaitLikelihood(Likelihood):
    """Of the mean waiting time, which is 1 / rate."""

    rates: PoissonLikelihood

    @property
    def support(self) -> Interval:
        return 0.0, math.inf

    @property
    def empty(self) -> bool:
        return self.rates.empty

    def normalised(self) -> Belief | None:
        events, time = self.rates.events, self.rates.exposure
        return InverseGamma(events - 1, time) if events > 1 and time else None

    @property
    def landmarks(self) -> Array:
        return 1 / self.rates.landmarks[::-1]

    def _log(self, x: Array) -> Array:
        return np.fmax(self.rates.log(1 / x), -np.inf)

    def discounted(self, design_effect: float) -> "MeanWaitLikelihood":
        return MeanWaitLikelihood(self.rates.discounted(design_effect))

    def __add__(self, other: "MeanWaitLikelihood") -> "MeanWaitLikelihood":
        return MeanWaitLikelihood(self.rates + other.rates)


@dataclass(frozen=True)
class NormalStatistics:
    """How many values there are, their mean, and the sum of their squared distances from it."""

    count: float = 0
    mean: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Array) -> "NormalStatistics":
        if not len(values):
            return cls()
        offsets = values - values[0]  # identical values then have no spread at all, rather than rounding noise
        shift = offsets.mean()
        return cls(len(values), float(values[0] + shift), float(np.square(offsets - shift).sum()))

    @classmethod
    def of_batches(cls, means: Array, counts: Array, squares: Array) -> "NormalStatistics":
        """From the same three numbers for each batch."""
        if not len(means):
            return cls()
        offsets = means - means[0]
        shift = counts @ offsets / counts.sum()
        between = counts @ np.square(offsets - shift)
        return cls(float(counts.sum()), float(means[0] + shift), float(squares.sum() + between))

    @property
    def empty(self) -> bool:
        return self.count == 0

    def discounted(self, design_effect: float) -> "NormalStatistics":
        """So few values with this sd that their t interval is as wide as the design effect makes a normal one."""
        if self.count <= 2:
            return self
        counts = np.geomspace(self.count, 2, 200)
        reaches = special.stdtrit(counts - 1, 0.975) / np.sqrt(counts)
        wanted = special.ndtri(0.975) * math.sqrt(design_effect / self.count)
        count = float(np.interp(wanted, reaches, counts))
        return NormalStatistics(count, self.mean, self.squares * (count - 1) / (self.count - 1))

    def __add__(self, other: "NormalStatistics") -> "NormalStatistics":
        if self.empty or other.empty:
            return other if self.empty else self
        count, gap = self.count + other.count, other.mean - self.mean
        squares = self.squares + other.squares + gap * gap * self.count * other.count / count
        return NormalStatistics(count, self.mean + gap * other.count / count, squares)


@dataclass(frozen=True)
class NormalLikelihood(Likelihood):
    """Of the mean of measurements whose sd is known."""

    data: NormalStatistics
    sd: float

    @classmethod
    def of(cls, values: Array, sd: float) -> "NormalLikelihood":
        return cls(NormalStatistics.of(values), sd)

    @property
    def log_constant(self) -> float:
        return -self.data.count * (math.log(self.sd) + LOG_ROOT_TAU) - self.data.squares / self.sd / self.sd / 2

    @property
    def standard_error(self) -> float:
        return self.sd / math.sqrt(self.data.count)

    @property
    def support(self) -> Interval:
        return -math.inf, math.inf

    @property
    def empty(self) -> bool:
        return self.data.empty

    def normalised(self) -> Belief | None:
        return None if self.empty else Normal(self.data.mean, self.standard_error)

    def _log(self, x: Array) -> Array:
        return self.log_constant - self.data.count / 2 * ((x - self.data.mean) / self.sd) ** 2

    def discounted(self, design_effect: float) -> "NormalLikelihood":
        data = self.data
        return NormalLikelihood(NormalStatistics(data.count / design_effect, data.mean, data.squares), self.sd)

    def __add__(self, other: "NormalLikelihood") -> "NormalLikelihood":
        return NormalLikelihood(self.data + other.data, self.sd)
