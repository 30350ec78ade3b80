"""The checks of a model that its user wrote. It is never changed, so a departure that clearly matters is a misfit.

They look at quantile residuals: where each value lies among those that one draw of the model simulates for its row.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.fit import SampledModel
from engine.bases.glm.departures.examined import dated, residual_picture
from engine.checks.predictive import Replicates, given_one_draw, quantile_residuals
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
from engine.estimators.design_effects import ratio_p_value
from engine.estimators.residuals import (
    ResidualPattern,
    Residuals,
    bend,
    between_labels,
    excess_zeros,
    none_impossible,
    spread_along,
)
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.formulas.syntax import Index, Name, walk
from engine.model.lines import Observation
from engine.observations.periods import row_times
from engine.observations.units import candidate_units
from engine.wording.names import named

_DATA_SETS = 100
_DRAW_PLACES = (0.2, 0.5, 0.8)  # as shares of the run
_FEWEST_ROWS = 20
_MOST_LINES = 3
_MOST_COLUMNS = 12
_FEWEST_VALUES = 5  # of a column, for it to have a curve
_SIGNIFICANCE = 1e-4
_MATERIAL = 0.1  # the share of the residuals' variance, or of the rows, that a departure must account for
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
    pattern: ResidualPattern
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


def model_checks(found: SampledModel) -> list[Check]:
    """None unless the chains agree, as a run that failed says nothing about the model."""
    if not found.run.converged:
        return []
    lines = [line for line in found.model.observations if line.rows >= _FEWEST_ROWS and line.censored.equals(0)]
    tests = [test for line in lines[:_MOST_LINES] for test in _confirmed(found, line)]
    by_departure = ([test for test in tests if test.departure is departure] for departure in _WORDS)
    return [_check(group) for group in by_departure if group]


def _check(tests: list[_Test]) -> Check:
    worst = max(tests, key=lambda test: (test.fails, test.pattern.share))
    brief, sound = _WORDS[worst.departure]
    seen, says = (Seen.YES, worst.says) if worst.fails else (Seen.NO, sound)
    return Check(worst.departure, seen, says, brief, "", worst.picture)


def _confirmed(found: SampledModel, line: Observation) -> list[_Test]:
    """One draw may be an unlucky one, so a failure must hold at others too."""
    for place in _DRAW_PLACES:
        tests = list(_tests(found, line, place))
        if not any(test.fails for test in tests):
            break
    return tests


def _tests(found: SampledModel, line: Observation, place: float) -> Iterator[_Test]:
    model = found.model
    replicates = finish(check(given_one_draw, model, found.run, line.name, _DATA_SETS, place))
    if len(replicates.simulated) < _FEWEST_ROWS:
        return
    scores = quantile_residuals(replicates, np.random.default_rng(0))
    residuals = _Residuals(named(line.name), scores, replicates, model.data.places[line.used_rows[replicates.rows]])
    roles = Roles(model.data.table, {"columns": list(model.columns)}, (model.data.table.key, model.columns))
    yield from _along_columns(found, residuals, _columns_behind(found, line))
    yield from _of_units(roles, residuals)
    yield from _over_time(found, roles, residuals)
    yield from _of_values(residuals, counts=line.distribution.discrete)


def _columns_behind(found: SampledModel, line: Observation) -> list[str]:
    """Those on which it rests. A line is not wrong for leaving out a column that another line uses."""
    formulas = {each.target.name: each.expression for each in found.statements}
    names: set[str] = set()
    waiting = [each.expression for each in found.statements if each.line == line.line]
    while waiting:
        for part in walk(waiting.pop()):
            if isinstance(part, Name | Index):
                names |= {part.name, part.column} if isinstance(part, Index) else {part.name}
                if part.name in formulas and part.name not in found.outcomes:
                    waiting.append(formulas.pop(part.name))
    return [column for column in found.model.columns if column in names - found.outcomes][:_MOST_COLUMNS]


def _along_columns(found: SampledModel, residuals: _Residuals, columns: list[str]) -> Iterator[_Test]:
    name, scores = residuals.name, residuals.scores
    table = found.model.data.table
    for column in columns:
        about = named(column)
        uneven = f"The spread of {name} changes with {about}, otherwise than in the model. Let it depend on that."
        if not found.is_label(column):
            x = found.row_places(column)[0][residuals.places]
            if not np.isfinite(x).all() or len(np.unique(x)) < _FEWEST_VALUES:
                continue
            curved = f"The values of {name} follow a curve along {about} that the model misses. Add a term for it."
            sloped = f"The slope of {name} along {about} is not what the model allows. Check that term and its prior."
            picture = residuals.picture(x, column)
            slope = Residuals.of(scores).pattern(x[:, None] - x.mean())
            shapes = [_Test(CURVE, bend(scores, x), curved, picture), _Test(CURVE, slope, sloped, picture)]
            yield from shapes
            if not any(test.fails for test in shapes):  # a missed shape passes for a changing spread
                yield _Test(SPREAD, spread_along(scores, x), uneven, residuals.picture(x, column, of_sizes=True))
        else:
            codes = np.unique(table.column(column).labels().codes[residuals.places], return_inverse=True)[1]
            picture = residuals.picture(codes.astype(float) + 1, column, of_sizes=True)
            yield _Test(SPREAD, between_labels(abs(scores), codes), uneven, picture)


def _of_units(roles: Roles, residuals: _Residuals) -> Iterator[_Test]:
    for units in candidate_units(roles, [residuals.places]):
        codes = np.unique(units.codes[residuals.places], return_inverse=True)[1]
        if not units.evident and _are_bands(residuals.replicates.seen, codes):
            continue
        says = f"Rows with the same {named(units.name)} miss the model together. Give each its own level."
        yield _Test(
            CLUSTERS,
            between_labels(residuals.scores, codes),
            says,
            residuals.picture(codes.astype(float) + 1, units.name),
        )


def _are_bands(values: Values, codes: np.ndarray) -> bool:
    """Whether the labels were made by cutting up the values, as grades are from marks."""
    lows, highs = np.full(codes.max() + 1, np.inf), np.full(codes.max() + 1, -np.inf)
    np.minimum.at(lows, codes, values)
    np.maximum.at(highs, codes, values)
    apart = (np.sort(lows)[1:] >= np.sort(highs)[:-1]).all()
    return bool(apart and (highs - lows).sum() > np.ptp(values) / 2)


def _over_time(found: SampledModel, roles: Roles, residuals: _Residuals) -> Iterator[_Test]:
    """Rows have an order if they are dated, or if the model takes them in order."""
    dates = row_times(roles)
    in_order = found.model.timed and not found.model.series_column
    times = residuals.places + 1.0 if dates is None else dates[residuals.places]
    if (dates is None and not in_order) or np.isnan(times).any():
        return
    codes = np.unique(times, return_inverse=True)[1]
    means = np.bincount(codes, residuals.scores) / np.bincount(codes)
    means -= means.mean()
    if len(means) < _FEWEST_ROWS or not means.any():
        return
    pattern = Residuals.of(means[2:]).pattern(np.column_stack([means[1:-1], means[:-2]]), (1, 2))
    says = f"How far {residuals.name} misses the model follows from how far it missed before. "
    says += "Add a lag or a level that moves, with previous(…)."
    picture = residuals.picture(times, "Row" if dates is None else "")
    yield _Test(AUTOCORRELATION, pattern, says, picture if dates is None else lambda: dated(picture()))


def _of_values(residuals: _Residuals, *, counts: bool) -> Iterator[_Test]:
    name, scores = residuals.name, residuals.scores
    seen, simulated = residuals.replicates.seen, residuals.replicates.simulated
    picture = residuals.picture(np.median(simulated, axis=0), "Predicted", of_sizes=True)
    variance = float(np.mean(scores**2))
    wider = "NegativeBinomial or BetaBinomial" if counts else "a spread that is unknown"
    says = f"The values of {name} vary more than the model allows. Try {wider}."
    excess = ResidualPattern(
        ratio_p_value(variance, 2 / len(scores)), (variance - 1) / 5
    )  # half as much again is material
    yield _Test(OVERDISPERSION, excess, says, picture)
    if counts and seen.max() > 1:
        chances = (simulated == 0).mean(axis=0)
        pattern = ResidualPattern(excess_zeros(seen == 0, chances), float(np.mean((seen == 0) - chances)))
        yield _Test(ZEROS, pattern, f"There are more zeros in {name} than expected. Mix in Exactly(0).", picture)
    elif not counts and seen.min() >= 0:
        chances = (simulated < 0).mean(axis=0)
        says = f"No value of {name} is below 0, but the model often predicts that. Try LogNormal or Gamma."
        yield _Test(IMPOSSIBLE, ResidualPattern(none_impossible(chances), float(chances.mean())), says, picture)
