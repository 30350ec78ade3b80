"""Estimates whose errors go together, as observed lines of a model."""

from collections.abc import Sequence

import numpy as np

from engine.beliefs.multivariate import MultivariateT
from engine.estimators.blocks import KNOWN


def estimate_lines(
    seen: MultivariateT, truths: Sequence[str], columns: Sequence[str], doubt: str = "doubt"
) -> list[str]:
    """Each of the `columns` estimates a formula in `truths`, and is normal given the errors of those before it.

    `doubt` names the unknown that makes them Student's t.
    """
    _, scatter, freedom = seen
    lines = []
    stretch = ""
    if freedom < KNOWN:
        half = f"{freedom / 2:.6g}"
        lines.append(f"{doubt} ~ InverseGamma({half}, {half})  # the errors' size is estimated too")
        stretch = f" * sqrt({doubt})"
    for place, column in enumerate(columns):
        slopes = np.linalg.solve(scatter[:place, :place], scatter[:place, place])
        error = np.sqrt(scatter[place, place] - slopes @ scatter[:place, place])
        terms = (f" + {slope:.8g} * ({columns[at]} - {truths[at]})" for at, slope in enumerate(slopes) if slope)
        lines.append(f"{column} ~ Normal({truths[place]}{''.join(terms)}, {error:.8g}{stretch})")
    return lines
