"""Turns a model's statements, one at a time, into unknowns, definitions and observed lines."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.syntax import Call, Distributed, Expression, Index, Name, NumberLiteral, Statement, walk
from engine.model.checks import check_observation, check_parameters
from engine.model.clauses import read_clause
from engine.model.correlation import Correlation
from engine.model.curves import coarse_to_fine
from engine.model.data import ROW, on_line
from engine.model.distributions import Distribution, Single, atoms
from engine.model.formulas import Indexed, Scope, Value
from engine.model.graph import ZERO, Node, constant, gather, spread, total, variable
from engine.model.lines import Observation, Reported, Unknown
from engine.model.process import Process, label_places
from engine.model.rowwise import row_keys, take
from engine.model.signatures import CORRELATED, MODEL_SIGNATURES, PROCESS
from engine.model.written import arguments_of

MAX_QUANTITIES = 20_000
_PAIR = "pair"


class Builder:
    def __init__(self, statements: Sequence[Statement], scope: Scope) -> None:
        self.scope = scope
        self.latents: list[Unknown] = []
        self.observations: list[Observation] = []
        self.reported: list[Reported] = []
        self.row_formulas: dict[str, Node] = {}
        self._references = [part for line in statements for part in walk(line.expression) if isinstance(part, Index)]
        self._innovations: dict[str, Node] = {}
        self._count = 0

    def build(self, order: Sequence[Sequence[Statement]], observed: Sequence[Statement]) -> None:
        for group in order:
            self.make_group(group)
        for statement in observed:
            with on_line(statement.line):
                self.observations.append(self._observe(statement))

    def make_group(self, group: Sequence[Statement]) -> None:
        for statement in group:
            with on_line(statement.line):
                self.make(statement)

    def make(self, statement: Statement) -> None:
        match statement:
            case Distributed(Index() as target, Call("Dirichlet", (a,), ()) | Call("Dirichlet", (), (("a", a),))):
                quantity: Reported | None = self._shares(target, a, statement.line)
            case Distributed(target, Call(function)) if function == CORRELATED:
                quantity = self._correlation(self.scope.correlations[target.name], statement.line)
            case Distributed(Index() as target, Call(function) as call) if function == PROCESS:
                quantity = self._curve(target, call, statement.line)
            case Distributed():
                quantity = self._report(self._unknown(statement))
            case _:
                quantity = (defined := self._definition(statement)) and self._report(defined)
        if quantity is None:
            return
        if quantity.labels is not None:
            self.scope.indexed[quantity.name] = Indexed(quantity.node, quantity.index, quantity.labels)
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
        weights = self._unknown(
            Distributed(unscaled, Call("Gamma", (count, NumberLiteral(1))), line), serves=target.name
        )
        node = weights.node / total(weights.node, weights.node.size)
        node.range = 0.0, 1.0
        shares = self._report(Reported(target.name, line, node, weights.labels, index=target.column))
        self._report(weights)
        return shares

    def _correlation(self, correlation: Correlation, line: int) -> Reported:
        shape, per_row = self.scope.formula(correlation.shape)
        if per_row:
            raise InputError("The shape of Correlated must be one number. 1 makes all correlations equally likely.")
        check_parameters(Single(CORRELATED, (shape,)), lambda _: "")
        name, labels = correlation.name, correlation.labels
        prior = correlation.prior(shape)
        if labels:
            partials = self._latent(Index(f"{name} partial", _PAIR), line, labels, prior, serves=name)
        else:
            partials = self._latent(Name(name), line, None, prior)
        self.scope.partials[name] = partials.node
        if not labels:
            return self._report(partials)
        correlations = self._report(Reported(name, line, correlation.correlations(partials.node), labels, index=_PAIR))
        self._report(partials)
        return correlations

    def _curve(self, target: Index, call: Call, line: int) -> Reported:
        """Its heights, in rising order of place, are defined from as many z-scores."""
        scope, name = self.scope, target.name
        given = arguments_of(call, (), MODEL_SIGNATURES)
        mean, sd, length = (scope.formula(given[each]) for each in MODEL_SIGNATURES[PROCESS].parameters)
        if sd.per_row or length.per_row:
            raise InputError(f"The sd and the length of {PROCESS} must each be one number, the same in every row.")
        labels = np.array(scope.data.labels(scope.index_column(target.column)).names, object)
        fitted = scope.processes.get(name)
        places = label_places(scope.data, target.column, 1 + len(fitted.places) if fitted else 1)
        (means,) = self._per_label([mean.node], target)
        check_parameters(Single(PROCESS, (means, sd.node, length.node)), lambda at: f' for "{labels[at]}"')
        order, rising = coarse_to_fine(np.nan_to_num(places)), np.argsort(places)
        prior = Single(PROCESS, (ZERO, sd.node, length.node))
        scores = self._latent(Index(f"{name} scores", target.column), line, tuple(labels[order]), prior, serves=name)
        own = Process(np.nan_to_num(places[order]), scores.node)
        process = scope.processes[name] = fitted.continued(own) if fitted else own
        heights = process.heights(length.node, len(process.places) - len(places) + np.argsort(order)[rising])
        node = take([means + constant(0 * places)], rising)[0] + sd.node * heights  # a missing place stays NaN
        curve = self._report(Reported(name, line, node, tuple(labels[rising]), index=target.column))
        self.row_formulas[name] = gather(node, np.argsort(rising)[scope.data.labels(target.column).codes])
        self._report(scores)
        return curve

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
        return Reported(target.name, statement.line, spread(node, len(labels)), labels, index=target.column)

    def _unknown(self, statement: Statement, serves: str = "") -> Unknown:
        target = statement.target
        distribution, censored, per_row = read_clause(statement.expression, self.scope)
        if not censored.equals(0) or (per_row and isinstance(target, Name)):
            cause = "its distribution differs from row to row" if censored.equals(0) else "only data can be censored"
            remedy = f" For an unknown in each row, write {target.name}[{ROW}]." if censored.equals(0) else ""
            nearest = suggestion(target.name, self.scope.data.table.names)
            raise InputError(f'"{target.name}" is not a column, but {cause}. {nearest}{remedy}')
        if atoms(distribution) and not distribution.discrete:
            raise InputError("Only data can mix Exactly with fractions. Multiply the unknown by a Bernoulli one.")
        labels = None
        if isinstance(target, Index):
            labels = self.labels(target, shared=not per_row)
            distribution = distribution.changed(lambda nodes: self._per_label(nodes, target))
        check_parameters(distribution, lambda at: f' for "{labels[at]}"' if labels else "")
        if correlation := self.scope.correlations.get(target.name):
            return self._correlated(correlation, statement, labels, distribution.parts[0])
        return self._latent(target, statement.line, labels, distribution, serves)

    def _correlated(
        self, correlation: Correlation, statement: Statement, labels: tuple[str, ...] | None, prior: Single
    ) -> Unknown:
        name, first = statement.target.name, correlation.families[0]
        if name != first and labels != self.scope.indexed[first].labels:
            raise InputError(f'"{name}" is correlated with "{first}", so use both with the same columns in [ ].')
        prior = correlation.conditional(name, prior, self.scope.partials[correlation.name], self._innovations)
        unknown = self._latent(statement.target, statement.line, labels, prior)
        mean, sd = prior.parameters
        self._innovations[name] = (unknown.node - mean) / sd
        return unknown

    def _latent(
        self,
        target: Name | Index,
        line: int,
        labels: tuple[str, ...] | None,
        distribution: Distribution,
        serves: str = "",
    ) -> Unknown:
        node = self.new_variable(target.name, len(labels) if labels else 1, distribution)
        index = target.column if isinstance(target, Index) else ""
        self.latents.append(Unknown(target.name, line, node, labels, distribution, index=index, serves=serves))
        return self.latents[-1]

    def new_variable(self, name: str, size: int, distribution: Distribution) -> Node:
        low, high = distribution.support
        return variable(size, (low.range[0], high.range[1]), distribution.discrete)

    def recorded_part(self, line: Observation) -> Observation:
        """The line in the rows where its outcome is not empty."""
        return line

    def columns_indexing(self, name: str) -> list[str]:
        columns = dict.fromkeys(part.column for part in self._references if part.name == name)
        return list(filter(self.scope.is_column, columns))

    def labels(self, target: Index, *, shared: bool) -> tuple[str, ...]:
        """A prior that is the same for all also serves columns that share labels, as in skill[home] − skill[away]."""
        labels = dict.fromkeys(self.scope.data.labels(self.scope.index_column(target.column)).names)
        for column in self.columns_indexing(target.name) if shared else ():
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

    def _observe(self, statement: Statement) -> Observation:
        name = statement.target.name
        data = self.scope.data
        if isinstance(statement.target, Index) or name in self.scope.indexed:
            raise InputError(f'"{name}" is defined by "=", so it cannot also be an unknown for each label. Remove one.')
        values = self.scope.as_recorded(statement.target)
        if not values.node.constant:
            raise InputError(f'"{name}" is defined from unknowns, so it cannot also have a distribution. Remove one.')
        distribution, censored, per_row = read_clause(statement.expression, self.scope)
        if per_row and not values.per_row:
            raise InputError(f'"{name}" is one number, but its distribution differs from row to row. Use sum or mean.')
        check_parameters(distribution, lambda at: f" in row {data.row_number(at)}")
        rows = data.rows if values.per_row else 1
        observation = Observation(name, statement.line, values.node, distribution, censored, rows, values.per_row)
        observation = self.recorded_part(observation)
        check_observation(observation, data)
        return observation
