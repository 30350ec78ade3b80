"""A checked model, in the user's own terms and units."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, prod
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from engine.formulas.keys import Key
from engine.formulas.syntax import Statement, error_at
from engine.model.algebra import simplified
from engine.model.arithmetic import Array
from engine.model.data import ModelData
from engine.model.distributions import Constraint
from engine.model.formulas import Scope
from engine.model.functions import where
from engine.model.graph import SELF_EVALUATING, ZERO, Node, evaluate, ordered, variables
from engine.model.lags import Lag, lags_in, read_lag
from engine.model.lines import Observation, Reported, Unknown
from engine.model.rowwise import take
from engine.tables.table import Table

if TYPE_CHECKING:
    from engine.model.prediction import Prediction
    from engine.model.whitening import Whitening

Values = Mapping[str, ArrayLike]  # by quantity name: one number each, or arrays of draws of one shape

_CHUNK = 250_000  # draws times rows that are evaluated together


@dataclass(frozen=True, eq=False)
class Model:
    text: str
    statements: tuple[Statement, ...]
    scope: Scope
    latents: tuple[Unknown, ...]  # each after those that it depends on
    observations: tuple[Observation, ...]
    reported: tuple[Reported, ...]  # in the order of the text
    row_formulas: Mapping[str, Node]
    whitenings: tuple[Whitening, ...] = ()  # of a model that was rewritten for the sampler

    @property
    def data(self) -> ModelData:
        return self.scope.data

    @property
    def lines(self) -> list[Unknown | Observation]:
        """Every statement with a distribution."""
        return [*self.latents, *self.observations]

    @cached_property
    def quantities(self) -> tuple[str, ...]:
        return tuple(member for quantity in self.reported for member in quantity.members)

    @cached_property
    def keys(self) -> dict[str, Key]:
        """Of each of `quantities`."""
        return {str(key): key for quantity in self.reported for key in quantity.keys}

    @property
    def unknowns(self) -> tuple[str, ...]:
        """As declared: `a` for `a[county]`."""
        return tuple(quantity.name for quantity in self.reported if isinstance(quantity, Unknown))

    @cached_property
    def discrete(self) -> frozenset[str]:
        return frozenset(member for quantity in self.reported if quantity.node.whole for member in quantity.members)

    @property
    def families(self) -> dict[str, tuple[str, ...]]:
        """The quantities that make up each indexed unknown or definition."""
        return {quantity.name: quantity.members for quantity in self.reported if quantity.labels is not None}

    @property
    def observed(self) -> tuple[str, ...]:
        return tuple(observation.name for observation in self.observations)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.data.columns

    @property
    def rows_used(self) -> int:
        return self.data.rows

    @cached_property
    def scored_rows(self) -> Array:
        """Among the rows used, those in which something is observed."""
        places = [line.places for line in self.observations if line.per_row]
        some = [each for each in places if each is not None]
        return np.unique(np.concatenate(some)) if some and len(some) == len(places) else np.arange(self.rows_used)

    @cached_property
    def _lags(self) -> list[Lag]:
        return [read_lag(call) for statement in self.statements for call in lags_in(statement.expression)]

    @property
    def timed(self) -> bool:
        """Whether it uses `previous`."""
        return bool(self._lags)

    @property
    def series_column(self) -> str:
        """The first that is named in `by=`, if any."""
        return next((lag.by for lag in self._lags if lag.by), "")

    @property
    def rows_skipped(self) -> int:
        return self.data.table.rows - self.data.rows

    @property
    def priors(self) -> dict[str, str]:
        """The prior of each unknown whose parameters are plain numbers, with those numbers worked out."""
        fixed = (u for u in self.latents if all(node.constant and node.size == 1 for node in u.distribution.inputs))
        return {unknown.name: unknown.distribution.text for unknown in sorted(fixed, key=lambda unknown: unknown.line)}

    @property
    def row_definitions(self) -> tuple[str, ...]:
        """The definitions, curves and series that have a value in each row and depend on unknowns."""
        return tuple(name for name, node in self.row_formulas.items() if not node.constant)

    @property
    def proper(self) -> bool:
        """Whether every prior integrates to 1."""
        return all(unknown.distribution.proper for unknown in self.latents)

    def row_values(self, name: str, draws: Values, rows: Array | None = None) -> Array:
        """A per-row definition as (draws, rows). `rows` picks among the rows used."""
        node = self.row_formulas[name]
        return self._in_rows(node, _with_sequences([node], self.given(draws)), rows)

    def log_density(self, values: Values) -> Array:
        """Log of prior times likelihood, with all constants, at the unknowns' values. It is −∞ where impossible."""
        given = self.given(values)
        with np.errstate(invalid="ignore"):
            return _or_impossible(sum(self._log_priors(given).values(), self._log_likelihood(given)))

    def log_priors(self, draws: Values) -> dict[str, Array]:
        """The log prior of each declared unknown given those that it depends on, summed over its labels."""
        return self._log_priors(self.given(draws))

    def log_likelihood(self, draws: Values) -> Array:
        """Of all the data, for each draw."""
        return self._log_likelihood(self.given(draws))

    def row_log_likelihoods(self, draws: Values, only: Array | None = None) -> Iterator[tuple[Array, Array]]:
        """Runs of `scored_rows`, each with its log likelihoods as (draws, rows), added over the observed lines."""
        node = self._row_log_likelihood
        given = _with_sequences([node], self.given(draws))
        for places in _chunks(len(self.scored_rows) if only is None else len(only), given):
            rows = places if only is None else only[places]
            yield rows, _or_impossible(self._in_rows(node, given, self.scored_rows[rows]))

    def observed_values(self, name: str) -> tuple[Array, Array]:
        """An observed line's values in the rows used, and which of them are censored."""
        line = self.observations[self.observed.index(name)]
        return np.broadcast_to(line.values.data, line.rows), np.broadcast_to(line.censored.data == 1, line.rows)

    def simulate(self, name: str, draws: Values, generator: np.random.Generator, rows: Array | None = None) -> Array:
        """New data for an observed line as (draws, rows), uncensored. NaN where a draw leaves them undefined."""
        from engine.model.simulation import random_values

        line, given = self.observations[self.observed.index(name)], self.given(draws)
        distribution = line.distribution if rows is None else line.distribution.changed(lambda nodes: take(nodes, rows))
        _require_proper(line)
        shape = (*draws_shape(given), line.rows if rows is None else len(rows))
        return random_values(distribution, _with_sequences(distribution.inputs, given), shape, generator)

    def predict(self, table: Table, draws: Values, generator: np.random.Generator) -> Prediction:
        """For the rows of another table, which needs only the columns that are asked about."""
        from engine.model.prediction import Prediction

        if timed := next((each for each in self.statements if lags_in(each.expression)), None):
            raise error_at(timed.line, "With previous, add the rows to predict to the table, with an empty outcome.")
        return Prediction(self, table, draws, generator)

    def empty_rows(self, name: str) -> Array:
        """Which rows of the table lack a cell from which an observed line takes its values."""
        from engine.model.prediction import Prediction

        blank = dict.fromkeys(self.quantities, 0.0)
        return Prediction(self, self.data.table, blank, np.random.default_rng(0)).lacking(name)

    def prior_draws(self, count: int, generator: np.random.Generator) -> dict[str, Array]:
        """Independent draws of every quantity from the priors."""
        from engine.model.drawing import draw_unknowns

        for unknown in self.latents:
            _require_proper(unknown)
        given = draw_unknowns(self.latents, {}, (count,), generator)
        for cuts in self.sorted_cuts:
            given.update(zip(cuts, np.sort([given[cut] for cut in cuts], axis=0), strict=True))
        return self.named(given)

    @cached_property
    def sorted_cuts(self) -> list[tuple[Node, ...]]:
        """The cuts of an Ordinal that share one prior. Sorting their draws gives that prior, given that they rise."""
        parents = variables(*(node for unknown in self.latents for node in unknown.distribution.inputs))
        texts = self.priors
        priors = {u.node: texts[u.name] for u in self.latents if u.name in texts and u.node.size == 1}
        found: list[tuple[Node, ...]] = []
        for cuts in dict.fromkeys(part.cuts for line in self.observations for part in line.distribution.parts):
            alike = len({priors.get(cut, cut) for cut in cuts}) == 1 < len(set(cuts))
            if alike and parents.isdisjoint(cuts) and not cuts[0].whole:
                found.append(cuts)
                parents.update(cuts)
        return found

    def given(self, values: Values) -> dict[Node, Array]:
        """Each unknown's node with its values, the labels along the last axis."""
        return {
            unknown.node: np.stack([np.asarray(values[member], float) for member in unknown.members], axis=-1)
            for unknown in self.latents
        }

    def named(self, given: dict[Node, Array]) -> dict[str, Array]:
        """The inverse of `given`, with the definitions worked out too."""
        named: dict[str, Array] = {}
        for quantity, values in zip(self.reported, evaluate([q.node for q in self.reported], given), strict=True):
            full = np.broadcast_to(values, (*draws_shape(given), len(quantity.members)))
            named.update(zip(quantity.members, np.moveaxis(full, -1, 0), strict=True))
        return named

    def _log_priors(self, given: dict[Node, Array]) -> dict[str, Array]:
        priors = {}
        for unknown in self.latents:
            node, value = unknown.node, given[unknown.node]
            possible = (value >= node.range[0]) & (value <= node.range[1]) & (not node.whole or value == value.round())
            priors[unknown.name] = np.where(possible.all(-1), self._summed(unknown, node.size, given), -inf)
        return priors

    def _log_likelihood(self, given: dict[Node, Array]) -> Array:
        parts = (self._summed(line, line.rows, given) for line in self.observations)
        return sum(parts, np.zeros(draws_shape(given)))

    def _summed(self, line: Unknown | Observation, size: int, given: dict[Node, Array]) -> Array:
        node, total = self._densities[line], np.zeros(draws_shape(given))
        chunks, given = list(_chunks(size, given)), _with_sequences([node], given)
        with np.errstate(invalid="ignore"):
            for rows in chunks:
                part = evaluate([node] if len(chunks) == 1 else take([node], rows), given)[0]
                total = total + part.sum(axis=-1) * (len(rows) / part.shape[-1])
        return _or_impossible(total)

    def _in_rows(self, node: Node, given: dict[Node, Array], rows: Array | None) -> Array:
        values = evaluate([node] if rows is None else take([node], rows), given)[0]
        return np.broadcast_to(values, (*draws_shape(given), self.rows_used if rows is None else len(rows)))

    @cached_property
    def _row_log_likelihood(self) -> Node:
        from engine.model.reduction import free_unknowns, without
        from engine.model.states import find_states

        lines, node = [line for line in self.observations if line.per_row and line.rows], ZERO
        for states in find_states(without(self, free_unknowns(self))):
            if found := states.row_log_likelihood(self.rows_used):
                lines, node = [line for line in lines if line not in found[0]], node + found[1]
        return sum((line.in_all_rows(self._densities[line], self.rows_used) for line in lines), node)

    @cached_property
    def _densities(self) -> dict[Unknown | Observation, Node]:
        nodes = simplified([guarded(line.log_density, line.conditions) for line in self.lines])
        return dict(zip(self.lines, nodes, strict=True))


def guarded(log_density: Node, conditions: list[Constraint]) -> Node:
    for condition in conditions:
        log_density = where(condition.holds, log_density, -inf)
    return log_density


def _with_sequences(roots: Sequence[Node], given: dict[Node, Array]) -> dict[Node, Array]:
    """Recurrences and curves need all their rows at once. So they are worked out first, for some draws at a time."""
    nodes = [node for node in ordered(roots) if node.op in SELF_EVALUATING]
    if not nodes:
        return given
    shape = draws_shape(given)
    flat = {node: np.broadcast_to(x, (*shape, x.shape[-1])).reshape(prod(shape), -1) for node, x in given.items()}
    found = [np.empty((prod(shape), node.size)) for node in nodes]
    batch = max(1, 16 * _CHUNK // max(each.size for node in nodes for each in (node, *node.operands)))
    for start in range(0, prod(shape), batch):
        some = {node: values[start : start + batch] for node, values in flat.items()}
        for out, values in zip(found, evaluate(nodes, some), strict=True):
            out[start : start + batch] = values
    return given | {node: values.reshape(*shape, -1) for node, values in zip(nodes, found, strict=True)}


def _or_impossible(log_density: Array) -> Array:
    return np.where(np.isnan(log_density), -inf, log_density)


def draws_shape(given: dict[Node, Array]) -> tuple[int, ...]:
    return np.broadcast_shapes(*{values.shape[:-1] for values in given.values()})


def _chunks(rows: int, given: dict[Node, Array]) -> Iterator[Array]:
    length = max(2, _CHUNK // max(1, prod(draws_shape(given))))
    return (np.arange(start, min(start + length, rows)) for start in range(0, rows, length))


def _require_proper(line: Unknown | Observation) -> None:
    if not line.distribution.proper:
        raise error_at(line.line, f'Nothing can be drawn from the flat prior of "{line.name}". Give it a proper one.')
