"""Several rows for one customer or machine, which a survival model would count as so many separate lives."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.survival.reading import Lives, among
from engine.analyses.survival.structure import SLOPE, linear, matrix_of
from engine.contract.assumptions import CLUSTERS, Check, Policy, Seen
from engine.estimators.design_effects import clustering
from engine.estimators.hazards import weibull_fit
from engine.observations.units import FEWEST_UNITS, Units, candidate_units
from engine.tables.row_caches import row_cache
from engine.wording.names import mentioned
from engine.wording.numbers import plain

_SIGNIFICANCE = 0.02
_SLIGHT = 1.2  # a design effect below which the ranges are within a tenth of their right width
_MOST_ROWS_EACH = 6  # on average; with more, keeping one row of each would waste too many
_RARELY = 0.02  # the share of units that may break a pattern, as typing errors would


class Repeats(NamedTuple):
    """`caution` is for rows that are alike where there is no remedy."""

    lives: Lives
    checks: list[Check]
    caution: str = ""


def _one_of_each(codes: np.ndarray, *ranks: np.ndarray) -> np.ndarray:
    """The place of each unit's lowest row by the `ranks`, of which the last counts most."""
    order = np.lexsort((*ranks, codes))
    return np.sort(order[np.append(True, np.diff(codes[order]) != 0)])


def _tell_of_one_life(lives: Lives, codes: np.ndarray) -> bool:
    """As in a row for each invoice or month: a unit's rows show an end only at the longest time that they have."""
    longest = np.zeros(codes.max() + 1)
    np.maximum.at(longest, codes, lives.times)
    ended = (np.bincount(codes, lives.events) > 0) & (np.bincount(codes) > 1)
    ended_early = np.bincount(codes, lives.events * (lives.times < longest[codes])) > 0
    return bool(ended.sum() >= FEWEST_UNITS and ended_early.sum() <= _RARELY * ended.sum())


def _design_effect(lives: Lives, codes: np.ndarray) -> float:
    """From the martingale residuals of a Weibull. It is 1 unless a unit's lives are clearly alike."""
    covariates = [each for predictor in lives.predictors for each in linear(SLOPE, predictor)]
    fit = weibull_fit(lives.codes, lives.events, lives.times, matrix_of(covariates, lives.everyone.places))
    found = clustering(lives.events - fit.expected, np.ones(len(codes)), codes)
    return found.design_effect if found.p_value < _SIGNIFICANCE else 1.0


def _stay_in_their_groups(lives: Lives, units: Units) -> bool:
    rows = [lives.watched.used[group.places] for group in lives.groups]
    return bool((units.groups_of_each(rows) > 1).mean() <= _RARELY)


def _keeping(lives: Lives, places: np.ndarray, says: str, remedy: str, name: str, policy: Policy) -> Repeats:
    check = Check(CLUSTERS, Seen.YES, says, f"several rows for each {name}", remedy)
    if not policy.allows(check):
        return Repeats(lives, [check])
    return Repeats(among(lives, lives.watched.used[places]), [replace(check, allowed=True)])


@row_cache(maxsize=4)
def examine_repeats(lives: Lives, policy: Policy) -> Repeats:
    candidates = (each for each in candidate_units(lives.roles, [lives.watched.used]) if each.evident)
    if (units := next(candidates, None)) is None or lives.events.sum() < FEWEST_UNITS:
        return Repeats(lives, [])
    name = mentioned(units.name)
    codes = np.unique(units.codes[lives.watched.used], return_inverse=True)[1]
    count = int(codes.max()) + 1
    if _tell_of_one_life(lives, codes):
        says = f"The rows of each {name} tell of the same life, so the {len(codes):,} rows count as {count:,}."
        latest = _one_of_each(codes, -lives.events, -lives.times)
        return _keeping(lives, latest, says, f"only the longest row of each {name} was used", name, policy)
    if (effect := _design_effect(lives, codes)) < _SLIGHT:
        says = f"Rows with the same {name} are no more alike than any others."
        return Repeats(lives, [Check(CLUSTERS, Seen.NO, says, f"several rows for each {name}", "")])
    alike = f"Rows with the same {name} are alike"
    if len(codes) > _MOST_ROWS_EACH * count or not _stay_in_their_groups(lives, units):
        caution = (
            f"{alike}, but count as separate lives. The ranges of the median times should be about "
            f"{plain(effect**0.5, 2)} times as wide, and so should those of effects that differ only by {name}."
        )
        return Repeats(lives, [], caution)
    first = _one_of_each(codes, lives.dates.start.values if lives.dates else np.arange(len(codes)))
    says = f"{alike}, so only the first of each counts: {count:,} of the {len(codes):,} rows."
    return _keeping(lives, first, says, f"only the first row of each {name} was used", name, policy)
