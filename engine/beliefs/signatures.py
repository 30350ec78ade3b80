"""The distributions that users can name, and what each parameter may be. Priors and models both read this table."""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np

_LARGEST_WHOLE = 2.0**53


class Domain(Enum):
    """A set of allowed values. The value completes the sentence "It must be …"."""

    REAL = "a finite number"
    POSITIVE = "above 0"
    NON_NEGATIVE = "0 or more"
    UNIT = "between 0 and 1"
    COUNT = "a whole number, 0 or more"
    WHOLE = "a whole number"

    def allows(self, values: Any) -> Any:
        """Of a number, or of each in an array."""
        usable = abs(values) < np.inf
        if self in (Domain.COUNT, Domain.WHOLE):
            usable = (values == np.floor(values)) & (abs(values) <= _LARGEST_WHOLE)
        match self:
            case Domain.POSITIVE:
                return usable & (values > 0)
            case Domain.NON_NEGATIVE | Domain.COUNT:
                return usable & (values >= 0)
            case Domain.UNIT:
                return (values >= 0) & (values <= 1)
        return usable


class Signature(NamedTuple):
    parameters: dict[str, Domain]
    values: Domain  # the widest support; parameters may narrow it


_REAL, _POSITIVE, _UNIT, _COUNT = Domain.REAL, Domain.POSITIVE, Domain.UNIT, Domain.COUNT

SIGNATURES: dict[str, Signature] = {
    "Normal": Signature({"mean": _REAL, "sd": _POSITIVE}, _REAL),
    "StudentT": Signature({"df": _POSITIVE, "center": _REAL, "scale": _POSITIVE}, _REAL),
    "Cauchy": Signature({"center": _REAL, "scale": _POSITIVE}, _REAL),
    "Laplace": Signature({"center": _REAL, "scale": _POSITIVE}, _REAL),
    "LogNormal": Signature({"mu": _REAL, "sigma": _POSITIVE}, _POSITIVE),
    "HalfNormal": Signature({"sd": _POSITIVE}, Domain.NON_NEGATIVE),
    "HalfCauchy": Signature({"scale": _POSITIVE}, Domain.NON_NEGATIVE),
    "Exponential": Signature({"rate": _POSITIVE}, Domain.NON_NEGATIVE),
    "Gamma": Signature({"shape": _POSITIVE, "rate": _POSITIVE}, _POSITIVE),
    "InverseGamma": Signature({"shape": _POSITIVE, "scale": _POSITIVE}, _POSITIVE),
    "Weibull": Signature({"shape": _POSITIVE, "scale": _POSITIVE}, _POSITIVE),
    "Pareto": Signature({"shape": _POSITIVE, "minimum": _POSITIVE}, _POSITIVE),
    "Beta": Signature({"a": _POSITIVE, "b": _POSITIVE}, _UNIT),
    "Uniform": Signature({"low": _REAL, "high": _REAL}, _REAL),
    "Flat": Signature({}, _REAL),
    "LogFlat": Signature({}, _POSITIVE),
    "Bernoulli": Signature({"p": _UNIT}, _COUNT),
    "Binomial": Signature({"n": _COUNT, "p": _UNIT}, _COUNT),
    "BetaBinomial": Signature({"n": _COUNT, "a": _POSITIVE, "b": _POSITIVE}, _COUNT),
    "Poisson": Signature({"mean": Domain.NON_NEGATIVE}, _COUNT),
    "NegativeBinomial": Signature({"mean": Domain.NON_NEGATIVE, "shape": _POSITIVE}, _COUNT),
    "DiscreteUniform": Signature({"low": Domain.WHOLE, "high": Domain.WHOLE}, Domain.WHOLE),
}

# Priors on several quantities at once. Only the analyses made for them take these.
JOINT_SIGNATURES: dict[str, Signature] = {
    "Dirichlet": Signature({"a": _POSITIVE}, _UNIT),
    "NormalInverseGamma": Signature({"mean": _REAL, "count": _POSITIVE, "shape": _POSITIVE, "scale": _POSITIVE}, _REAL),
}
