"""A linked rate that gives several chances is one unknown behind them all, so it becomes a hidden cause of each.

If two pumps fail at the same doubtful rate, one failing makes the other likelier to. The hidden node's states are the
points of a Gauss rule. The chance of any event is a polynomial in the rate, so enough points give it exactly.
"""

import math
from collections.abc import Callable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.analyses.network.chances import LinkValues
from engine.analyses.network.graph import MOST_CHANCES, NodeError
from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.contract.links import Link
from engine.exact.networks.network import Network
from engine.exact.quadrature.rules import gauss_rule

_MOST_POINTS = 8  # exact for up to 15 chances
_MOST_VERSIONS = 256  # of one node's table

TablesOf = Callable[[str, LinkValues], Mapping[int, Array]]  # by place, with NaN in a row that is learned


class Shared(NamedTuple):
    """A link, the nodes that use it, and values that stand for its belief."""

    link: Link
    nodes: tuple[str, ...]
    points: tuple[float, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, link: Link, belief: Belief, nodes: tuple[str, ...], uses: int) -> "Shared":
        points, weights = gauss_rule(*belief.nodes, min(uses // 2 + 1, _MOST_POINTS))
        return cls(link, nodes, tuple(points.clip(0, 1).tolist()), tuple((weights / weights.sum()).tolist()))


def with_hidden_rates(network: Network, links: LinkValues, shared: tuple[Shared, ...], tables_of: TablesOf) -> Network:
    """A link stays at its mean if a row could not take all its values, or a table would grow too large."""
    kept: list[Shared] = []
    for each in shared:
        if len(each.points) > 1 and all(_fits(name, [*kept, each], links, tables_of) for name in each.nodes):
            kept.append(each)
    parents = [*network.parents, *(() for _ in kept)]
    tables = [*network.tables, *(np.array(each.weights) for each in kept)]
    for name in dict.fromkeys(name for each in kept for name in each.nodes):
        behind = {len(network.tables) + at: each for at, each in enumerate(kept) if name in each.nodes}
        versions = _versions(name, list(behind.values()), links, tables_of)
        for place in versions[0]:
            stacked = np.array([version[place] for version in versions])
            filled = np.where(np.isnan(stacked), network.tables[place], stacked)
            tables[place] = filled.reshape(*(len(each.points) for each in behind.values()), *filled.shape[1:])
            parents[place] = (*behind, *parents[place])
    return Network(tuple(parents), tuple(tables)) if kept else network


def _versions(name: str, behind: list[Shared], links: LinkValues, tables_of: TablesOf) -> list[Mapping[int, Array]]:
    combinations = product(*([(each.link, point) for point in each.points] for each in behind))
    return [tables_of(name, {**links, **dict(values)}) for values in combinations]


def _fits(name: str, shared: list[Shared], links: LinkValues, tables_of: TablesOf) -> bool:
    behind = [each for each in shared if name in each.nodes]
    count = math.prod(len(each.points) for each in behind)
    if count > _MOST_VERSIONS or any(count * table.size > MOST_CHANCES for table in tables_of(name, links).values()):
        return False
    try:
        _versions(name, behind, links, tables_of)
    except NodeError:
        return False
    return True
