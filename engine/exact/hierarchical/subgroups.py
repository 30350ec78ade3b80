"""Whether an effect differs between subgroups, and each subgroup's effect when they are partly pooled.

Three things may be so: all subgroups share one effect, each has its own, or one differs from the rest. The spread is
half-Cauchy, and the common effect is flat. Given the spread everything is normal, so a short sum does it.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, log_sum_exp

_LOG_SPREADS = np.arange(-3, 8, 0.5)  # in units of the prior's scale
_LOG_WEIGHTS = np.log(special.softmax(-np.log(np.cosh(_LOG_SPREADS))))  # the half-Cauchy, over its logarithm
_NARROWEST = 0.25  # of the least error: no prior is narrower, or weak data could not speak against a difference


class Subgroups(NamedTuple):
    """`log_odds` is the Bayes factor against one shared effect. `apart` is each one's distance from all the others, in
    standard errors. A subgroup with no estimate has NaN throughout.
    """

    log_odds: float
    effects: Array
    errors: Array
    apart: Array


def pooled_effects(estimates: Array, errors: Array, scale: float) -> Subgroups:
    """`scale` is the size of a typical real difference. The effects take a difference to be as likely as none."""
    known = np.isfinite(estimates) & np.isfinite(errors) & (errors > 0)
    found = np.full((3, len(known)), np.nan)
    if (count := int(known.sum())) < 2:
        found[:, known] = estimates[known], errors[known], np.zeros(count)
        return Subgroups(-np.inf, *found)
    unit = float(np.hypot(scale, _NARROWEST * errors[known].min()))
    seen, noises = estimates[known] / unit, (errors[known] / unit) ** 2
    patterns = np.vstack([np.ones(count), np.eye(count)])
    spreads = np.vstack([np.zeros(count), *(np.exp(2 * _LOG_SPREADS)[:, None, None] * patterns)])
    priors = np.append(0, _LOG_WEIGHTS[:, None] + np.log([1 / 2, *[1 / 2 / count] * count]))
    precisions = 1 / (noises + spreads)
    totals = precisions.sum(axis=1, keepdims=True)
    common = precisions @ seen[:, None] / totals
    misfits = precisions * (seen - common) ** 2 - np.log(precisions)
    logs = priors - (misfits.sum(axis=1) + np.log(totals[:, 0])) / 2
    weights = special.softmax(logs)
    kept = spreads * precisions
    means = common + kept * (seen - common)
    effects = weights @ means
    variances = weights @ (kept * noises + (1 - kept) ** 2 / totals + (means - effects) ** 2)
    found[:, known] = effects * unit, np.sqrt(variances) * unit, _apart(seen, noises)
    return Subgroups(float(log_sum_exp(logs[1:]) - logs[0]), *found)


def _apart(seen: Array, noises: Array) -> Array:
    others = (1 - np.eye(len(seen))) / noises
    precisions = others.sum(axis=1)
    return np.asarray((seen - others @ seen / precisions) / np.sqrt(noises + 1 / precisions))
