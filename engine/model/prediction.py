"""What a fitted model says of rows that it has not seen.

The lines that a question needs are built again on the new rows. Single numbers, such as `mean(x)`, stay those of the
fitted rows. A label that was fitted keeps its draws, and any other is drawn from its prior, given each draw.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import InputError
from engine.formulas.syntax import Call, Distributed, Expression, Index, Name, Statement
from engine.model.arithmetic import Array
from engine.model.builder import Builder
from engine.model.clauses import read_clause, without_censoring
from engine.model.data import ROW, ModelData, on_line
from engine.model.distributions import Distribution, conditions_at
from engine.model.formulas import Indexed, OtherRows, compared_as_text, row_parts
from engine.model.graph import Node, constant, evaluate, variable
from engine.model.model import Model, Values, draws_shape, guarded
from engine.model.simulation import random_values
from engine.tables.labels import Labels, label_keys
from engine.tables.table import Table


class _NewData(ModelData):
    """Every row counts. An empty cell, or a column that is not there, holds a label that was never fitted."""

    def _read_labels(self, column: str) -> Labels:
        if column == ROW and not self.table.has(ROW):
            return Labels(np.arange(self.rows), tuple(f"new row {row + 1}" for row in range(self.rows)))
        if not self.table.has(column):
            return Labels(np.zeros(self.rows, int), ("",))
        codes, names = super()._read_labels(column)
        empty = codes < 0
        return Labels(np.where(empty, len(names), codes), (*names, "") if empty.any() else names)


class _NewBuilder(Builder):
    def labels(self, target: Index, *, shared: bool) -> tuple[str, ...]:
        """New rows need not share labels between two columns to show that they share unknowns."""
        columns = [target.column, *(self.columns_indexing(target.name) if shared else ())]
        return tuple(dict.fromkeys(name for column in columns for name in self.scope.data.labels(column).names))


class Prediction:
    """Each answer is an array of (draws, rows). It is NaN in a row that lacks a cell which the answer needs."""

    def __init__(self, model: Model, table: Table, draws: Values, generator: np.random.Generator) -> None:
        self._model, self._generator = model, generator
        self._given = model.given(draws)
        self._shape = draws_shape(self._given)
        numbers = model.rows_used + 1.0 + np.arange(table.rows)
        self._scope = OtherRows.of(model.scope, _NewData(table, np.arange(table.rows), model.columns), numbers)
        self._builder = _NewBuilder(model.statements, self._scope)

    def values(self, name: str) -> Array:
        """Of a definition, or of each row's member of an indexed quantity."""
        target = self._scope.makers[name].target
        incomplete = self._prepare(target)
        return self._in_rows(self._scope.formula(target).node, incomplete)

    def lacking(self, name: str) -> Array:
        """The rows that lack a cell which a column or a definition needs."""
        return self._prepare(Name(name))

    def simulate(self, name: str) -> Array:
        """New, uncensored data for an observed line."""
        distribution, incomplete = self._distribution(name)
        values = random_values(distribution, self._given, (*self._shape, len(incomplete)), self._generator)
        return np.where(incomplete, np.nan, values)

    def log_density(self, name: str, value: ArrayLike) -> Array:
        """Of an observed line at one value, or at one for each row. For whole numbers it is the log of a chance."""
        distribution, incomplete = self._distribution(name)
        x = constant(np.asarray(value, float))
        node = guarded(distribution.log_density(x), conditions_at(distribution, x, name))
        return self._in_rows(node, incomplete)

    def log_tail(self, name: str, value: ArrayLike) -> Array:
        """The log of the chance that an observed line exceeds the value."""
        distribution, incomplete = self._distribution(name)
        return self._in_rows(distribution.log_tail(constant(np.asarray(value, float))), incomplete)

    def _in_rows(self, node: Node, incomplete: Array) -> Array:
        values = np.broadcast_to(evaluate([node], self._given)[0], (*self._shape, len(incomplete)))
        return np.where(incomplete, np.nan, values)

    def _distribution(self, name: str) -> tuple[Distribution, Array]:
        line = self._model.observations[self._model.observed.index(name)].line
        written = without_censoring(next(each.expression for each in self._model.statements if each.line == line))
        incomplete = self._prepare(written)
        with on_line(line):
            return read_clause(written, self._scope).distribution, incomplete

    def _prepare(self, expression: Expression) -> Array:
        """Build the lines that the expression needs. Gives the rows that lack a cell."""
        scope = self._scope
        incomplete = np.zeros(scope.data.rows, bool)
        needed: set[str] = set()
        waiting = [expression]
        while waiting:
            for part in row_parts(waiting.pop(), scope.table):
                incomplete |= self._empty(part)
                if isinstance(part, Name | Index) and part.name not in needed and scope.differs_by_row(part.name):
                    needed.add(part.name)
                    waiting += self._sources(scope.makers[part.name])
        for name, statement in scope.makers.items():
            if name in needed and name not in scope.values and name not in scope.indexed:
                with on_line(statement.line):
                    self._make(statement)
        return incomplete

    def _empty(self, part: Expression) -> Array | bool:
        scope = self._scope
        if columns := compared_as_text(part, scope.table):
            return np.any([scope.data.table.column(name).labels().codes < 0 for name in columns], axis=0)
        return isinstance(part, Name) and scope.is_column(part.name) and np.isnan(scope.data.numbers(part.name).data)

    def _sources(self, statement: Statement) -> Iterator[Expression]:
        if self._from_fitted(statement):
            return
        yield statement.expression
        if correlation := self._scope.correlations.get(statement.target.name):
            yield from (self._scope.makers[name].target for name in correlation.before(statement.target.name))

    def _from_fitted(self, statement: Statement) -> bool:
        """Whether the fitted labels say all that can be said. Shares that add up to 1 leave none for a new label."""
        if not isinstance(target := statement.target, Index):
            return False
        shares = isinstance(statement.expression, Call) and statement.expression.name == "Dirichlet"
        return shares or bool((self._places(target.name, self._labels_used(target)) >= 0).all())

    def _labels_used(self, target: Index) -> tuple[str, ...]:
        return self._builder.labels(target, shared=True)

    def _places(self, name: str, labels: tuple[str, ...]) -> Array:
        """Of the labels among those fitted, or −1. They match as a table's do, whatever their case."""
        fitted = self._model.scope.indexed[name].labels
        exact = {label: place for place, label in enumerate(fitted)}
        loose = {key: place for place, key in enumerate(label_keys(fitted))}
        pairs = zip(labels, label_keys(labels), strict=True)
        return np.array([exact.get(label, loose.get(key, -1)) for label, key in pairs], int)

    def _make(self, statement: Statement) -> None:
        target, scope = statement.target, self._scope
        if not isinstance(target, Index):
            self._builder.make(statement)
            return
        if self._from_fitted(statement):
            labels = self._labels_used(target)
            scope.indexed[target.name] = Indexed(variable(len(labels)), target.column, labels)
            fresh = np.full(len(labels), np.nan)
        else:
            self._builder.make(statement)
            fresh = self._fresh(statement, scope.indexed[target.name].node)
        node, _, labels = scope.indexed[target.name]
        places = self._places(target.name, labels)
        fitted = evaluate([self._model.scope.indexed[target.name].node], self._given)[0]
        self._given[node] = np.where(places >= 0, fitted[..., places], fresh)

    def _fresh(self, statement: Statement, node: Node) -> Array:
        if not isinstance(statement, Distributed):
            return evaluate([node], self._given)[0]
        prior = self._builder.latents[-1].distribution
        if not prior.proper:
            raise InputError(f'"{statement.target.name}" has a flat prior, which says nothing of a new label.')
        unknown = self._builder.latents[-1].node
        self._given[unknown] = random_values(prior, self._given, (*self._shape, unknown.size), self._generator)
        return evaluate([node], self._given)[0]
