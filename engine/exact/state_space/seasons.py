"""Weighs each season: how strong and how smooth it is, and whether it drifts."""

from dataclasses import replace

import numpy as np

from engine.beliefs.arrays import log_sum_exp
from engine.exact.state_space.lattice import bridged
from engine.exact.state_space.model import StateSpaceModel
from engine.exact.state_space.regression import StructureRegression
from engine.exact.state_space.series import Series
from engine.exact.state_space.structures import Structure
from engine.figures.marks import Values

_SDS = (0.25, 0.5, 1, 2, 4, 10, 30, 300)  # of a season, in sds of the noise
_DECAYS = (0.0, 1.0, 2.5)
_DRIFTS = (0.01, 0.03, 0.1, 0.3, 1.0)
_DRIFT_LOG_ODDS = -1.0
_LONGEST_CYCLE = 24  # the band is as wide as a drifting season is long
_LONGEST_GUESS = 60


def drifting_cycle(periods: tuple[float, ...]) -> int:
    """The period of the one season that may drift, or 1."""
    return int(min((period for period in periods if period % 1 == 0 and 2 <= period <= _LONGEST_CYCLE), default=1))


def likely_periods(series: Series) -> tuple[float, ...]:
    """The lag at which changes most resemble each other, for rows that have no calendar."""
    used = np.isfinite(series.values) & (series.sizes > 0)
    if used.sum() < 12:
        return ()
    levels = series.values if series.kind == "measurement" else series.values / np.where(used, series.sizes, 1)
    changes = np.diff(bridged(levels, used))
    changes = changes.clip(*np.quantile(changes, [0.02, 0.98]))
    changes -= changes.mean()
    lags = np.arange(1, min(len(changes) // 3, _LONGEST_GUESS) + 1)
    likeness = np.array([changes[lag:] @ changes[:-lag] for lag in lags]) / (changes @ changes or 1.0)
    peaks = likeness[1:] - np.minimum.accumulate(likeness)[:-1].clip(0)  # a smooth series resembles itself at any lag
    if peaks.max() < 2.5 / np.sqrt(len(changes)):
        return ()
    best = lags[1:][peaks.argmax()]
    return (float(next(lag for lag in lags[1:] if best % lag == 0 and peaks[lag - 2] > 0.75 * peaks.max())),)


def with_weighed_seasons(
    model: StateSpaceModel, structure: Structure, more: Values | None = None
) -> tuple[StateSpaceModel, float]:
    """Each season gets the prior that suits it best, and its odds over all the priors. Then the log evidence."""
    fit = StructureRegression.of(model.without_drift, structure, more)
    whitened = np.column_stack([fit.columns, fit.values])
    products = whitened.T @ whitened
    factors = np.ones(len(products))
    seasons = []
    chosen = fit.log_evidence + fit.filter.log_determinant / 2
    for season, columns in zip(model.seasons, model.season_columns, strict=True):
        options = np.array([season.shaped(decay) * sd for decay in _DECAYS for sd in _SDS])
        options *= model.modesty
        tried = np.tile(factors, (len(options) + 1, 1))
        tried[:, columns] = np.vstack([options / season.sds, np.zeros(len(season.sds))])
        evidence = _log_evidence(model, structure, products * tried[:, None] * tried[..., None])
        best = evidence[:-1].argmax()
        log_odds = float(log_sum_exp(evidence[:-1]) - np.log(len(options)) - evidence[-1])
        factors, chosen = tried[best if log_odds > 0 else -1], evidence[best if log_odds > 0 else -1]
        seasons.append(season._replace(sds=options[best], log_odds=log_odds))
    return replace(model, seasons=tuple(seasons)), float(chosen - fit.filter.log_determinant / 2)


def _log_evidence(model: StateSpaceModel, structure: Structure, products: Values) -> Values:
    size = products.shape[-1]
    products[:, range(size - 1), range(size - 1)] += 1
    products[:, -1, -1] *= 1 + 1e-9  # a perfect fit must still have a factor
    products[:, -1, -1] += 1e-9 * model.working.least_noise
    pivots = np.linalg.cholesky(products).diagonal(axis1=1, axis2=2)
    return model.log_likelihood(pivots[:, -1] ** 2, structure.fresh) - np.log(pivots[:, :-1]).sum(axis=1)


def with_season_drift(model: StateSpaceModel, structure: Structure, more: Values | None = None) -> StateSpaceModel:
    """With the drift that the evidence favours, which may be none."""
    best = model.without_drift
    if not any(season.period == model.cycle for season in model.seasons) or not model.assumed.wandering:
        return best
    last = StructureRegression.of(best, structure, more).log_evidence
    most = last - _DRIFT_LOG_ODDS
    for drift in _DRIFTS:
        tried = replace(model, season_drift=drift)
        evidence = StructureRegression.of(tried, structure, more).log_evidence
        if evidence < last:
            break
        last = evidence
        if evidence > most:
            best, most = tried, evidence
    return best
