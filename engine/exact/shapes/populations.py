"""How single values lie about their mean: what the next will be, and the share that falls outside limits."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from engine.beliefs.arrays import Array, Interval, lazy, log_sum_exp
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.distribution import number_text
from engine.beliefs.families import Beta
from engine.beliefs.grid import Grid
from engine.beliefs.panels import SHALLOW
from engine.beliefs.sampled import Sampled
from engine.exact.quadrature.nuisance import JointDraws
from engine.exact.shapes.families import GAMMA, ShapeFamily
from engine.exact.shapes.rows import MomentRows

Draws = Mapping[str, Array]  # of "mean", "sd" and, where two families are weighed, their `switch`
_LEVELS = (np.arange(4000) + 0.5) / 4000
_WRITTEN_LEVELS = np.array([0.001, 0.025, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.975, 0.999])
_MOST_WHOLE = 20  # different values, for a prediction to keep to those that were seen


class Named(Protocol):
    name: str


def switch(families: Sequence[Named]) -> str:
    """The name of the unknown that is 1 if the second of two families is the true one."""
    return f"is_{families[-1].name}"


def weighed_text(families: Sequence[Named], texts: Sequence[str], name: Callable[[str], str] = str) -> str:
    if len(families) == 1:
        return texts[0]
    second = name(switch(families))
    return f"(1 - {second}) * {texts[0]} + {second} * {texts[1]}"


def average_density(
    log_densities: Callable[[Array], Array], support: Interval, hints: Array, moments: Moments | None = None
) -> Belief:
    """`log_densities` takes a column of values, and gives a row for each with a column for each draw."""
    return Grid(
        lambda x: log_sum_exp(np.fmax(log_densities(x[:, None]), -np.inf)),
        support,
        hints,
        tolerance=1e-5,
        depth=SHALLOW / 2,
        moments=moments,
    )


class Population(ABC):
    """The average of several values is taken to have the same family as one, with a smaller sd."""

    from_values = False  # whether its shape is just that of the values seen

    def named(self, draws: JointDraws) -> dict[str, Array]:
        return {"mean": draws.x, "sd": np.exp(draws.u)}

    @abstractmethod
    def simulate(self, draws: Draws, count: float, rng: np.random.Generator) -> Array:
        """For each draw, the average of `count` new values."""

    @abstractmethod
    def predict(self, draws: Draws, count: float, moments: Moments) -> Belief:
        """The same as a belief, from a few hundred draws."""

    @abstractmethod
    def outside(self, draws: Draws, limits: Interval, rng: np.random.Generator) -> Array:
        """For each draw, the share of all single values."""

    def share_outside(self, draws: Draws, limits: Interval) -> Belief:
        return Sampled(self.outside(draws, limits, np.random.default_rng(0)), support=(0.0, 1.0))

    @abstractmethod
    def line(self, name: str, count: float) -> str:
        """`simulate` in the model language."""

    @abstractmethod
    def outside_line(self, limits: Interval) -> str: ...


def _sd_text(count: float) -> str:
    return "sd" if count == 1 else f"(sd / sqrt({count:.0f}))"


@dataclass(frozen=True)
class FamilyPopulation(Population):
    families: Sequence[ShapeFamily]

    def named(self, draws: JointDraws) -> dict[str, Array]:
        return super().named(draws) | ({switch(self.families): draws.branch} if len(self.families) > 1 else {})

    def _each(self, draws: Draws, count: float, of: Callable[[ShapeFamily, Array, Array], Array]) -> Array:
        means, sds = np.broadcast_arrays(draws["mean"], draws["sd"] / math.sqrt(count))
        found = [of(family, means, sds) for family in self.families]
        return np.where(draws.get(switch(self.families), 0), found[-1], found[0])

    def simulate(self, draws: Draws, count: float, rng: np.random.Generator) -> Array:
        return self._each(draws, count, lambda family, mean, sd: family.draw(mean, sd, rng))

    def predict(self, draws: Draws, count: float, moments: Moments) -> Belief:
        def log_densities(x: Array) -> Array:
            return self._each(draws, count, lambda family, mean, sd: family.log_density(x, mean, sd))

        hints = np.quantile(self.simulate(draws, count, np.random.default_rng(0)), [0, 0.1, 0.5, 0.9, 1])
        return average_density(log_densities, (self.families[0].least, math.inf), hints, moments)

    @np.errstate(all="ignore")
    def outside(self, draws: Draws, limits: Interval, rng: np.random.Generator) -> Array:
        low, high = limits
        return self._each(draws, 1, lambda family, mean, sd: family.cdf(low, mean, sd) + 1 - family.cdf(high, mean, sd))

    def line(self, name: str, count: float) -> str:
        return f"{name} ~ {weighed_text(self.families, [each.text('mean', _sd_text(count)) for each in self.families])}"

    def outside_line(self, limits: Interval) -> str:
        def below(limit: float) -> str:
            if not self.families[0].least < limit < math.inf:
                return "1" if limit == math.inf else "0"
            texts = [family.cdf_text(number_text(limit, None)) for family in self.families]
            return f"({weighed_text(self.families, texts)})"

        return f"share_outside = {below(limits[0])} + 1 - {below(limits[1])}"


@dataclass(frozen=True, eq=False)
class SeenPopulation(Population):
    """Single values lie as those seen do. An average of several is a shifted gamma, as in `rows`."""

    from_values = True
    values: Array
    rows: MomentRows

    @lazy
    def _single(self) -> Belief:
        """A new value is as likely to fall in any gap between those seen as beyond either end (Hill, 1968)."""
        values = np.sort(self.values)
        if not (values % 1).any() and np.count_nonzero(np.diff(values)) < min(_MOST_WHOLE, len(values) / 3):
            return Sampled(values, discrete=True)
        size = len(values)
        places = _LEVELS * (size + 1)
        found = np.interp(places, np.arange(1, size + 1), values)
        tail = max(min(size // 5, 10), 1)  # the outermost values, which set the length of an exponential tail
        found += (values[-tail:].mean() - values[-tail - 1]) * -np.log(np.minimum(size + 1 - places, 1))
        found -= (values[tail] - values[:tail].mean()) * -np.log(np.minimum(places, 1))
        least = 0.0 if values[0] >= 0 else -math.inf
        return Sampled(np.maximum(found, least), support=(least, math.inf))

    def _gamma(self, draws: Draws, count: float) -> tuple[Array, Array]:
        return self.rows.distance(draws["mean"]), draws["sd"] / math.sqrt(count)

    def simulate(self, draws: Draws, count: float, rng: np.random.Generator) -> Array:
        if count == 1:
            return self._single.draws(draws["mean"].size, rng).reshape(draws["mean"].shape)
        return self.rows.origin + self.rows.side * GAMMA.draw(*self._gamma(draws, count), rng)

    def predict(self, draws: Draws, count: float, moments: Moments) -> Belief:
        if count == 1:
            return self._single
        gamma = self._gamma(draws, count)
        hints = np.quantile(self.simulate(draws, count, np.random.default_rng(0)), [0, 0.1, 0.5, 0.9, 1])
        support = self.rows.support
        return average_density(lambda x: GAMMA.log_density(self.rows.distance(x), *gamma), support, hints, moments)

    def _counted(self, limits: Interval) -> Beta:
        """Under Jeffreys's prior, with the rows discounted as the mean's are."""
        share = float(np.mean((self.values < limits[0]) | (self.values > limits[1])))
        size = self.rows.moments.size
        return Beta(share * size + 0.5, (1 - share) * size + 0.5)

    def outside(self, draws: Draws, limits: Interval, rng: np.random.Generator) -> Array:
        return self._counted(limits).draws(draws["mean"].size, rng).reshape(draws["mean"].shape)

    def share_outside(self, draws: Draws, limits: Interval) -> Belief:
        return self._counted(limits)

    def line(self, name: str, count: float) -> str:
        if count == 1:
            return f"{name} ~ {self._histogram_text()}  # as the values seen"
        origin = number_text(self.rows.origin, None)
        sign = "+" if self.rows.side > 0 else "-"
        gamma = GAMMA.text(f"abs(mean - {origin})", _sd_text(count))
        return f"{name}_distance ~ {gamma}\n{name} = {origin} {sign} {name}_distance"

    def _histogram_text(self) -> str:
        edges = self._single.quantile(_WRITTEN_LEVELS)
        shares = np.diff([0, *_WRITTEN_LEVELS[1:-1], 1])
        hair = 1e-4 * self.rows.moments.sd
        parts = [
            f"{share:.3g} * Uniform({low:.12g}, {max(high, low + hair):.12g})"
            for share, (low, high) in zip(shares, pairwise(edges), strict=True)
        ]
        return " + ".join(parts)

    def outside_line(self, limits: Interval) -> str:
        return f"share_outside ~ {self._counted(limits).text()}"
