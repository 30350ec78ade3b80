"""Whether the two labels of a table of counts are linked, and by how much."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.exact.conjugate.categories import update_shares

_WORTHS = 4.0 ** np.arange(5)  # of a prior about unrelated labels, in observations for each cell
_FEWEST_EXPECTED = 5  # in every cell, for the chi-squared law to hold
_MOST_SHUFFLED = 10**9 - 1  # observations: numpy's limit for a hypergeometric draw
_MOST_TABLES, _FEWEST_TABLES, _CELLS_BUDGET = 4000, 30, 100_000
_SMALLEST_P = 1e-300


class LinkEvidence(NamedTuple):
    """`log_odds` are for a link against none. They rest on Bayes factors, and on any test that gives a `p_value`."""

    log_bf: float  # under flat priors alone
    log_odds: float
    p_value: float = math.nan

    @property
    def clear(self) -> bool:
        return self.log_odds >= LOG_ODDS_TO_CLAIM


def link_evidence(counts: Array) -> LinkEvidence:
    """Counts may be fractions, where they were discounted.

    Flat priors alone invent links in sparse tables, so the odds are at most what the test allows (Sellke, Bayarri and
    Berger, 2001). They also miss links among rare labels, so they are averaged with priors that suit the margins.
    """
    seen = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(seen.shape) < 2:
        return LinkEvidence(log_bf_flat(counts), 0.0, 1.0)
    p_value = max(fixed_margins_test(seen), _SMALLEST_P)
    log_odds = float(np.logaddexp(log_bf_flat(seen), _log_bf_centred(seen))) - math.log(2)
    if p_value > _SMALLEST_P:
        log_odds = min(log_odds, -math.log(-math.e * p_value * math.log(p_value)) if p_value < 1 / math.e else 0.0)
    return LinkEvidence(log_bf_flat(counts), log_odds, p_value)


def _log_flat(counts: Array) -> float:
    return update_shares(np.ones(counts.size), counts.ravel()).log_evidence if counts.size > 1 else 0.0


def log_bf_flat(counts: Array) -> float:
    """Dirichlet(1) on the cells, against Dirichlet(1) on each margin."""
    return _log_flat(counts) - _log_flat(counts.sum(axis=1)) - _log_flat(counts.sum(axis=0))


def _log_bf_centred(counts: Array) -> float:
    """Dirichlet priors of several weights about the shares of unrelated labels, against those (Good, 1976)."""
    total = float(counts.sum())
    seen = counts[counts > 0]
    shares = np.outer(counts.sum(axis=1) / total, counts.sum(axis=0) / total)[counts > 0]
    # The heaviest priors leave the rarest label in doubt, and the lightest the commonest.
    worths = np.geomspace(counts.size, max(counts.size * _WORTHS[-1], 1 / shares.min()), len(_WORTHS))
    prior = worths[:, None] * shares
    cells = (special.gammaln(prior + seen) - special.gammaln(prior)).sum(axis=1)
    evidences = cells + special.gammaln(worths) - special.gammaln(worths + total)
    return float(log_sum_exp(evidences)) - math.log(len(worths)) - float(seen @ np.log(shares))


def _deviance(tables: Array, rows: Array, columns: Array) -> Array:
    """The G statistic of each table with these margins."""
    margins = special.xlogy(rows, rows).sum() + special.xlogy(columns, columns / columns.sum()).sum()
    deviance: Array = 2 * (special.xlogy(tables, tables).sum(axis=(-2, -1)) - margins)
    return deviance


def fixed_margins_test(counts: Array) -> float:
    """The chance that shuffling one label against the other gives a G statistic as large as this table's.

    A sparse table is set against random ones, from a fixed seed and sorted margins, so that nothing else can sway it.
    Beyond their reach, the tail is that of a Gamma with their mean and variance.
    """
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    total = float(rows.sum())
    observed = max(float(_deviance(counts, rows, columns)), 0.0)
    if rows.min() * columns.min() >= _FEWEST_EXPECTED * total or total > _MOST_SHUFFLED:
        freedom = (len(rows) - 1) * (len(columns) - 1)
        correction = 1 + (np.sum(total / rows) - 1) * (np.sum(total / columns) - 1) / (6 * total * freedom)
        return float(special.chdtrc(freedom, observed / correction))  # Williams (1976)
    shuffled = _shuffled_deviances(*sorted([_whole(rows, round(total)), _whole(columns, round(total))], key=_size))
    mean, variance = float(shuffled.mean()), float(shuffled.var(ddof=1))
    if variance < 1e-12:  # every table with these margins is alike
        return 1.0
    as_large = float(np.mean(shuffled >= observed - 1e-7))
    return max(as_large, float(special.gammaincc(mean**2 / variance, observed * mean / variance)))


def _size(margin: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    return len(margin), margin


def _whole(margin: Array, total: int) -> tuple[int, ...]:
    """Sorted, and rounded so as to add up to `total`."""
    running = np.cumsum(np.sort(margin))
    whole = np.diff(np.round(running * (total / running[-1])), prepend=0).astype(int)
    return tuple(whole[whole > 0].tolist())


@lru_cache(maxsize=4)
def _shuffled_deviances(rows: tuple[int, ...], columns: tuple[int, ...]) -> Array:
    if len(rows) < 2:
        return np.zeros(2)
    count = min(max(_CELLS_BUDGET // (len(rows) * len(columns)), _FEWEST_TABLES), _MOST_TABLES)
    tables = random_tables(rows, columns, count, np.random.default_rng(0))
    return _deviance(tables, np.array(rows, float), np.array(columns, float))


def random_tables(rows: tuple[int, ...], columns: tuple[int, ...], count: int, rng: np.random.Generator) -> Array:
    """Tables of unrelated labels with these margins. Each row is drawn from what the rows before it have left."""
    left = np.tile(np.array(columns, np.int64), (count, 1))
    tables = np.empty((count, len(rows), len(columns)))
    for row, size in enumerate(rows[:-1]):
        tables[:, row] = drawn = _drawn_from(left, size, rng)
        left -= drawn
    tables[:, -1] = left
    return tables


def _drawn_from(urns: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """How many of each colour are among `size` balls from each urn. The colours are halved, and halved again."""
    colours = urns.shape[1]
    width = 1 << (colours - 1).bit_length()
    padded = np.pad(urns, [(0, 0), (0, width - colours)])
    drawn = np.full((len(urns), 1), size)
    while (parts := drawn.shape[1]) < width:
        halves = padded.reshape(len(urns), parts, 2, -1).sum(axis=-1)
        first = rng.hypergeometric(halves[..., 0], halves[..., 1], drawn)
        drawn = np.stack([first, drawn - first], axis=-1).reshape(len(urns), -1)
    return drawn[:, :colours]


def odds_ratio_quantiles(counts: Array, levels: Array) -> Array:
    """Of the first cell's odds ratio in a 2 × 2 table, under Dirichlet(1). Each row's share is then a Beta."""
    rows = counts + 1
    variances = special.polygamma(1, rows).sum(axis=1)
    if variances[0] < variances[1]:  # the narrower row is the one to integrate over
        rows = rows[::-1, ::-1]
    scores, weights = special.roots_hermitenorm(24)
    tails = special.ndtr(-np.abs(scores))
    below = special.logit(special.betaincinv(*rows[1], tails))
    above = -special.logit(special.betaincinv(*rows[1, ::-1], tails))
    others = np.where(scores < 0, below, above)
    middle = float(np.sum(special.digamma(rows) * [[1, -1], [-1, 1]]))
    logs = middle + math.sqrt(variances.sum()) * np.linspace(-8, 8, 161)
    chances = special.betainc(*rows[0], special.expit(logs[:, None] + others)) @ (weights / weights.sum())
    return np.exp(np.interp(special.ndtri(levels), special.ndtri(chances.clip(1e-15, 1 - 1e-15)), logs))
