"""A model's log density as terms that are cheap to add up."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.model.distributions import Distribution, Single, atoms, log_beyond
from engine.model.families import FAMILIES, HALF_LOG_2PI
from engine.model.functions import log
from engine.model.graph import Node, constant, join
from engine.model.lines import Observation, Unknown
from engine.model.squares import sum_of_squares
from engine.model.totals import RowTerm

_UNBOUNDED = ("Normal", "StudentT", "Cauchy", "Laplace")
_AT_ATOM = 2


def likelihood_terms(observation: Observation, *, pooled: bool) -> Iterator[RowTerm]:
    """Censored rows go apart from the rest, and so do those at an atom, so that each kind gets its own formula.

    `pooled` allows normal rows to be replaced by their sums of squares.
    """
    kinds = np.broadcast_to(observation.censored.data, observation.rows)
    for atom in atoms(observation.distribution):
        if atom.constant:
            kinds = np.where((kinds == 0) & (observation.values.data == atom.data), _AT_ATOM, kinds)
    for kind in (1, -1, _AT_ATOM, 0):
        if not (rows := int(np.count_nonzero(kinds == kind))):
            continue
        alike = observation.only(np.flatnonzero(kinds == kind)) if rows < observation.rows else observation
        distribution, values = alike.distribution, alike.values
        if abs(kind) == 1:
            yield RowTerm(log_beyond(distribution, values, kind), rows)
        else:
            normal = _normal_terms(distribution, values, rows) if pooled else []
            yield from normal or [RowTerm(distribution.log_density(values), rows)]


def _normal_terms(distribution: Distribution, values: Node, rows: int) -> list[RowTerm]:
    if not isinstance(distribution, Single) or distribution.name not in ("Normal", "LogNormal") or values.size == 1:
        return []
    mean, sd = distribution.parameters
    outcome = log(values) if distribution.name == "LogNormal" else values
    if not (squares := sum_of_squares(outcome.data, mean, sd)):
        return []
    terms = [RowTerm(-0.5 * squares, 1), RowTerm(-log(sd) - HALF_LOG_2PI - distribution.log_kept, rows)]
    return terms if outcome is values else [*terms, RowTerm(-outcome, rows)]


def prior_terms(unknowns: Iterable[Unknown]) -> Iterator[RowTerm]:
    """Coefficients with fixed priors of one family share one vector operation."""
    batches: dict[str, list[tuple[Node, tuple[Node, ...]]]] = {}
    for unknown in unknowns:
        prior = unknown.distribution
        fixed = isinstance(prior, Single) and not prior.truncated and all(node.constant for node in prior.parameters)
        if fixed and prior.name in _UNBOUNDED and unknown.node.size == 1:
            batches.setdefault(prior.name, []).append((unknown.node, prior.parts[0].parameters))
        else:
            yield RowTerm(unknown.log_density, unknown.node.size)
    for name, batch in batches.items():
        nodes, parameters = zip(*batch, strict=True)
        columns = [constant(np.concatenate([node.data for node in column])) for column in zip(*parameters, strict=True)]
        yield RowTerm(FAMILIES[name].log_density(join(nodes), *columns), len(batch))
