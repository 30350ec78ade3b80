"""Propensity scores: how likely each row was to be treated."""

import numpy as np
from scipy import special

from engine.figures.marks import Values


def propensity_logits(columns: Values, treated: Values) -> Values:
    """Of a logistic regression on standardised columns. A Normal(0, 2.5) penalty keeps it finite under separation."""
    matrix = np.column_stack([np.ones(len(treated)), columns])
    penalty = np.array([1e-6, *[2.5**-2] * columns.shape[1]])

    def loss(weights: Values) -> float:
        logits = matrix @ weights
        return float(np.logaddexp(0, logits).sum() - treated @ logits + penalty @ weights**2 / 2)

    weights = np.array([special.logit(treated.mean()), *[0.0] * columns.shape[1]])
    for _ in range(50):
        chances = special.expit(matrix @ weights)
        curvature = (matrix.T * (chances * (1 - chances))) @ matrix + np.diag(penalty)
        step, before = np.linalg.solve(curvature, matrix.T @ (treated - chances) - penalty * weights), loss(weights)
        while abs(step).max() > 1e-5 and loss(weights + step) > before:
            step /= 2
        weights += step
        if abs(step).max() <= 1e-5:
            break
    return matrix @ weights
