"""Statistics that show how well chains mix."""

import numpy as np

from engine.beliefs.arrays import Array


def rank_shares(draws: Array, bins: int) -> Array:
    """The share of each chain's draws in each equal part of the ranking of all, as (chain, bin).

    After Vehtari and others (2021). Ties are broken at random, so whole numbers that mix well also give level lines.
    """
    shuffled = np.random.default_rng(0).permutation(draws.size)
    chain_of_rank = shuffled[np.argsort(draws.ravel()[shuffled], kind="stable")] // draws.shape[1]
    cells = chain_of_rank * bins + np.arange(draws.size) * bins // draws.size
    return np.bincount(cells, minlength=len(draws) * bins).reshape(-1, bins) / draws.shape[1]


def autocorrelation(draws: Array, lags: int) -> Array:
    """Of each chain with itself 0 to `lags` draws later, as (chain, lag). A chain that never moves has 1 throughout."""
    length = draws.shape[1]
    with np.errstate(all="ignore"):
        scaled = (draws - draws.mean(axis=1, keepdims=True)) / np.ptp(draws, axis=1, keepdims=True)
        sums = np.column_stack([np.einsum("cd,cd->c", scaled[:, k:], scaled[:, : length - k]) for k in range(lags + 1)])
        return np.nan_to_num(sums / sums[:, :1], nan=1.0)


def rank_noise(chains: int, length: int, bins: int) -> float:
    """How far 99% of the rank shares stay from 1 / `bins`, if the draws are independent."""
    even = 1 / bins
    return float(2.58 * np.sqrt(even * (1 - even) * (1 - 1 / chains) / length))
