"""Rows that resemble those of the same date, or of the dates before, beyond what the predictors explain."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from engine.bases.glm.classical import ClassicalFit, classical, response
from engine.bases.glm.departures.curves import with_spline
from engine.bases.glm.departures.examined import ExaminedDesign, dated, residual_picture
from engine.bases.glm.departures.grouping import worth_modelling
from engine.bases.glm.design import Carry, Design
from engine.bases.glm.groups import MOST_GROUPS, Groups, has_room
from engine.bases.sampled.script import labels_in
from engine.contract.assumptions import AUTOCORRELATION, Check, Seen
from engine.estimators.design_effects import clustering, neighbours_alike
from engine.estimators.glm import LEAST_SQUARES
from engine.estimators.recent import Past
from engine.estimators.residuals import Residuals
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.departures.autocorrelation import SIGNIFICANCE
from engine.observations.observed import Observed
from engine.observations.periods import FEWEST_PERIODS, Periods, numbered_times, periods_of, row_times
from engine.tables.column import Column
from engine.tables.notation import folded

_DECAYS = (0.0, 0.5, 0.75, 0.9)
_FAINT = 0.2  # the share of the residuals that the past explains, below which its length is hard to tell
_CAUTION = 6.0  # deviance in favour of a long past then: a short one lets a wandering predictor take the drift
_STRETCH = 8  # periods, whose totals show a slow drift under much noise
_SLOW_WAVES = 4
_LEAST_ALIKE = 0.1  # the correlation of neighbours, below which it hardly widens an interval
_WANDERING = 0.5  # the same for a predictor
_SUSPICION = 0.15
_MOST_MEMORY = 0.98
_MOST_SURVEYED = 60  # columns
_STEPS = 3
_MOST_SIMPLE = 11  # hinges


def is_dated(design: Design) -> bool:
    """The kinds of the columns in use are known, so only the others are surveyed."""
    table = design.roles.table
    kinds = {column.name: column.kind for column in design.columns_in_use}
    found = (kinds.get(name) or own.likely_kind() for name, own in zip(table.names, table.contents, strict=True))
    possible = "date" in design.roles.names or "date" in islice(found, _MOST_SURVEYED)
    return possible and row_times(design.roles) is not None


def _periods(design: Design) -> Periods | None:
    """By dates, or else by a column such as "year". A predictor called "time" may well be a duration."""
    roles = design.roles
    if is_dated(design):
        return periods_of(Observed(np.dot, roles, design.rows))
    durations = (each.column.name for each in design.predictors if folded(each.name) in ("time", "t"))
    sizes = [design.outcome.size_column.name] if design.outcome.size_column else []
    times = numbered_times(roles, {design.outcome.column.name, *sizes, *durations})
    if times is None or np.isnan(times := times[design.rows.used]).any():
        return None
    starts, codes = np.unique(times, return_inverse=True)
    return Periods(codes, starts) if len(starts) >= FEWEST_PERIODS else None


def _all_series(design: Design, periods: Periods) -> list[tuple[Groups | None, Past]]:
    """All the rows as one series, and those of each group as its own where they are long enough."""
    weights = response(design)[1]
    found: list[tuple[Groups | None, Past]] = [(None, Past.of(np.zeros_like(periods.codes), periods.codes, weights))]
    for groups in (each for each in design.groups if each.origin != "season"):
        past = Past.of(groups.labels.codes, periods.codes, weights)
        if len(past.series) >= 4 * len(groups.labels.names):
            found.append((groups, past))
    return found


def _series(design: Design, past: Past) -> Values:
    """The residual of each period."""
    fit = classical(design).fit
    roots = fit.whiten.roots
    return np.bincount(past.cells, roots * fit.residuals) / np.sqrt(np.bincount(past.cells, roots**2))


def _predictor_wanders(design: Design, past: Past) -> bool:
    sizes = past.totals(1.0)
    return any(neighbours_alike(past.totals(column) / sizes)[0] > _WANDERING for column in design.columns)


def _slow_drift(design: Design, past: Past, series: Values) -> float:
    """The p-value of the slowest cosines, which hold most of a random walk, beyond what the predictors took of it."""
    if past.series.any() or len(series) < _STRETCH * FEWEST_PERIODS + len(design.regressors):
        return 1.0
    fitted = classical(design)
    weights = fitted.fit.whiten.roots**2
    roots = np.sqrt(np.bincount(past.cells, weights))[:, None]
    matrix = np.column_stack([np.bincount(past.cells, weights * column) for column in fitted.matrix.T]) / roots
    cosines = np.cos(np.pi * np.outer((np.arange(len(series)) + 0.5) / len(series), np.arange(1, _SLOW_WAVES + 1)))
    return Residuals.of(series, matrix, fitted.penalties).pattern(roots * cosines).p_value


def _wanders(design: Design, past: Past) -> Seen:
    """Beside a predictor that wanders too, even a slight drift misleads, so a hint of one is enough."""
    series = _series(design, past)
    tests = [neighbours_alike(series)]
    if (stretches := len(series) // _STRETCH) >= FEWEST_PERIODS:
        tests.append(neighbours_alike(series[: stretches * _STRETCH].reshape(stretches, -1).sum(axis=1)))
    least = min((p_value for alike, p_value in tests if alike > _LEAST_ALIKE), default=1.0) * len(tests)
    if least < SIGNIFICANCE:
        return Seen.YES
    if not _predictor_wanders(design, past):
        return Seen.NO
    return Seen.UNSURE if min(least, _slow_drift(design, past, series)) < _SUSPICION else Seen.NO


def _is_a_curve(design: Design, periods: Periods, past: Past) -> bool:
    """Whether time is a predictor, and a simple curve in it accounts for all that looks like wandering."""
    for predictor in (each for each in design.predictors if each.continuous and not design.is_curved(each)):
        if abs(np.corrcoef(predictor.values, periods.starts[periods.codes])[0, 1]) > 0.999:
            curved = with_spline(design, predictor)
            simple = len(curved.regressors) - len(design.regressors) <= _MOST_SIMPLE
            explains = classical(curved).fit.dispersion < classical(design).fit.dispersion / 2
            return simple and explains and neighbours_alike(_series(curved, past))[0] < _LEAST_ALIKE
    return False


def _carry(design: Design, groups: Groups | None, past: Past) -> Carry:
    """With no memory yet. The recent outcome is less the effects of groups, which do not carry over but stay."""
    fit = classical(design).fit
    values, weights = response(design)
    prior_size = 1e-12
    if fit.quasi is not LEAST_SQUARES:  # keeps a link finite after a run of zeros
        information = fit.quasi.information(np.array(np.average(values, weights=weights)))
        prior_size = 0.5 / float(information) if fit.quasi.fixed else 0.05
    seen = map(fit.quasi.link, past.means(values, prior_size))
    before, latest = (
        own - effects for own, effects in zip(seen, past.means(sum(fit.effects, 0 * values)), strict=True)
    )
    fixed = fit.linear - sum(fit.effects)
    shift = np.mean(past.means(fixed)[0] - before)
    if fit.quasi is not LEAST_SQUARES:  # the model's own level may be that of only a part, such as the amounts
        shift += design.outcome.level(design.modelled)[0] - fixed[design.kept].mean()
    return Carry(past, groups, before + shift, latest + shift, 0.0)


def _carried_miss(fitted: ClassicalFit, carry: Carry) -> Values:
    """How far the recent rows lay from the fit, as a whitened column."""
    miss = carry.before - carry.past.means(fitted.matrix @ fitted.fit.coefficients)[0]
    return fitted.fit.whiten((miss - miss.mean())[:, None])


def _with_carry(design: Design, all_series: list[tuple[Groups | None, Past]]) -> Design:
    """The series and the decay that explain most, with the memory from a few steps of Gauss and Newton."""
    plain = classical(design)
    left = plain.fit.left_by(plain.fit.whitened, plain.penalties)
    carries = [_carry(design, groups, replace(past, decay=decay)) for groups, past in all_series for decay in _DECAYS]
    shares = np.array([left.pattern(_carried_miss(plain, each)).share for each in carries])
    faint = shares.max() < _FAINT and _predictor_wanders(design, all_series[0][1])
    decays = np.array([each.past.decay for each in carries])
    carry = carries[int(np.argmax(shares * left.freedom + (_CAUTION if faint else -1) * decays))]
    for _ in range(_STEPS):
        fitted = ClassicalFit(replace(design, carry=carry))
        memory = carry.memory + fitted.left.slope(_carried_miss(fitted, carry))
        carry = carry._replace(memory=min(max(memory, 0.0), _MOST_MEMORY))
    return replace(design, carry=carry)


def _share_dates(design: Design, periods: Periods) -> bool:
    count = len(periods.starts)
    if 1.5 * count > len(periods.codes) or count > MOST_GROUPS or not has_room(design.groups, count):
        return False
    scores = classical(design).scores
    dependence = clustering(scores - scores.mean(), np.ones(len(scores)), periods.codes[design.kept])
    return dependence.p_value < SIGNIFICANCE and worth_modelling(design, periods.codes)


def _with_dates(design: Design, periods: Periods) -> Design:
    numbers = np.full(design.roles.table.rows, np.nan)
    numbers[design.rows.used] = periods.codes + 1
    column = Column.of("period", numbers)
    return replace(design, groups=(*design.groups, Groups(column, labels_in(column, design.rows), "date", "period")))


def _picture(times: Values, residuals: Values, dates: bool) -> Figure:
    figure = residual_picture(times, residuals, "", "Each dot is a row. The line should stay close to 0.")
    return dated(figure) if dates else figure


def examine_dates(design: Design) -> ExaminedDesign | None:
    if design.carry or any(groups.origin == "date" for groups in design.groups):
        design = replace(design, carry=None, groups=tuple(each for each in design.groups if each.origin != "date"))
    if (periods := _periods(design)) is None:
        return None
    all_series = _all_series(design, periods)
    scores = classical(design).scores
    signs = [_wanders(design, past) for _, past in all_series]
    wandering = [series for series, sign in zip(all_series, signs, strict=True) if sign is not Seen.NO]
    wandering = [(groups, past) for groups, past in wandering if not _is_a_curve(design, periods, past)]
    carried = _with_carry(design, wandering) if wandering else design
    shared = _share_dates(carried, periods)
    says = "Rows that are close in time are no more alike than any others."
    if wandering:
        says = f"The level {'wanders' if Seen.YES in signs else 'may wander'} over time, which can make unrelated "
        says += "things seem linked. So each row is judged against the dates just before it."
    elif shared:
        says = "There are good and bad days, so the rows of one date count for less than as many unrelated rows would."
    carries = bool(wandering) or not shared
    remedies = ["a share of the recent residuals carries over to the next date (autoregressive errors)"] * carries
    remedies += ["the intercept varies by date"] * shared
    brief = "a level that wanders over time" if carries else "good and bad days"
    picture = partial(_picture, periods.starts[periods.codes[design.kept]], scores, is_dated(design))
    seen = Seen.UNSURE if wandering else Seen.NO
    if shared or (wandering and Seen.YES in signs):
        seen = Seen.YES

    def remedied() -> Design:
        if shared:
            return _with_dates(carried, periods)
        return carried if wandering else _with_carry(design, all_series)

    return ExaminedDesign(Check(AUTOCORRELATION, seen, says, brief, ", and ".join(remedies), picture), design, remedied)
