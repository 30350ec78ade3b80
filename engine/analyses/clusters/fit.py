"""What a fitted mixture says of its clusters and of each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.analyses.clusters.model import MixtureProblem
from engine.bases.sampled.base import drawn
from engine.contract.posterior import Quantity
from engine.estimators.mixtures import log_density
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.saving import with_columns
from engine.mcmc.snapshot import Snapshot
from engine.tables.table import Table
from engine.views.summary import Summary
from engine.wording.numbers import PERCENT, PLAIN

_PARTS = {"center": ("Centre", PLAIN), "spread": ("Spread", PLAIN), "weight": ("Share", PERCENT)}
_DRAWS = 400
_CELLS_AT_ONCE = 1_000_000
_MOST_EVALUATED = 4000  # different values, beyond which chances are interpolated


@dataclass(frozen=True, eq=False)
class FittedMixture:
    problem: MixtureProblem
    run: Snapshot
    interval: float

    @property
    def values(self) -> Values:
        return self.problem.lumps.values

    @property
    def clusters(self) -> int:
        return self.problem.clusters

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        return {
            Key.of(part, k): drawn(self.run, Key.of(part, k), f"{label} of cluster {k}", unit)
            for part, (label, unit) in _PARTS.items()
            for k in range(1, self.clusters + 1)
        }

    def summary(self, part: str, cluster: int) -> Summary:
        return Summary(self.quantities[Key.of(part, cluster)], self.interval)

    def log_densities(self, x: Values) -> Values:
        """Each cluster's share times its density, as (cluster, draw, x)."""
        draws = self.run.subset(_DRAWS if self.run.final else _DRAWS // 8)
        center, spread, weight = (
            np.array([draws[f"{part}[{k}]"] for k in range(1, self.clusters + 1)])[:, :, None] for part in _PARTS
        )
        if shapes := self.problem.lumps.shapes:
            x, center = (shapes.sign * (each - shapes.origin) for each in (x, center))
        logs = [log_density(family, x, center[k], spread[k]) for k, family in enumerate(self.problem.families)]
        return np.log(np.maximum(weight, 1e-300)) + np.maximum(logs, -1e300)

    def _chances(self, x: Values) -> Values:
        pieces = np.array_split(x, 1 + len(x) * self.clusters * _DRAWS // _CELLS_AT_ONCE)
        return np.hstack([special.softmax(self.log_densities(piece), axis=0).mean(axis=1) for piece in pieces])

    @cached_property
    def membership(self) -> Values:
        """The chance of each cluster, as (cluster, row): its part of the density at that row, averaged over draws."""
        points = np.unique(self.values)
        if len(points) > _MOST_EVALUATED:
            by_rank = points[:: 2 * len(points) // _MOST_EVALUATED]
            points = np.unique([*by_rank, *np.linspace(points[0], points[-1], _MOST_EVALUATED // 2)])
        return np.array([np.interp(self.values, points, chances) for chances in self._chances(points)])

    def membership_table(self) -> Table:
        """The user's table with more columns, which are empty in the rows that were not used, or were set aside."""
        table, rows = self.problem.table, self.problem.lumps.modelled
        found = np.full((self.clusters + 1, table.rows), np.nan)
        found[:, rows.used] = [self.membership.argmax(axis=0) + 1, *self.membership.round(6)]
        names = ["cluster", *(f"chance of cluster {k}" for k in range(1, self.clusters + 1))]
        return with_columns(table, dict(zip(names, found, strict=True)))
