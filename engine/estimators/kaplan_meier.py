"""The Kaplan–Meier estimate of a survival curve."""

import numpy as np

from engine.figures.marks import Values


def kaplan_meier(times: Values, events: Values) -> tuple[Values, Values]:
    """Each distinct time, and the share that lasts beyond it. What is censored at a time was still at risk then."""
    moments, places, counts = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = counts[::-1].cumsum()[::-1]
    return moments, np.cumprod(1 - np.bincount(places, events) / at_risk)


def share_beyond(curve: tuple[Values, Values], at: Values) -> Values:
    """A Kaplan–Meier curve, read at any times."""
    moments, shares = curve
    return np.append(1, shares)[np.searchsorted(moments, at, side="right")]


def number_at_risk(times: Values, at: Values) -> np.ndarray:
    """How many rows were still under observation at each time."""
    return len(times) - np.searchsorted(np.sort(times), at)
