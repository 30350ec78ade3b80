"""Plans a junction tree by greedy variable elimination. It needs only the network's shape."""

import heapq
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

MOST_MEGABYTES = 500
MOST_CELLS = MOST_MEGABYTES * 10**6 // 16  # in one tree. Each is held twice at most, in 8 bytes.
MERGED_CELLS = 128  # cliques are joined up to this size, below which numpy's overhead is the whole cost
_WORTH_REPLANNING = 500_000
_MOST_NEIGHBOURS = 25  # more than this cannot fit, even with two states each

Scope = tuple[int, ...]
_Neighbours = dict[int, set[int]]
_Score = Callable[[int, _Neighbours, Sequence[int]], float]


class TooDenseError(Exception):
    """`nodes` would all have to be in one table."""

    def __init__(self, nodes: Sequence[int]) -> None:
        super().__init__()
        self.nodes = sorted(nodes)


class Clique(NamedTuple):
    """Its `own` nodes are summed out here. The `separator` goes on to the `parent`, which is -1 at a root."""

    own: Scope
    separator: Scope
    parent: int

    @property
    def nodes(self) -> Scope:
        return self.own + self.separator


class JunctionTreePlan(NamedTuple):
    """Children come before their parents, and the nodes of every clique are in the order of `rank`."""

    cliques: Sequence[Clique]
    rank: dict[int, int]
    home: dict[int, int]  # the clique that owns each node
    cells: int


@lru_cache(maxsize=256)
def plan(sizes: tuple[int, ...], scopes: tuple[Scope, ...], merged: int = MERGED_CELLS) -> JunctionTreePlan:
    """For tables over these scopes. It gives up as soon as they cannot fit."""
    plans: list[JunctionTreePlan] = []
    failure = TooDenseError(())
    for score in (_weighted_fill, _weight):
        try:
            plans.append(_joined(_eliminate(sizes, scopes, score), sizes, merged))
        except TooDenseError as error:
            failure = error
        if plans and plans[-1].cells < _WORTH_REPLANNING:
            break
    if not plans:
        raise failure
    return min(plans, key=lambda each: each.cells)


def _cells(nodes: Scope | set[int], sizes: Sequence[int]) -> int:
    return math.prod([sizes[node] for node in nodes])


def _weight(node: int, neighbours: _Neighbours, sizes: Sequence[int]) -> float:
    return sizes[node] * _cells(neighbours[node], sizes)


def _weighted_fill(node: int, neighbours: _Neighbours, sizes: Sequence[int]) -> float:
    """The edges that eliminating it would add, each weighed by the sizes of its ends (Kjærulff, 1990)."""
    around = neighbours[node]
    return sum(sizes[one] * sizes[other] for one in around for other in around - neighbours[one] if other > one)


def _eliminate(sizes: Sequence[int], scopes: Sequence[Scope], score: _Score) -> dict[int, set[int]]:
    """In the order of elimination, each node with the neighbours that it had by then."""
    neighbours: _Neighbours = {}
    for scope in scopes:
        for node in scope:
            neighbours.setdefault(node, set()).update(scope)
    for node, around in neighbours.items():
        around.remove(node)

    def entry(node: int) -> tuple[float, float, int]:
        if len(neighbours[node]) > _MOST_NEIGHBOURS:
            return math.inf, len(neighbours[node]), node
        return score(node, neighbours, sizes), _weight(node, neighbours, sizes), node

    latest = {node: entry(node) for node in neighbours}
    heap = sorted(latest.values())
    eliminated = {}
    while heap:
        node = (first := heapq.heappop(heap))[-1]
        if latest.get(node) is not first:
            continue
        del latest[node]
        if _weight(node, neighbours, sizes) > MOST_CELLS:
            raise TooDenseError([node, *neighbours[node]])
        eliminated[node] = around = neighbours.pop(node)
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {node, other}
        for other in around:
            latest[other] = entry(other)
            heapq.heappush(heap, latest[other])
    return eliminated


def _joined(eliminated: dict[int, set[int]], sizes: Sequence[int], merged: int) -> JunctionTreePlan:
    """Each node's bucket joins the next one's if that costs nothing, or leaves it small."""
    rank = {node: place for place, node in enumerate(eliminated)}
    own = {node: [node] for node in eliminated}
    cells = {node: sizes[node] * _cells(around, sizes) for node, around in eliminated.items()}
    for node, around in eliminated.items():
        if around:
            following = min(around, key=rank.__getitem__)
            together = cells[following] * _cells(tuple(own[node]), sizes)
            if together <= max(merged, cells[node]):
                own[following] += own.pop(node)
                cells[following] = together
    total = sum(cells[node] for node in own)
    if total > MOST_CELLS:
        largest = max(own, key=cells.__getitem__)
        raise TooDenseError([*own[largest], *eliminated[largest]])
    home = {node: place for place, nodes in enumerate(own.values()) for node in nodes}
    cliques = []
    for last, nodes in own.items():
        separator = tuple(sorted(eliminated[last], key=rank.__getitem__))
        parent = home[separator[0]] if separator else -1
        cliques.append(Clique(tuple(sorted(nodes, key=rank.__getitem__)), separator, parent))
    return JunctionTreePlan(cliques, rank, home, total)
