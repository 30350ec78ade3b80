"""Two columns of numbers: their correlation, and whether they are linked at all."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.beliefs.arrays import lazy
from engine.contract.analysis import ModelText
from engine.contract.assumptions import Check, Policy
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError
from engine.exact.association import LinkEvidence
from engine.exact.correlation import CorrelationUpdate
from engine.observations.departures.number_pairs import FEWEST_PAIRS, NumberPairs, checked_pairs
from engine.tables.row_caches import row_cache
from engine.tables.table import Table
from engine.wording.numbers import plain

_MOST_REPEATED = 2_000_000  # pairs, where rows have counts
_MOST_COPIED = 50_000  # rows, into a model
_OF_ROWS = """correlation ~ Uniform(-1, 1)
mean_x ~ Flat()
mean_y ~ Flat()
sd_x ~ LogFlat()
sd_y ~ LogFlat()
x ~ Normal(mean_x, sd_x)
y ~ Normal(mean_y + correlation * sd_y / sd_x * (x - mean_x), sd_y * sqrt(1 - correlation * correlation))"""
# Bartlett's decomposition, which holds for a fractional number of points too.
_OF_SUMMARY = """# The points are worth {count} ordinary ones. Their correlation r gives tilt = r / sqrt(1 - r²).
correlation ~ Uniform(-1, 1)
along ~ Gamma({along!r}, 0.5)  # their sums of squares, along the line and about it
about ~ Gamma({about!r}, 0.5)
tilt ~ Normal(correlation * sqrt(along / about / (1 - correlation * correlation)), 1 / sqrt(about))"""


@dataclass(frozen=True, eq=False)
class NumbersProblem:
    """`given` are the points as they were read, and `pairs` the same with the remedies applied."""

    given: NumberPairs
    pairs: NumberPairs
    checks: tuple[Check, ...]

    @lazy
    def update(self) -> CorrelationUpdate:
        return _updated(self.pairs.correlation, self.pairs.worth)

    def evidence(self) -> LinkEvidence:
        """Under a remedy the ranks count too, or a curve. Either is one of two tries, which halves its odds."""
        pairs = self.pairs
        others = [pairs.curve.log_bf(pairs.independent)] if pairs.curve else []
        if pairs.by_ranks:
            others.append(_updated(*pairs.by_ranks).log_bf)
        return LinkEvidence(self.update.log_bf, max([self.update.log_bf, *(each - math.log(2) for each in others)]))

    def model(self) -> ModelText:
        pairs = self.pairs
        count = pairs.worth
        if count == len(pairs.x) and count <= _MOST_COPIED:
            return _OF_ROWS, Table.from_columns({"x": pairs.x, "y": pairs.y})
        text = _OF_SUMMARY.format(count=plain(count, 3), along=(count - 1) / 2, about=(count - 2) / 2)
        seen = self.update.bounded
        return text, Table.from_columns({"tilt": [seen / math.sqrt(1 - seen**2)]})


_updated = lru_cache(maxsize=4)(CorrelationUpdate)


@row_cache(maxsize=2)
def _read(roles: Roles, counted: bool) -> NumberPairs:
    x, y = roles.numbers("x"), roles.numbers("y")
    if roles.column("x").name == roles.column("y").name:
        raise InputError(f'"{roles.column("x").name}" is chosen twice. Choose another column.', field="columns.y")
    rows = roles.rows(x, y, *([roles.numbers("count")] if counted else []))
    if counted:
        counts = roles.counts("count", rows)
        if counts.sum() > _MOST_REPEATED:
            message = f"The counts add up to more than {_MOST_REPEATED:,}. Use a part of them."
            raise InputError(message, field="columns.count")
        rows = rows._replace(used=np.repeat(rows.used, counts.astype(np.intp)))
    pairs = NumberPairs(roles, rows, x[rows.used], y[rows.used])
    for role, values in (("x", pairs.x), ("y", pairs.y)):
        if len(values) >= FEWEST_PAIRS and not np.ptp(values):
            message = f'"{roles.column(role).name}" is always {plain(values[0])}, so nothing can go with it.'
            raise InputError(f"{message} Choose another column, or add rows.", field=f"columns.{role}")
    return pairs


def read_numbers(recipe: Recipe) -> NumbersProblem:
    """A file's column that is merely called "count" may be one more measurement, so it does not weigh the rows."""
    roles = Roles.of(recipe)
    counted = roles is not None and roles.has("count") and ("count" in recipe.columns or not recipe.columns)
    pairs = None if roles is None else _read(roles, counted)
    if pairs is None or len(pairs.x) < FEWEST_PAIRS:
        message = f"A correlation needs at least {FEWEST_PAIRS} pairs of numbers. Enter them, or choose a table."
        raise InputError(message, field="table")
    return NumbersProblem(pairs, *checked_pairs(pairs, Policy.of(recipe)))
