"""The posterior as a density over coordinates that have no bounds, for methods such as bridge sampling."""

from math import inf

import numpy as np

from engine.mcmc.chain import Chain
from engine.mcmc.compiling import load_kernels
from engine.mcmc.pooling import retune
from engine.model.arithmetic import Array
from engine.model.model import Model, Values
from engine.model.posterior import TargetDensity
from engine.model.reduction import Reduction
from engine.model.whitening import refit

_TYPICAL = 32  # draws from which the form of a hierarchy is chosen


class FreeSpace:
    """The sampler's own coordinates, with hierarchies made round to suit the draws. Use it from one thread at a time.

    The first `dimension` coordinates are continuous and unbounded. The rest are unknowns in their own units, between
    `low` and `high`: whole numbers where `whole` says so, and otherwise thresholds at which the density jumps.
    Forecasts and summed-out states have no coordinates, and `values` draws them.
    """

    def __init__(self, model: Model, draws: Values) -> None:
        """`draws` holds a vector of posterior draws for each quantity."""
        self._reduction = Reduction(model, all_if_possible=False)
        self._posterior = posterior = TargetDensity(self._reduction.rest)
        self._chain = Chain(load_kernels(), posterior, np.zeros(1, np.int64))
        self.dimension = posterior.layout.dimension
        columns = [block for block, place in posterior.places.items() for _ in range(place.start, place.stop)]
        self.whole = np.array([block.coordinate.whole for block in columns])
        self.low, self.high = np.array([block.coordinate.range for block in columns]).T
        with np.errstate(all="ignore"):
            typical = slice(None, None, max(1, np.size(draws[model.quantities[0]]) // _TYPICAL))
            points = posterior.positions(refit(posterior.model.whitenings, model.given(draws), typical))
            self.points = retune(posterior, self._chain, points[typical], points, np.random.default_rng(0))

    def log_density(self, points: Array) -> Array:
        """Log of prior times likelihood times Jacobian, with all constants. Its integral is the evidence."""
        inside = (points >= self.low) & (points <= self.high) & (~self.whole | (points == np.floor(points)))
        return np.where(inside.all(axis=-1), self._chain.evaluate(points)[0], -inf)

    def values(self, points: Array) -> dict[str, Array]:
        """Every quantity, in its own units, at each point."""
        found = self._posterior.model.named(self._posterior.values(points))
        return found | self._reduction.complete(found, np.random.default_rng(0))
