"""Bayes' rule over a list of hypotheses, one piece of evidence at a time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.beliefs.arrays import Array, lazy
from engine.errors import InputError


@dataclass(frozen=True)
class EvidenceStep:
    name: str  # of the evidence just weighed; empty for the prior
    log_probabilities: Array  # finite unless the hypothesis is ruled out, however small its probability
    log_evidence: float  # of all the evidence so far
    log_chance: float = 0.0  # of this piece, given those before it
    log_otherwise: float = -math.inf  # of its opposite

    @property
    def probabilities(self) -> Array:
        return np.exp(self.log_probabilities)

    @lazy
    def log_complements(self) -> Array:
        """For each hypothesis, the log probability of all the others. Subtracting from 1 would lose a small one."""
        logs = self.log_probabilities
        before = np.append(-np.inf, np.logaddexp.accumulate(logs)[:-1])
        after = np.append(np.logaddexp.accumulate(logs[::-1])[-2::-1], -np.inf)
        complements: Array = np.logaddexp(before, after)
        return complements

    @np.errstate(divide="ignore")
    def after(self, name: str, chances: Array, seen: bool) -> "EvidenceStep":
        """`chances` are those of seeing the evidence under each hypothesis."""
        yes, no = self.log_probabilities + np.log(chances), self.log_probabilities + np.log1p(-chances)
        joint, opposite = (yes, no) if seen else (no, yes)
        log_chance, log_otherwise = float(np.logaddexp.reduce(joint)), float(np.logaddexp.reduce(opposite))
        if log_chance == -np.inf:
            raise InputError(
                f'No hypothesis that is still possible allows "{name}" to be {"seen" if seen else "absent"}. '
                "Check its probabilities, or add a hypothesis that explains it.",
                column=name,
            )
        total = self.log_evidence + (log_chance if log_otherwise > -np.inf else 0.0)
        return EvidenceStep(name, joint - log_chance, total, log_chance, log_otherwise)

    def merged(self, codes: np.ndarray) -> "EvidenceStep":
        """With the hypotheses that share a code added up."""
        logs = np.full(codes.max() + 1, -np.inf)
        np.logaddexp.at(logs, codes, self.log_probabilities)
        return EvidenceStep(self.name, logs, self.log_evidence, self.log_chance, self.log_otherwise)


@np.errstate(divide="ignore")
def weigh(prior_weights: ArrayLike, evidence: Iterable[tuple[str, ArrayLike, bool]]) -> list[EvidenceStep]:
    """The prior, and then the belief after each piece of evidence.

    A piece is its name, its probability under each hypothesis, and whether it was seen or was found absent.
    """
    weights = np.asarray(prior_weights, dtype=float)
    _check("prior", weights, (weights >= 0) & np.isfinite(weights), "A prior weight must be 0 or more.")
    if not weights.any():
        raise InputError("No hypothesis has any prior weight. Give at least one a weight above 0.", column="prior")
    steps = [EvidenceStep("", np.log(weights) - np.logaddexp.reduce(np.log(weights)), 0.0)]
    for name, column, seen in evidence:
        chances = np.asarray(column, dtype=float)
        _check(name, chances, (chances >= 0) & (chances <= 1), "A probability must be between 0 and 1.")
        steps.append(steps[-1].after(name, chances, seen))
    return steps


def _check(column: str, values: Array, allowed: np.ndarray, rule: str) -> None:
    if not allowed.all():
        row = int(allowed.argmin())
        raise InputError(f'Row {row + 1} of "{column}" is {values[row]:g}. {rule}', column=column, row=row)


class Screening(NamedTuple):
    """A test for the first of two hypotheses."""

    base: float
    true_positive: float
    false_positive: float

    @property
    def cells(self) -> tuple[float, float, float, float]:
        """The chances of a true positive, a false negative, a false positive and a true negative."""
        base, hit, alarm = self
        return base * hit, base * (1 - hit), (1 - base) * alarm, (1 - base) * (1 - alarm)

    @property
    def after_positive(self) -> float:
        """NaN if there is never a positive."""
        true, _, false, _ = self.cells
        return true / (true + false) if true + false else math.nan

    def needed(self, target: float) -> "Screening":
        """Each rate at which a positive gives the chance `target`, were the other two to stay. It may exceed 1.

        Posterior odds are prior odds times true_positive / false_positive. All three rates must be above 0.
        """
        base, hit, alarm = self
        ratio = _odds(target) / _odds(base)
        prior_odds = _odds(target) * alarm / hit
        return Screening(prior_odds / (1 + prior_odds), alarm * ratio, hit / ratio)

    def positives_needed(self, target: float) -> int | None:
        """How many independent positives in a row reach `target`, if any number does."""
        gain = math.log(self.true_positive) - math.log(self.false_positive)
        return math.ceil(math.log(_odds(target) / _odds(self.base)) / gain - 1e-9) if gain > 0 else None


def _odds(chance: float) -> float:
    return chance / (1 - chance)
