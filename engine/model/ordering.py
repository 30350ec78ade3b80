"""The order in which a model's lines are built, and the circles among them that pass through `previous`."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

import numpy as np

from engine.formulas.syntax import Expression, Index, Member, Name, Statement, error_at, walk
from engine.model.correlation import Correlation
from engine.model.lags import same_row

Item = TypeVar("Item", bound=Hashable)
Parts = Callable[[Expression], Iterable[Expression]]


def names_of(parts: Iterable[Expression]) -> list[str]:
    return [part.name for part in parts if isinstance(part, Name | Index | Member)]


def circles(needs: Mapping[Item, Iterable[Item]]) -> list[list[Item]]:
    """The items in groups, each after those that it needs. Within one, all need each other, and keep their order."""
    items = list(needs)
    places = {item: place for place, item in enumerate(items)}
    edges = [(places[item], places[other]) for item in items for other in needs[item] if other in places]
    if all(needed <= needing for needing, needed in edges):
        return [[item] for item in items]
    from scipy.sparse import csgraph, csr_array  # slow to import, and few models need it

    graph = csr_array((np.ones(len(edges)), np.transpose(edges)), (len(items), len(items)))
    group_of = csgraph.connected_components(graph, connection="strong")[1].tolist()
    groups: dict[int, list[Item]] = {}
    for item, group in zip(items, group_of, strict=True):
        groups.setdefault(group, []).append(item)
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(groups, ()))
    for needing, needed in edges:
        if group_of[needing] != group_of[needed]:
            sorter.add(group_of[needing], group_of[needed])
    return [groups[group] for group in sorter.static_order()]


def in_order(makers: Mapping[str, Statement], correlations: Mapping[str, Correlation]) -> list[list[Statement]]:
    """Each line after those that it needs. The lines of a circle stand together, as one row works them out."""

    def needs(name: str, parts: Parts) -> list[str]:
        return [used for used in _needs(makers[name], correlations, parts) if used in makers]

    order = within_a_row({name: needs(name, same_row) for name in makers}, makers)
    return [[makers[name] for name in group] for group in circles({name: needs(name, walk) for name in order})]


def within_a_row(needs: Mapping[str, Iterable[str]], lines: Mapping[str, Statement]) -> list[str]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = [f'"{name}"' for name in reversed(error.args[1])]
        rest = "itself" if len(circle) == 2 else ", which depends on ".join(circle[1:12])
        remedy = "Break the circle: one of them must do without the rest, or use the row before, with previous(…)."
        raise error_at(lines[error.args[1][0]].line, f"{circle[0]} depends on {rest}. {remedy}") from None


def _needs(statement: Statement, correlations: Mapping[str, Correlation], parts: Parts) -> list[str]:
    """A correlation comes before the unknowns that it names, and each of those after the last."""
    name = statement.target.name
    if not (correlation := correlations.get(name)):
        return names_of(parts(statement.expression))
    if name == correlation.name:
        return names_of(parts(correlation.shape))
    return [*names_of(parts(statement.expression)), correlation.name, *correlation.before(name)]
