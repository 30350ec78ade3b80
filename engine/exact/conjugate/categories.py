"""Shares of several categories under a Dirichlet prior."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.distribution import check_arguments
from engine.beliefs.families import Beta
from engine.errors import InputError


@dataclass(frozen=True)
class Shares:
    counts: Array  # the posterior's pseudo-counts
    log_evidence: float

    @lazy
    def beliefs(self) -> list[Beta]:
        """The belief about each category's share."""
        before = np.append(0, np.cumsum(self.counts)[:-1])
        after = np.append(np.cumsum(self.counts[::-1])[-2::-1], 0)
        return [Beta(own, rest) for own, rest in zip(self.counts.tolist(), (before + after).tolist(), strict=True)]

    def chance_commonest(self, at: int) -> float:
        """That one share exceeds all others. Shares are independent Gamma variables over their sum."""
        nodes, weights = special.roots_hermitenorm(80)
        tails, own = special.ndtr(-np.abs(nodes)), self.counts[at]
        sizes = np.where(nodes < 0, special.gammaincinv(own, tails), special.gammainccinv(own, tails))
        below = special.gammainc(np.delete(self.counts, at)[:, None], sizes)
        return float(below.prod(axis=0) @ weights / weights.sum())

    def ahead(self, future: float, design_effect: float) -> Array:
        """Pseudo-counts whose Dirichlet-multinomial has the variance of so many more observations that are alike."""
        if design_effect <= 1 or future <= 1:
            return self.counts
        worth = float(self.counts.sum())
        inflation = (future + worth * min(design_effect, (future + 1) / 2)) / (worth + 1)
        return self.counts / worth * (future - inflation) / (inflation - 1)

    def draws(self, n: int, rng: np.random.Generator) -> Array:
        """Joint draws, one column for each category."""
        return rng.dirichlet(self.counts, n)


def update_shares(pseudo_counts: ArrayLike, counts: ArrayLike, log_constant: float = 0.0) -> Shares:
    """The evidence is that of the observations in the order seen, plus `log_constant`."""
    prior = np.asarray(pseudo_counts, dtype=float)
    if len(prior) < 2:
        raise InputError("Shares need at least two categories. Add the others to the prior or to the observations.")
    check_arguments("Dirichlet", (prior.min(),))
    check_arguments("Dirichlet", (prior.max(),))
    posterior = prior + np.asarray(counts, dtype=float)
    return Shares(posterior, _log_beta(posterior) - _log_beta(prior) + log_constant)


def log_orderings(counts: Array) -> float:
    """The multinomial coefficient."""
    return float(special.gammaln(counts.sum() + 1) - special.gammaln(counts + 1).sum())


def _log_beta(counts: Array) -> float:
    return float(special.gammaln(counts).sum() - special.gammaln(counts.sum()))
