"""How alike the treated and the untreated were, apart from the treatment."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.bases.glm.design import Design
from engine.bases.glm.predictors import cells, standardised
from engine.contract.finding import Page, Picks
from engine.errors import InputError
from engine.estimators.propensity import propensity_logits
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, Points, Role, Rule, Segments, Texts, Values
from engine.tables.table import Table
from engine.views.paging import some_of
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, WHOLE, chance, plain

_BALANCED = 0.1  # in standard deviations
_UNMATCHED = math.log(20)  # odds of treatment this far from the overall odds
_POOR = 0.1  # share of unmatched rows
_BEYOND_CHANCE = 4  # standard errors
_MOST_SCREENED = 30  # columns
_MOST_ROWS = 12
_BINS = 25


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
    return [(codes[rows] == place) * 1.0 for place in range(len(labels))] if len(labels) <= _MOST_ROWS else []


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
        values, sizes = self.design.observed
        treated, others = (
            values[side].sum() / (sizes[side].sum() or math.nan) for side in (self.treated, ~self.treated)
        )
        return float((treated - others) * sizes.mean())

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
        outcome, design = self.design.outcome, self.design
        taken = {each.name for each in (outcome.column, outcome.size_column, design.predictors[0].column) if each}
        names = [name for name in table.names[:_MOST_SCREENED] if name not in taken]
        return [name for name in names if any(map(self._differs, _as_numbers(table, name, design.rows.used)))]

    def _differs(self, values: Values) -> bool:
        known = np.isfinite(values)
        sides = values[known & self.treated], values[known & ~self.treated]
        if min(map(len, sides)) < 2:
            return False
        error = values[known].std() * math.sqrt(sum(1 / len(side) for side in sides))
        return bool(
            abs(sides[0].mean() - sides[1].mean()) > max(_BEYOND_CHANCE * error, _BALANCED * values[known].std())
        )

    @property
    def most_unlike(self) -> list[str]:
        largest = abs(self.differences[0][2])
        return list(dict.fromkeys(column for column, _, size in self.differences if abs(size) >= largest / 2))[:3]

    @cached_property
    def _logits(self) -> Values:
        return propensity_logits(standardised(self.design.columns[1:]), self.treated.astype(float))

    @cached_property
    def unmatched(self) -> float:
        """Measured against the overall odds, so that a rare treatment is not by itself poor overlap."""
        return float((abs(self._logits - special.logit(self.treated.mean())) > _UNMATCHED).mean())

    @property
    def poor_overlap(self) -> bool:
        return len(self.design.predictors) > 1 and self.unmatched > _POOR

    def balance_page(self, picks: Picks) -> Page:
        places, controls = some_of([f"{at + 1}" for at in range(len(self.differences))], picks, _MOST_ROWS)
        shown = [self.differences[int(place) - 1] for place in places]
        sizes, at = np.array([size for *_, size in shown]), np.arange(len(shown), dtype=float)
        reach, large = max(abs(self.differences[0][2]), 2 * _BALANCED) * 1.25, abs(sizes) > _BALANCED
        marks: list[Mark] = [
            Rule("lower", -_BALANCED, role=Role.GUIDE),
            Rule("upper", _BALANCED, role=Role.GUIDE),
            Rule("even", 0, role=Role.FAINT),
            Segments("stems", np.zeros(len(at)), at, sizes, at, role=Role.PRIOR),
            Points("balanced", sizes[~large], at[~large], 9, hollow=True),
            Points("unbalanced", sizes[large], at[large], 10, role=Role.DATA),
            Texts("sizes", sizes, at - 0.12, [plain(round(size, 2)) for size in sizes], (0.5, -0.2), role=Role.GUIDE),
        ]
        across = Axis(-reach, reach, "Treated less untreated, in standard deviations")
        down = Axis(len(at) - 0.4, -0.7, categories=[shortened(name, 36) for _, name, _ in shown])
        caption = (
            "How the treated differed from the rest. Between the dotted lines, they are much alike. The further a "
            "column lies outside them, the more the answer relies on adjusting for it."
        )
        return Page(Figure([Panel(across, down, marks)], caption), caption=caption, controls=controls)

    def overlap_page(self, _: Picks) -> Page:
        scores = special.expit(self._logits)
        top = min(1.0, float(scores.max()) * 1.2)
        edges, panels = np.linspace(0, top, _BINS + 1), []
        limits = special.expit(special.logit(self.treated.mean()) + np.array([-_UNMATCHED, _UNMATCHED]))
        for series, (name, side) in enumerate((("Treated", self.treated), ("Untreated", ~self.treated))):
            counts = np.histogram(scores[side], edges)[0].astype(float)
            middles = (edges[1:] + edges[:-1]) / 2
            marks: list[Mark] = [Bars("rows", middles, counts, 0.92 * top / _BINS, role=Role.SERIES, series=series)]
            marks += [Rule(f"limit {at}", limit, role=Role.GUIDE) for at, limit in enumerate(limits) if limit < top]
            label = "Chance of being treated, going by the other columns" * series
            panels.append(Panel(Axis(0, top, label, PERCENT), Axis(0, counts.max() * 1.1, "Rows", WHOLE), marks, name))
        outside = f"{chance(self.unmatched, certain=True)} of the rows lie" if self.unmatched else "No row lies"
        caption = (
            f"Both sides should cover the same range (of the propensity score). {outside} outside the dotted lines, "
            "where there are hardly any to compare with."
        )
        return Page(Figure(panels, caption), caption=caption)
