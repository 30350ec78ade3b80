"""How closely two variables go together, on one scale for numbers and labels. It screens, and is no finding."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc


class Association(NamedTuple):
    strength: float  # from 0 to 1
    p_value: float  # of Pearson's test of independence


def quantile_classes(values: np.ndarray, most: int) -> np.ndarray:
    """Codes from 0 for rising classes of about equal size, and -1 for NaN. Equal values share a class."""
    known = np.isfinite(values)
    distinct, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    classes = np.arange(len(distinct))
    if len(distinct) > most:
        midranks = (np.cumsum(counts) - counts / 2) / len(places)
        classes = np.unique((midranks * most).astype(np.intp), return_inverse=True)[1]
    codes = np.full(len(values), -1)
    codes[known] = classes[places]
    return codes


def association(first: np.ndarray, second: np.ndarray) -> Association:
    """Between two arrays of codes, in which -1 is missing.

    The strength is Linfoot's informational correlation, sqrt(1 - exp(-2 I)), which is |r| for a bivariate normal. The
    mutual information I is taken less its bias under independence, df / 2n (the Miller-Madow correction).
    """
    both = (first >= 0) & (second >= 0)
    if not (rows := int(both.sum())):
        return Association(0.0, 1.0)
    height = int(first.max()) + 1
    width = int(second.max()) + 1
    counts = np.bincount(first[both] * width + second[both], minlength=height * width).reshape(height, width)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if not (degrees := (counts.shape[0] - 1) * (counts.shape[1] - 1)):
        return Association(0.0, 1.0)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / rows
    seen = counts > 0
    information = (counts[seen] * np.log(counts[seen] / expected[seen])).sum() / rows - degrees / (2 * rows)
    chi_square = ((counts - expected) ** 2 / expected).sum()
    return Association(float(np.sqrt(-np.expm1(-2 * max(information, 0)))), float(chdtrc(degrees, chi_square)))
