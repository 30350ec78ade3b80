"""The engine for a series, against dense linear algebra and against simulated truths."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, stats

from engine.errors import InputError
from engine.exact.state_space.banded import GAP_VARIANCE, Slots, filters
from engine.exact.state_space.fit import SeriesFit
from engine.exact.state_space.regression import smoothed
from engine.exact.state_space.series import Assumptions, PriorMoments, Series
from engine.exact.state_space.structures import Structure

WEEK = np.array([1.2, 1.1, 1.1, 1.1, 1.2, 0.7, 0.6])
STRUCTURES = [Structure(), Structure(0.5, 0.2, 0.3, 0.7), Structure(0.6, 0.1, slope=0.05, damping=0.9)]


def fitted(values, kind="measurement", times=None, sizes=None, **assumed):
    count = len(values)
    times = np.arange(count) if times is None else times
    sizes = np.ones(count) if sizes is None else sizes
    return SeriesFit(
        Series(*(np.asarray(each, float) for each in (values, times, sizes)), kind), Assumptions(**assumed)
    )


def found(fit, kind):
    return [incident.row for incident in fit.incidents if incident.kind == kind]


def dense_parts(slots, structure):
    """The covariance of the level, and of the whole series, from the definition of each part."""
    lag = np.subtract.outer(*[np.arange(len(slots.seen))] * 2)

    def covariance(response, variances):
        response = np.where(lag >= 0, response, 0)
        return response * variances * slots.volatility @ response.T

    first = np.arange(len(lag))
    slope_shocks = np.select([first == 0, first == 1], [0, 1 / (1 - structure.damping**2)], 1) * structure.slope
    level = covariance(1, structure.level * slots.elapsed)
    level += covariance((1 - structure.damping ** (abs(lag) + 1)) / (1 - structure.damping), slope_shocks)
    correlated = structure.correlated * slots.noise / np.where(first == 0, 1 - structure.memory**2, 1)
    noise = covariance(structure.memory ** abs(lag), correlated) + covariance(lag == 0, structure.white * slots.noise)
    return level, level + noise + covariance(lag % slots.cycle == 0, slots.season) + np.diag(GAP_VARIANCE * ~slots.seen)


def some_slots(cycle):
    rng = np.random.default_rng(cycle)
    sizes = rng.uniform(0.5, 2, (3, 70))
    return Slots(rng.random(70) > 0.15, *sizes, cycle, 0.05 * (cycle > 1))


@pytest.mark.parametrize("cycle", [1, 7])
@pytest.mark.parametrize("structure", STRUCTURES)
def test_the_banded_filter_agrees_with_the_dense_covariance(structure, cycle):
    slots = some_slots(cycle)
    [(_, made)] = filters(slots, [structure])
    _, covariance = dense_parts(slots, structure)
    values = np.random.default_rng(1).normal(size=70)
    whitened = made.whiten(values[:, None])[:, 0]
    assert whitened == pytest.approx(np.linalg.solve(np.linalg.cholesky(covariance), values), abs=1e-6)
    assert made.log_determinant == pytest.approx(np.linalg.slogdet(covariance[slots.seen][:, slots.seen])[1], abs=1e-3)
    steps = np.tril(np.ones((70, 70)))
    for kind, shapes in enumerate([steps, steps @ steps, np.eye(70)]):
        solved = np.linalg.solve(covariance, shapes)
        assert made.information[kind] == pytest.approx((shapes * solved).sum(axis=0), rel=1e-5)
        assert made.scores(whitened)[kind] == pytest.approx(values @ solved, abs=1e-5)


@pytest.mark.parametrize("structure", STRUCTURES[1:])
def test_the_smoothed_level_is_its_conditional_mean(structure):
    slots = some_slots(1)
    [(_, made)] = filters(slots, [structure])
    level, covariance = dense_parts(slots, structure)
    values = np.random.default_rng(2).normal(size=70)
    ours = smoothed(made, made.whiten(values[:, None])[:, 0])[0]
    assert ours == pytest.approx(level @ np.linalg.solve(covariance, values), abs=1e-6)


def test_a_still_level_has_students_posterior_and_prediction():
    values = np.random.default_rng(3).normal(0, 2, 12)
    fit = fitted(values, trend=False, wandering=False, correlated=False, incidents=())
    mean, sd = values.mean(), values.std(ddof=1)
    ends = [0.05, 0.5, 0.95]
    assert np.quantile(fit.now, ends) == pytest.approx(stats.t.ppf(ends, 11, mean, sd / 12**0.5), abs=0.06)
    following = fit.forecast(np.array([12.0])).observed
    assert np.quantile(following, ends) == pytest.approx(stats.t.ppf(ends, 11, mean, sd * (13 / 12) ** 0.5), abs=0.2)
    assert fit.one_step.mean[1:] == pytest.approx((values.cumsum() / np.arange(1, 13))[:-1], abs=1e-5)
    assert fit.one_step.sd[1:] == pytest.approx(sd * np.sqrt(1 + 1 / np.arange(1, 12)), rel=1e-4)


def test_a_wandering_level_matches_the_kalman_filter_that_knows_the_variances():
    rng = np.random.default_rng(4)
    values = rng.normal(0, 0.5, 1500).cumsum() + rng.normal(0, 1, 1500)
    ahead = linalg.solve_discrete_are([[1]], [[1]], [[0.25]], [[1]])[0, 0]
    gain, level = ahead / (ahead + 1), values[0]
    for value in values:
        level += gain * (value - level)
    fit = fitted(values, correlated=False)
    assert (fit.now.mean(), fit.now.std()) == pytest.approx((level, gain**0.5), abs=0.12)
    assert (fit.level.middle[-1], fit.level.sd[-1]) == pytest.approx((fit.now.mean(), fit.now.std()), abs=0.04)
    assert fit.forecast(np.array([1519.0])).observed.std() == pytest.approx((gain + 20 * 0.25 + 1) ** 0.5, rel=0.15)
    assert fit.one_step.errors[5:].std() == pytest.approx(1, abs=0.03)
    assert not fit.incidents


def orders(seed=0, count=400):
    day = np.arange(count)
    level = (300 + 0.3 * day) * np.where((day >= 100) & (day < 106), 0.5, 1) * np.where(day >= 330, 0.8, 1)
    counts = np.random.default_rng(seed).poisson(level * WEEK[day % 7])
    counts[200] *= 3
    return counts, level


def test_an_outage_a_drop_and_a_spike_are_told_from_growth_and_weekends():
    counts, level = orders()
    fit = fitted(counts, "counts", periods=(7, 365.25))
    assert (found(fit, "step"), found(fit, "outlier")) == ([100, 106, 330], [200])
    assert fit.incidents[-1].after / fit.incidents[-1].before == pytest.approx(0.8, abs=0.03)
    assert [season.period for season in fit.seasons] == [7]
    assert np.exp(fit.seasons[0].effect(np.arange(7.0))) == pytest.approx(WEEK / stats.gmean(WEEK), abs=0.03)
    assert fit.trend_log_odds > 3
    assert np.median(fit.now) == pytest.approx(level[-1] * WEEK.mean(), rel=0.025)


def test_the_ends_of_an_outage_are_not_outliers_as_well():
    day = np.arange(735)
    level = (400 + 0.3 * day) * np.where((day >= 176) & (day < 183), 0.5, 1) * WEEK[day % 7]
    for seed in range(4):
        rng = np.random.default_rng(seed)
        fit = fitted(rng.poisson(level * rng.lognormal(0, 0.04, 735)), "counts", periods=(7, 365.25))
        assert [(each.kind, each.row) for each in fit.incidents if 170 < each.row < 190] == [
            ("step", 176),
            ("step", 183),
        ]


def test_a_fit_before_a_row_agrees_with_a_fit_of_those_rows():
    counts, _ = orders()
    quick, full = fitted(counts, "counts", periods=(7,)).before(300), fitted(counts[:300], "counts", periods=(7,))
    totals = [fit.forecast(np.arange(300.0, 328)).observed.sum(axis=1) for fit in (quick, full)]
    assert np.median(totals[0]) == pytest.approx(np.median(totals[1]), rel=0.01)
    assert found(quick, "step") == [100, 106]


@pytest.mark.parametrize("factor", [1e-9, 1e12])
def test_units_change_nothing(factor):
    values = np.random.default_rng(5).normal(50, 4, 80) + 15 * (np.arange(80) >= 30)
    plain, scaled = fitted(values), fitted(values * factor)
    assert found(plain, "step") == found(scaled, "step") == [30]
    assert scaled.incidents[0].log_odds == pytest.approx(plain.incidents[0].log_odds, abs=1e-3)
    assert np.median(scaled.now) / factor == pytest.approx(np.median(plain.now), rel=1e-3)


def test_a_staircase_has_every_step():
    values = np.random.default_rng(6).normal(0, 1, 300) + np.repeat([0, 6, 12, 7, 14, 20, 13, 5, 11, 0], 30)
    assert found(fitted(values), "step") == pytest.approx(range(30, 300, 30), abs=1)


def test_growth_that_stops_is_a_turn():
    fit = fitted(np.random.default_rng(7).normal(0, 2, 150) + np.minimum(np.arange(150), 90))
    [turn] = fit.incidents
    assert (turn.kind, turn.first <= 91 <= turn.last) == ("turn", True)
    assert (turn.before, turn.after, fit.growth.mean()) == pytest.approx((1, 0, 0), abs=0.07)


def test_random_walks_seldom_have_a_step_or_a_turn():
    walks = np.random.default_rng(8).normal(size=(20, 120)).cumsum(axis=1)
    assert sum(bool(found(fit, "step") or found(fit, "turn")) for fit in map(fitted, walks)) <= 2


@pytest.mark.parametrize(
    ("kind", "level", "size"), [("counts", 0.3, 1), ("counts", 40, 1), ("rate", 0.02, 60), ("rate", 0.6, 1)]
)
def test_few_events_or_many_keep_their_mean_and_spread(kind, level, size):
    rng = np.random.default_rng(9)
    truth = stats.poisson(level) if kind == "counts" else stats.binom(size, level)
    values = truth.rvs(300, random_state=rng)
    fit = fitted(values, kind, sizes=np.full(300, size), periods=(7,))
    following = fit.forecast(np.arange(300.0, 310), np.full(10, float(size))).observed
    assert following.mean() == pytest.approx(values.mean(), abs=0.15 * truth.std())
    assert following.std() == pytest.approx(truth.std(), rel=0.15)
    assert not fit.incidents


def test_gaps_repeats_and_one_row_from_long_ago_keep_the_weekday():
    rng = np.random.default_rng(10)
    days = np.r_[-700_003, np.sort(rng.integers(0, 200, 260))]
    fit = fitted(100 * WEEK[days % 7] + rng.normal(0, 2, 261), times=days, periods=(7,))
    following = np.arange(203.0, 210)
    assert np.median(fit.forecast(following).observed, axis=0) == pytest.approx(100 * WEEK, abs=2.5)


def test_a_season_is_found_with_no_calendar():
    rng = np.random.default_rng(11)
    values = np.tile(rng.normal(0, 3, 12), 10) + rng.normal(0, 1, 120) + 0.1 * np.arange(120)
    assert [season.period for season in fitted(values, periods=None).seasons] == [12]
    assert not fitted(rng.normal(size=120), periods=None).seasons


def test_events_and_controls_have_their_effects():
    rng = np.random.default_rng(12)
    events, control = 1.0 * (np.arange(100) % 17 == 3)[:, None], rng.normal(size=(100, 1)).cumsum(axis=0)
    fit = fitted((8 * events + 2 * control)[:, 0] + rng.normal(0, 0.5, 100), events=events, controls=control)
    assert fit.coefficients.mean == pytest.approx([8, 2], abs=0.5)
    following = fit.forecast(np.array([100.0]), events=np.ones((1, 1)), controls=np.array([[3.0]]))
    assert following.observed.mean() == pytest.approx(14, abs=0.7)


def test_stated_priors_and_switches_are_obeyed():
    values = np.random.default_rng(13).normal(0, 1, 60) + 5 * (np.arange(60) >= 30)
    assert found(fitted(values), "step") == [30]
    assert not any(abs(row - 30) <= 3 for row in found(fitted(values, forbidden=(30,)), "step"))
    assert not fitted(values, incidents=()).incidents
    stated, _ = fitted(values, steps=(12,)).incidents
    assert (stated.row, stated.known) == (12, True)
    assert stated.size == pytest.approx(values[12:30].mean() - values[:12].mean(), abs=0.3)
    assert fitted(values, start=PriorMoments(-0.5, 0.01)).level.middle[0] == pytest.approx(-0.5, abs=0.03)
    assert fitted(values[:30], speed=PriorMoments(0.8, 0.1)).speed == pytest.approx(0.8, rel=0.4)


@pytest.mark.parametrize(
    ("kind", "value"), [("measurement", 0), ("measurement", 7), ("counts", 0), ("counts", 50), ("rate", 1)]
)
@pytest.mark.parametrize("count", [3, 50])
def test_a_constant_series_stays_put(kind, value, count):
    fit = fitted(np.full(count, value), kind, periods=(7,))
    assert np.median(fit.forecast(np.array([count + 1.0])).observed) == pytest.approx(
        value, abs=1 if value == 50 else 1e-6
    )
    assert np.isfinite([*fit.level.sd, *fit.growth, *fit.one_step.errors]).all()
    assert not fit.incidents


def test_two_rows_are_too_few():
    series = Series(np.ones(3), np.arange(3.0), np.ones(3))
    with pytest.raises(InputError, match="too few rows"):
        SeriesFit(replace(series, values=np.array([1, np.nan, 2])), Assumptions())
