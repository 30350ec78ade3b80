"""A distribution as it is written, on a line of a model or as a prior: its parts, their weights and their arguments."""

from collections.abc import Mapping, Sequence

from engine.beliefs.signatures import SIGNATURES, Signature
from engine.errors import InputError, suggestion
from engine.formulas.functions import FUNCTIONS
from engine.formulas.syntax import Binary, Call, Expression, Name, NumberLiteral, walk
from engine.model.signatures import USAGES


def mixture_terms(expression: Expression, complaint: str) -> list[tuple[Expression | None, Call]]:
    """A weight is None where none is written. `complaint` is the message for what is no distribution."""
    match expression:
        case Call(name) if name not in FUNCTIONS:
            return [(None, expression)]
        case Name(name) if name in USAGES:
            return [(None, Call(name))]
        case Binary("+", left, right) if _holds_distribution(left) and _holds_distribution(right):
            return mixture_terms(left, complaint) + mixture_terms(right, complaint)
        case Binary("*", weight, rest) if _holds_distribution(rest):
            operator = "*"
        case Binary("*" | "/" as operator, rest, weight) if _holds_distribution(rest):
            pass
        case _:
            raise InputError(complaint)
    return [
        (Binary(operator, share or NumberLiteral(1), weight), call) for share, call in mixture_terms(rest, complaint)
    ]


def _holds_distribution(expression: Expression) -> bool:
    return any(isinstance(part, Call) and part.name not in FUNCTIONS for part in walk(expression))


def arguments_of(
    call: Call, options: Sequence[str], signatures: Mapping[str, Signature] = SIGNATURES
) -> dict[str, Expression]:
    """By name: all of its parameters, and those of the `options` that it is given."""
    if call.name not in signatures:
        raise InputError(f'There is no distribution "{call.name}". {suggestion(call.name, signatures)}')
    names = list(signatures[call.name].parameters)
    usage = f"Write {call.name}({', '.join(names)})."
    given = dict(zip(names, call.arguments, strict=False))
    for keyword, value in call.keywords:
        if keyword not in (*names, *options):
            raise InputError(f'{call.name} has no "{keyword}". {suggestion(keyword, [*names, *options])}')
        if keyword in given:
            raise InputError(f'{call.name} is given its "{keyword}" twice. {usage}')
        given[keyword] = value
    if len(call.arguments) > len(names):
        raise InputError(f"{call.name} is given too many values. {usage}")
    if missing := [name for name in names if name not in given]:
        raise InputError(f'{call.name} is missing its "{missing[0]}". {usage}')
    return given
