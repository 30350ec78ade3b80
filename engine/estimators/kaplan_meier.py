"""The Kaplan–Meier estimate of a survival curve."""

import numpy as np

from engine.figures.marks import Values


def kaplan_meier(times: Values, events: Values) -> tuple[Values, Values]:
    """Each distinct time, and the share that lasts beyond it. What is censored at a time was still at risk then."""
    moments, places, counts = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = counts[::-1].cumsum()[::-1]
    return moments, np.cumprod(1 - np.bincount(places, events) / at_risk)
