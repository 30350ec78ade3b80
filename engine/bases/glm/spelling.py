"""How a model's text names the columns of a design, and the table in which it finds new rows under those names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.bases.glm.design import Design
from engine.bases.glm.families import CUMULATIVE
from engine.bases.glm.groups import Groups
from engine.bases.glm.predictors import Factor, Predictor, Term
from engine.bases.sampled.script import Script, plus, written
from engine.beliefs.distribution import number_text
from engine.estimators.splines import EvenScale
from engine.figures.marks import Values
from engine.formulas.parser import quote_name, quote_text
from engine.tables.table import Table


def number(value: float, digits: int | None = None) -> str:
    return number_text(value, digits)


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


class NewRows(NamedTuple):
    """Each predictor's values, and the places among the labels of some groupings, where any other is a new group.

    They follow on from the last date if they are `next`, and are otherwise as on an average one.
    """

    values: Sequence[Values]
    sizes: Values
    places: Mapping[Groups, np.ndarray] = {}
    next: bool = False


class _Derived(NamedTuple):
    """A column that was worked out from all the rows. In a new row it is the `own` value of its group, or the usual."""

    name: str
    usual: float
    own: Values
    groups: Groups | None
    by_date: bool

    def values(self, rows: NewRows) -> Values:
        usual = np.full(len(rows.sizes), self.usual)
        if self.by_date and not rows.next:
            return usual
        if self.groups is None:
            return np.full(len(usual), self.own[0])
        places = next((own for each, own in rows.places.items() if each.labels is self.groups.labels), None)
        if places is None:
            return usual
        return np.where((places >= 0) & (places < len(self.own)), self.own.take(places, mode="clip"), usual)


class Spelling:
    """Numbers in an interaction count from their `centres`. `definitions` are the lines that its texts rest on."""

    def __init__(self, script: Script, design: Design, centres: Mapping[str, float]) -> None:
        self._script, self._design = script, design
        self.centres = dict(centres)
        self.definitions: dict[str, str] = {}
        self._scales: dict[tuple[Predictor, EvenScale], str] = {}
        self._derived: list[_Derived] = []
        self._columns = {each: self._column(each) for each in design.predictors}
        self.groups = {each: self._labels(each) for each in design.groups}
        outcome = design.outcome
        self.size = script.numbers(outcome.size_column, outcome.sizes, "as a number") if outcome.size_column else ""
        self.outcome = script.numbers(outcome.column, outcome.values, "as a step" if outcome.steps else "as 0 or 1")
        self.observed = self.outcome
        if design.family.link is CUMULATIVE and not np.array_equal(outcome.ranks, outcome.values, equal_nan=True):
            self.observed = script.added(f"{outcome.column.name}, from 1", outcome.ranks)

    @property
    def observed_name(self) -> str:
        return _unquoted(self.observed)

    def _column(self, predictor: Predictor) -> str:
        if predictor.levels:
            return self._script.labels(predictor.column)
        meaning = "in days" if predictor.kind == "date" else "as 0 or 1"
        return self._script.numbers(predictor.column, predictor.everywhere, meaning)

    def _labels(self, groups: Groups) -> str:
        if groups.column.contents in self._design.roles.table.contents:
            return self._script.labels(groups.column)
        codes, names = groups.column.labels()
        return self._script.added(groups.name, np.array([*map(written, names), ""], object)[codes])

    def derived(self, name: str, values: Values, own: Values, groups: Groups | None, *, by_date: bool = False) -> str:
        """Adds a column that has these values in the design's rows."""
        everywhere = np.full(self._design.roles.table.rows, np.nan)
        everywhere[self._design.rows.used] = values
        added = self._script.added(name, everywhere)
        self._derived.append(_Derived(_unquoted(added), float(values[self._design.kept].mean()), own, groups, by_date))
        return added

    def has_level(self, predictor: Predictor, level: int) -> str:
        return f"({self._columns[predictor]} == {quote_text(predictor.levels[level]) if predictor.levels else level})"

    def compared(self, predictor: Predictor, operator: str, value: float) -> str:
        return f"({self._columns[predictor]} {operator} {number(value)})"

    def factor(self, factor: Factor, less: float = 0.0) -> str:
        if factor.hinge:
            text = self._hinge(factor)
        else:
            text = self.has_level(factor.predictor, factor.level) if factor.level else self._columns[factor.predictor]
        return f"({text}{plus(-less)})" if less else text

    def term(self, term: Term, offset: float = 0.0) -> str:
        if len(term.factors) == 1:
            return self.factor(term.factors[0], offset)
        return f"({' * '.join(self.factors(term))}{plus(-offset)})"

    def factors(self, term: Term, but: Predictor | None = None) -> list[str]:
        others = (factor for factor in term.factors if factor.predictor is not but)
        return [self.factor(factor, term.origin(factor, self.centres)) for factor in others]

    def _define(self, name: str, formula: str) -> str:
        self.definitions[quote_name(name)] = formula
        return quote_name(name)

    def _scaled(self, predictor: Predictor, scale: EvenScale) -> str:
        if (predictor, scale) not in self._scales:
            x = self._columns[predictor]
            if scale.side:
                distance = f"{x}{plus(-scale.origin)}" if scale.side > 0 else f"{number(scale.origin)} - {x}"
                x = f"log(max({distance}, {number(scale.nearest)}))"
            again = "'" * sum(each is predictor for each, _ in self._scales)
            formula = f"({x}{plus(-scale.centre)}) / {number(scale.width)}"
            self._scales[predictor, scale] = self._define(f"scaled[{predictor.name}{again}]", formula)
        return self._scales[predictor, scale]

    def _from_knot(self, factor: Factor) -> tuple[str, str]:
        """The distance from a hinge's knot, and the same with its corner rounded."""
        assert factor.hinge is not None
        distance = f"({self._scaled(factor.predictor, factor.hinge.scale)}{plus(-factor.hinge.knot)})"
        return distance, f"sqrt({distance}^2 + {number(factor.hinge.width)}^2)"

    def _hinge(self, factor: Factor) -> str:
        hinge = factor.hinge
        assert hinge is not None
        raw = self._from_knot(factor)[1] if hinge.width else self._scaled(factor.predictor, hinge.scale)
        line = plus(-hinge.offset) + plus(-hinge.tilt, f"({self._columns[factor.predictor]}{plus(-hinge.centre)})")
        return self._define(f"hinge[{factor.name}]", raw + line) if line else raw

    def derivative(self, factor: Factor) -> list[str]:
        """As factors, of which a plain number has none."""
        if (hinge := factor.hinge) is None:
            return []
        turn = " / ".join(self._from_knot(factor)) if hinge.width else "1"
        stretch = f" / ({self._columns[factor.predictor]}{plus(-hinge.scale.origin)})" if hinge.scale.side else ""
        return [f"({turn} / {number(hinge.scale.width)}{stretch}{plus(-hinge.tilt)})"]

    def table(self, rows: NewRows, *, first_groups: bool = False) -> Table:
        """In a grouping where the rows have no place, they are in a new group or else in the first."""
        columns: dict[str, np.ndarray] = {each.name: each.values(rows) for each in self._derived}
        for (predictor, name), values in zip(self._columns.items(), rows.values, strict=True):
            labels = np.array(predictor.levels, object)
            columns[_unquoted(name)] = labels[values.astype(int)] if predictor.levels else values
        for groups, name in self.groups.items():
            places = rows.places.get(groups, np.full(len(rows.sizes), 0 if first_groups else -1))
            columns[_unquoted(name)] = np.array([*groups.labels.names, ""], object)[places]
        return Table.from_columns({_unquoted(self.size or self.observed): rows.sizes} | columns)
