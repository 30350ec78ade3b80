"""Survival on data as they come: uneven risks, predictors and dates. Truths are simulated, or come from scipy."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from engine.estimators.hazards import poisson_fit, weibull_fit
from engine.estimators.periods import HazardPeriods, unrounded
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from tests.engine.analyses.guided import assert_recovers, recipe, refusal, reliable, warned
from tests.engine.analyses.recipes import marks, offered

pytestmark = pytest.mark.usefixtures("kernels")
UNTIL = np.datetime64("2026-12-31")


def survival(lives, watched=np.inf, predictors=None, priors=None, options=None, **others):
    table = {"time": np.minimum(lives, watched), "event": lives <= watched, **others, **(predictors or {})}
    return recipe("survival", table, predictors and {"predictors": list(predictors)}, priors, **(options or {}))


def allowed(given):
    return [check.departure.key for check in analysis_named("survival").check(given).checks if check.allowed]


def claims(found):
    return list(map(str, found.claims))


def bathtub(random, rows=400):
    """A fifth fail early and the rest wear out, so the median is 82.8."""
    return np.where(random.random(rows) < 0.2, random.exponential(3, rows), 100 * random.weibull(4, rows))


def crossing(random, rows=250):
    """Both groups have a median of 50."""
    lives = 50 * (random.exponential(size=2 * rows) / math.log(2)) ** (1 / np.repeat([0.8, 3], rows))
    return survival(lives, 200, group=np.repeat(["NA", "EU"], rows))


def driven(random, effect, rows=500):
    x, idle = random.normal(size=(2, rows)).round(2)
    lives = 10 * (random.exponential(size=rows) / np.exp(effect(x))) ** (1 / 1.3)
    return survival(lives, 25, {"x": x, "idle": idle})


def reversing(random, rows=600):
    """Label b has three times the risk at first, and a third of it from time 5."""
    b = np.arange(rows) % 2 == 1
    early, late = (random.exponential(np.where(b, 10 / ratio, 10)) for ratio in (3, 1 / 3))
    return survival(np.where(early < 5, early, 5 + late), 30, {"plan": np.where(b, "b", "a")})


def subscriptions(random, rows=500, trend=0.0, **options):
    start = UNTIL - random.integers(540, size=rows)
    recent = (start - UNTIL).astype(float) / 540 + 0.5
    end = start + random.exponential(200 * np.exp(-trend * recent)).round().astype(int)
    end[end > UNTIL] = np.datetime64("NaT")
    return recipe("survival", {"start": start, "end": end}, **options)


def test_the_weibull_fit_is_the_maximum_that_scipy_finds():
    random = np.random.default_rng(0)
    x, group = random.normal(size=2000), np.arange(2000) % 2
    lives = (random.exponential(size=2000) / np.exp(0.5 * x + group)) ** 0.5
    times, events = np.minimum(lives, 1), (lives < 1) * 1.0

    def loss(p):
        linear = p[1] * x + p[2:][group] + p[0] * np.log(times)
        return np.exp(linear).sum() - events @ (linear + np.log(p[0]))

    best = optimize.minimize(loss, [1, 0, 0, 0], bounds=[(0.1, 9), *[(-9, 9)] * 3]).x
    assert weibull_fit(group, events, times, x[:, None]).coefficients == pytest.approx(best[:2], abs=0.005)


def test_the_score_test_of_labels_is_pearsons():
    counts = np.array([31.0, 18, 26, 45])
    fit = poisson_fit(np.zeros(4, int), counts, np.ones(4), np.empty((4, 0)))
    assert fit.p_value(np.eye(4)) == pytest.approx(stats.chisquare(counts).pvalue)


@pytest.mark.parametrize("seed", range(5))
def test_periods_hold_all_the_time_at_risk_and_follow_rounded_steps_exactly(seed):
    random = np.random.default_rng(seed)
    times, events = np.ceil(random.exponential(2, 400)).clip(max=5), (random.random(400) < 0.7) * 1.0
    codes, ones = np.zeros(400, int), np.ones(400)
    assert HazardPeriods.of(times, events, ones, 3).exposure(times, codes, ones).sum() == pytest.approx(times.sum())
    periods, moved = HazardPeriods(np.arange(5.0)), unrounded(times, events)
    risks = periods.tally(moved, codes, events) / periods.exposure(moved, codes, ones)
    expected = stats.ecdf(stats.CensoredData.right_censored(times, events == 0)).sf.evaluate(np.arange(1, 6))
    assert np.exp(-risks.cumsum()) == pytest.approx(expected)


def test_weibull_lives_mostly_keep_the_plain_model_and_then_get_the_textbook_draws():
    given = [survival(10 * np.random.default_rng(seed).weibull(1.5, 150), 20) for seed in range(40)]
    plain = [each for each in given if not allowed(each)]
    assert len(plain) >= 35
    checked, textbook = compute(plain[0]), compute(plain[0].with_value("options", "assumptions", "textbook"))
    assert checked.checks and np.array_equal(checked.sampling.values, textbook.sampling.values)


def test_early_failures_and_wear_get_a_curve_that_follows_them():
    given = survival(bathtub(np.random.default_rng(0)), 150, options={"threshold": 20})
    found = reliable(given)
    assert found.allowed_for == ["uneven_risk"] and "falls at first, and then rises" in found.detail
    assert_recovers(found, {"median_time": 82.8})
    assert found.named_values()["p_beyond"] == pytest.approx(0.8, abs=0.05)
    assert not allowed(given.with_value("options", "allow", {"uneven_risk": False}))


def test_curves_that_cross_keep_their_medians_and_are_said_to_cross():
    found = reliable(crossing(np.random.default_rng(1)))
    assert_recovers(found, {"median_time[NA]": 50, "median_time[EU]": 50})
    assert found.headline == "EU does better than NA at first, but worse in the long run."


def test_alike_groups_get_no_claim():
    lives = np.random.default_rng(0).lognormal(3, 1, 600)
    found = compute(survival(lives, group=np.tile(list("abc"), 200)))
    assert not found.claims and found.headline.startswith("No group clearly")


def test_a_stated_prior_on_the_median_stays_as_stated_under_the_remedy():
    given = survival(bathtub(np.random.default_rng(0)), 150, priors={"median_time": "LogNormal(4, 0.5)"})
    found = reliable(given)
    draws = found.sampled.prior_draws(3000, np.random.default_rng(0))
    assert found.allowed_for and stats.kstest(np.log(draws["median_time"]), stats.norm(4, 0.5).cdf).pvalue > 0.001
    assert_recovers(found, {"median_time": 82.8})


def test_a_median_that_the_data_do_not_reach_is_not_given():
    random = np.random.default_rng(0)
    given = survival(np.where(random.random(800) < 0.7, np.inf, random.exponential(8, 800)), 72)
    found = reliable(given.with_value("options", "threshold", 72))
    assert "median_time" not in found.posterior.named and found.key_figures[0].value == "Not reached"
    assert found.named_values()["p_beyond"] == pytest.approx(0.7, abs=0.04) and "no median yet" in found.detail
    textbook = compute(given.with_value("options", "assumptions", "textbook"))
    assert "median_time" in textbook.posterior.named and "projection" in warned(textbook)


def test_times_in_whole_years_give_the_share_that_was_seen():
    years = np.ceil(np.random.default_rng(0).exponential(3, 1000))
    found = reliable(survival(years, 8, options={"threshold": 2}))
    assert found.named_values()["p_beyond"] == pytest.approx((years > 2).mean(), abs=0.01)


def test_a_slope_is_a_log_hazard_ratio_and_only_a_real_one_is_claimed():
    found = reliable(driven(np.random.default_rng(0), lambda x: 0.7 * x))
    assert_recovers(found, {"slope[x]": 0.7, "shape": 1.3})
    assert claims(found) == ["link[x]"] and "no clear link with idle" in found.detail
    x, at = np.random.default_rng(1).normal(size=50_000), marks(found.view("Survival").build({}))["beyond"].position
    lasting = [np.exp(-((at / 10) ** 1.3) * np.exp(0.7 * (x + shift))).mean() for shift in (-0.5, 0.5)]
    points = marks(found.view("Drivers").build({}))["estimates"].x[0]
    assert points == pytest.approx(100 * (lasting[1] - lasting[0]), abs=3.5)


def test_a_u_shape_and_an_effect_that_reverses_are_links():
    bent = reliable(driven(np.random.default_rng(0), lambda x: 0.4 * x**2))
    assert claims(bent) == ["link[x]"] and "not in a straight line" in bent.headline
    found = reliable(reversing(np.random.default_rng(0)))
    assert claims(found) == ["link[plan]"] and "changing_effect" in found.allowed_for
    drawn = marks(found.view("Survival").build({}))
    shares = [np.interp([3, 20], drawn[f"estimate {k}"].x, drawn[f"estimate {k}"].y) for k in (0, 1)]
    assert np.array(shares) == pytest.approx(np.exp([[-0.3, -2], [-0.9, -2]]), abs=0.06)
    assert "higher at first" in found.headline and "lower later on" in found.headline


REMEDIES = {
    "uneven_risk": crossing,
    "curve": lambda random: driven(random, lambda x: 0.5 * x**2, 200),
    "changing_effect": lambda random: reversing(random, 200),
    "cohorts": lambda random: subscriptions(random, trend=2),
}


@pytest.mark.parametrize("remedy", REMEDIES)
def test_open_as_model_gives_the_same_draws_under_each_remedy(remedy):
    found = compute(REMEDIES[remedy](np.random.default_rng(0)))
    assert remedy in found.allowed_for and all(check.picture().panels for check in found.checks)
    assert np.array_equal(compute(offered(found, "Open as model")).sampling.values, found.sampling.values)


def test_groups_that_each_end_at_their_own_few_moments_are_a_misfit():
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(50), 120)
    lives = np.where(random.random(6000) < 0.85, 10 + 2.0 * group, random.uniform(0, 120, 6000))
    checks = analysis_named("survival").check(survival(lives, group=[f"g{each}" for each in group])).checks
    assert [check.misfit for check in checks] == [True]


def test_two_dates_give_the_days_between_and_every_row_is_counted():
    table = {
        "start": ["2026-01-01", "2026-01-10", "2026-02-01", "2026-02-10", "2026-03-01", "2026-03-05", "", "2026-01-02"],
        "end": ["2026-01-31", "2026-01-10", "2026-06-01", "", "", "", "2026-02-02", "9999-12-31"],
    }
    given = recipe("survival", table, until="2026-03-01")
    lives = analysis_named("survival").check(given).lives
    assert lives.times.tolist() == [30, 1, 28, 19, 58] and lives.events.tolist() == [1, 1, 0, 0, 0]
    found = compute(given)
    assert (found.rows_used, found.rows_skipped) == (6, 2) and "had not started yet" in warned(found)
    assert analysis_named("survival").check(recipe("survival", table)).lives.times[-1] == 150


def test_the_retention_grid_has_the_share_of_each_months_starters():
    given = subscriptions(np.random.default_rng(0))
    page = compute(given).view("Retention").build({})
    start, end = (given.data.column(name).dates().astype("datetime64[D]") for name in ("start", "end"))
    august = start.astype("datetime64[M]") == np.datetime64("2025-08")
    left = (end[august] <= start[august] + 61).mean()
    assert page.figure.panels[0].y.categories[1] == f"Aug 2025 ({august.sum()})"
    assert marks(page)["retained"].texts[1][1] == f"{1 - left:.0%}"
    latest = compute(given).view("Retention").build({"part": page.controls[1].choices[-1]})
    assert not any(marks(latest)["retained"].texts[-1])


def test_the_plot_has_a_tick_where_a_row_was_last_seen_and_the_numbers_at_risk():
    table = {"time": [4, 7, 9, 12, 15, 20], "event": [1, 0, 1, 1, 0, 1], "group": ["only"] * 6}
    drawn = marks(compute(recipe("survival", table)).view("Survival").build({}))
    assert drawn["ticks 0"].x0.tolist() == [7, 15]
    assert dict(zip(drawn["at risk 0"].x, drawn["at risk 0"].texts, strict=True)) == {
        0: "6",
        5: "5",
        10: "3",
        15: "2",
        20: "1",
    }


def test_the_model_does_not_depend_on_the_order_of_rows_or_on_the_unit():
    lives = bathtub(np.random.default_rng(0))
    problems = (analysis_named("survival").check(survival(each)) for each in (lives, lives[::-1] * 3600))
    first, second = (problem.structure.spells for problem in problems)
    assert second.exposure == pytest.approx(first.exposure * 3600) and np.array_equal(first.events, second.events)


def test_a_running_total_among_the_predictors_draws_a_warning():
    random = np.random.default_rng(0)
    lives = random.exponential(10, 25)
    assert "higher its paid" in warned(compute(survival(lives, predictors={"paid": lives * random.uniform(8, 12, 25)})))


@pytest.mark.parametrize(
    ("predictors", "others", "words"),
    [
        ({f"x{k}": np.random.default_rng(k).normal(size=6) for k in range(7)}, {}, "6 rows cannot tell 7 slopes"),
        ({"id": list("abcdef")}, {}, '"id" has 6 different labels'),
        ({"size": [1, 1, 1, 5, 5, 5]}, {"group": list("aaabbb")}, '"size" is the same within each "group"'),
    ],
)
def test_bad_predictors_are_refused_by_name(predictors, others, words):
    error = refusal(survival(np.arange(1.0, 7), predictors=predictors, **others))
    assert words in error.message and error.field == "columns.predictors"


def test_new_roles_do_not_capture_the_columns_of_a_recipe_with_a_time():
    table = {"time": [3, 1, 2, 5], "event": [1, 1, 0, 1], "start": list("abcd"), "end": [0] * 4, "predictors": [1] * 4}
    lives = analysis_named("survival").check(recipe("survival", table)).lives
    assert lives.times.tolist() == [3, 1, 2, 5] and not lives.predictors
