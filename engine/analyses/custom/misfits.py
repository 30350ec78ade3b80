"""The checks of a model that its user wrote. It is never changed, so a departure that clearly matters is a misfit.

They look at quantile residuals: where each value lies among those that the fitted model simulates for its row.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.fit import Estimated
from engine.bases.glm.departures.examined import dated, residual_picture
from engine.checks.predictive import Replicates, after_the_data, quantile_residuals
from engine.checks.remembered import check
from engine.checks.work import finish
from engine.contract.assumptions import (
    AUTOCORRELATION,
    CLUSTERS,
    CURVE,
    IMPOSSIBLE,
    OVERDISPERSION,
    SPREAD,
    ZEROS,
    Check,
    Departure,
    Seen,
)
from engine.contract.roles import Roles
from engine.estimators.design_effects import autocorrelation, ratio_p_value
from engine.estimators.residuals import Pattern, bend, between_labels, excess_zeros, none_impossible, spread_along
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.model.model import Observation
from engine.observations.periods import row_times
from engine.observations.units import candidate_units
from engine.wording.chances import quoted

_DATA_SETS = 100
_FEWEST_ROWS = 20
_MOST_LINES = 3
_MOST_COLUMNS = 12
_FEWEST_VALUES = 5  # of a column, for it to have a curve
_SIGNIFICANCE = 1e-4
_MATERIAL = 0.1  # the share of the residuals' variance, or of the rows, that a departure must account for
_ABSORBED = 0.7  # residuals with less variance were taken up by unknowns of their own, and say nothing of shape
_DOTS = "Each dot is a row. If the model suits them, the line through them is level."
# What each is called, and what is said if it is not found.
_WORDS = {
    CURVE: ("a curve", "The model follows the rows along each of its columns."),
    SPREAD: ("a spread that changes", "All kinds of row vary about as much as the model says."),
    CLUSTERS: ("rows that belong together", "No label's rows miss the model together."),
    AUTOCORRELATION: ("a level that moves over time", "Rows that are close in time do not miss the model together."),
    OVERDISPERSION: ("extra variation", "The rows vary no more than the model allows."),
    ZEROS: ("extra zeros", "There are no more zeros than the model expects."),
    IMPOSSIBLE: ("that no value is below 0", "The model seldom predicts a value below 0."),
}


class _Test(NamedTuple):
    """`says` is what the data show, and what to do, if it fails."""

    departure: Departure
    pattern: Pattern
    says: str
    picture: Callable[[], Figure | None]

    @property
    def fails(self) -> bool:
        return self.pattern.p_value < _SIGNIFICANCE and self.pattern.share > _MATERIAL


class _Residuals(NamedTuple):
    """Of one observed line. `places` are their rows in the table."""

    name: str
    scores: Values
    replicates: Replicates
    places: np.ndarray

    def picture(self, x: Values, label: str, *, of_sizes: bool = False) -> Callable[[], Figure]:
        return partial(residual_picture, x, self.scores, label, _DOTS, of_sizes=of_sizes)


def model_checks(found: Estimated) -> list[Check]:
    """None unless the chains agree, as a run that failed says nothing about the model."""
    if not found.run.converged:
        return []
    lines = [line for line in found.model.observations if line.rows >= _FEWEST_ROWS and line.censored.equals(0)]
    tests = [test for line in lines[:_MOST_LINES] for test in _tests(found, line)]
    by_departure = ([test for test in tests if test.departure is departure] for departure in _WORDS)
    return [_check(group) for group in by_departure if group]


def _check(tests: list[_Test]) -> Check:
    worst = max(tests, key=lambda test: (test.fails, test.pattern.share))
    brief, sound = _WORDS[worst.departure]
    seen, says = (Seen.YES, worst.says) if worst.fails else (Seen.NO, sound)
    return Check(worst.departure, seen, says, brief, "", worst.picture)


def _tests(found: Estimated, line: Observation) -> Iterator[_Test]:
    model = found.model
    replicates = finish(check(after_the_data, model, found.run, line.name, _DATA_SETS))
    if len(replicates.simulated) < _FEWEST_ROWS:
        return
    scores = quantile_residuals(replicates, np.random.default_rng(0))
    residuals = _Residuals(quoted(line.name), scores, replicates, model.data.places[line.used_rows[replicates.rows]])
    roles = Roles(model.data.table, {"columns": list(model.columns)}, (model.data.table.key, model.columns))
    if scores.var() > _ABSORBED:
        yield from _along_columns(found, residuals)
    yield from _of_units(roles, residuals)
    yield from _over_time(roles, residuals)
    yield from _of_values(residuals, counts=line.distribution.discrete)


def _along_columns(found: Estimated, residuals: _Residuals) -> Iterator[_Test]:
    name, scores = residuals.name, residuals.scores
    table = found.model.data.table
    for column in [each for each in found.model.columns if each not in found.outcomes][:_MOST_COLUMNS]:
        about = quoted(column)
        uneven = f"The spread of {name} changes with {about}, otherwise than in the model. Let it depend on that."
        if not found.is_label(column):
            x = found.row_places(column)[0][residuals.places]
            if not np.isfinite(x).all() or len(np.unique(x)) < _FEWEST_VALUES:
                continue
            curved = f"{name} follows a curve along {about} that the model misses. Add a term for it."
            yield _Test(CURVE, bend(scores, x), curved, residuals.picture(x, column))
            yield _Test(SPREAD, spread_along(scores, x), uneven, residuals.picture(x, column, of_sizes=True))
        else:
            codes = np.unique(table.column(column).labels().codes[residuals.places], return_inverse=True)[1]
            picture = residuals.picture(codes + 1.0, column, of_sizes=True)
            yield _Test(SPREAD, between_labels(abs(scores), codes), uneven, picture)


def _of_units(roles: Roles, residuals: _Residuals) -> Iterator[_Test]:
    for units in candidate_units(roles, [residuals.places]):
        codes = np.unique(units.codes[residuals.places], return_inverse=True)[1]
        says = f"Rows with the same {quoted(units.name)} miss the model together. Give each its own level."
        yield _Test(CLUSTERS, between_labels(residuals.scores, codes), says, residuals.picture(codes + 1.0, units.name))


def _over_time(roles: Roles, residuals: _Residuals) -> Iterator[_Test]:
    if (times := row_times(roles)) is None or np.isnan(times := times[residuals.places]).any():
        return
    codes = np.unique(times, return_inverse=True)[1]
    means = np.bincount(codes, residuals.scores) / np.bincount(codes)
    means -= means.mean()
    if len(means) < _FEWEST_ROWS or not means.any():
        return
    pattern = Pattern(autocorrelation(means).p_value, float(means[1:] @ means[:-1] / (means @ means)) ** 2)
    says = "Each date misses the model much as the last did. Add a level that moves, with previous(…)."
    yield _Test(AUTOCORRELATION, pattern, says, lambda: dated(residuals.picture(times, "")()))


def _of_values(residuals: _Residuals, *, counts: bool) -> Iterator[_Test]:
    name, scores = residuals.name, residuals.scores
    seen, simulated = residuals.replicates.seen, residuals.replicates.simulated
    picture = residuals.picture(np.median(simulated, axis=0), "Predicted", of_sizes=True)
    variance = float(np.mean(scores**2))
    wider = "NegativeBinomial or BetaBinomial" if counts else "a spread that is unknown"
    says = f"{name} varies more than the model allows. Try {wider}."
    excess = Pattern(ratio_p_value(variance, 2 / len(scores)), (variance - 1) / 5)  # half as much again is material
    yield _Test(OVERDISPERSION, excess, says, picture)
    if counts and seen.max() > 1:
        chances = (simulated == 0).mean(axis=0)
        pattern = Pattern(excess_zeros(seen == 0, chances), float(np.mean((seen == 0) - chances)))
        yield _Test(ZEROS, pattern, f"{name} has more zeros than the model expects. Mix in Exactly(0).", picture)
    elif not counts and seen.min() >= 0:
        chances = (simulated < 0).mean(axis=0)
        says = f"{name} is never below 0, but the model often predicts that. Try LogNormal or Gamma."
        yield _Test(IMPOSSIBLE, Pattern(none_impossible(chances), float(chances.mean())), says, picture)
