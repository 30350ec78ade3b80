"""What the density says of one stepped unknown when everything else is held still."""

from collections.abc import Sequence
from math import inf

import numpy as np

from engine.model.affine import dependents
from engine.model.algebra import simplified
from engine.model.arithmetic import COMPARING, FORMULAS, Array
from engine.model.graph import ZERO, Node, constant, gather, ordered, rebuild, running_sum, scatter, total, variables
from engine.model.opcodes import Op
from engine.model.totals import RowTerm

_FEW_WEIGHTS = 5000  # beyond this, and beyond a few for each row, a walk costs less


def involving(terms: Sequence[RowTerm], coordinate: Node) -> list[RowTerm]:
    return [term for term in terms if coordinate in variables(term.node)]


def joint(terms: Sequence[RowTerm]) -> Node:
    return sum((total(node, rows) for node, rows in terms), ZERO)


def per_member(terms: Sequence[RowTerm], coordinate: Node) -> Node | None:
    """Each member's own share of the terms, or None if some row involves two members."""
    if coordinate.size == 1:
        return joint(terms)
    owners: dict[Node, Array] = {coordinate: np.arange(coordinate.size)}
    for node in ordered([term.node for term in terms], owners):
        owned = [owners[operand] for operand in node.operands if operand in owners]
        if not owned:
            continue
        if node.op is Op.GATHER:
            owners[node] = owned[0][node.data]
        elif node.op in FORMULAS and all((owner == owned[0]).all() for owner in owned):
            owners[node] = np.broadcast_to(owned[0], node.size)
        else:
            return None
    shares = (scatter(node, np.broadcast_to(owners[node], rows), coordinate.size) for node, rows in terms)
    return sum(shares, ZERO)


def every_value(terms: Sequence[RowTerm], coordinate: Node) -> Node | None:
    """The log weight of each value in a whole number's range at once, where that takes one pass over the rows."""
    low, high = coordinate.range
    longest = max((term.node.size for term in terms), default=0)
    if coordinate.size > 1 or not high - low < max(_FEW_WEIGHTS, 4 * longest):
        return None
    values = np.arange(low, high + 1)
    weights = ZERO
    for node, rows in terms:
        if node.size == 1 and _elementwise_in(node, coordinate):
            weights += rows * rebuild([node], {coordinate: constant(values)})[0]
        elif changing := _change_point(node, coordinate, values):
            weights += changing
        else:
            return None
    return simplified([weights])[0]


def _elementwise_in(node: Node, coordinate: Node) -> bool:
    return all(step.op in FORMULAS for step in dependents([node], {coordinate}))


def _change_point(node: Node, coordinate: Node, values: Array) -> Node | None:
    """Where a row sees the unknown only through which side of it the row lies, running sums give every total."""
    tests = [step for step in dependents([node], {coordinate}) if step.op in COMPARING and step.size > 1]
    flips = [_flips(test, coordinate, values) for test in tests]
    if not tests or not _elementwise_in(node, coordinate):
        return None
    if any(flip is None or not np.array_equal(flip[0], flips[0][0]) for flip in flips if flips[0]) or not flips[0]:
        return None
    states = {test: flip[1] for test, flip in zip(tests, flips, strict=True) if flip}
    early = rebuild([node], {test: constant(state) for test, state in states.items()})[0]
    late = rebuild([node], {test: constant(1 - state) for test, state in states.items()})[0]
    if coordinate in variables(early, late):
        return None
    places = flips[0][0]
    count = len(values)
    flipped = gather(running_sum(scatter(late, places, count + 1)), np.arange(count))
    waiting = gather(running_sum(scatter(early, count - places, count + 1)), np.arange(count)[::-1])
    return flipped + waiting


def _flips(test: Node, coordinate: Node, values: Array) -> tuple[Array, float] | None:
    """For a comparison of a column with the unknown: at which of its values each row's answer flips, and from what."""
    left, right = test.operands
    column, side = (left, right) if left.constant else (right, left)
    if test.op is Op.EQUAL or not column.constant or side.size > 1 or variables(side) != {coordinate}:
        return None
    thresholds = rebuild([side], {coordinate: constant(values)})[0].data
    if thresholds.size != values.size or not (np.diff(thresholds, prepend=-inf) > 0).all():
        return None
    inclusive = (test.op is Op.LESS_EQUAL) == (column is left)
    return np.searchsorted(thresholds, column.data, "left" if inclusive else "right"), float(column is not left)
