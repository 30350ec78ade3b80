"""Reads what follows `~`: a distribution or a mixture, with its bounds and its censoring."""

from typing import NamedTuple

from engine.beliefs.signatures import JOINT_SIGNATURES, SIGNATURES
from engine.errors import InputError
from engine.formulas.syntax import Call, Expression
from engine.model.distributions import NO_LOWER, NO_UPPER, Distribution, Mixed, Single
from engine.model.formulas import Scope
from engine.model.graph import ZERO, Node
from engine.model.written import arguments_of, mixture_terms

_OPTIONS = ("lower", "upper", "censored")
_NO_DISTRIBUTION = 'After "~" comes a distribution, such as Normal(0, 1). To define a value by a formula, use "=".'
_INSTEAD = {"Dirichlet": "share[column] ~ Dirichlet(1)", "NormalInverseGamma": "an InverseGamma line and a Normal one"}
_MIXTURE = "Write a mixture like w * Normal(0, 1) + (1 - w) * Normal(5, 1)."


class Clause(NamedTuple):
    distribution: Distribution
    censored: Node
    per_row: bool


def read_clause(expression: Expression, scope: Scope) -> Clause:
    reader = _Reader(scope)
    terms = reader.terms(expression)
    weights, parts = zip(*terms, strict=True)
    if len(parts) == 1 and weights[0] is None:
        return Clause(parts[0], reader.censored, reader.per_row)
    if len(parts) == 1 or None in weights:
        raise InputError(f"A mixture needs two or more distributions, each with a weight. {_MIXTURE}")
    _check_mixture(weights, parts)
    return Clause(Mixed(weights, parts), reader.censored, reader.per_row)


def _check_mixture(weights: tuple[Node, ...], parts: tuple[Single, ...]) -> None:
    if len({part.discrete for part in parts}) > 1:
        raise InputError("A mixture cannot join whole numbers and fractions. Use distributions of one kind.")
    if not all(part.proper for part in parts):
        raise InputError("Flat and LogFlat cannot be part of a mixture. Use a wide distribution in their place.")
    summed = sum(weights, ZERO)
    if summed.constant and not (abs(summed.data - 1) <= 1e-3).all():
        worst = max(summed.data, key=lambda weight: abs(weight - 1))
        raise InputError(f"The weights of a mixture must add up to 1, but these add up to {worst:g}. {_MIXTURE}")


class _Reader:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._censoring: Expression | None = None
        self.censored = ZERO
        self.per_row = False

    def terms(self, expression: Expression) -> list[tuple[Node | None, Single]]:
        terms = mixture_terms(expression, _NO_DISTRIBUTION)
        return [(self._node(weight) if weight else None, self._single(call)) for weight, call in terms]

    def _node(self, expression: Expression) -> Node:
        node, per_row = self._scope.formula(expression)
        self.per_row |= per_row
        return node

    def _single(self, call: Call) -> Single:
        if call.name in JOINT_SIGNATURES:
            raise InputError(f"{call.name} describes several quantities at once. Write {_INSTEAD[call.name]}.")
        given = arguments_of(call, _OPTIONS)
        if censoring := given.get("censored"):
            if self._censoring not in (None, censoring):
                raise InputError("The parts of the mixture are censored differently. Give censored= once.")
            self._censoring = censoring
            self.censored = self._node(censoring)
        lower = self._node(given["lower"]) if "lower" in given else NO_LOWER
        upper = self._node(given["upper"]) if "upper" in given else NO_UPPER
        parameters = tuple(self._node(given[name]) for name in SIGNATURES[call.name].parameters)
        return Single(call.name, parameters, lower, upper)
