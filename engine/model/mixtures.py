"""Splits a distribution as written into its parts and their weights, for a model's line or for a prior."""

from engine.beliefs.signatures import SIGNATURES
from engine.errors import InputError
from engine.formulas.functions import FUNCTIONS
from engine.formulas.syntax import Binary, Call, Expression, Name, Number, walk


def mixture_terms(expression: Expression, complaint: str) -> list[tuple[Expression | None, Call]]:
    """A weight is None where none is written. `complaint` is the message for what is no distribution."""
    match expression:
        case Call(name) if name not in FUNCTIONS:
            return [(None, expression)]
        case Name(name) if name in SIGNATURES:
            return [(None, Call(name))]
        case Binary("+", left, right) if _holds_distribution(left) and _holds_distribution(right):
            return mixture_terms(left, complaint) + mixture_terms(right, complaint)
        case Binary("*", weight, rest) if _holds_distribution(rest):
            operator = "*"
        case Binary("*" | "/" as operator, rest, weight) if _holds_distribution(rest):
            pass
        case _:
            raise InputError(complaint)
    return [(Binary(operator, share or Number(1), weight), call) for share, call in mixture_terms(rest, complaint)]


def _holds_distribution(expression: Expression) -> bool:
    return any(isinstance(part, Call) and part.name not in FUNCTIONS for part in walk(expression))
