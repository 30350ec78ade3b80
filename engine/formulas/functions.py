"""The operators, functions and constants of the language, with what each means on numpy values."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from engine.errors import InputError, suggestion
from engine.formulas.syntax import LOGIC, Call

CONSTANTS = {"pi": math.pi}
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


@dataclass(frozen=True)
class Function:
    """It works element by element."""

    compute: Callable[..., Any]
    parameters: tuple[str, ...] = ("x",)

    def usage(self, name: str) -> str:
        return f"{name}({', '.join(self.parameters)})"

    def takes(self, count: int) -> bool:
        return count == len(self.parameters)

    def over_rows(self, call: Call) -> bool:
        """Whether the call turns a column into one value."""
        return False

    def apply(self, *arguments: Any) -> Any:
        return self.compute(*arguments)


@dataclass(frozen=True)
class Aggregate(Function):
    """It works over the rows of one column, or across several values. `compute` takes an `axis`."""

    parameters: tuple[str, ...] = ("column or values",)
    fewest_rows: int = 1

    def takes(self, count: int) -> bool:
        return count > 0

    def over_rows(self, call: Call) -> bool:
        return len(call.arguments) == 1

    def apply(self, *arguments: Any) -> Any:
        if len(arguments) > 1:
            return self.compute(np.broadcast_arrays(*arguments), axis=0)
        return self.compute(arguments[0]) if np.size(arguments[0]) >= self.fewest_rows else math.nan


FUNCTIONS: Mapping[str, Function] = {
    "exp": Function(np.exp),
    "log": Function(np.log),
    "log10": Function(np.log10),
    "sqrt": Function(np.sqrt),
    "abs": Function(np.abs),
    "sin": Function(np.sin),
    "cos": Function(np.cos),
    "logit": Function(special.logit),
    "invlogit": Function(special.expit),
    "log_gamma": Function(special.gammaln),
    "normal_cdf": Function(special.ndtr),
    "gamma_cdf": Function(lambda x, shape: special.gammainc(shape, np.maximum(x, 0)), ("x", "shape")),
    "where": Function(np.where, ("condition", "if true", "if false")),
    "mean": Aggregate(np.mean),
    "sd": Aggregate(partial(np.std, ddof=1), fewest_rows=2),
    "sum": Aggregate(np.sum, fewest_rows=0),
    "min": Aggregate(np.min),
    "max": Aggregate(np.max),
}


def function_of(call: Call, functions: Mapping[str, Function] = FUNCTIONS) -> Function:
    """The function that is called, if there is one and it is given the right values."""
    if call.name in LOGIC and call.name not in functions:
        raise InputError(f'"{call.name}" works only in the formula of a column. Here, write {LOGIC[call.name]}.')
    if call.name not in functions:
        raise InputError(f'There is no function "{call.name}". {suggestion(call.name, functions)}')
    function = functions[call.name]
    if call.keywords or not function.takes(len(call.arguments)):
        raise InputError(f"{call.name} is given the wrong values. Write {function.usage(call.name)}.")
    return function
