"""Solves definitions that use their own values from earlier rows."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.model.affine import dependents, lines_in
from engine.model.arithmetic import FORMULAS, Array
from engine.model.functions import where
from engine.model.graph import ZERO, Node, constant, gather, rebuild, spread, variable
from engine.model.rowwise import take
from engine.model.sequences import Lagged, Recurrence, carry

MAX_ROWS = 20_000


def solve(results: Sequence[Node], links: Sequence[Lagged], ahead: Array) -> list[Node]:
    """Each result in all the rows, where link j stands for result j in its earlier row.

    The rows `ahead` of all the observations are solved apart, so that the chains and the forecasts each pay for one.
    """
    if len(ahead) > MAX_ROWS:
        raise InputError(f"A line that uses its own previous value can run over {MAX_ROWS:,} rows. Use fewer.")
    if any(step.op not in FORMULAS for step in dependents(results, {link.node for link in links})):
        raise InputError("A line that uses its own previous value must work row by row. Take it out of sum or mean.")
    solved = [ZERO] * len(results)
    for stretch in (~ahead, ahead):
        if stretch.any():
            own, places = _solve_stretch(results, links, stretch, solved), np.maximum(np.cumsum(stretch) - 1, 0)
            solved = [where(constant(stretch), gather(new, places), old) for new, old in zip(own, solved, strict=True)]
    return solved


def _solve_stretch(
    results: Sequence[Node], links: Sequence[Lagged], stretch: Array, before: Sequence[Node]
) -> list[Node]:
    rows, places = np.flatnonzero(stretch), np.cumsum(stretch) - 1
    own, replaced = [], {}
    for link, known in zip(links, before, strict=True):
        earlier = link.earlier[rows]
        inside = stretch[earlier] & (earlier != rows)
        own.append(Lagged(variable(len(rows)), np.where(inside, places[earlier], places[rows])))
        replaced[link.node] = where(constant(inside), own[-1].node, take([known], earlier)[0])
    results = take(results, rows, replaced)
    if len(own) == 1 and (line := lines_in(results, own[0].node).get(results[0])):
        return [carry(line.intercept, line.slope, own[0].earlier)]
    return _looped(results, own)


def _looped(results: Sequence[Node], links: Sequence[Lagged]) -> list[Node]:
    """Whatever needs no earlier row is worked out beforehand, for all the rows at once."""
    lagged = {link.node: variable(1) for link in links}
    steps = dependents(results, lagged)
    if not steps and lagged.keys().isdisjoint(results):
        return [spread(result, len(links[0].earlier)) for result in results]
    inside = {*lagged, *steps}
    used = dict.fromkeys([*results, *(operand for step in steps for operand in step.operands)])
    inputs = {node: variable(1) for node in used if node not in inside and not (node.constant and node.size == 1)}
    body = rebuild(results, lagged | inputs)
    own = tuple(Lagged(lagged[link.node], link.earlier) for link in links)
    return Recurrence(tuple(inputs.values()), own, tuple(body)).solved(list(inputs))
