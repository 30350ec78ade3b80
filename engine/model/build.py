"""Model text and a table to a checked `Model`."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from graphlib import CycleError, TopologicalSorter

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.syntax import (
    Call,
    Definition,
    Distributed,
    Expression,
    Index,
    Member,
    Name,
    Number,
    Statement,
    children,
    error_at,
    walk,
)
from engine.model.checks import check_observation, check_parameters
from engine.model.clauses import read_clause
from engine.model.data import ROW, ModelData, on_line
from engine.model.formulas import Indexed, Scope, Value, compared_as_text
from engine.model.graph import Node, spread, total, variable
from engine.model.model import Model, Observation, Reported, Unknown
from engine.model.parser import parse_model
from engine.model.rowwise import row_keys, take
from engine.tables.table import Table

MAX_QUANTITIES = 20_000


def build_model(text: str, table: Table | None) -> Model:
    statements = parse_model(text)
    table = Table.from_columns({}) if table is None else table
    makers, observed = _roles(statements, table)
    order = _in_order(makers)
    _check_purpose(makers, observed, table)
    builder = _Builder(statements, Scope(_read_data(statements, table), frozenset(makers)))
    for statement in order:
        with on_line(statement.line):
            builder.make(statement)
    observations = []
    for statement in observed:
        with on_line(statement.line):
            observations.append(builder.observe(statement))
    reported = tuple(sorted(builder.reported, key=lambda quantity: quantity.line))
    _check_names(reported)
    return Model(text, builder.scope.data, tuple(builder.latents), tuple(observations), reported, builder.row_formulas)


def _roles(statements: Sequence[Statement], table: Table) -> tuple[dict[str, Statement], list[Statement]]:
    """The statement that makes each name, and the statements that say how data arose."""
    firsts: dict[tuple[str, type], Statement] = {}
    for statement in statements:
        name = statement.target.name
        first = firsts.setdefault((name, type(statement)), statement)
        if first is not statement:
            raise error_at(statement.line, f'"{name}" is already described on line {first.line}. Remove or rename one.')
        if name in table.names and (isinstance(statement, Definition) or isinstance(statement.target, Index)):
            hint = f' If the column is what was observed, write "{name} ~".' if type(statement) is Distributed else ""
            raise error_at(statement.line, f'"{name}" is already the name of a column. Choose another name.{hint}')
    data = {*table.names, *(statement.target.name for statement in statements if isinstance(statement, Definition))}
    observed: list[Statement] = [s for s in statements if isinstance(s, Distributed) and s.target.name in data]
    lines = {statement.line for statement in observed}
    return {statement.target.name: statement for statement in statements if statement.line not in lines}, observed


def _names(expression: Expression) -> list[str]:
    return [part.name for part in walk(expression) if isinstance(part, Name | Index | Member)]


def _in_order(makers: dict[str, Statement]) -> list[Statement]:
    needs = {name: [used for used in _names(made.expression) if used in makers] for name, made in makers.items()}
    try:
        return [makers[name] for name in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        circle = [f'"{name}"' for name in reversed(error.args[1])]
        rest = "itself" if len(circle) == 2 else ", which depends on ".join(circle[1:12])
        line = makers[error.args[1][0]].line
        remedy = "Break the circle: one of them must do without the rest."
        raise error_at(line, f"{circle[0]} depends on {rest}. {remedy}") from None


def _check_purpose(makers: dict[str, Statement], observed: list[Statement], table: Table) -> None:
    unknowns = [statement for statement in makers.values() if isinstance(statement, Distributed)]
    if not unknowns:
        line = observed[0].line if observed else 1
        names = [part.name for made in observed for part in walk(made.expression) if isinstance(part, Name)]
        name = next((name for name in names if name not in makers and name not in table.names), "rate")
        raise error_at(line, f'The model has no unknown. Add a line such as "{name} ~ Normal(0, 1)".')
    if table.rows and not observed:

        def likeness(statement: Statement) -> float:
            name = statement.target.name.casefold()[:100]
            return max(SequenceMatcher(None, name, column.casefold()).ratio() for column in table.names[:200])

        closest = max(reversed(unknowns[-50:]), key=likeness)
        suspect = closest if likeness(closest) >= 0.6 else unknowns[-1]
        raise error_at(
            suspect.line,
            f'No line says how the data arose: "{suspect.target.name}" is not a column, so it counts as an unknown. '
            f'A column must stand before "~". {suggestion(suspect.target.name, table.names)}',
        )


def _check_names(reported: Sequence[Reported]) -> None:
    seen: set[str] = set()
    for quantity in reported:
        if clash := seen.intersection(quantity.members):
            raise error_at(quantity.line, f'Two quantities would be called "{clash.pop()}". Rename one.')
        seen.update(quantity.members)


def _read_data(statements: Sequence[Statement], table: Table) -> ModelData:
    uses: dict[bool, dict[str, int]] = {False: {}, True: {}}
    for statement in statements:
        with on_line(statement.line):
            for name, as_labels in (*_mentions(statement.target, table), *_mentions(statement.expression, table)):
                if name in table.names:
                    uses[as_labels].setdefault(name, statement.line)
    return ModelData(table, uses[False], uses[True])


def _mentions(expression: Expression, table: Table) -> Iterator[tuple[str, bool]]:
    """Each name that may be a column, and whether it is read as labels."""
    waiting = [expression]
    while waiting:
        part = waiting.pop()
        if columns := compared_as_text(part, table):
            yield from ((column, True) for column in columns)
        elif isinstance(part, Name | Index):
            yield (part.name, False) if isinstance(part, Name) else (part.column, True)
        else:
            waiting += children(part)


class _Builder:
    def __init__(self, statements: Sequence[Statement], scope: Scope) -> None:
        self.scope = scope
        self.latents: list[Unknown] = []
        self.reported: list[Reported] = []
        self.row_formulas: dict[str, Node] = {}
        self._references = [part for line in statements for part in walk(line.expression) if isinstance(part, Index)]
        self._count = 0

    def make(self, statement: Statement) -> None:
        match statement:
            case Distributed(Index() as target, Call("Dirichlet", (a,), ()) | Call("Dirichlet", (), (("a", a),))):
                quantity: Reported | None = self._shares(target, a, statement.line)
            case Distributed():
                quantity = self._report(self._unknown(statement))
            case _:
                quantity = (defined := self._definition(statement)) and self._report(defined)
        if quantity is None:
            return
        if isinstance(statement.target, Index) and quantity.labels is not None:
            self.scope.indexed[quantity.name] = Indexed(quantity.node, statement.target.column, quantity.labels)
        else:
            self.scope.values[quantity.name] = Value(quantity.node, False)

    def _report(self, quantity: Reported) -> Reported:
        self._count += len(quantity.members)
        if self._count > MAX_QUANTITIES:
            raise InputError(f"A model can report {MAX_QUANTITIES:,} quantities. Index by a column with fewer labels.")
        self.reported.append(quantity)
        return quantity

    def _shares(self, target: Index, count: Expression, line: int) -> Reported:
        """Dirichlet shares are Gamma unknowns divided by their sum."""
        if (known := self.scope.formula(count).node).constant and not (known.data > 0).all():
            raise InputError("The a of Dirichlet must be above 0. Dirichlet(1) makes all shares equally likely.")
        unscaled = Index(f"{target.name} unscaled", target.column)
        weights = self._unknown(Distributed(unscaled, Call("Gamma", (count, Number(1))), line))
        node = weights.node / total(weights.node, weights.node.size)
        node.range = 0.0, 1.0
        shares = self._report(Reported(target.name, line, node, weights.labels))
        self._report(weights)
        return shares

    def _definition(self, statement: Statement) -> Reported | None:
        target = statement.target
        value = self.scope.formula(statement.expression)
        if value.per_row and isinstance(target, Name):
            self.scope.values[target.name] = value
            self.row_formulas[target.name] = value.node
            return None
        if value.node.constant and not np.isfinite(value.node.data).all():
            raise InputError(
                f'"{target.name}" is not a finite number. Check for division by 0 or the log of 0 or less.'
            )
        if isinstance(target, Name):
            return Reported(target.name, statement.line, value.node, None)
        labels = self.scope.data.labels(self.scope.index_column(target.column)).names
        (node,) = self._per_label([value.node], target)
        return Reported(target.name, statement.line, spread(node, len(labels)), labels)

    def _unknown(self, statement: Statement) -> Unknown:
        target = statement.target
        distribution, censored, per_row = read_clause(statement.expression, self.scope)
        if not censored.equals(0) or (per_row and isinstance(target, Name)):
            cause = "its distribution differs from row to row" if censored.equals(0) else "only data can be censored"
            remedy = f" For an unknown in each row, write {target.name}[{ROW}]." if censored.equals(0) else ""
            nearest = suggestion(target.name, self.scope.data.table.names)
            raise InputError(f'"{target.name}" is not a column, but {cause}. {nearest}{remedy}')
        labels = None
        if isinstance(target, Index):
            labels = self._labels(target, shared=not per_row)
            distribution = distribution.changed(lambda nodes: self._per_label(nodes, target))
        check_parameters(distribution, lambda at: f' for "{labels[at]}"' if labels else "")
        low, high = distribution.support
        node = variable(len(labels) if labels else 1, (low.range[0], high.range[1]), distribution.discrete)
        self.latents.append(Unknown(target.name, statement.line, node, labels, distribution))
        return self.latents[-1]

    def _labels(self, target: Index, *, shared: bool) -> tuple[str, ...]:
        """A prior that is the same for all also serves columns that share labels, as in skill[home] − skill[away]."""
        labels = dict.fromkeys(self.scope.data.labels(self.scope.index_column(target.column)).names)
        others = dict.fromkeys(part.column for part in self._references if shared and part.name == target.name)
        for column in filter(self.scope.is_column, others):
            names = self.scope.data.labels(column).names
            if not labels.keys().isdisjoint(names):
                labels.update(dict.fromkeys(names))
        return tuple(labels)

    def _per_label(self, nodes: list[Node], target: Index) -> list[Node]:
        data = self.scope.data
        first = data.first_rows(target.column)
        codes, labels = data.labels(target.column)
        for key in row_keys(nodes):
            if (differs := key != key[first][codes]).any():
                raise InputError(
                    f'{target.name}[{target.column}] has one value for "{labels[codes[differs.argmax()]]}", but this '
                    f"line gives its rows different ones. Use columns that are the same within each {target.column}."
                )
        return take(nodes, first)

    def observe(self, statement: Statement) -> Observation:
        name = statement.target.name
        data = self.scope.data
        if isinstance(statement.target, Index) or name in self.scope.indexed:
            raise InputError(f'"{name}" is defined by "=", so it cannot also be an unknown for each label. Remove one.')
        values = self.scope.formula(statement.target)
        if not values.node.constant:
            raise InputError(f'"{name}" is defined from unknowns, so it cannot also have a distribution. Remove one.')
        distribution, censored, per_row = read_clause(statement.expression, self.scope)
        if per_row and not values.per_row:
            raise InputError(f'"{name}" is one number, but its distribution differs from row to row. Use sum or mean.')
        check_parameters(distribution, lambda at: f" in row {data.row_number(at)}")
        rows = data.rows if values.per_row else 1
        observation = Observation(name, statement.line, values.node, distribution, censored, rows, values.per_row)
        check_observation(observation, data)
        return observation
