"""Bayes' rule over a list of hypotheses, one piece of evidence at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.beliefs.arrays import Array, log_sum_exp
from engine.errors import InputError


@dataclass(frozen=True)
class Step:
    name: str  # of the evidence just weighed; empty for the prior
    log_probabilities: Array  # finite unless the hypothesis is ruled out, however small its probability
    log_evidence: float  # of all the evidence so far

    @property
    def probabilities(self) -> Array:
        return np.exp(self.log_probabilities)


@np.errstate(divide="ignore")
def weigh(prior_weights: ArrayLike, evidence: Iterable[tuple[str, ArrayLike, bool]]) -> list[Step]:
    """The prior, and then the belief after each piece of evidence.

    A piece is its name, its probability under each hypothesis, and whether it was seen or was found absent.
    """
    weights = np.asarray(prior_weights, dtype=float)
    _check("prior", weights, (weights >= 0) & np.isfinite(weights), "A prior weight must be 0 or more.")
    if not weights.any():
        raise InputError("No hypothesis has any prior weight. Give at least one a weight above 0.", column="prior")
    steps = [Step("", np.log(weights) - log_sum_exp(np.log(weights)), 0.0)]
    for name, column, seen in evidence:
        chances = np.asarray(column, dtype=float)
        _check(name, chances, (chances >= 0) & (chances <= 1), "A probability must be between 0 and 1.")
        joint = steps[-1].log_probabilities + (np.log(chances) if seen else np.log1p(-chances))
        log_chance = float(log_sum_exp(joint))
        if log_chance == -np.inf:
            raise InputError(
                f'No hypothesis that is still possible allows "{name}" to be {"seen" if seen else "absent"}. '
                "Check its probabilities, or add a hypothesis that explains it.",
                column=name,
            )
        steps.append(Step(name, joint - log_chance, steps[-1].log_evidence + log_chance))
    return steps


def _check(column: str, values: Array, allowed: np.ndarray, rule: str) -> None:
    if not allowed.all():
        row = int(allowed.argmin())
        raise InputError(f'Row {row + 1} of "{column}" is {values[row]:g}. {rule}', column=column, row=row)
