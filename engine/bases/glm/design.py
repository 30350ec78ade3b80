"""A regression's data and the form of its model: what the user stated, and the remedies that the checks added."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.bases.glm.families import GlmFamily
from engine.bases.glm.groups import Groups
from engine.bases.glm.outcome import Outcome
from engine.bases.glm.predictors import Predictor, Term, rounded_mean
from engine.contract.roles import Roles, Rows
from engine.estimators.recent import Past
from engine.figures.marks import Values
from engine.tables.column import Column

MOST_COLUMNS = 200  # in a linear predictor, with all that remedies add


class Spline(NamedTuple):
    """The hinges of a predictor's curve, perhaps each times the treatment.

    Their weights have the prior `sd`, which in a classical fit is the `penalty`.
    """

    terms: tuple[Term, ...]
    penalty: float
    sd: float

    @property
    def predictor(self) -> Predictor:
        return self.terms[0].factors[-1].predictor


class Spread(NamedTuple):
    """The log of the spread is linear in `terms`. `multiples` is each row's, by a classical fit."""

    terms: tuple[Term, ...]
    multiples: Values


class Carry(NamedTuple):
    """A share, the `memory`, of how far recent rows lay from the fit carries over (Zeger and Qaqish, 1988).

    `before` is the recent outcome on the link's scale at each row, and `latest` is that after each series ends. There
    is a series for each of `groups`, or else only one.
    """

    past: Past
    groups: Groups | None
    before: Values
    latest: Values
    memory: float


class Regressor(NamedTuple):
    """A column of the linear predictor, under the name of its coefficient.

    It is a `term`, or that term's mean in each of `groups`. The weight of a hinge has a `spline`.
    """

    name: str
    term: Term
    spline: Spline | None = None
    groups: Groups | None = None

    @property
    def looseness(self) -> float:
        hinge = self.term.factors[-1].hinge
        return hinge.looseness if hinge else 1.0


@dataclass(frozen=True, eq=False)
class Design:
    """Arrays have an entry for each of `rows`. The model leaves out those that are `wild` or `thinned`.

    If the design is `treated`, its first predictor is a treatment. `modifiers` are interactions that checks added.
    """

    roles: Roles
    outcome: Outcome
    rows: Rows  # one with a frequency is repeated
    predictors: Sequence[Predictor]
    terms: Sequence[Term]
    groups: tuple[Groups, ...] = ()
    treated: bool = False
    stated_curves: tuple[Predictor, ...] = ()
    modifiers: tuple[Term, ...] = ()
    splines: tuple[Spline, ...] = ()
    spread: Spread | None = None
    carry: Carry | None = None
    shape: float = 0.0  # if the family's is set from the variance of the residuals, and not estimated
    top: int = 0  # of a share, whose predictions are held from 0 to that
    wild: tuple[int, ...] = ()
    thinned: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def family(self) -> GlmFamily:
        return self.outcome.family

    def as_family(self, family: GlmFamily) -> "Design":
        return replace(self, outcome=self.outcome.as_family(family))

    @cached_property
    def kept(self) -> np.ndarray:
        kept = np.ones(len(self.rows.used), bool)
        kept[[*self.wild]] = False
        kept[self.thinned] = False
        return kept

    @cached_property
    def modelled(self) -> Rows:
        return self.rows._replace(used=self.rows.used[self.kept])

    @cached_property
    def distinct(self) -> Rows:
        """Each row of the table once, whatever its frequency."""
        return self.rows._replace(used=self.rows.used[np.diff(self.rows.used, prepend=-1) > 0])

    @cached_property
    def observed(self) -> tuple[Values, Values]:
        """The outcome and its size."""
        return self.outcome.values[self.rows.used], self.outcome.sizes[self.rows.used]

    @cached_property
    def means(self) -> dict[str, float]:
        return {
            factor.name: rounded_mean(factor.of(each.values[self.kept]))
            for each in self.predictors
            for factor in each.factors
        }

    @property
    def slopes(self) -> list[Term]:
        return [*self.terms, *self.modifiers]

    @cached_property
    def regressors(self) -> list[Regressor]:
        found = [Regressor(term.slope, term) for term in self.slopes]
        found += [Regressor(f"bend[{term.name}]", term, spline) for spline in self.splines for term in spline.terms]
        for groups in self.groups:
            for factor in groups.between:
                index = f"{factor.name}:{groups.suffix}" if groups.suffix else factor.name
                found.append(Regressor(f"between[{index}]", Term((factor,)), groups=groups))
        return found

    def column(self, term: Term, centres: dict[str, float] | None = None) -> Values:
        settings = {factor.name: factor.of(factor.predictor.values) for factor in term.factors}
        return term.at(settings, self.means if centres is None else centres)

    def values(self, regressor: Regressor, centres: dict[str, float] | None = None) -> Values:
        column = self.column(regressor.term, centres)
        if (groups := regressor.groups) is None:
            return column
        return groups.means(column, self.kept * 1.0)[groups.labels.codes]

    @cached_property
    def columns(self) -> list[Values]:
        """Of the terms that the user stated."""
        return [self.column(term) for term in self.terms]

    @property
    def columns_in_use(self) -> list[Column]:
        return [self.outcome.column, *(each.column for each in self.predictors), *(each.column for each in self.groups)]

    def possible(self, predictions: Values) -> Values:
        return predictions.clip(0, self.top) if self.top else predictions

    def is_curved(self, predictor: Predictor) -> bool:
        return any(spline.predictor is predictor for spline in self.splines)

    def with_groups(self, old: Groups, new: Groups) -> "Design":
        return replace(self, groups=tuple(new if each is old else each for each in self.groups))

    def sparing(self, places: np.ndarray) -> np.ndarray:
        """Those of the `places` that can be left out, which they cannot if they are all the rows of some label."""
        leaving = np.zeros(len(self.rows.used), bool)
        leaving[places] = True
        coded = [each.values.astype(int) for each in self.predictors if each.choices]
        for codes in (*coded, *(each.labels.codes for each in self.groups)):
            leaving &= (np.bincount(codes, self.kept & ~leaving) > 0)[codes]
        return np.flatnonzero(leaving)
