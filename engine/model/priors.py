"""Reads a prior written in the model language, such as `0.8 * Beta(20, 80) + 0.2 * Beta(1, 1, upper=0.5)`."""

import math
from functools import lru_cache

from engine.beliefs.distribution import check_arguments
from engine.beliefs.families import Distribution, Mixture, make, truncate
from engine.beliefs.signatures import JOINT_SIGNATURES, SIGNATURES
from engine.errors import InputError
from engine.formulas.evaluator import Evaluator
from engine.formulas.parser import parse_expression
from engine.formulas.syntax import Call, Expression, Name, Reference, TextLiteral
from engine.model.written import arguments_of, mixture_terms

_NO_DISTRIBUTION = (
    "This is not a distribution. Write a name and its numbers, such as Normal(10, 2.5), or a range, such as 5 to 15."
)


@lru_cache(256)
def read_prior(text: str, support: tuple[float, float]) -> Distribution:
    """The distribution, cut to the `support` of the quantity that it is about."""
    whole = read_distribution(text)
    if whole.discrete:
        raise InputError(f"{text.strip()} allows only whole numbers. Choose a distribution that allows fractions.")
    return truncate(whole, *support)


@lru_cache(256)
def read_distribution(text: str) -> Distribution:
    written = parse_expression(text)
    terms = mixture_terms(Call(written.name) if isinstance(written, Name) else written, _NO_DISTRIBUTION)
    parts = [_distribution(call) for _, call in terms]
    weights = [_number(weight) if weight else 1.0 for weight, _ in terms]
    if min(weights) <= 0:
        raise InputError(
            f"A part of this mixture has the weight {min(weights):g}. Make it above 0, or remove the part."
        )
    if not math.isclose(sum(weights), 1, abs_tol=1e-3):
        raise InputError(
            f"The weights of a mixture must add up to 1, but these add up to {sum(weights):g}. "
            "Write it like 0.8 * Beta(20, 80) + 0.2 * Beta(1, 1)."
        )
    if len(parts) > 1 and any(part.discrete for part in parts):
        raise InputError("This mixture has a part that allows only whole numbers. Choose parts that allow fractions.")
    if len(parts) > 1 and not all(part.proper for part in parts):
        raise InputError("Flat and LogFlat cannot be part of a mixture. Use a wide distribution in their place.")
    return parts[0] if len(parts) == 1 else Mixture(tuple(w / sum(weights) for w in weights), tuple(parts))


def read_joint(text: str, name: str) -> tuple[float, ...] | None:
    """The checked numbers of the prior `name` on several quantities, or None if the text is something else."""
    call = parse_expression(text)
    if not (isinstance(call, Call) and call.name.casefold() == name.casefold()):
        return None
    given = arguments_of(Call(name, call.arguments, call.keywords), (), JOINT_SIGNATURES)
    numbers = tuple(_number(given[parameter]) for parameter in JOINT_SIGNATURES[name].parameters)
    check_arguments(name, numbers)
    return numbers


def _not_a_number(reference: Reference) -> str:
    found = reference.value if isinstance(reference, TextLiteral) else reference.name
    return f'A number is needed where this prior has "{found}". Write one such as 2.5, or arithmetic such as 1/2.'


def _number(expression: Expression) -> float:
    value = float(Evaluator(lambda _: None, _not_a_number).evaluate(expression))
    if not math.isfinite(value):
        raise InputError("The arithmetic in this prior has no answer. Look for a division by 0 or the like.")
    return value


def _distribution(call: Call) -> Distribution:
    if call.name in JOINT_SIGNATURES:
        home = '"shares" of categories' if call.name == "Dirichlet" else '"mean_variance" of a measurement'
        raise InputError(f"{call.name} describes several quantities at once. Use it for the {home}, and another here.")
    given = {name: _number(value) for name, value in arguments_of(call, ("lower", "upper")).items()}
    whole = make(call.name, [given[name] for name in SIGNATURES[call.name].parameters])
    return truncate(whole, given.get("lower", -math.inf), given.get("upper", math.inf))
