"""Finds terms that are linear formulas of others, whose slopes no data can tell apart."""

from collections.abc import Sequence

import numpy as np

from engine.bases.glm.predictors import INTERACTIONS, Term, fewer_terms
from engine.errors import InputError
from engine.figures.marks import Values
from engine.wording.nouns import ROW, listed

_DUPLICATE = 1e-9  # share of a term's variance that the others leave unexplained


def standardised(columns: Sequence[Values]) -> Values:
    matrix = np.empty((len(columns[0]), len(columns)), order="F")
    for place, column in enumerate(columns):
        matrix[:, place] = (column - column.mean()) / (column.std() or 1.0)
    return matrix


def first_duplicate(columns: Sequence[Values], left: float = _DUPLICATE) -> tuple[int, list[int]] | None:
    """The first column that is a linear formula of earlier ones, and which those are."""
    matrix = standardised(columns)
    correlations = matrix.T @ matrix / len(matrix)
    for place in range(len(columns)):
        shared = correlations[:place, place]
        weights = np.linalg.solve(correlations[:place, :place], shared)
        if correlations[place, place] - shared @ weights < left:
            return place, np.flatnonzero(abs(weights) > 1e-5).tolist()
    return None


def refuse_duplicates(terms: Sequence[Term], columns: Sequence[Values], field: str) -> None:
    if not terms:
        return
    if len(columns[0]) <= len(terms):
        message = f"{ROW.counted(len(columns[0]))} cannot tell {len(terms)} slopes apart."
        raise InputError(f"{message} {fewer_terms(terms)} Or add rows.", field=field)
    if (found := first_duplicate(columns)) is None:
        return
    term, others = terms[found[0]], list(dict.fromkeys(f'"{terms[place].source}"' for place in found[1]))
    if len(term.factors) > 1:
        message = f'The rows do not hold the combinations that "{term.name}" needs. Remove the interaction.'
        raise InputError(message, field=INTERACTIONS.field)
    raise InputError(
        f'"{term.name}" only repeats what is in {listed(others)}, so their effects cannot be told apart. '
        "Remove one of them.",
        field=field,
    )
