"""An action's payoff: a formula over quantities, or a gain for each unit of one less a fixed cost."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.errors import InputError, suggestion
from engine.formulas.parser import parse_expression
from engine.formulas.syntax import Binary, Call, Expression, Name, Number, Text, Unary, children, walk

Values = Mapping[str, Array]

_OPERATORS: dict[str, Callable[..., Any]] = {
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
# Each function with the fewest and the most values that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int, float]] = {
    "exp": (np.exp, 1, 1),
    "log": (np.log, 1, 1),
    "log10": (np.log10, 1, 1),
    "sqrt": (np.sqrt, 1, 1),
    "abs": (np.abs, 1, 1),
    "logit": (special.logit, 1, 1),
    "invlogit": (special.expit, 1, 1),
    "where": (np.where, 3, 3),
    "min": (lambda *values: reduce(np.minimum, values), 2, math.inf),
    "max": (lambda *values: reduce(np.maximum, values), 2, math.inf),
}
_LABELLED = re.compile(r"""`(?:[^`]|``)*`|\b(\w+)\[\s*(?:["“]([^"”]*)["”]|([^][]*?))\s*\]""")
_LONGEST = 2000  # characters


@dataclass(frozen=True)
class Payoff:
    action: str
    formula: Expression

    @property
    def names(self) -> list[str]:
        return names_in(self.formula)

    def at(self, values: Values) -> Array:
        return evaluate(self.formula, values)

    @property
    def linear(self) -> bool:
        """Whether its mean is its value at the means."""
        return _linear(self.formula)

    def error(self, complaint: str) -> InputError:
        return payoff_error(self.action, complaint)


def payoff_error(action: str, complaint: str) -> InputError:
    return InputError(f'The payoff of "{action}" {complaint}', field=f"actions.{action}")


def read_formula(action: str, text: str, known: Collection[str]) -> Payoff:
    """A label in brackets is taken as written, so `rate[New page]` needs no quotes."""
    if len(text) > _LONGEST:
        raise payoff_error(action, f"is longer than {_LONGEST:,} characters. Shorten it.")
    try:
        formula = parse_expression(_LABELLED.sub(_as_one_name, text))
    except InputError as error:
        spaced = next((name for name in known if " " in name and "[" not in name and name in text), None)
        hint = f" A name with spaces goes in backticks: `{spaced}`." if spaced and f"`{spaced}`" not in text else ""
        raise payoff_error(action, f"cannot be read. {error.message}{hint}") from None
    return _checked(Payoff(action, formula), known)


def simple_payoff(action: str, gain: float, per: str, cost: float, known: Collection[str]) -> Payoff:
    gained: Expression = Binary("*", Number(gain), Name(per)) if gain else Number(0.0)
    return _checked(Payoff(action, Binary("-", gained, Number(cost))), known)


def _as_one_name(found: re.Match[str]) -> str:
    if found[1] is None:
        return found[0]
    return "`" + f"{found[1]}[{found[2] or found[3] or ''}]".replace("`", "``") + "`"


def _checked(payoff: Payoff, known: Collection[str]) -> Payoff:
    for part in walk(payoff.formula):
        match part:
            case Name(name) if name not in known:
                hint = suggestion(name, known) or "Use numbers only."
                raise payoff.error(f'names "{name}", which is not a quantity of this analysis. {hint}')
            case Call(name) if name not in _FUNCTIONS:
                raise payoff.error(f'uses "{name}", which is not a function. {suggestion(name, _FUNCTIONS)}')
            case Call(name, arguments, keywords):
                _, fewest, most = _FUNCTIONS[name]
                if keywords or not fewest <= len(arguments) <= most:
                    wanted = f"{fewest}{' or more' * (most > fewest)}"
                    raise payoff.error(f"gives {name}(…) the wrong values. Give it {wanted}, without names.")
            case Text(text):
                raise payoff.error(f'holds the text "{text}". Remove the quotes, or put a name in `backticks`.')
            case Name() | Number() | Unary() | Binary():
                pass
            case _:
                raise payoff.error("has a label in brackets that cannot be read. Put the whole name in `backticks`.")
    return payoff


def names_in(formula: Expression) -> list[str]:
    return list(dict.fromkeys(part.name for part in walk(formula) if isinstance(part, Name)))


@np.errstate(all="ignore")
def evaluate(formula: Expression, values: Values) -> Array:
    """A number where the formula names nothing, and otherwise in the shape of `values`."""
    parts = [evaluate(child, values) for child in children(formula)]
    match formula:
        case Number(value):
            return np.asarray(value, dtype=float)
        case Name(name):
            return values[name]
        case Binary(symbol):
            return np.asarray(_OPERATORS[symbol](*parts), dtype=float)
        case Call(name):
            return np.asarray(_FUNCTIONS[name][0](*parts), dtype=float)
    return -parts[0]


def _linear(formula: Expression) -> bool:
    match formula:
        case Name():
            return True
        case Unary() | Binary("+" | "-"):
            return all(map(_linear, children(formula)))
        case Binary("*" | "/", left, right) if not names_in(right):
            return _linear(left)
        case Binary("*", left, right) if not names_in(left):
            return _linear(right)
    return not names_in(formula)
