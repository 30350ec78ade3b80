"""Passes messages up and down a junction tree (Lauritzen and Spiegelhalter, 1988; Jensen and others, 1990).

Every array ends in an axis of cases, so that one pass answers many questions. It has length 1 where they all agree.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array
from engine.exact.networks.network import Likelihoods, Network
from engine.exact.networks.planning import MERGED_CELLS, Clique, JunctionTreePlan, Scope, plan

_TINY = np.finfo(float).tiny
_MOST_MULTIPLIED = 16  # factors; the product of more might underflow, so it is taken in logarithms
_LARGEST_KEPT = 100_000  # cells of a clique whose tables are multiplied once and for all
_sum = np.add.reduce


class _Shapes(NamedTuple):
    whole: tuple[int, ...]
    split: tuple[int, ...]  # own nodes by separator by cases
    in_parent: tuple[int, ...]  # of its message
    others: tuple[int, ...]  # the parent's axes that are not in the separator


def plan_for(
    network: Network, nodes: Collection[int], seen: Collection[int], merged: int = MERGED_CELLS
) -> JunctionTreePlan:
    """`nodes` must include their own ancestors. Those that are `seen` drop out of every table."""
    scopes = (tuple(each for each in network.family(node) if each not in seen) for node in sorted(nodes))
    return plan(network.sizes, tuple(scopes), merged)


class JunctionTree:
    def __init__(
        self, network: Network, planned: JunctionTreePlan, nodes: Collection[int], seen: Mapping[int, int]
    ) -> None:
        self.network = network
        self.plan = planned
        self._shapes = [self._shapes_of(clique) for clique in planned.cliques]
        self._factors: list[list[Array]] = [[] for _ in planned.cliques]
        self._constants = []
        for node in nodes:
            family = network.family(node)
            table = network.tables[node][tuple(seen.get(each, slice(None)) for each in family)]
            if scope := tuple(each for each in family if each not in seen):
                place = self._place_of(scope)
                ordered = np.ascontiguousarray(table.transpose(self._axes(scope)))
                self._factors[place].append(ordered.reshape(*self._spread(scope, place), 1))
            else:
                self._constants.append(float(table))
        for factors, shapes in zip(self._factors, self._shapes, strict=True):
            if 1 < len(factors) <= _MOST_MULTIPLIED and math.prod(shapes.whole[:-1]) <= _LARGEST_KEPT:
                factors[:] = [reduce(np.multiply, factors)]

    def _place_of(self, scope: Scope) -> int:
        return self.plan.home[min(scope, key=self.plan.rank.__getitem__)]

    def _axes(self, scope: Scope) -> list[int]:
        return sorted(range(len(scope)), key=lambda axis: self.plan.rank[scope[axis]])

    def _spread(self, scope: Scope, place: int) -> list[int]:
        """The shape in which a table over `scope` lines up with a clique."""
        sizes = self.network.sizes
        return [sizes[node] if node in scope else 1 for node in self.plan.cliques[place].nodes]

    def _shapes_of(self, clique: Clique) -> _Shapes:
        sizes = [self.network.sizes[node] for node in clique.nodes]
        split = math.prod(sizes[: len(clique.own)]), math.prod(sizes[len(clique.own) :]), -1
        if clique.parent < 0:
            return _Shapes((*sizes, -1), split, (), ())
        around = self.plan.cliques[clique.parent].nodes
        others = tuple(axis for axis, node in enumerate(around) if node not in clique.separator)
        return _Shapes((*sizes, -1), split, (*self._spread(clique.separator, clique.parent), -1), others)

    @np.errstate(divide="ignore")
    def _collect(self, likelihoods: Likelihoods, cases: int) -> tuple[list[Array], list[Array], Array]:
        """Each clique's table and its sum over its own nodes, and the log probability of the evidence."""
        incoming = [list(factors) for factors in self._factors]
        for node, likelihood in likelihoods.items():
            place = self.plan.home[node]
            incoming[place].append(likelihood.reshape(*self._spread((node,), place), -1))
        tables = []
        messages = []
        scales = np.empty((len(incoming), cases))
        log_evidence = np.log(self._constants).sum()
        for place, (clique, shapes) in enumerate(zip(self.plan.cliques, self._shapes, strict=True)):
            factors = sorted(incoming[place], key=np.size)
            incoming[place] = []
            if len(factors) > _MOST_MULTIPLIED:
                table, log_scale = _long_product(factors)
                log_evidence = log_evidence + log_scale
            else:
                table = reduce(np.multiply, factors)
            tables.append(table := table.reshape(shapes.split))
            messages.append(message := _sum(table))
            scales[place] = scale = np.maximum.reduce(message)
            if clique.parent >= 0:
                incoming[clique.parent].append((message / (scale + _TINY)).reshape(shapes.in_parent))
        return tables, messages, log_evidence + _sum(np.log(scales))

    def _leading_to(self, nodes: Collection[int]) -> set[int]:
        """The cliques on the way from a root to any of these nodes."""
        places = set()
        for node in nodes:
            place = self.plan.home.get(node, -1)
            while place >= 0 and place not in places:
                places.add(place)
                place = self.plan.cliques[place].parent
        return places

    def calibrated(
        self, likelihoods: Likelihoods, cases: int, wanted: Collection[int] | None = None
    ) -> tuple[dict[int, Array], Array]:
        """The posterior of each clique that is needed, all 0 in a case that cannot occur, and the log evidence."""
        collected, messages, log_evidence = self._collect(likelihoods, cases)
        tables: dict[int, Array] = {}
        for place in sorted(range(len(collected)) if wanted is None else self._leading_to(wanted), reverse=True):
            parent = self.plan.cliques[place].parent
            shapes = self._shapes[place]
            separator: Array | float = 1.0
            if parent >= 0:
                around = tables[parent].reshape(self._shapes[parent].whole)
                separator = _sum(around, shapes.others).reshape(shapes.split[1:])
            del collected[place + 1 :], messages[place + 1 :]
            tables[place] = collected[place] * (separator / (messages[place] + _TINY))
        return tables, log_evidence

    def marginals(self, tables: Mapping[int, Array]) -> Iterator[tuple[int, Array]]:
        """Each node with its chances, by state and case."""
        sizes = self.network.sizes
        for place, table in tables.items():
            clique = self.plan.cliques[place]
            joint = _sum(table, 1)
            for node in clique.own[:-1]:
                joint = joint.reshape(sizes[node], -1, table.shape[-1])
                yield node, _sum(joint, 1)
                joint = _sum(joint)
            yield clique.own[-1], joint

    def expected_counts(self, tables: Mapping[int, Array], node: int, weights: Array) -> Array:
        """In the shape of the node's table, summed over cases with these weights. None of its family may be seen."""
        family = self.network.family(node)
        place = self._place_of(family)
        table = tables[place]
        counts = table @ weights if table.shape[-1] == len(weights) else table * weights.sum()
        others = tuple(axis for axis, each in enumerate(self.plan.cliques[place].nodes) if each not in family)
        return _sum(counts.reshape(self._shapes[place].whole[:-1]), others).transpose(np.argsort(self._axes(family)))

    def draws(self, likelihoods: Likelihoods, count: int, random: np.random.Generator) -> dict[int, np.ndarray]:
        """The state of each node in draws from the posterior of one case."""
        tables, _, _ = self._collect(likelihoods, 1)
        sizes = self.network.sizes
        states: dict[int, np.ndarray] = {}
        for clique, table in zip(reversed(self.plan.cliques), reversed(tables), strict=True):
            chosen = draw_from_rows(table[..., 0].T, row_numbers(clique.separator, states, sizes, count), random)
            states.update(zip(clique.own, np.unravel_index(chosen, [sizes[node] for node in clique.own]), strict=True))
        return states


def _long_product(factors: Sequence[Array]) -> tuple[Array, Array]:
    """Scaled to a largest value of 1 in each case, with the log of that scale."""
    logs = reduce(np.add, map(np.log, factors))
    top = logs.reshape(-1, logs.shape[-1]).max(axis=0)
    top[np.isinf(top)] = 0
    return np.exp(logs - top), top


def row_numbers(nodes: Scope, states: Mapping[int, np.ndarray], sizes: Sequence[int], count: int) -> np.ndarray:
    """Of each combination of the nodes' states, with the last node changing fastest."""
    rows = np.zeros(count, np.intp)
    for node in nodes:
        rows = rows * sizes[node] + states[node]
    return rows


def draw_from_rows(weights: Array, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `rows`, a column drawn in proportion to that row's weights."""
    used, rows = np.unique(rows, return_inverse=True)
    edges = weights[used].cumsum(axis=1)
    edges = edges / edges[:, -1:] + np.arange(len(used))[:, None]
    points = rows + random.random(len(rows)) * (1 - 1e-9)
    return np.searchsorted(edges.ravel(), points, "right") - rows * weights.shape[1]
