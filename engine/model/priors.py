"""Reads a prior written in the model language, such as `0.8 * Beta(20, 80) + 0.2 * Beta(1, 1, upper=0.5)`."""

import math
import operator
from collections.abc import Callable

from engine.beliefs.families import Distribution, Mixture, make, truncate
from engine.beliefs.signatures import JOINT_SIGNATURES, SIGNATURES
from engine.errors import InputError, suggestion
from engine.formulas.parser import parse_expression
from engine.formulas.syntax import Binary, Call, Expression, Name, Number, Unary

_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "exp": math.exp,
    "log": math.log,
    "log10": math.log10,
    "sqrt": math.sqrt,
    "abs": abs,
    "logit": lambda p: math.log(p / (1 - p)),
    "invlogit": lambda x: 1 / (1 + math.exp(-x)),
}


def read_prior(text: str, support: tuple[float, float]) -> Distribution:
    """The distribution, cut to the `support` of the quantity that it is about."""
    terms = _terms(parse_expression(text))
    parts = [_distribution(call) for _, call in terms]
    weights = [weight for weight, _ in terms]
    if min(weights) <= 0:
        raise InputError(
            f"A part of this mixture has the weight {min(weights):g}. Make it above 0, or remove the part."
        )
    if not math.isclose(sum(weights), 1, abs_tol=1e-3):
        raise InputError(
            f"The weights of a mixture must add up to 1, but these add up to {sum(weights):g}. "
            "Write it like 0.8 * Beta(20, 80) + 0.2 * Beta(1, 1)."
        )
    if any(part.discrete for part in parts):
        raise InputError(f"{text.strip()} allows only whole numbers. Choose a distribution that allows fractions.")
    if len(parts) > 1 and not all(part.proper for part in parts):
        raise InputError("Flat and LogFlat cannot be part of a mixture. Use a wide distribution in their place.")
    whole = parts[0] if len(parts) == 1 else Mixture(tuple(w / sum(weights) for w in weights), tuple(parts))
    return truncate(whole, *support)


def constant(expression: Expression) -> float:
    """The value of arithmetic on numbers."""
    try:
        match expression:
            case Number(value):
                return value
            case Name("pi"):
                return math.pi
            case Unary(_, operand):
                return -constant(operand)
            case Binary(symbol, left, right) if symbol in _OPERATORS:
                return _OPERATORS[symbol](constant(left), constant(right))
            case Call(name, (argument,), ()) if name in _FUNCTIONS:
                return _FUNCTIONS[name](constant(argument))
    except (ArithmeticError, ValueError) as error:
        raise InputError("The arithmetic in this prior has no answer. Look for a division by 0 or the like.") from error
    found = f'"{expression.name}"' if isinstance(expression, Name | Call) else "something else"
    raise InputError(f"A number is needed where this prior has {found}. Write it like Normal(10, 2.5).")


def _terms(expression: Expression) -> list[tuple[float, Call]]:
    match expression:
        case Binary("+", left, right):
            return _terms(left) + _terms(right)
        case Binary("*", left, right):
            weight, rest = (right, left) if isinstance(left, Call) and left.name not in _FUNCTIONS else (left, right)
            return [(constant(weight) * share, call) for share, call in _terms(rest)]
        case Call():
            return [(1.0, expression)]
        case Name(name):
            return [(1.0, Call(name))]
    raise InputError("This is not a distribution. Write a name and its numbers, such as Normal(10, 2.5).")


def _distribution(call: Call) -> Distribution:
    if call.name in JOINT_SIGNATURES:
        home = '"shares" of categories' if call.name == "Dirichlet" else '"mean_variance" of a measurement'
        raise InputError(f"{call.name} describes several quantities at once. Use it for the {home}, and another here.")
    if call.name not in SIGNATURES:
        raise InputError(f'There is no distribution "{call.name}" for this. {suggestion(call.name, SIGNATURES)}')
    named = {name: constant(value) for name, value in call.keywords}
    lower, upper = named.pop("lower", -math.inf), named.pop("upper", math.inf)
    arguments = [constant(argument) for argument in call.arguments]
    parameters = list(SIGNATURES[call.name].parameters)
    arguments += [named.pop(name) for name in parameters[len(arguments) :] if name in named]
    for name in named:
        hint = suggestion(name, [*parameters[len(call.arguments) :], "lower", "upper"])
        raise InputError(f'{call.name} cannot take "{name}" here. {hint}')
    return truncate(make(call.name, arguments), lower, upper)
