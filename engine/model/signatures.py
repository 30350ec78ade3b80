"""What may follow `~` in a model: the distributions that priors have too, and those of models alone."""

from engine.beliefs.signatures import SIGNATURES, Domain, Signature

ATOM, CORRELATED, PROCESS = "Exactly", "Correlated", "GaussianProcess"
LISTED = ("Categorical", "Ordinal")  # they take any number of values, from two on

MODEL_SIGNATURES = SIGNATURES | {
    ATOM: Signature({"value": Domain.WHOLE}, Domain.WHOLE),
    CORRELATED: Signature({"shape": Domain.POSITIVE}, Domain.REAL),
    PROCESS: Signature({"mean": Domain.REAL, "sd": Domain.POSITIVE, "length": Domain.POSITIVE}, Domain.REAL),
}
USAGES = {name: f"{name}({', '.join(signature.parameters)})" for name, signature in MODEL_SIGNATURES.items()} | {
    "Categorical": "Categorical(weight 1, weight 2, …)",
    "Ordinal": "Ordinal(score, cut 1, cut 2, …)",
    CORRELATED: "Correlated(a, b, …, shape=2)",
}


def signature_of(name: str, count: int) -> Signature:
    """Of a distribution that is given `count` values."""
    if name == "Categorical":
        return Signature({f"weight {j + 1}": Domain.NON_NEGATIVE for j in range(count)}, Domain.WHOLE)
    if name == "Ordinal":
        return Signature({f"cut {j}" if j else "score": Domain.REAL for j in range(count)}, Domain.WHOLE)
    return MODEL_SIGNATURES[name]
