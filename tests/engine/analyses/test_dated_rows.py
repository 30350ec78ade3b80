"""Rate, counts and measurement on dated rows that drift or have a season."""

import numpy as np
import pytest
from scipy import stats

from engine.bases.series import fitting
from engine.contract.assumptions import checks_line
from engine.contract.recipe import Recipe
from engine.estimators.steadiness import steadiness_p_value
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, offered

WEEK = np.array([1.1, 1.15, 1.15, 1.1, 1, 0.55, 0.5])


def days(count):
    return (np.datetime64("2025-01-06") + np.arange(count)).astype(str).tolist()


def ends(found, name):
    return found.posterior.named[name].belief.eti(0.95)


def falling(seed=1):
    successes = np.random.default_rng(seed).binomial(2000, np.linspace(0.06, 0.03, 60))
    return {"date": days(60), "successes": successes, "trials": [2000] * 60}


@pytest.fixture
def fits(monkeypatch):
    made, fit = [], fitting.SeriesFit
    monkeypatch.setattr(fitting, "SeriesFit", lambda *given: made.append(given) or fit(*given))
    return made


def test_a_falling_rate_keeps_its_average_and_predicts_from_where_it_is():
    found = finding("rate", options={"future": 10_000, "threshold": 0.04}, **falling())
    assert found.posterior.named["rate"].belief.median == pytest.approx(0.045, abs=0.002)
    low, high = ends(found, "now")
    assert 0.022 < low < 0.03 < high < 0.038
    low, high = ends(found, "future")
    assert 200 < low < 290 < high < 400
    assert "% overall, but about 3." in found.headline and "drift" in found.allowed_for
    assert found.key_figures[2].value == "Less than 0.1%"
    assert "This is for 7 to 11 Mar 2025" in found.view("Prediction").build({}).caption
    assert str(checks_line(found.checks)).count("a level that moves") == 1


def test_switching_drift_off_or_a_textbook_model_predicts_from_the_average():
    for options in ({"allow": {"drift": False}}, {"assumptions": "textbook"}):
        found = finding("rate", options={"future": 10_000, **options}, **falling())
        assert "now" not in found.posterior.named and not checks_line(found.checks).sound
        assert found.posterior.named["future"].belief.median == pytest.approx(450, rel=0.06)


@pytest.mark.parametrize(("count", "weekday"), [(56, "Monday"), (61, "Saturday")])
def test_tomorrows_count_follows_its_weekday_and_the_level_is_not_said_to_move(count, weekday):
    counts = np.random.default_rng(0).poisson(200 * WEEK[np.arange(count) % 7])
    found = finding("counts", options={"future": 1}, date=days(count), count=counts)
    assert ends(found, "future") == pytest.approx(stats.poisson(200 * WEEK[count % 7]).interval(0.95), rel=0.1)
    assert found.allowed_for == ["overdispersion", "season"] and "now" not in found.posterior.named
    assert f"This is for {weekday}" in found.view("Prediction").build({}).caption


def test_the_next_of_several_readings_a_day_scatters_as_single_readings_do():
    values = np.random.default_rng(0).normal(np.tile(np.linspace(50, 70, 40), 25), 3)
    found = finding("measurement", options={"future": 9, "limits": [40, 70]}, date=days(40) * 25, value=values)
    assert ends(found, "next") == pytest.approx(stats.norm(70.5, 3).interval(0.95), abs=1.5)
    assert ends(found, "future") == pytest.approx(stats.norm(70.5, 1).interval(0.95), abs=1)
    assert "for the next one the chance is" in found.view("Prediction").build({}).caption


def test_a_known_sd_holds_for_the_next_value_however_smooth_the_drift():
    found = finding("measurement", {"sd": 2}, date=days(30), value=np.random.default_rng(0).normal(np.arange(30), 0.05))
    assert found.posterior.named["next"].belief.sd == pytest.approx(2, rel=0.1)


def test_ratings_that_drift_predict_a_rating():
    stars = np.random.default_rng(0).normal(np.tile(np.linspace(3, 4.8, 100), 3), 0.8).round().clip(1, 5)
    assert set(finding("measurement", date=days(100) * 3, value=stars).posterior.named["next"].belief.as_drawn) <= {
        1,
        2,
        3,
        4,
        5,
    }


def test_a_few_rising_values_near_zero_can_be_drawn_from():
    found = finding("measurement", date=days(8), value=np.random.default_rng(13).normal(np.arange(8), 0.2))
    draws = found.posterior.draws(list(found.posterior.marginals), (2, 500), 0)
    assert all(np.isfinite(each).all() for each in draws.values())


def test_single_outcomes_on_scattered_days_and_a_few_undated_rows():
    rng = np.random.default_rng(0)
    day = np.sort(rng.integers(400, size=900))
    dates = np.array(days(400))[day].tolist()
    dates[:20] = [""] * 20
    found = finding("rate", date=dates, outcome=rng.binomial(1, 0.1 + 0.5 * day / 400))
    low, high = ends(found, "now")
    assert 0.4 < low < 0.6 < high and found.rows_used == 900


def test_steady_rows_fit_no_model(fits):
    found = finding("counts", date=days(90), count=np.random.default_rng(1).poisson(30, 90))
    assert not fits and not found.allowed_for


def test_a_drag_of_a_prior_or_a_target_fits_nothing_again(fits):
    table = Table.from_columns({"date": days(40), "value": np.random.default_rng(0).normal(np.arange(40), 2)})
    for step in range(3):
        priors = {"mean": {"low": step, "high": 40}, "sd": {"low": 1, "high": 30 + step}}
        compute(Recipe("measurement", table=table, priors=priors, options={"threshold": step}))
    assert len(fits) == 1


def test_the_model_that_is_opened_has_the_same_level_now_and_prediction(kernels):
    found = finding("rate", options={"future": 10_000}, **falling())
    opened = compute(offered(found, "Open as model"))
    for name in ("now", "future"):
        assert ends(opened, name) == pytest.approx(ends(found, name), rel=0.06)


def test_the_quick_tests_seldom_stir_at_noise_and_catch_a_late_step():
    rng, places = np.random.default_rng(0), np.arange(50.0)
    stirred = [steadiness_p_value(rng.normal(size=50), np.ones(50), places, []) < 0.02 for _ in range(300)]
    assert np.mean(stirred) < 0.09
    assert steadiness_p_value(rng.normal(size=50) + 4 * (places > 46), np.ones(50), places, []) < 0.001


@pytest.mark.parametrize(("apart", "period"), [(1, "day"), (7, "week"), (3, "period")])
def test_counts_are_per_the_time_between_their_rows(apart, period):
    table = Table.from_columns({"Logged": days(20 * apart)[::apart][::-1], "tickets": [28, 33, 31, 26, 32] * 4})
    found = compute(Recipe("counts", data=table, columns={"count": "tickets"}))
    assert f"about 30.0 tickets per {period}" in found.headline
