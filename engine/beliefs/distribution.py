"""Beliefs that have a written form in the model language."""

import math
from abc import abstractmethod
from dataclasses import dataclass, fields

from engine.beliefs.belief import Belief
from engine.beliefs.signatures import JOINT_SIGNATURES, SIGNATURES, Domain
from engine.errors import InputError
from engine.wording.numbers import significant


class Distribution(Belief):
    @abstractmethod
    def text(self, digits: int | None = None) -> str:
        """Model-language text that reads back as this distribution: exactly, or rounded to significant digits."""


@dataclass(frozen=True)
class Family(Distribution):
    """A named distribution whose fields are the parameters in `SIGNATURES`, in order."""

    def __post_init__(self) -> None:
        check_arguments(self.name, self.arguments)

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def arguments(self) -> tuple[float, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    @property
    def unimodal(self) -> bool:
        return True

    def text(self, digits: int | None = None) -> str:
        return f"{self.name}({', '.join(self.written_arguments(digits))})"

    def written_arguments(self, digits: int | None) -> list[str]:
        """A location keeps the digits that the spread makes meaningful, so Normal(1000002, 1) is not rounded away."""
        domains = SIGNATURES[self.name].parameters.values()
        spread = self._spread() if digits else 0.0
        return [
            number_text(value, None if domain in (Domain.COUNT, Domain.WHOLE) else digits, spread * located)
            for value, domain in zip(self.arguments, domains, strict=True)
            for located in [domain is Domain.REAL]
        ]

    def _spread(self) -> float:
        """The scale against which this family's location parameters are rounded."""
        return self.arguments[-1] if self.arguments else 0.0


def number_text(value: float, digits: int | None, spread: float = 0.0) -> str:
    """The shortest text of a number rounded to `digits`, and to a tenth of `spread` at the coarsest."""
    value = float(value)
    if digits is not None:
        if value and spread:
            digits = max(digits, math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)) + 2)
        value = significant(value, min(digits, 17))
    return repr(value + 0.0).removesuffix(".0")


def check_arguments(name: str, arguments: tuple[float, ...]) -> None:
    """Refuse the wrong number of parameters, or one outside its domain. Joint priors are checked here too."""
    parameters = (SIGNATURES.get(name) or JOINT_SIGNATURES[name]).parameters
    if len(arguments) != len(parameters):
        wanted = {0: "no numbers", 1: "1 number"}.get(len(parameters), f"{len(parameters)} numbers")
        raise InputError(f"{name} takes {wanted}, but got {len(arguments)}. Write {name}({', '.join(parameters)}).")
    for (parameter, domain), value in zip(parameters.items(), arguments, strict=True):
        if not domain.allows(value):
            rule = domain if math.isfinite(value) else Domain.REAL
            raise InputError(f"In {name}({', '.join(parameters)}), {parameter} is {value:g}. It must be {rule.value}.")
