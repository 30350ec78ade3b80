"""How well a model predicts each row from all the others, by PSIS (Vehtari, Gelman and Gabry, 2017)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from engine.checks.pareto import highest_k, smoothed_tails, tail_length
from engine.checks.work import Steps
from engine.mcmc.snapshot import Snapshot
from engine.model.arithmetic import Array
from engine.model.model import Model


class Elpd(NamedTuple):
    value: float
    error: float

    @classmethod
    def of(cls, rows: Array) -> "Elpd":
        """The sum, with the standard error that comes of having these rows and not others like them."""
        return cls(float(rows.sum()), math.sqrt(len(rows) * rows.var(ddof=1)) if len(rows) > 1 else math.inf)


class LeaveOneOut(NamedTuple):
    """`scores` has each row's log predictive density when it is left out."""

    scores: Array
    pareto_k: Array
    highest_k: float

    @property
    def total(self) -> Elpd:
        return Elpd.of(self.scores)

    @property
    def doubtful(self) -> Array:
        """The rows whose scores cannot be trusted, worst first."""
        rows = np.flatnonzero(self.pareto_k > self.highest_k)
        return rows[np.argsort(-self.pareto_k[rows], kind="stable")]


def leave_one_out(model: Model, run: Snapshot) -> Steps[LeaveOneOut]:
    """Only a few rows' likelihoods are held at a time."""
    count = min(run.divergent.size, int(np.clip(2e7 / model.rows_used, 4000, 16_000)))
    scores = np.empty(model.rows_used)
    pareto_k = np.empty(model.rows_used)
    for rows, log_likelihoods in model.row_log_likelihoods(run.subset(count)):
        scores[rows], pareto_k[rows] = left_out(log_likelihoods)
        yield (rows[-1] + 1) / model.rows_used
    return LeaveOneOut(scores, pareto_k, highest_k(count))


def left_out(log_likelihoods: Array) -> tuple[Array, Array]:
    """Each row's score and k, from log likelihoods as (draws, rows)."""
    logs = np.negative(log_likelihoods.T, order="C")
    body = logs.shape[1] - tail_length(logs.shape[1])
    logs.partition(body - 1, axis=1)
    largest = logs[:, body:].max(axis=1, keepdims=True)
    logs -= largest
    tops = np.sort(logs[:, body - 1 :], axis=1)
    tails, pareto_k = smoothed_tails(tops)
    # A raw weight is one over the likelihood, so outside the tail every weighted likelihood is the same.
    weighted = np.logaddexp(math.log(body), logsumexp(tails - tops[:, 1:], axis=1))
    total = np.exp(logs[:, :body]).sum(axis=1) + np.exp(tails).sum(axis=1)
    return weighted - np.log(total) - largest[:, 0], pareto_k
