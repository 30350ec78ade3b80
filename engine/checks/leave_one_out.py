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

_LONG = 5000  # rows
_FEW_DRAWS = 400
_CALM = 0.5  # the range of a row's log likelihood over those draws
_MOST_SWAYING = 200  # rows that get all the draws however calm they are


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
    """Only a few rows' likelihoods are held at a time.

    In a long table most rows hardly sway the posterior. Their weights are all but equal, so a few draws give their
    scores, and there is no tail to smooth: their k counts as 0.
    """
    total = len(model.scored_rows)
    scores, pareto_k, swaying, done = np.empty(total), np.zeros(total), np.arange(total), 0.0
    if total > _LONG:
        sway = np.empty(total)
        for rows, log_likelihoods in model.row_log_likelihoods(run.subset(_FEW_DRAWS)):
            scores[rows], sway[rows] = _plainly_left_out(log_likelihoods)
            yield (done := 0.8 * (rows[-1] + 1) / total)
        swaying = np.union1d(np.flatnonzero(~(sway < _CALM)), np.argpartition(sway, -_MOST_SWAYING)[-_MOST_SWAYING:])
    count = min(run.divergent.size, int(np.clip(2e7 / total, 4000, 16_000)))
    for rows, log_likelihoods in model.row_log_likelihoods(run.subset(count), swaying):
        scores[rows], pareto_k[rows] = left_out(log_likelihoods)
        yield done + (1 - done) * (np.searchsorted(swaying, rows[-1]) + 1) / len(swaying)
    return LeaveOneOut(scores, pareto_k, highest_k(count))


def _plainly_left_out(log_likelihoods: Array) -> tuple[Array, Array]:
    """Each row's score from unsmoothed weights, and the range of their logs."""
    lowest = log_likelihoods.min(axis=0)
    with np.errstate(invalid="ignore"):
        return lowest - np.log(np.exp(lowest - log_likelihoods).mean(axis=0)), log_likelihoods.max(axis=0) - lowest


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
