"""The nodes and arrows of a recipe, read without refusing anything, so that a wrong network can still be drawn."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from engine.contract.identity import by_identity
from engine.errors import InputError
from engine.figures.rect import Point
from engine.tables.labels import meaning

MOST_NODES = 2000
MOST_STATES = 200
MOST_CHANCES = 100_000  # in one node's table
_FARTHEST = 1e6
_NOTHING_THERE = {"no", "none", "absent", "off", "negative"}
_NOTHING_AMISS = _NOTHING_THERE | {"normal", "ok", "okay", "fine", "good", "healthy", "working", "intact"}

Way = Literal["table", "strengths", "learned"]


class NodeError(InputError):
    """A fault at some nodes. `row` is a row of the first one's chances."""

    def __init__(self, message: str, *nodes: str, field: str = "nodes", row: int | None = None) -> None:
        super().__init__(message, field=field, row=row)
        self.nodes = nodes


class NetworkNode(NamedTuple):
    """`absent` is the state whose name says that nothing is happening, such as No or Normal, if there is one."""

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    absent: int | None
    stated: Mapping[str, Any]

    @property
    def way(self) -> Way:
        return "strengths" if "strengths" in self.stated else "table" if "chances" in self.stated else "learned"

    @property
    def off(self) -> int:
        """The state in which it causes nothing."""
        return len(self.states) - 1 if self.absent is None else self.absent

    @property
    def on(self) -> list[int]:
        return [state for state in range(len(self.states)) if state != self.off]

    @property
    def at(self) -> Point | None:
        match self.stated.get("at"):
            case [int() | float() as x, int() | float() as y] if abs(x) < _FARTHEST and abs(y) < _FARTHEST:
                return x, y
        return None

    def label(self, state: int) -> str:
        """A plain yes goes without saying."""
        plain = self.absent is not None and meaning(self.states[state]) in ("yes", "present")
        return self.name if plain else f"{self.name}: {self.states[state]}"


Graph = Mapping[str, NetworkNode]


def text_of(value: Any) -> str:
    """A state may be written as a number or a truth value."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text_of, value)) if isinstance(value, list | tuple) else ()


@lru_cache(maxsize=1024)
def _absent(states: tuple[str, ...]) -> int | None:
    meanings = enumerate(map(meaning, states))
    return next((at for at, each in meanings if each in _NOTHING_AMISS or each.startswith(("no ", "not "))), None)


def node_of(name: str, stated: Any) -> NetworkNode:
    stated = stated if isinstance(stated, Mapping) else {}
    states = _texts(stated.get("states"))[: MOST_STATES + 1]
    return NetworkNode(name, states, _texts(stated.get("parents")), _absent(states), stated)


@by_identity
def graph_of(nodes: Mapping[str, Any]) -> Graph:
    return {name: node_of(name, stated) for name, stated in nodes.items()}


def parents_of(graph: Graph, node: NetworkNode) -> list[NetworkNode]:
    """Those that exist, each once."""
    return [graph[name] for name in dict.fromkeys(node.parents) if name in graph]


def row_count(parents: Iterable[NetworkNode]) -> int:
    return math.prod(len(parent.states) for parent in parents)


def states_in_row(parents: list[NetworkNode], row: int) -> list[int]:
    """The last parent changes fastest."""
    states = []
    for parent in reversed(parents):
        row, state = divmod(row, len(parent.states))
        states.append(state)
    return states[::-1]


def first_causes(graph: Graph) -> list[str]:
    """The nodes that have effects, and no cause of their own."""
    causing = {parent for node in graph.values() for parent in node.parents}
    return [name for name, node in graph.items() if name in causing and not node.parents]


def last_effects(graph: Graph) -> list[str]:
    causing = {parent for node in graph.values() for parent in node.parents}
    return [name for name in graph if name not in causing]


def state_named(node: NetworkNode, text: str) -> int | None:
    """Failing the very same text, any spelling that means just one of its states."""
    if text in node.states:
        return node.states.index(text)
    alike = [state for state, name in enumerate(node.states) if meaning(name) == meaning(text)]
    return alike[0] if len(alike) == 1 else None
