"""Refuses nodes and arrows that make no network."""

from collections import Counter
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from engine.analyses.network.graph import MOST_NODES, MOST_STATES, Graph, NetworkNode, NodeError, graph_of
from engine.errors import InputError, suggestion
from engine.wording.chances import quoted

_KEYS = ("states", "parents", "chances", "strengths", "leak", "at")
_LONGEST_CIRCLE = 12  # nodes that are named


def checked_graph(nodes: Mapping[str, Any]) -> Graph:
    if len(nodes) > MOST_NODES:
        raise InputError(f"There are {len(nodes):,} nodes, and the most is {MOST_NODES:,}. Remove some.", field="nodes")
    graph = graph_of(nodes)
    for node in graph.values():
        _check_keys(node)
        _check_states(node)
        _check_parents(node, graph)
    try:
        TopologicalSorter({name: node.parents for name, node in graph.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        way = " → ".join(map(quoted, circle[:_LONGEST_CIRCLE])) + (" …" if len(circle) > _LONGEST_CIRCLE else "")
        message = f"The arrows go round in a circle: {way}. Nothing can be its own cause, so remove one of them."
        raise NodeError(message, *circle) from None
    return graph


def _check_keys(node: NetworkNode) -> None:
    name = quoted(node.name)
    if not node.name.strip():
        raise NodeError("A node has no name. Give it one.", node.name)
    for key, value in node.stated.items():
        if key not in _KEYS:
            raise NodeError(f'{name} has a part "{key}", which a node does not. {suggestion(key, _KEYS)}', node.name)
        if key in ("states", "parents") and not isinstance(value, list | tuple):
            raise NodeError(f'The {key} of {name} must be a list. Write them like {key} = ["a", "b"].', node.name)
    if "strengths" in node.stated and "chances" in node.stated:
        raise NodeError(f"{name} has both chances and strengths. Remove one or the other.", node.name)


def _check_states(node: NetworkNode) -> None:
    name = quoted(node.name)
    if not 2 <= len(node.states) <= MOST_STATES:
        raise NodeError(f"{name} needs from 2 to {MOST_STATES} states. Name them, such as Yes and No.", node.name)
    if not all(map(str.strip, node.states)):
        raise NodeError(f"A state of {name} has no name. Give it one.", node.name)
    if twice := _repeated(node.states):
        raise NodeError(f"{name} has the state {quoted(twice)} twice. Rename one.", node.name)


def _check_parents(node: NetworkNode, graph: Graph) -> None:
    for parent in node.parents:
        if parent not in graph:
            hint = suggestion(parent, graph)
            raise NodeError(f"{quoted(node.name)} depends on {quoted(parent)}, which is no node. {hint}", node.name)
    if twice := _repeated(node.parents):
        raise NodeError(f"{quoted(node.name)} depends on {quoted(twice)} twice. Remove one.", node.name)


def _repeated(names: tuple[str, ...]) -> str:
    return Counter(names).most_common(1)[0][0] if len(set(names)) < len(names) else ""
