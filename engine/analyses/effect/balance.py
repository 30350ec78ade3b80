"""How alike the treated and the untreated were, apart from the treatment."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.bases.glm.collinearity import standardised
from engine.bases.glm.design import Design
from engine.bases.glm.inputs import FREQUENCY
from engine.bases.glm.predictors import cells
from engine.errors import InputError
from engine.estimators.propensity import propensity_logits
from engine.figures.marks import Values
from engine.tables.table import Table

BALANCED = 0.1  # in standard deviations
_UNMATCHED = math.log(20)  # odds of treatment this far from the overall odds
_POOR = 0.1  # share of unmatched rows
_BEYOND_CHANCE = 4  # standard errors
_MOST_SCREENED = 30  # columns
_MOST_LABELS = 12


def _as_numbers(table: Table, name: str, rows: np.ndarray) -> list[Values]:
    """The column, or an indicator for each of its labels. Nothing, if it cannot be adjusted for."""
    try:
        column = table.column(name)
        if column.kind != "text":
            values = cells(column, column.kind)[rows]
            return [values] if len(np.unique(values[np.isfinite(values)])) > 1 else []
    except InputError:
        return []
    codes, labels = column.labels()
    return [(codes[rows] == place) * 1.0 for place in range(len(labels))] if len(labels) <= _MOST_LABELS else []


@dataclass(frozen=True, eq=False)
class Balance:
    """The first predictor of `design` is the treatment."""

    design: Design

    @cached_property
    def treated(self) -> np.ndarray:
        return self.design.predictors[0].values == 1

    @cached_property
    def raw_difference(self) -> float:
        """Where rows have sizes, it is the difference in rates for a row of the mean size."""
        (values, sizes), kept = self.design.observed, self.design.kept
        sides = kept & self.treated, kept & ~self.treated
        treated, others = (values[side].sum() / (sizes[side].sum() or math.nan) for side in sides)
        return float((treated - others) * sizes[kept].mean())

    @cached_property
    def differences(self) -> list[tuple[str, str, float]]:
        """For each number and each label: its column, its name, and its standardised mean difference."""
        found = []
        for predictor in self.design.predictors[1:]:
            levels = enumerate(predictor.levels[len(predictor.levels) == 2 :], len(predictor.levels) == 2)
            columns = {f"{predictor.name}: {level}": predictor.values == at for at, level in levels}
            for name, values in (columns or {predictor.name: predictor.values}).items():
                treated, others = values[self.treated], values[~self.treated]
                spread = math.sqrt((treated.var() + others.var()) / 2) or values.std()
                found.append((predictor.name, name, float((treated.mean() - others.mean()) / spread)))
        return sorted(found, key=lambda each: -abs(each[2]))

    def unlike_in(self, table: Table) -> list[str]:
        """The columns of numbers or of a few labels, outside the model, in which the treated clearly differ."""
        design = self.design
        outcome = design.outcome
        taken = {each.name for each in (outcome.column, outcome.size_column, design.predictors[0].column) if each}
        taken |= {groups.column.name for groups in design.groups} | {str(design.roles.names.get(FREQUENCY.key))}
        names = [name for name in table.names[:_MOST_SCREENED] if name not in taken]
        return [name for name in names if any(map(self._differs, _as_numbers(table, name, design.rows.used)))]

    def _differs(self, values: Values) -> bool:
        known = np.isfinite(values)
        sides = values[known & self.treated], values[known & ~self.treated]
        if min(map(len, sides)) < 2:
            return False
        error = values[known].std() * math.sqrt(sum(1 / len(side) for side in sides))
        return bool(
            abs(sides[0].mean() - sides[1].mean()) > max(_BEYOND_CHANCE * error, BALANCED * values[known].std())
        )

    @property
    def most_unlike(self) -> list[str]:
        largest = abs(self.differences[0][2])
        return list(dict.fromkeys(column for column, _, size in self.differences if abs(size) >= largest / 2))[:3]

    @cached_property
    def _logits(self) -> Values:
        return propensity_logits(standardised(self.design.columns[1:]), self.treated.astype(float))

    @property
    def propensities(self) -> Values:
        """Each row's chance of being treated, going by the other predictors."""
        return special.expit(self._logits)

    @property
    def overlap_limits(self) -> Values:
        """The propensities beyond which a row has hardly any like it on the other side."""
        return special.expit(special.logit(self.treated.mean()) + np.array([-_UNMATCHED, _UNMATCHED]))

    @cached_property
    def unmatched(self) -> float:
        """Measured against the overall odds, so that a rare treatment is not by itself poor overlap."""
        return float((abs(self._logits - special.logit(self.treated.mean())) > _UNMATCHED).mean())

    @property
    def poor_overlap(self) -> bool:
        return len(self.design.predictors) > 1 and self.unmatched > _POOR
