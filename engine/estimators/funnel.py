"""Whether less precise studies lean to one side, as they do when unwelcome results go unreported."""

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array

_FEWEST = 10  # studies; with fewer the test misleads (Sterne and others, 2011)
_LEVEL = 0.02


def funnel_asymmetry(estimates: Array, errors: Array) -> int:
    """1 if they are higher, -1 if lower, and 0 if neither is clear.

    Egger's regression of the estimates on their errors, weighted for a spread between studies that is estimated by
    moments (Thompson and Sharp, 1999).
    """
    freedom = len(estimates) - 2
    if len(estimates) < _FEWEST or np.ptp(errors) < 0.1 * errors.max():
        return 0
    unit = np.median(errors)
    y = (estimates - np.median(estimates)) / unit
    x = errors / unit
    weights = x**-2
    misfit = _line(x, y, weights)[2]
    spread_squared = max(misfit - freedom, 0) / (weights.sum() - weights @ weights / weights.sum() or 1)
    slope, information, misfit = _line(x, y, 1 / (x**2 + spread_squared))
    t = slope * np.sqrt(information / max(misfit / freedom, 1))
    return int(np.sign(t)) if 2 * special.stdtr(freedom, -abs(t)) < _LEVEL else 0


def _line(x: Array, y: Array, weights: Array) -> tuple[float, float, float]:
    """The weighted slope, its precision, and the weighted sum of squared residuals."""
    x = x - np.average(x, weights=weights)
    y = y - np.average(y, weights=weights)
    information = float(weights @ x**2)
    slope = float(weights @ (x * y)) / information
    return slope, information, float(weights @ (y - slope * x) ** 2)
