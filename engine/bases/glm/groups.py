"""The groups that rows come in, crossed or nested, each with its own level and perhaps its own slopes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.bases.glm.families import GlmFamily
from engine.bases.glm.predictors import Factor, Predictor
from engine.bases.sampled.script import labels_in
from engine.contract.roles import Rows
from engine.contract.settings import Choice, LabelsSetting
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.tables.column import Column
from engine.tables.labels import Labels
from engine.tables.notation import folded
from engine.wording.printable import one_line

VARYING = LabelsSetting(
    "varying_slopes", "Slopes by group", tip="Predictors whose effect may differ from one group to the next."
)
NESTING = Choice(
    "nesting",
    "The groups are",
    {"crossed": "As labelled", "nested": "Each within the last"},
    tip="Crossed or nested. Choose the second if labels start again, as when every school has its own class 1.",
)
MOST_GROUPS = 5000
MOST_VARYING = 11
_MOST_EFFECTS = 15_000  # of groups, on the level and on slopes


@dataclass(frozen=True, eq=False)
class Groups:
    """One way to group the rows used. The user `stated` it, or the checks found a `unit`, a `date` or a `season`.

    The checks may add slopes that are `found` to vary, and factors whose group means have a slope `between` groups.
    The only stated one has plain names for its quantities, and any other has its `suffix` in them.
    A season has the label that comes `next` after the last date.
    """

    column: Column
    labels: Labels
    origin: Literal["stated", "unit", "date", "season"] = "stated"
    suffix: str = ""
    stated: tuple[Factor, ...] = ()
    found: tuple[Factor, ...] = ()
    between: tuple[Factor, ...] = ()
    next: str = ""

    @property
    def name(self) -> str:
        return one_line(self.column.name)

    @property
    def varying(self) -> tuple[Factor, ...]:
        return *self.stated, *self.found

    def family(self, factor: Factor | None) -> str:
        """The name of what each group adds to the intercept, or to the slope of `factor`."""
        name = "group_effect" if factor is None else f"group_slope_{factor.predictor.name}"
        return f"{name}_{self.suffix}" if self.suffix else name

    def spread(self, factor: Factor | None) -> str:
        index = ":".join(filter(None, [factor.predictor.name if factor else "", self.suffix]))
        return f"group_sd[{index}]" if index else "group_sd"

    @property
    def correlation(self) -> str:
        return f"group_correlation_{self.suffix}" if self.suffix else "group_correlation"

    @cached_property
    def counts(self) -> Values:
        return np.bincount(self.labels.codes).astype(float)

    def means(self, values: Values, weights: Values) -> Values:
        """Of each group. One with no weight has the mean of all."""
        totals = np.bincount(self.labels.codes, weights)
        sums = np.bincount(self.labels.codes, weights * values)
        return np.where(totals > 0, sums / np.maximum(totals, 1e-300), sums.sum() / totals.sum())

    def share_within(self, factor: Factor) -> float:
        """How much of its variance lies within the groups."""
        values = factor.of(factor.predictor.values)
        return float((values - self.means(values, np.ones(len(values)))[self.labels.codes]).var() / values.var())


def nested(columns: Sequence[Column]) -> list[Column]:
    """Each label is told apart by those of the columns before it."""
    found = list(columns[:1])
    for column in columns[1:]:
        outer, inner = (np.array([*names, ""], object)[codes] for codes, names in (found[-1].labels(), column.labels()))
        cells = np.where((outer != "") & (inner != ""), outer + " / " + inner, "")
        found.append(Column.of(column.name, cells))
    return found


def stated_groups(
    columns: Sequence[Column], rows: Rows, family: GlmFamily, predictors: Sequence[Predictor], varying: Sequence[str]
) -> tuple[Groups, ...]:
    """A slope varies by each grouping within which its predictor does."""
    if varying and not columns:
        raise InputError("Slopes can differ by group only if there is a Group. Choose one.", field=VARYING.field)
    all_groups = [
        Groups(each, labels_in(each, rows), suffix=one_line(each.name) * (len(columns) > 1)) for each in columns
    ]
    for place, groups in enumerate(all_groups):
        _check(groups, all_groups[:place], family)
    factors = _varying_factors(predictors, varying)
    found = [
        replace(groups, stated=tuple(each for each in factors if groups.share_within(each) > 1e-9))
        for groups in all_groups
    ]
    for factor in factors:
        if not any(factor in groups.varying for groups in found):
            message = f'"{factor.predictor.name}" never changes within a group, so no group has a slope of its own.'
            raise InputError(f"{message} Remove it.", field=VARYING.field)
    if not has_room(found, 0):
        message = f"These groups need over {_MOST_EFFECTS:,} levels and slopes of their own. Choose fewer."
        raise InputError(message, field="columns.group")
    return tuple(found)


def has_room(all_groups: Sequence[Groups], more: int) -> bool:
    """Whether a model can hold so many more effects."""
    return sum(len(each.labels.names) * (1 + len(each.varying)) for each in all_groups) + more <= _MOST_EFFECTS


def _check(groups: Groups, earlier: Sequence[Groups], family: GlmFamily) -> None:
    codes, names = groups.labels
    fault = ""
    if len(names) == 1:
        fault = "has one label, so there are no groups to compare"
    elif len(names) > MOST_GROUPS:
        fault = f"has {len(names):,} labels, and the most is {MOST_GROUPS:,}"
    elif len(names) == len(codes) and not family.widened:
        fault = "has a different label in every row, so groups cannot be told from chance"
    elif twin := next((each for each in earlier if np.array_equal(each.labels.codes, codes)), None):
        fault = f'divides the rows just as "{twin.column.name}" does'
    if fault:
        message = f'The group "{groups.column.name}" {fault}. Choose another column, or none.'
        raise InputError(message, field="columns.group")


def _varying_factors(predictors: Sequence[Predictor], varying: Sequence[str]) -> list[Factor]:
    single = {folded(each.name): each.factors[0] for each in predictors if len(each.factors) == 1}
    for name in varying:
        if folded(name) not in single:
            message = f'Only a predictor that is a number or has two labels can have slopes by group, not "{name}".'
            raise InputError(f"{message} {suggestion(name, single) or 'Remove it.'}", field=VARYING.field)
    if len(varying) > MOST_VARYING:
        raise InputError(f"At most {MOST_VARYING} slopes can differ by group. Choose fewer.", field=VARYING.field)
    return list(dict.fromkeys(single[folded(name)] for name in varying))
