"""Changes a node's causes, its states or the way that its chances are given, and keeps what was typed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from engine.analyses.network.chances import BLANK, UNTOUCHED, Rows, check_size, is_blank, read_row, read_strengths
from engine.analyses.network.compiling import Compiled
from engine.analyses.network.evidence import pieces_of, with_pieces
from engine.analyses.network.graph import (
    MOST_CHANCES,
    MOST_STATES,
    NetworkNode,
    Way,
    graph_of,
    node_of,
    parents_of,
    row_count,
    state_named,
)
from engine.analyses.network.rows import shaped_rows, spelt_out, stored_rows, tidy, with_nodes
from engine.analyses.network.sheets import shaped_strengths, stored_strengths
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.formulas.keys import Key
from engine.inputs.actions import with_quantities_renamed
from engine.wording.chances import quoted

_FIRST_STRENGTH = 0.5


def _row_of(parents: Sequence[NetworkNode], states: Mapping[str, int]) -> int:
    """A parent that is not named is off."""
    row = 0
    for parent in parents:
        row = row * len(parent.states) + states.get(parent.name, parent.off)
    return row


def _rows_under(
    node: NetworkNode, old: list[NetworkNode], new: list[NetworkNode], sources: Mapping[str, Sequence[int]] = {}
) -> Rows:
    """Each new row is a copy of the nearest old one. `sources` has the old state behind each new state of a parent."""
    check_size(node, new)
    rows = shaped_rows(node, old) or [[BLANK] * len(node.states)]
    names = [parent.name for parent in new]
    combinations = product(*(sources.get(parent.name, range(len(parent.states))) for parent in new))
    places = (_row_of(old, dict(zip(names, states, strict=True))) for states in combinations)
    return [list(rows[min(max(place, 0), len(rows) - 1)]) for place in places]


def with_parents(recipe: Recipe, name: str, names: Sequence[str]) -> Recipe:
    """A new cause changes nothing in a table until its rows are edited. One that goes is taken to be off."""
    graph = graph_of(recipe.nodes)
    node = graph[name]
    kept = [each for each in node.parents if each in names]
    new = [graph[each] for each in dict.fromkeys([*kept, *names]) if each in graph]
    parts: dict[str, Any] = {"parents": [parent.name for parent in new] or None}
    if node.way == "table":
        parts["chances"] = stored_rows(_rows_under(node, parents_of(graph, node), new))
    if node.way == "strengths":
        parts["strengths"] = {
            parent.name: stored_strengths(shaped_strengths(node, parent)) if parent.name in kept else _FIRST_STRENGTH
            for parent in new
        }
    return with_nodes(recipe, {name: parts})


def written_states(states: Sequence[str]) -> str:
    return ("; " if any("," in state for state in states) else ", ").join(states)


def _typed_states(text: str) -> list[str]:
    states = [state for part in text.split(";" if ";" in text else ",") if (state := " ".join(part.split()))]
    if not 2 <= len(states) <= MOST_STATES:
        raise InputError(f"Name from 2 to {MOST_STATES} states with commas between them, such as Low, Normal, High.")
    if len(set(states)) < len(states):
        raise InputError(f"{quoted(max(states, key=states.count))} is there twice. Give each state its own name.")
    return states


def _origins(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """The old state that each new one is. Names that have gone pass their places, in order, to names that are new."""
    gone = iter([place for place, state in enumerate(old) if state not in new])
    return [old.index(state) if state in old else next(gone, None) for state in new]


def with_states(recipe: Recipe, name: str, text: str) -> Recipe:
    """A new state starts at 0%, and its effects start as those of the last state that stays."""
    states = _typed_states(text)
    if len(states) != 2 and graph_of(recipe.nodes)[name].way == "strengths":
        recipe = with_way(recipe, name, "table")
    graph = graph_of(recipe.nodes)
    old = graph[name]
    new = node_of(name, {**old.stated, "states": states})
    origins = _origins(old.states, states)
    last = max((origin for origin in origins if origin is not None), default=0)
    sources = [last if origin is None else origin for origin in origins]
    changed: dict[str, dict[str, Any]] = {name: {"states": states}}
    if old.way == "table":
        check_size(new, parents := parents_of(graph, old))
        changed[name]["chances"] = stored_rows([_restated(row, origins) for row in shaped_rows(old, parents)])
    for child in graph.values():
        if name in child.parents and child is not old:
            changed[child.name] = _following(child, parents_of(graph, child), old, new, sources)
    names = {origin: state for origin, state in zip(origins, states, strict=True) if origin is not None}
    pieces = [piece for piece in pieces_of(recipe) if piece.node != name]
    for piece in pieces_of(recipe):
        if piece.node == name and (origin := state_named(old, piece.state)) in names:
            pieces.append(piece._replace(state=names[origin]))
    events = {str(Key.of(name, old.states[origin])): str(Key.of(name, state)) for origin, state in names.items()}
    recipe = replace(with_nodes(recipe, changed), actions=with_quantities_renamed(recipe.actions, events))
    return with_pieces(recipe, pieces)


def _restated(row: list[Any], origins: Sequence[int | None]) -> list[Any]:
    """Where states come or go, the last takes whatever is left. In a row not yet typed, all but the first share it."""
    if all(map(is_blank, row)):
        return [BLANK] * len(origins)
    if row == UNTOUCHED and origins[0] == 0:
        return [row[0], *[BLANK] * (len(origins) - 1)]
    same = len(row) == len(origins) and None not in origins
    row = row if same else spelt_out(row)
    cells = [0.0 if origin is None else row[origin] for origin in origins]
    return cells if same or any(map(is_blank, cells)) else [*cells[:-1], BLANK]


def _following(
    child: NetworkNode, parents: list[NetworkNode], old: NetworkNode, new: NetworkNode, sources: Sequence[int]
) -> dict[str, Any]:
    if child.way == "table":
        changed = [new if parent is old else parent for parent in parents]
        return {"chances": stored_rows(_rows_under(child, parents, changed, {new.name: sources}))}
    if not isinstance(strengths := child.stated.get("strengths"), Mapping):
        return {}
    before = dict(zip(old.on, shaped_strengths(child, old), strict=True))
    spare = next(iter(before.values()), _FIRST_STRENGTH)
    cells = [before.get(sources[state], spare) for state in new.on]
    return {"strengths": {**strengths, new.name: stored_strengths(cells)}}


def with_way(recipe: Recipe, name: str, way: Way, known: Compiled | None = None) -> Recipe:
    """The chances carry over as far as the new way can hold them. `known` has what was learned, and what links say."""
    graph = graph_of(recipe.nodes)
    node = graph[name]
    parents = parents_of(graph, node)
    if way == node.way:
        return recipe
    parts: dict[str, Any] = {"chances": None, "strengths": None, "leak": None}
    if way == "strengths" and len(node.states) != 2:
        raise InputError("Strengths are for a node with two states, such as Yes and No. Give it two, or keep a table.")
    if way == "strengths":
        tabled = 0 < row_count(parents) * 2 <= MOST_CHANCES
        parts |= _as_strengths(node, parents, _numbers(node, parents, known)[:, node.on[0]] if tabled else np.zeros(1))
    if way == "table":
        parts["chances"] = stored_rows([[*map(tidy, row[:-1]), BLANK] for row in _numbers(node, parents, known)])
    return with_nodes(recipe, {name: parts})


def _numbers(node: NetworkNode, parents: list[NetworkNode], known: Compiled | None) -> np.ndarray:
    """Its table, with even chances wherever they cannot be had."""
    rows = shaped_rows(node, parents)
    links = known.links if known else {}
    table = np.full((len(rows), len(node.states)), 1 / max(len(node.states), 1))
    if node.way == "strengths":
        with suppress(InputError):
            return read_strengths(node, parents, links).table(node.off).reshape(table.shape)
    for place, row in enumerate(rows):
        if known and (learned := known.learned_row(node, place)):
            table[place] = learned[0]
        elif not all(map(is_blank, row)):
            with suppress(InputError):
                table[place] = read_row(row, len(row), links)
    return table


def _as_strengths(node: NetworkNode, parents: list[NetworkNode], happens: np.ndarray) -> dict[str, Any]:
    """From the rows with one cause on, and that with none. A table that says nothing yet gives fresh strengths."""
    if parents and not np.ptp(happens):
        return {"strengths": dict.fromkeys(node.parents, _FIRST_STRENGTH), "leak": tidy(happens[0])}
    leak = happens[_row_of(parents, {})]
    alone = (1 - (1 - happens) / max(1 - leak, 1e-12)).clip(0, 1).round(6).tolist()
    strengths = {
        parent.name: stored_strengths([alone[_row_of(parents, {parent.name: state})] for state in parent.on])
        for parent in parents
    }
    return {"strengths": strengths, "leak": tidy(leak)}
