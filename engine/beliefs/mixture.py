"""Weighted sums of beliefs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.beliefs.arrays import Array, Interval, first_reaching, lazy, log_sum_exp, subdivide
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.distribution import Distribution, number_text
from engine.errors import InputError


class Blend(Belief):
    """A weighted sum of any beliefs. Weights are given as logs, so that a part the data have all but ruled out can
    still come back with later data."""

    def __init__(self, log_weights: Sequence[float] | Array, parts: Sequence[Belief]) -> None:
        logs = np.array(log_weights, dtype=float)
        self.parts = tuple(part for part, weight in zip(parts, logs, strict=True) if weight > -math.inf)
        self.log_weights = logs[logs > -math.inf] - log_sum_exp(logs)
        self.weights: tuple[float, ...] = tuple(np.exp(self.log_weights).tolist())

    @property
    def discrete(self) -> bool:
        return self.parts[0].discrete

    @property
    def support(self) -> Interval:
        return min(part.support[0] for part in self.parts), max(part.support[1] for part in self.parts)

    @lazy
    def _weighty(self) -> list[tuple[float, Belief]]:
        return [(weight, part) for weight, part in zip(self.weights, self.parts, strict=True) if weight > 1e-16]

    @lazy
    def landmarks(self) -> Array:
        points = np.concatenate([np.append(part.landmarks, part.support) for _, part in self._weighty])
        return np.unique(points[np.isfinite(points)])

    @lazy
    def nodes(self) -> tuple[Array, Array]:
        values = np.concatenate([part.nodes[0] for _, part in self._weighty])
        return values, np.concatenate([weight * part.nodes[1] for weight, part in self._weighty])

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        counts = rng.multinomial(n, np.array(self.weights) / sum(self.weights))
        return rng.permutation(np.concatenate([p.draws(k, rng) for p, k in zip(self.parts, counts, strict=True)]))

    def _moments(self) -> Moments:
        # A moment that does not exist becomes NaN here, and None again in `Belief`.
        means, sds = np.array([(part.mean, part.sd) for part in self.parts], dtype=float).T
        mean = np.dot(self.weights, means)
        return mean, np.sqrt(np.dot(self.weights, sds**2 + (means - mean) ** 2))

    def _log_density(self, x: Array) -> Array:
        return log_sum_exp(np.array([part.log_density(x) for part in self.parts]) + self.log_weights[:, None], axis=0)

    def _cdf(self, x: Array) -> Array:
        return np.dot(self.weights, [part.cdf(x) for part in self.parts])

    def _sf(self, x: Array) -> Array:
        return np.dot(self.weights, [part.sf(x) for part in self.parts])

    @lazy
    def _ladder(self) -> tuple[Array, Array]:
        rungs = np.concatenate([self.support[:1], subdivide(self.landmarks, 4), self.support[1:]])
        rungs = np.floor(rungs) if self.discrete else rungs
        return rungs, np.maximum.accumulate(self.cdf(rungs))

    def _quantile(self, p: Array) -> Array:
        rungs, below = self._ladder
        p = p * (1 - 1e-13) if self.discrete else p
        rung = np.searchsorted(below[1:-1], p)
        low, high = rungs[rung], rungs[rung + 1]
        if self.discrete:
            return first_reaching(self.cdf, p, low, high, whole=True)
        x = np.interp(p, below, rungs)
        for _ in range(4):
            excess = self.cdf(x) - p
            x = np.clip(x - excess / self.density(x), low, high)
        # Newton's method fails at poles, in gaps and far out. The slow search does not.
        failed = ~(np.abs(excess) < 1e-9 * np.minimum(p, 1 - p)) | ~np.isfinite(x)
        x[failed] = first_reaching(self.cdf, p[failed], low[failed], high[failed])
        return x


@dataclass(init=False, unsafe_hash=True)
class Mixture(Blend, Distribution):
    """A blend of written distributions. The weights are scaled to add up to 1."""

    parts: tuple[Distribution, ...]
    weights: tuple[float, ...]

    def __init__(self, weights: Sequence[float], parts: Sequence[Distribution]) -> None:
        if not all(0 <= weight < math.inf for weight in weights) or not any(weights):
            raise InputError("A mixture's weights must be 0 or more, and not all 0. Write 0.8 * A + 0.2 * B.")
        for part in parts:
            if not part.proper:
                raise InputError(f"{part.text()} has no finite area, so it cannot be part of a mixture. Bound it.")
        if len({part.discrete for part in parts}) > 1:
            raise InputError("A mixture cannot join distributions of whole numbers with continuous ones. Use one kind.")
        pairs = [
            (weight * share, inner)
            for weight, part in zip(weights, parts, strict=True)
            for share, inner in _flattened(part)
            if weight * share > 0
        ]
        super().__init__([math.log(weight) for weight, _ in pairs], [part for _, part in pairs])
        total = math.fsum(weight for weight, _ in pairs)
        self.weights = tuple(weight / (1 if abs(total - 1) < 1e-15 else total) for weight, _ in pairs)

    def text(self, digits: int | None = None) -> str:
        pairs = zip(self.weights, self.parts, strict=True)
        return " + ".join(f"{number_text(weight, digits)} * {part.text(digits)}" for weight, part in pairs)


def _flattened(part: Distribution) -> Iterable[tuple[float, Distribution]]:
    return zip(part.weights, part.parts, strict=True) if isinstance(part, Mixture) else [(1.0, part)]


def blend(log_weights: Sequence[float] | Array, parts: Sequence[Belief]) -> Belief:
    """The weighted sum: a written mixture if its parts and weights can be written, or the only part that is left."""
    mixed = Blend(log_weights, parts)
    written = [part for part in mixed.parts if isinstance(part, Distribution)]
    if len(mixed.parts) == 1:
        return mixed.parts[0]
    writable = len(written) == len(mixed.parts) and min(mixed.weights) > 1e-300
    return Mixture(mixed.weights, written) if writable else mixed
