"""Unknowns on which no data depend, such as next month's count. They are drawn directly, given each draw of the rest.

A chain would have to drag them along, and a sharp forecast would hold its own causes almost still.
"""

from dataclasses import replace

import numpy as np

from engine.model.arithmetic import Array
from engine.model.distributions import LARGEST_SHAPE
from engine.model.graph import ZERO, Node, variables
from engine.model.model import Model, Reported, Unknown


class Forecasts:
    def __init__(self, model: Model, seed: int, *, all_if_possible: bool) -> None:
        """Without `all_if_possible`, a model with no data is left to the chains."""
        self._model, self._seed = model, seed
        unknowns = _free_unknowns(model)
        self.unknowns = unknowns if all_if_possible or len(unknowns) < len(model.latents) else []
        nodes = {unknown.node for unknown in self.unknowns}
        self._reported = [quantity for quantity in model.reported if nodes and nodes & variables(quantity.node)]
        blanks = {each: Reported(each.name, each.line, ZERO, each.labels) for each in self._reported}
        self.rest = replace(
            model,
            latents=tuple(unknown for unknown in model.latents if unknown not in self.unknowns),
            reported=tuple(blanks.get(quantity, quantity) for quantity in model.reported),
        )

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
        from engine.model.simulation import random_values

        model, generator = self._model, np.random.default_rng([self._seed, stream, 1])
        rows = dict(zip(model.quantities, values, strict=True))
        given = model.given(rows)
        for unknown in self.unknowns:
            given[unknown.node] = random_values(unknown.distribution, given, given[unknown.node].shape, generator)
        for name, drawn in replace(model, reported=tuple(self._reported)).named(given).items():
            rows[name][:] = drawn


def _free_unknowns(model: Model) -> list[Unknown]:
    """Those whose removal leaves the posterior of the rest as it is."""
    needed: set[Node] = variables(*(n for line in model.observations if line.rows for n in line.distribution.inputs))
    for unknown in reversed(model.latents):
        if unknown.node in needed or not _always_defined(unknown):
            needed |= {unknown.node, *variables(*unknown.distribution.inputs)}
    return [unknown for unknown in model.latents if unknown.node not in needed]


def _always_defined(unknown: Unknown) -> bool:
    conditions = unknown.distribution.conditions
    return unknown.distribution.proper and all(c.holds.equals(1) for c in conditions if c.high is not LARGEST_SHAPE)
