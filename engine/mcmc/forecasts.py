"""Fills in the unknowns that the chains leave out, forecasts and summed-out states, given each draw of the rest."""

import numpy as np

from engine.model.arithmetic import Array
from engine.model.model import Model
from engine.model.reduction import Reduction


class Forecasts:
    def __init__(self, model: Model, seed: int, *, all_if_possible: bool) -> None:
        """Without `all_if_possible`, a model with no data is left to the chains."""
        self._quantities, self._seed = model.quantities, seed
        self.reduction = Reduction(model, all_if_possible=all_if_possible)
        self.unknowns, self.rest = self.reduction.drawn, self.reduction.rest

    def batch_end(self, count: int) -> int:
        """Kept draws are completed in fixed batches, so that their random numbers do not depend on a run's pauses."""
        size = 1 if not self.unknowns else 100 if count <= 1000 else 1000
        return -(-count // size) * size

    def complete(self, values: Array, start: int, end: int) -> int:
        """Fill in as many whole batches of (quantity, chain, draw) as lie between, and say where they end."""
        while self.unknowns and (stop := self.batch_end(start + 1)) <= end:
            self.fill(values[..., start:stop], start)
            start = stop
        return start if self.unknowns else end

    def fill(self, values: Array, stream: int) -> None:
        if not (self.unknowns and values.size):
            return
        rows = dict(zip(self._quantities, values, strict=True))
        for name, drawn in self.reduction.complete(rows, np.random.default_rng([self._seed, stream, 1])).items():
            rows[name][:] = drawn
