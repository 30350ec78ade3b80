"""Turns a recipe's nodes into a network of numbers, and learns from its table the chances that were left out."""

import hashlib
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine.analyses.network.chances import (
    LinkValues,
    Strengths,
    is_blank,
    read_strengths,
    read_table,
    subject,
    typed_rows,
)
from engine.analyses.network.graph import Graph, NetworkNode, NodeError, graph_of, parents_of, state_named
from engine.analyses.network.shared_links import Shared, with_hidden_rates
from engine.analyses.network.structure import checked_graph
from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief
from engine.contract.identity import by_identity
from engine.contract.linked import follow
from engine.contract.links import Link, links_in, links_of
from engine.contract.recipe import Recipe
from engine.decisions.scenarios import Event
from engine.errors import InputError, blaming, suggestion
from engine.exact.networks.inference import Inference, Marginals
from engine.exact.networks.learning import LearnedChances, learn
from engine.exact.networks.network import Network
from engine.exact.networks.planning import TooDenseError
from engine.formulas.keys import Key
from engine.tables.column import Column
from engine.tables.labels import Labels
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.nouns import capitalised

_LARGEST_STEP = 256  # rows of a noisy-OR's table; more causes are taken in steps, through hidden nodes

Factor = tuple[tuple[int, ...], Array]  # a node's parents and its table


@dataclass(frozen=True, eq=False)
class Compiled:
    """The first nodes of `network` are those of `graph`, in order. Any others are steps of a noisy-OR.

    It has each link at its mean. `whole` also has a hidden node for each rate that several chances share.
    """

    digest: str
    graph: Graph
    network: Network
    whole: Network
    links: LinkValues
    learned: LearnedChances | None = None
    unstated: Mapping[int, np.ndarray] = field(default_factory=dict)
    rows_used: int = 0
    rows_skipped: int = 0

    @lazy
    def nodes(self) -> list[NetworkNode]:
        return list(self.graph.values())

    @lazy
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.graph)}

    @lazy
    def inference(self) -> Inference:
        return Inference(self.whole)

    @lazy
    def before(self) -> Marginals | None:
        """With no evidence. None if only evidence makes the network small enough."""
        with suppress(TooDenseError):
            return self.inference.prior
        return None

    @lazy
    def events(self) -> dict[Key, Event]:
        """Each is a node and one of its states."""
        return {
            Key(node.name, (name,)): Event(f"{node.name} is {name}", (place, state))
            for place, node in enumerate(self.nodes)
            for state, name in enumerate(node.states)
        }

    @lazy
    def idle_arrows(self) -> list[tuple[str, str]]:
        """The causes and effects of arrows whose rows are still the copies that drawing them made."""
        idle = []
        for node in self.nodes:
            rows = typed_rows(node)
            if rows and all(any(map(is_blank, row)) and not all(map(is_blank, row)) for row in rows):
                table = self.network.tables[self.places[node.name]]
                idle += [(name, node.name) for axis, name in enumerate(node.parents) if not np.ptp(table, axis).any()]
        return idle

    def learned_row(self, node: NetworkNode, row: int) -> tuple[list[float], int] | None:
        """Its chances, and the rows that they rest on, if they were learned."""
        place = self.places.get(node.name, -1)
        if self.learned is None or place not in self.unstated or self.nodes[place][:3] != node[:3]:
            return None
        if row >= len(self.unstated[place]) or not self.unstated[place][row]:
            return None
        chances = self.network.tables[place].reshape(-1, len(node.states))[row]
        return chances.tolist(), int(self.learned.support[place][row])


@dataclass(frozen=True)
class _Stated:
    """Equal for recipes that have the same network, whatever their evidence."""

    key: Hashable
    nodes: Mapping[str, Any] = field(compare=False)
    table: Table | None = field(compare=False)
    links: LinkValues = field(compare=False)
    shared: tuple[Shared, ...]


@by_identity
def digest(nodes: Mapping[str, Any]) -> str:
    """Of all but where the nodes stand."""
    parts = [
        (name, [part for part in stated.items() if part[0] != "at"] if isinstance(stated, Mapping) else stated)
        for name, stated in nodes.items()
    ]
    return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()


def compiled(recipe: Recipe) -> Compiled:
    links = {link: _chance(recipe, link) for place, link in links_of(recipe).items() if place.startswith("nodes.")}
    table = recipe.observations
    key = digest(recipe.nodes), None if table is None else (table.key, table.name), tuple(links.items())
    return _compiled(_Stated(key, recipe.nodes, table, links, tuple(_shared(recipe, links)) if links else ()))


def _shared(recipe: Recipe, links: LinkValues) -> Iterator[Shared]:
    """Only one row of a table applies to a case, so a table uses a link once. Strengths all act together."""
    graph = graph_of(recipe.nodes)
    uses: dict[Link, list[str]] = {}
    for name, node in graph.items():
        own = [link for _, link in links_in(node.stated, name)]
        for link in own if node.way == "strengths" else dict.fromkeys(own):
            uses.setdefault(link, []).append(name)
    for link, names in uses.items():
        if len(names) > 1 and isinstance(links.get(link), float):
            yield Shared.of(link, follow(recipe, link).quantity.belief, tuple(dict.fromkeys(names)), len(names))


def is_chance(belief: Belief) -> bool:
    return bool(belief.proper and belief.quantile(1e-4) >= 0 and belief.quantile(1 - 1e-4) <= 1)


def _chance(recipe: Recipe, link: Link) -> float | str:
    """The mean, which is the chance for the next case when the rate itself is in doubt."""
    try:
        quantity = follow(recipe, link).quantity
    except InputError as error:
        return error.message
    if not is_chance(quantity.belief):
        return f"{quoted(quantity.label)} may lie outside 0% to 100%, so it is no chance. Link to another quantity."
    return float(np.clip(quantity.belief.mean or 0.0, 0, 1))


@lru_cache(maxsize=4)
def _compiled(stated: _Stated) -> Compiled:
    graph = checked_graph(stated.nodes)
    places = {name: place for place, name in enumerate(graph)}
    first_steps: dict[str, int] = {}

    def factors_of(name: str, links: LinkValues) -> dict[int, Factor]:
        *steps, last = _factors(graph, places, graph[name], links, first_steps[name])
        return {places[name]: last, **dict(enumerate(steps, first_steps[name]))}

    def tables_of(name: str, links: LinkValues) -> dict[int, Array]:
        return {place: table for place, (_, table) in factors_of(name, links).items()}

    factors: dict[int, Factor] = {}
    unstated = {}
    for place, node in enumerate(graph.values()):
        first_steps[node.name] = len(graph) + len(factors) - place
        factors |= factors_of(node.name, stated.links)
        if (blank := np.isnan(factors[place][1][..., 0]).ravel()).any():
            unstated[place] = blank
            _check_learnable(node, parents_of(graph, node), int(blank.argmax()), stated.table)
    ordered = [factors[place] for place in range(len(factors))]
    network = Network(tuple(above for above, _ in ordered), tuple(table for _, table in ordered))
    found = Compiled(digest(stated.nodes), graph, network, network, stated.links)
    if unstated and stated.table is not None:
        found = _with_learned(found, unstated, stated.table)
    return replace(found, whole=with_hidden_rates(found.network, stated.links, stated.shared, tables_of))


def _factors(
    graph: Graph, places: Mapping[str, int], node: NetworkNode, links: LinkValues, first_step: int
) -> list[Factor]:
    """Those of any hidden steps, and then its own."""
    parents = parents_of(graph, node)
    above = tuple(places[name] for name in node.parents)
    if node.way == "strengths":
        return list(_noisy_or(above, read_strengths(node, parents, links), node.off, first_step))
    return [(above, read_table(node, parents, links).reshape(*(len(each.states) for each in (*parents, node))))]


def _with_learned(found: Compiled, unstated: Mapping[int, np.ndarray], table: Table) -> Compiled:
    with blaming("table"):
        codes = {place: _codes(node, table) for place, node in enumerate(found.nodes) if table.has(node.name)}
    learned = learn(found.network, unstated, codes)
    used = int(np.logical_or.reduce([each >= 0 for each in codes.values()]).sum())
    skipped = table.rows - used
    return replace(
        found, network=learned.network, learned=learned, unstated=unstated, rows_used=used, rows_skipped=skipped
    )


def _noisy_or(parents: tuple[int, ...], strengths: Strengths, off: int, first_hidden: int) -> Iterator[Factor]:
    """The parents and table of any hidden steps, and then of the node itself. Each step is a sure cause of the next."""
    taken: dict[int, Array] = {}
    hidden = first_hidden
    for parent, cause in zip(parents, strengths.causes, strict=True):
        if len(taken) > 1 and np.prod([len(each) for each in (*taken.values(), cause)]) > _LARGEST_STEP:
            yield tuple(taken), Strengths(list(taken.values()), 0.0).table(off=1)
            taken = {hidden: np.array([1.0, 0.0])}
            hidden += 1
        taken[parent] = cause
    yield tuple(taken), Strengths(list(taken.values()), strengths.leak).table(off)


def _check_learnable(node: NetworkNode, parents: list[NetworkNode], row: int, table: Table | None) -> None:
    what = f"the chances of {quoted(node.name)}" if node.way == "learned" else subject(node, parents, row)
    missing = f"{capitalised(what)} are missing. Type them in"
    if table is None:
        raise NodeError(f"{missing}, or choose a table to learn them from.", node.name, row=row)
    for each in (node, *parents):
        if not table.has(each.name):
            hint = suggestion(each.name, table.names).replace("Choose from", "It has", 1)
            message = f"{missing}, as the table has no column {quoted(each.name)} to learn them from. {hint}"
            raise NodeError(message.strip(), node.name, row=row)


def _codes(node: NetworkNode, table: Table) -> np.ndarray:
    """Its state in each row, or -1."""
    column = table.column(node.name)
    codes, labels = _labels(column, node)
    states = [state_named(node, label) for label in labels]
    if None in states:
        row = int((codes == states.index(None)).argmax())
        raise InputError(
            f"Row {table.row_number(row)} has {quoted(column.cell(row))} for {quoted(column.name)}, which is not one "
            f"of its states. Correct it, or add that state. {suggestion(column.cell(row), node.states)}",
            column=column.name,
            row=row,
        )
    return np.array([*states, -1])[codes]


def _labels(column: Column, node: NetworkNode) -> Labels:
    """A word that would otherwise mark a missing cell, such as None, counts if it is one of the node's states."""
    codes, labels = column.labels()
    unseen = set(range(len(node.states))) - {state_named(node, label) for label in labels}
    if not unseen:
        return Labels(codes, labels)
    codes = codes.copy()
    places = {name.casefold(): len(labels) + state for state, name in enumerate(node.states) if state in unseen}
    gaps = np.flatnonzero(codes < 0)
    codes[gaps] = [places.get(column.cell(row).strip().casefold(), -1) for row in gaps.tolist()]
    return Labels(codes, (*labels, *node.states))
