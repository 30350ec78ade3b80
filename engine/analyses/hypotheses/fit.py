"""Weighs the hypotheses, and carries the result on as a prior."""

from dataclasses import replace

import numpy as np

from engine.analyses.hypotheses.sources import SAME_SOURCE
from engine.analyses.hypotheses.table import MARKED, Hypotheses
from engine.contract.recipe import Recipe
from engine.errors import blaming
from engine.exact.hypotheses import EvidenceStep, weigh
from engine.tables.table import Table

_FAINTEST = 1e-299  # a weight that is carried over must not become an outright zero


def weighed(problem: Hypotheses) -> list[EvidenceStep]:
    known = [(name, chances, state == "seen") for name, chances, state in problem.pieces if state != "unknown"]
    with blaming("table"):
        return weigh(problem.weights, known)


def carried_over(problem: Hypotheses, last: EvidenceStep, fresh: Recipe) -> Recipe:
    """A new analysis that starts where this one ends, without the evidence that has been counted."""
    weights = np.where(np.isfinite(last.log_probabilities), np.maximum(last.probabilities, _FAINTEST), 0.0)
    waiting = {piece.name: piece.chances for piece in problem.pieces if piece.state == "unknown"}
    table = Table.from_columns({"hypothesis": [problem.names[at] for at in problem.codes], "prior": weights, **waiting})
    return MARKED["unknown"].write(SAME_SOURCE.write(replace(fresh, table=table), None), list(waiting) or None)
