"""R-hat, effective sample sizes and Monte Carlo error, after Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).

They are computed for many quantities at once, because one at a time would take longer than the sampling.
"""

from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from engine.beliefs.arrays import Array

MAX_RHAT = 1.01
MIN_ESS = 400
_FEW_LAGS = (10, 48)
_APART = 1000.0  # stands for the infinite R-hat of chains that each sit at a value of their own


class Diagnostics(NamedTuple):
    """None where the draws are too few, hardly vary or are not finite."""

    rhat: float | None
    ess_bulk: float | None
    ess_tail: float | None
    mcse_mean: float | None

    @classmethod
    def of(cls, row: Array) -> "Diagnostics":
        return cls(*(None if isnan(value) else value for value in row.tolist()))


def diagnose(draws: Array) -> Array:
    """Draws by (quantity, chain, draw) to a row of `Diagnostics` for each quantity, with NaN for None."""
    table = np.full((len(draws), 4), np.nan)
    half = draws.shape[-1] // 2
    if half < 4:
        return table
    with np.errstate(all="ignore"):
        low, high = draws.min(axis=(1, 2)), draws.max(axis=(1, 2))
        varying = np.isfinite(high - low) & (high - low > 1e-15 * np.maximum(high, -low))
        if varying.any():
            split = np.concatenate([draws[varying, :, :half], draws[varying, :, -half:]], axis=1)
            table[varying] = _diagnose_split(split, (high - low)[varying])
    return table


def worst_of(table: Array) -> Array:
    """The highest R-hat and error and the lowest sample sizes."""
    highest, lowest = np.fmax.reduce(table, initial=np.nan), np.fmin.reduce(table, initial=np.nan)
    return np.array([highest[0], lowest[1], lowest[2], highest[3]])


def _diagnose_split(split: Array, widths: Array) -> Array:
    scores, ranked = _normal_scores(split)
    low, median, high = (_quantile(ranked, share)[:, None, None] for share in (0.05, 0.5, 0.95))
    rhat = np.fmax(_rhat(scores), _rhat(_normal_scores(abs(split - median))[0]))
    unit = (split - median) / widths[:, None, None]
    bulk, plain, *tails = _ess(np.concatenate([scores, unit, split <= low, split <= high])).reshape(4, -1)
    error = widths * unit.std(axis=(1, 2), ddof=1) / np.sqrt(plain)
    return np.column_stack([np.minimum(rhat, _APART), bulk, np.fmin(*tails), error])


def _quantile(ranked: Array, share: float) -> Array:
    place, fraction = divmod(share * (ranked.shape[1] - 1), 1)
    return ranked[:, int(place)] + fraction * (ranked[:, int(place) + 1] - ranked[:, int(place)])


def _normal_scores(split: Array) -> tuple[Array, Array]:
    """Each draw's rank among all chains as a normal quantile, ties averaged, and the draws in order."""
    flat = split.reshape(len(split), -1)
    size, table = flat.shape[1], _score_table(flat.shape[1])
    order = flat.argsort(axis=1)
    order += size * np.arange(len(flat))[:, None]
    ranked, scores = flat.take(order), np.empty(flat.size)
    scores[order] = table[::2]
    repeats = np.zeros(flat.shape, bool)
    np.equal(ranked[:, 1:], ranked[:, :-1], out=repeats[:, :-1])
    first, last = np.flatnonzero(np.diff(repeats.ravel(), prepend=False)).reshape(-1, 2).T  # of each run of ties
    lengths = last - first + 1
    tied = np.arange(lengths.sum()) + np.repeat(last + 1 - lengths.cumsum(), lengths)
    scores[order.take(tied)] = np.repeat(table[(first + last) % (2 * size)], lengths)
    return scores.reshape(split.shape), ranked


@lru_cache(maxsize=2)
def _score_table(size: int) -> Array:
    return ndtri((0.5 * np.arange(2 * size) + 1 - 3 / 8) / (size + 1 / 4))  # Blom's formula, at every half rank


def _rhat(scores: Array) -> Array:
    length = scores.shape[-1]
    means = scores.mean(axis=-1)
    within = np.maximum(np.vecdot(scores, scores) - length * means**2, 0.0).mean(axis=-1) / (length - 1)
    between = means.var(axis=-1, ddof=1)
    return np.where(within + between > 1e-14, np.sqrt((length - 1) / length + between / within), np.nan)


def _ess(split: Array) -> Array:
    """By Geyer's initial monotone sequence of autocorrelations. Most end within a few lags, which are tried first."""
    chains, length = split.shape[1:]
    means = split.mean(axis=-1)
    centred, between = split - means[..., None], means.var(axis=-1, ddof=1, keepdims=True)
    times, open_rows = np.empty(len(split)), np.arange(len(split))
    for lags in [lags for lags in _FEW_LAGS if lags < length // 2] + [(length - 1) // 2 * 2]:
        times[open_rows], ended = _autocorrelation_time(_autocovariance(centred, lags), between[open_rows], length)
        centred, open_rows = centred[~ended], open_rows[~ended]
        if ended.all():
            break
    size = chains * length
    return size / np.maximum(times, 1 / np.log10(size))


def _autocovariance(centred: Array, lags: int) -> Array:
    """The mean over the chains, at lags from 0."""
    chains, length = centred.shape[1:]
    if lags <= _FEW_LAGS[-1]:
        sums = [np.vecdot(centred[..., lag:], centred[..., : length - lag]) for lag in range(lags)]
        return np.stack(sums, axis=1).sum(axis=-1) / (chains * length)
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(centred, padded).view(float)
    power = np.einsum("qcf,qcf->qf", spectrum, spectrum)
    return np.fft.irfft(power[:, ::2] + power[:, 1::2], padded)[:, :lags] / (chains * length)


def _autocorrelation_time(covariance: Array, between: Array, length: int) -> tuple[Array, NDArray[np.bool_]]:
    """Also whether each sequence ended within the lags given."""
    within = covariance[:, :1] * length / (length - 1)
    correlation = 1 - (within - covariance) / (covariance[:, :1] + between)
    correlation[:, 0] = 1.0
    even = correlation[:, ::2]
    pairs = even + correlation[:, 1::2]
    positive = np.logical_and.accumulate(pairs > 0, axis=1)
    kept = positive[:, :-1]
    last = np.take_along_axis(even, kept.sum(axis=1, keepdims=True), axis=1)[:, 0]
    time = 2 * np.minimum.accumulate(pairs[:, :-1], axis=1).sum(axis=1, where=kept) - 1 + np.maximum(last, 0)
    return np.where(np.isfinite(pairs[:, 0]), time, np.nan), ~positive[:, -1]
