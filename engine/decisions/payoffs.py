"""An action's payoff: a formula over quantities, or a gain for each unit of one less a fixed cost."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.beliefs.arrays import Array
from engine.errors import InputError, suggestion
from engine.formulas.evaluator import Evaluator
from engine.formulas.everyday import spelled_out
from engine.formulas.parser import parse_expression
from engine.formulas.syntax import (
    Binary,
    Expression,
    Name,
    NumberLiteral,
    Reference,
    TextLiteral,
    Unary,
    children,
    substituted,
    walk,
)

Values = Mapping[str, Array]

_LONGEST = 2000  # characters


@dataclass(frozen=True)
class Payoff:
    """`names` are the quantities that the formula uses."""

    action: str
    formula: Expression
    names: tuple[str, ...]

    def at(self, values: Values) -> Array:
        return evaluate(self.formula, values)

    def given(self, values: Mapping[str, float]) -> "Payoff":
        """With these names at fixed values."""
        names = tuple(name for name in self.names if name not in values)
        return Payoff(self.action, substituted(self.formula, values), names)

    def varies(self, part: Expression) -> bool:
        return any(isinstance(inner, Name) and inner.name in self.names for inner in walk(part))

    @property
    def linear(self) -> bool:
        """Whether its mean is its value at the means."""
        return self._linear(self.formula)

    def _linear(self, part: Expression) -> bool:
        match part:
            case Name():
                return True
            case Unary() | Binary("+" | "-"):
                return all(map(self._linear, children(part)))
            case Binary("*" | "/", left, right) if not self.varies(right):
                return self._linear(left)
            case Binary("*", left, right) if not self.varies(left):
                return self._linear(right)
        return not self.varies(part)

    def error(self, complaint: str) -> InputError:
        return payoff_error(self.action, complaint)


def payoff_error(action: str, complaint: str) -> InputError:
    return InputError(f'The payoff of "{action}" {complaint}', field=f"actions.{action}")


def read_formula(action: str, text: str, known: Collection[str]) -> Payoff:
    """A label in brackets is taken as written, so `rate[New page]` needs no quotes. Nor does a name with spaces."""
    if len(text) > _LONGEST:
        raise payoff_error(action, f"is longer than {_LONGEST:,} characters. Shorten it.")
    with suppress(InputError):
        return _checked(action, parse_expression(text, labelled=True), known)
    try:
        formula = parse_expression(spelled_out(text, known), labelled=True)
    except InputError as error:
        raise payoff_error(action, f"cannot be read. {error.message}") from None
    return _checked(action, formula, known)


def simple_payoff(action: str, gain: float, per: str, cost: float, known: Collection[str]) -> Payoff:
    gained: Expression = Binary("*", NumberLiteral(gain), Name(per)) if gain else NumberLiteral(0.0)
    return _checked(action, Binary("-", gained, NumberLiteral(cost)), known)


def evaluate(formula: Expression, values: Values) -> Array:
    """A number where the formula names nothing, and otherwise in the shape of `values`."""

    def resolve(reference: Reference) -> Array | None:
        return values.get(reference.name) if isinstance(reference, Name) else None

    return Evaluator(resolve, partial(_unknown, values)).evaluate(formula)


def _checked(action: str, formula: Expression, known: Collection[str]) -> Payoff:
    try:
        evaluate(formula, dict.fromkeys(known, np.zeros(())))
    except InputError as error:
        raise payoff_error(action, f"cannot be worked out. {error.message}") from None
    names = (part.name for part in walk(formula) if isinstance(part, Name) and part.name in known)
    return Payoff(action, formula, tuple(dict.fromkeys(names)))


def _unknown(known: Collection[str], reference: Reference) -> str:
    match reference:
        case Name(name):
            hint = suggestion(name, known) or "Use numbers only."
            return f'It names "{name}", which is not a quantity of this analysis. {hint}'
        case TextLiteral(text):
            return f'It holds the text "{text}". Remove the quotes, or put a name in `backticks`.'
    return "It has a label in brackets that cannot be read. Put the whole name in `backticks`."
