"""Reads what follows `~`: a distribution or a mixture, with its bounds and its censoring."""

from typing import NamedTuple

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.syntax import Binary, Call, Expression
from engine.model.arithmetic import Array
from engine.model.checks import shown
from engine.model.distributions import NO_LOWER, NO_UPPER, Distribution, Mixed, Single
from engine.model.formulas import Scope
from engine.model.graph import ZERO, Node
from engine.model.signatures import ATOM, CORRELATED, LISTED, PROCESS, USAGES, signature_of
from engine.model.written import arguments_of, mixture_terms

MAX_CHOICES = 100
_CENSORING = {"censored": 1, "censored_below": -1}
_OPTIONS = ("lower", "upper", *_CENSORING)
_NO_DISTRIBUTION = 'After "~" comes a distribution, such as Normal(0, 1). To define a value by a formula, use "=".'
_INSTEAD = {
    "Dirichlet": "share[column] ~ Dirichlet(1)",
    "NormalInverseGamma": "an InverseGamma line and a Normal one",
    CORRELATED: f"r ~ {USAGES[CORRELATED]} on a line of its own",
    PROCESS: f"f[column] ~ {USAGES[PROCESS]} on a line of its own",
}
_MIXTURE = "Write a mixture like w * Normal(0, 1) + (1 - w) * Normal(5, 1)."


class Clause(NamedTuple):
    distribution: Distribution
    censored: Node  # 1 where the true value lies above the one recorded, and −1 where it lies below
    per_row: bool


def read_clause(expression: Expression, scope: Scope) -> Clause:
    reader = _Reader(scope)
    terms = reader.terms(expression)
    weights, parts = zip(*terms, strict=True)
    if len(parts) == 1 and weights[0] is None:
        if parts[0].name == ATOM:
            raise InputError("Exactly is for a part of a mixture, as in w * Exactly(0) + (1 - w) * Poisson(rate).")
        return Clause(parts[0], reader.censored, reader.per_row)
    if len(parts) == 1 or None in weights:
        raise InputError(f"A mixture needs two or more distributions, each with a weight. {_MIXTURE}")
    _check_mixture(weights, parts)
    return Clause(Mixed(weights, parts), reader.censored, reader.per_row)


def without_censoring(expression: Expression) -> Expression:
    match expression:
        case Call(name, arguments, keywords):
            return Call(name, arguments, tuple(pair for pair in keywords if pair[0] not in _CENSORING))
        case Binary(operator, left, right):
            return Binary(operator, without_censoring(left), without_censoring(right))
    return expression


def _check_mixture(weights: tuple[Node, ...], parts: tuple[Single, ...]) -> None:
    if len({part.discrete for part in parts if part.name != ATOM}) > 1:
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
        self._censoring: dict[str, Expression] = {}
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
        if call.name in _INSTEAD:
            raise InputError(f"{call.name} describes several quantities at once. Write {_INSTEAD[call.name]}.")
        if call.name not in USAGES:
            raise InputError(f'There is no distribution "{call.name}". {suggestion(call.name, USAGES)}')
        if call.name in LISTED and not 2 <= len(call.arguments) <= MAX_CHOICES:
            raise InputError(f"{call.name} takes from 2 to {MAX_CHOICES} values. Write {USAGES[call.name]}.")
        signature = signature_of(call.name, len(call.arguments))
        given = arguments_of(call, () if call.name == ATOM else _OPTIONS, {call.name: signature})
        for option in _CENSORING:
            if option in given:
                self._censor(option, given[option])
        lower = self._node(given["lower"]) if "lower" in given else NO_LOWER
        upper = self._node(given["upper"]) if "upper" in given else NO_UPPER
        parameters = tuple(self._node(given[name]) for name in signature.parameters)
        return Single(call.name, parameters, lower, upper)

    def _censor(self, option: str, written: Expression) -> None:
        if option in self._censoring:
            if self._censoring[option] != written:
                raise InputError(f"The parts of the mixture are censored differently. Give {option}= once.")
            return
        self._censoring[option] = written
        marks, per_row = self._scope.as_recorded(written)
        self.per_row |= per_row
        if not marks.constant:
            raise InputError(f"{option}= must be made from columns alone, not from unknowns.")
        if not (fits := np.isin(marks.data, (0, 1))).all():
            raise InputError(f"{option}= is {shown(marks.data[fits.argmin()])}{self._place(fits)}. It must be 0 or 1.")
        if not (fits := marks.data * self.censored.data == 0).all():
            raise InputError(f"censored= and censored_below= are both 1{self._place(fits)}. Only one of them can be.")
        self.censored += _CENSORING[option] * marks

    def _place(self, fits: Array) -> str:
        return f" in row {self._scope.data.row_number(int(fits.argmin()))}" if fits.size > 1 else ""
