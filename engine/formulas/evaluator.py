"""Works out a formula on numpy values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.formulas.functions import CONSTANTS, FUNCTIONS, OPERATORS, Function, function_of
from engine.formulas.syntax import Binary, Call, Expression, Name, NumberLiteral, Reference, Unary


def _as_array(value: Any) -> np.ndarray:
    result = np.asarray(value)
    return result.astype(float) if result.dtype.kind in "biu" else result


@dataclass(frozen=True)
class Evaluator:
    """`resolve` gives the value of a name or a text, or None. Then it is a constant, or `unknown` says what is wrong.

    `rows` says that values are columns, so that `mean(x)` has something to work over. They may instead be draws.
    A table's formulas also have dates and labels, so they bring their own `operators`, and `held` leaves those be.
    """

    resolve: Callable[[Reference], Any]
    unknown: Callable[[Reference], str]
    functions: Mapping[str, Function] = field(default_factory=lambda: FUNCTIONS)
    rows: bool = False
    operators: Mapping[str, Callable[..., Any]] = field(default_factory=lambda: OPERATORS)
    held: Callable[[Any], Any] = _as_array

    def evaluate(self, formula: Expression) -> np.ndarray:
        """Arithmetic that has no answer gives nan or inf, for the caller to judge. True is 1, and false is 0."""
        with np.errstate(all="ignore"):
            return self._value(formula)

    def _value(self, formula: Expression) -> np.ndarray:
        value: Any
        match formula:
            case NumberLiteral(number):
                value = number
            case Unary(_, operand):
                value = self.operators["*"](self.held(-1.0), self._value(operand))
            case Binary(operator, left, right):
                value = self.operators[operator](self._value(left), self._value(right))
            case Call():
                value = self._called(formula).apply(*map(self._value, formula.arguments))
            case _:
                value = self._resolved(formula)
        return self.held(value)

    def _called(self, call: Call) -> Function:
        function = function_of(call, self.functions)
        if function.over_rows(call) and not self.rows:
            raise InputError(f"{call.name} is given a single value. Give it 2 or more, as in {call.name}(a, b).")
        return function

    def _resolved(self, reference: Reference) -> Any:
        if (value := self.resolve(reference)) is not None:
            return value
        if isinstance(reference, Name) and reference.name in CONSTANTS:
            return CONSTANTS[reference.name]
        raise InputError(self.unknown(reference))
