"""The operators and functions of `engine.formulas.functions` as graphs, for values that hold unknowns."""

from collections.abc import Callable
from functools import partial, reduce
from math import log
from operator import add, mul, sub, truediv

import numpy as np

from engine.model import functions
from engine.model.graph import ONE, Node, constant, gather, total
from engine.model.squares import sum_of_squares
from engine.model.totals import RowTerm, summed


def _mean(*values: Node) -> Node:
    return reduce(add, values) / len(values)


def _sd(*values: Node) -> Node:
    mean = _mean(*values)
    squares: Node = reduce(add, (functions.square(value - mean) for value in values))
    return functions.sqrt(squares / (len(values) - 1))


def _normal_cdf(x: Node) -> Node:
    chance = functions.exp(functions.log_normal_cdf(x))
    chance.range = chance.range if chance.constant else (0.0, 1.0)
    return chance


def _column_mean(column: Node, rows: int) -> Node:
    """Shortened as a likelihood's sum is, so that the mean of a linear formula costs nothing for each row."""
    return summed([RowTerm(column, rows)], tiled=False).node / rows


def _column_sd(column: Node, rows: int) -> Node:
    deviations = column - _column_mean(column, rows)
    squares = sum_of_squares(np.zeros(rows), deviations, ONE)
    if squares is None:
        squares = total(functions.square(deviations), rows)
    return functions.sqrt(squares / (rows - 1))


def _extreme(choose: Callable[[Node, Node], Node], *values: Node) -> Node:
    """A comparison would pass over a known value that is not a number, such as the log of a negative cell."""
    faults = [constant(np.where(np.isnan(value.data), np.nan, 0)) for value in values if value.constant]
    return sum(faults, reduce(choose, values))


def _column_extreme(choose: Callable[[Node, Node], Node], column: Node, rows: int) -> Node:
    """A knockout between the halves of the column, which share the middle row of an odd number."""
    while column.size > 1:
        half = np.arange((column.size + 1) // 2)
        column = choose(gather(column, half), gather(column, half + column.size // 2))
    return column


OPERATORS: dict[str, Callable[[Node, Node], Node]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
    "^": functions.power,
    "<": functions.less,
    "<=": functions.less_equal,
    ">": lambda a, b: functions.less(b, a),
    ">=": lambda a, b: functions.less_equal(b, a),
    "==": functions.equal,
    "!=": lambda a, b: 1 - functions.equal(a, b),
}
ELEMENTWISE: dict[str, Callable[..., Node]] = {
    "exp": functions.exp,
    "log": functions.log,
    "log10": lambda x: functions.log(x) / log(10),
    "sqrt": functions.sqrt,
    "abs": functions.absolute,
    "sin": functions.sin,
    "cos": functions.cos,
    "logit": functions.logit,
    "invlogit": functions.invlogit,
    "log_gamma": functions.log_gamma,
    "normal_cdf": _normal_cdf,
    "gamma_cdf": lambda x, shape: functions.exp(functions.log_gamma_cdf(x, shape)),
    "where": functions.where,
    "mean": _mean,
    "sd": _sd,
    "sum": lambda *values: reduce(add, values),
    "min": partial(_extreme, functions.smaller),
    "max": partial(_extreme, functions.larger),
}
OVER_ROWS: dict[str, Callable[[Node, int], Node]] = {
    "mean": _column_mean,
    "sd": _column_sd,
    "sum": total,
    "min": partial(_column_extreme, functions.smaller),
    "max": partial(_column_extreme, functions.larger),
}
