"""Builds a model that uses `previous`: its lags, its circles of lines, and unknowns for its empty outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

import numpy as np

from engine.beliefs.signatures import Domain
from engine.errors import InputError
from engine.formulas.functions import Aggregate
from engine.formulas.syntax import Call, Definition, Expression, Index, Name, Statement, walk
from engine.model.arithmetic import ANYTHING, Array
from engine.model.builder import Builder
from engine.model.data import ROW, ModelData, on_line
from engine.model.distributions import Distribution
from engine.model.formulas import Indexed, OtherRows, Scope, Value, is_fixed
from engine.model.functions import where
from engine.model.graph import ZERO, Node, constant, gather, rebuild, spread, variable, variables
from engine.model.lags import Lag, earlier_rows, is_lag, lags_in, same_row
from engine.model.lines import Observation, Reported, Unknown
from engine.model.ordering import circles, names_of, within_a_row
from engine.model.recurrences import solve
from engine.model.rowwise import take
from engine.model.sequences import Lagged
from engine.model.signatures import CORRELATED, PROCESS, USAGES, signature_of
from engine.model.timeline import ModelTimeline


class MissingCells(NamedTuple):
    """Empty cells of an observed line, as one unknown. No observation depends on those of a forecast."""

    node: Node
    rows: Array  # among the rows used
    forecast: bool


def _filled(values: Node, cells: Sequence[MissingCells], places: Array, size: int) -> Node:
    """`places` says where each row used stands among the `size` values."""
    for node, rows, _ in cells:
        members = np.full(size, -1)
        members[places[rows]] = np.arange(len(rows))
        values = where(constant(members >= 0), gather(node, np.maximum(members, 0)), values)
    return values


def _lagged(scope: Scope, lag: Lag, value: Node, found: Array) -> Node:
    return where(constant(found), value, ZERO if lag.start is None else scope.formula(lag.start).node)


@dataclass(kw_only=True)
class TimedScope(Scope):
    timeline: ModelTimeline
    cells: dict[str, list[MissingCells]] = field(default_factory=dict)
    solved: dict[Call, Node] = field(default_factory=dict)  # for the lags of a circle: x in the earlier row

    def earlier(self, lag: Lag) -> Array:
        return earlier_rows(self.timeline.codes(lag.by)[self.data.places], lag.back)

    @cached_property
    def used(self) -> Array:
        return np.isin(np.arange(self.table.rows), self.data.places)

    def as_recorded(self, expression: Expression) -> Value:
        node, per_row = self.formula(expression)
        empty = {each.node: constant(np.nan) for cells in self.cells.values() for each in cells}
        return Value(rebuild([node], empty)[0], per_row)

    def _call(self, call: Call) -> Value:
        if not is_lag(call):
            return super()._call(call)
        lag, places = self.timeline.lags[call], self.data.places
        if self.timeline.is_data(lag.value):
            value = self._whole_table.earlier_values(lag, places)
            return Value(_lagged(self, lag, value, self.timeline.supplied(lag, self.used)[places]), True)
        earlier = self.earlier(lag)
        value = self.solved.get(call) or take([self.formula(lag.value).node], earlier)[0]
        return Value(_lagged(self, lag, value, earlier != np.arange(len(earlier))), True)

    def _summary(self, call: Call, function: Aggregate, column: Value, rows: int) -> Node:
        """Of the rows that have a value."""
        kept = np.flatnonzero(self.timeline.present(call.arguments[0])[self.data.places])
        return super()._summary(call, function, column._replace(node=take([column.node], kept)[0]), len(kept))

    @cached_property
    def _whole_table(self) -> "_WholeTable":
        data = ModelData(self.table, np.arange(self.table.rows), self.data.columns)
        return _WholeTable.of(self, data, np.full(data.rows, np.nan))


@dataclass(kw_only=True)
class _WholeTable(OtherRows):
    """Formulas of data alone, in the skipped rows too."""

    fitted: TimedScope

    def earlier_values(self, lag: Lag, places: Array) -> Node:
        self._define(lag.value)
        return take([self.formula(lag.value).node], self.fitted.timeline.sources(lag)[places])[0]

    def _define(self, expression: Expression) -> None:
        """In order, since definitions may stand on one another too deeply for recursion."""
        definitions, needed = self.fitted.timeline.definitions, set(names_of(walk(expression)))
        for name in reversed(definitions):
            needed.update(names_of(walk(definitions[name].expression)) if name in needed else ())
        for name in (*self.fitted.cells.keys() - definitions.keys(), *definitions):
            if name in needed and name not in self.values:
                node, per_row = self.formula(definitions[name].expression if name in definitions else Name(name))
                cells = self.fitted.cells.get(name, ())
                self.values[name] = Value(_filled(node, cells, self.fitted.data.places, self.data.rows), per_row)

    def _call(self, call: Call) -> Value:
        if not is_lag(call):
            return super()._call(call)
        timeline = self.fitted.timeline
        lag = timeline.lags[call]
        value = take([self.formula(lag.value).node], timeline.sources(lag))[0]
        return Value(_lagged(self, lag, value, timeline.supplied(lag, self.fitted.used)), True)


class TimedBuilder(Builder):
    scope: TimedScope

    def __init__(self, statements: Sequence[Statement], scope: TimedScope) -> None:
        super().__init__(statements, scope)
        self._declared: dict[str, Node] = {}
        self._ahead = scope.timeline.ahead(scope.data.places)

    def build(self, order: Sequence[Sequence[Statement]], observed: Sequence[Statement]) -> None:
        for statement in observed:
            self._declare_cells(statement)
        super().build(order, observed)
        self._sort_latents([*(statement for group in order for statement in group), *observed])

    def _declare_cells(self, statement: Statement) -> None:
        name, scope = statement.target.name, self.scope
        empty = ~scope.timeline.present(Name(name))[scope.data.places]
        forecast = self._ahead | (name not in scope.timeline.referred)
        kinds = {kind: np.flatnonzero(empty & (forecast == kind)) for kind in (False, True)}
        cells = [MissingCells(_foreseen(statement, len(rows)), rows, kind) for kind, rows in kinds.items() if len(rows)]
        if cells:
            scope.cells[name] = cells
        if scope.is_column(name):
            self._fill(name)

    def _fill(self, name: str) -> None:
        if cells := self.scope.cells.get(name):
            recorded, rows = self.scope.formula(Name(name)).node, self.scope.data.rows
            self.scope.values[name] = Value(_filled(recorded, cells, np.arange(rows), rows), True)

    def make(self, statement: Statement) -> None:
        super().make(statement)
        self._fill(name := statement.target.name)
        if (family := self.scope.indexed.get(name)) and len(family.labels) == self.scope.data.rows > 1:
            self.row_formulas[name] = self.scope.formula(statement.target).node

    def make_group(self, group: Sequence[Statement]) -> None:
        names = {statement.target.name for statement in group}
        if (
            not any(names.intersection(names_of(walk(call))) for call in lags_in(group[0].expression))
            and len(group) < 2
        ):
            super().make_group(group)
            return
        unknowns = [statement for statement in group if not isinstance(statement, Definition)]
        for statement in group:
            with on_line(statement.line):
                self._check_circular(statement, names)
                if statement in unknowns:
                    self._declare(statement)
        definitions = [statement for statement in group if statement not in unknowns]
        named = {statement.target.name: statement for statement in definitions}
        for part in circles({name: names_of(walk(statement.expression)) for name, statement in named.items()}):
            self._solve([named[name] for name in part])
            super().make_group([named[name] for name in part])
        super().make_group(unknowns)

    def _check_circular(self, statement: Statement, names: set[str]) -> None:
        target, expression = statement.target, statement.expression
        if any(is_fixed(part) and names.intersection(names_of(walk(part))) for part in walk(expression)):
            raise InputError(
                f'"{target.name}" depends on its own previous value, so it cannot also depend on a total of all the '
                "rows, or on a named one. Work row by row."
            )
        if isinstance(target, Index):
            if len(self.scope.data.labels(self.scope.index_column(target.column)).names) < self.scope.data.rows:
                raise InputError(
                    f'"{target.name}" depends on its own previous value, so it needs one value for each row, but a '
                    f"{target.column} has several. Write {target.name}[{ROW}], with by= for several series."
                )
        elif not isinstance(statement, Definition):
            raise InputError(f'"{target.name}" is one number, so it has no previous value. Write {target.name}[{ROW}].')
        if isinstance(expression, Call) and expression.name in ("Dirichlet", CORRELATED, PROCESS):
            raise InputError(f"{expression.name} describes all its values at once, so it cannot use previous ones.")

    def _declare(self, statement: Statement) -> None:
        node = self._declared[statement.target.name] = _foreseen(statement, self.scope.data.rows)
        self._stand_in(self.scope, statement, node)

    def _stand_in(self, scope: Scope, statement: Statement, node: Node) -> None:
        if isinstance(target := statement.target, Index):
            labels = scope.data.labels(target.column).names
            scope.indexed[target.name] = Indexed(spread(node, len(labels)), target.column, labels)
        else:
            scope.values[target.name] = Value(node, True)

    def _solve(self, definitions: Sequence[Statement]) -> None:
        """Build them once with a stand-in for each lag, to find the recurrence that gives the lags' values."""
        scope, names = self.scope, {statement.target.name for statement in definitions}
        lags = {call: scope.timeline.lags[call] for each in definitions for call in lags_in(each.expression)}
        lags = {call: lag for call, lag in lags.items() if names.intersection(names_of(walk(lag.value)))}
        if not lags:
            return
        links = {call: Lagged(variable(scope.data.rows), scope.earlier(lag)) for call, lag in lags.items()}
        solved = scope.solved | {call: link.node for call, link in links.items()}
        trial = replace(scope, values={**scope.values}, indexed={**scope.indexed}, solved=solved, _per_row={})
        for statement in definitions:
            with on_line(statement.line):
                self._stand_in(trial, statement, trial.formula(statement.expression).node)
        with on_line(definitions[0].line):
            results = solve([trial.formula(lag.value).node for lag in lags.values()], [*links.values()], self._ahead)
        for (call, link), result in zip(links.items(), results, strict=True):
            scope.solved[call] = take([result], link.earlier)[0]

    def new_variable(self, name: str, size: int, distribution: Distribution) -> Node:
        if name in self._declared:
            return _narrowed(self._declared.pop(name), distribution)
        return super().new_variable(name, size, distribution)

    def recorded_part(self, line: Observation) -> Observation:
        """Each kind of empty cell becomes an unknown, with the distribution of its rows."""
        if not (cells := self.scope.cells.get(line.name)):
            return line
        for node, rows, forecast in cells:
            distribution = line.distribution.changed(partial(take, rows=rows))
            if not distribution.proper:
                raise InputError(f'Nothing can be drawn for the empty cells of "{line.name}" from a flat distribution.')
            name, serves = (line.name, "") if forecast else (f"{line.name} missing", line.name)
            labels = tuple(str(place + 1) for place in self.scope.data.places[rows])
            unknown = Unknown(
                name, line.line, _narrowed(node, distribution), labels, distribution, index=ROW, serves=serves
            )
            self.latents.append(replace(unknown, forecast=forecast))
            self._report(self.latents[-1])
        return line.only(np.setdiff1d(np.arange(line.rows), np.concatenate([each.rows for each in cells])))

    def _sort_latents(self, statements: Sequence[Statement]) -> None:
        """Unknowns that need one another's earlier members stand together, in the order in which a row needs them."""
        lines = {statement.target.name: statement for statement in statements}
        needs: dict[str, list[str]] = {name: [] for name in lines}
        for statement in statements:
            name = statement.target.name
            if name in self.scope.cells or self.scope.makers.get(name) is statement:
                needs[name] += [used for used in names_of(same_row(statement.expression, is_fixed)) if used in lines]
        ranks = {name: rank for rank, name in enumerate(within_a_row(needs, lines))}
        ranked = sorted(self.latents, key=lambda unknown: ranks[unknown.serves or unknown.name])
        parents = {unknown.node: variables(*unknown.distribution.inputs) for unknown in ranked}
        unknowns = {unknown.node: unknown for unknown in ranked}
        turns = self.scope.timeline.turns(self.scope.data.places)
        rows = {each.node: each.rows for cells in self.scope.cells.values() for each in cells}
        renewed: dict[Reported, Unknown] = {}
        for group in circles(parents):
            for unknown in map(unknowns.__getitem__, group):
                circular = not parents[unknown.node].isdisjoint(group)
                own = turns[rows.get(unknown.node, slice(None))]
                renewed[unknown] = replace(unknown, turns=own) if circular else unknown
        self.latents = list(renewed.values())
        self.reported = [renewed.get(quantity, quantity) for quantity in self.reported]


def _foreseen(statement: Statement, size: int) -> Node:
    """An unknown whose distribution cannot be read yet, with what the names of its parts give away."""
    calls = [part for part in walk(statement.expression) if isinstance(part, Call) and part.name in USAGES]
    domains = {signature_of(call.name, len(call.arguments)).values for call in calls}
    signed = not domains.isdisjoint({Domain.REAL, Domain.WHOLE})
    return variable(size, ANYTHING if signed else (0.0, inf), domains <= {Domain.COUNT, Domain.WHOLE})


def _narrowed(node: Node, distribution: Distribution) -> Node:
    low, high = distribution.support
    node.range = low.range[0], high.range[1]
    return node
