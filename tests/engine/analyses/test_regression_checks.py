"""Regression and effect at their defaults, on simulated data that depart from the plain model in one way each."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from engine.bases.glm.departures import checking
from engine.contract.assumptions import switched
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.running.keys import fit_key
from tests.engine.analyses.guided import recipe, reliable, warned
from tests.engine.analyses.recipes import offered

pytestmark = pytest.mark.usefixtures("kernels")
SLOPE = "average_slope[x]"


def regression(y, x, others=None, roles=None, **options):
    columns = {"outcome": "y", "predictors": ["x"], **(roles or {})}
    return recipe("regression", {"y": y, "x": x, **(others or {})}, columns, **options)


def effect(y, treated, x):
    return recipe("effect", {"outcome": y, "treated": treated, "x": x}, {"adjust_for": ["x"]})


def days(count):
    return np.datetime64("2025-01-06") + np.arange(count)


def shops(count, rows):
    codes = np.repeat(np.arange(count), rows)
    return codes, {"shop": [f"s{code}" for code in codes]}


def bend(random):
    x = random.uniform(0, 30, 150)
    return regression(100 + 0.4 * (x - 10) ** 2 + random.normal(0, 5, 150), x), 0.8 * (x - 10).mean(), 1.5


def growing_spread(random):
    x = random.lognormal(3, 0.8, 150)
    return regression(5 * x * random.normal(1, 0.2, 150), x), 5, 1.5


def slipped_point(random):
    x = random.normal(50, 10, 60)
    y = 2 * x + random.normal(0, 15, 60)
    return regression(np.where(np.arange(60) == 17, 10 * y, y), x), 2, 1.2


def hidden_units(random):
    codes, labels = shops(14, 20)
    x, level = random.normal(size=(2, 14))[:, codes]
    return regression(level + random.normal(size=280), x, labels), 0, 3


def big_groups_have_more(random):
    codes, labels = shops(30, 4)
    size = random.normal(size=30)[codes]
    y, x = 2 * size + random.normal(size=120), size + random.normal(0, 0.5, 120)
    return regression(y, x, labels, {"group": "shop"}), 0, 1.2


def slopes_differ(random):
    codes, labels = shops(15, 12)
    x = random.normal(size=180)
    y = random.normal(size=15)[codes] + random.normal(1, 0.8, 15)[codes] * x + random.normal(size=180)
    return regression(y, x, labels, {"group": "shop"}), 1, 1.5


def wandering(random):
    noise, x = 100 + random.normal(size=(2, 120)).cumsum(axis=1)
    shuffled = random.permutation(120)
    return regression((noise + x / 2)[shuffled], x[shuffled], {"date": days(120)[shuffled]}), 0.5, 0.6


def shared_days(random):
    x, level = np.repeat(random.normal(size=(2, 30)), 10, axis=1)
    return regression(level + random.normal(size=300), x, {"date": np.repeat(days(30), 10)}), 0, 1.2


def busy_weekends(random):
    weekend = np.arange(140) % 7 >= 5
    x = 3 * weekend + random.normal(size=140)
    return regression(50 + 9 * weekend + random.normal(0, 2, 140), x, {"date": days(140)}), 0, 1


def two_slopes(random):
    x, member = random.normal(size=120), random.random(120) < 0.4
    table = {"y": x * (1 + 2 * member) + member + random.normal(size=120), "x": x, "member": member}
    return recipe("regression", table, {"outcome": "y", "predictors": ["x", "member"]}), 1 + 2 * member.mean(), 0.5


def nearly_full(random):
    x = random.normal(size=200)
    mean = expit(2 + x)
    cells = [f"{each}%" for each in 5 * random.binomial(20, mean)]
    return regression(cells, x), np.mean(mean * (1 - mean)), 0.05


def scattered_counts(random):
    x = random.normal(size=200)
    mean = np.exp(0.5 + 0.8 * x)
    return regression(random.poisson(mean * random.gamma(1, 1, 200)), x), 0.8 * mean.mean(), 2.5


def long_tailed_counts(random):
    x = random.normal(size=2000)
    mean = np.exp(2.5 + 0.3 * x)
    return regression(random.poisson(mean * random.lognormal(-0.845, 1.3, 2000)), x), 0.3 * mean.mean(), 4


def extra_zeros(random):
    x = random.normal(size=300)
    mean = np.exp(2 + 0.3 * x)
    return regression(random.poisson(mean) * (random.random(300) < 0.7), x), 0.7 * 0.3 * mean.mean(), 1.5


def spending(random):
    x = random.normal(size=400)
    mean = np.exp(4 + 0.4 * x)
    return regression(random.gamma(2, mean / 2) * (random.random(400) < 0.6), x), 0.6 * 0.4 * mean.mean(), 14


def stars(random):
    x, cuts = random.normal(size=300), np.array([-3.0, -2, -1, 0])
    above = expit(x[:, None] - cuts)
    return regression(1 + np.searchsorted(cuts, x + random.logistic(size=300)), x), np.sum(above - above**2) / 300, 0.4


def confounded_through_a_log(random):
    z = random.normal(size=400)
    return effect(10 * z + random.normal(0, 5, 400), random.random(400) < expit(z), 1000 * np.exp(z)), 0, 3


def gains_differ(random):
    x = random.normal(size=400)
    treated = random.random(400) < expit(x - 1.5)
    return effect(2 * x + treated * (1 + x) + random.normal(size=400), treated, x), 1 + x.mean(), 1


def gains_bend(random):
    x = random.uniform(-2, 2, 400)
    treated = random.random(400) < expit(x)
    return effect(x + treated * x**2 + random.normal(0, 0.5, 400), treated, x), np.mean(x**2), 0.5


def noisy_few_treated(random):
    treated = np.arange(300) < 30
    return effect(random.normal(0, np.where(treated, 3, 1)), treated, random.normal(size=300)), 0, 3.5


# What makes a recipe, the true effect and the widest useful interval; and the departures that it has.
CASES = {
    bend: ["curve"],
    growing_spread: ["spread"],
    slipped_point: ["outliers"],
    hidden_units: ["clusters"],
    big_groups_have_more: ["between"],
    slopes_differ: ["varying_slopes"],
    wandering: ["autocorrelation"],
    shared_days: ["autocorrelation"],
    busy_weekends: ["between", "season"],
    two_slopes: ["interaction"],
    nearly_full: ["curve", "impossible", "spread"],
    scattered_counts: ["impossible", "overdispersion"],
    long_tailed_counts: ["impossible", "overdispersion", "skew"],
    extra_zeros: ["impossible", "overdispersion", "zeros"],
    spending: ["impossible", "zeros"],
    stars: ["impossible"],
    confounded_through_a_log: ["curve"],
    gains_differ: ["varying_effect"],
    gains_bend: ["curve", "varying_effect"],
    noisy_few_treated: ["spread"],
}
every_case = pytest.mark.parametrize("case", CASES)


def made(case):
    return case(np.random.default_rng(1))


@cache
def found(case):
    return reliable(made(case)[0])


def problem_of(given):
    return analysis_named(given.analysis).check(given)


@every_case
def test_each_departure_is_allowed_for_and_the_interval_holds_the_truth(case):
    given, truth, widest = made(case)
    finding = found(case)
    low, high = finding.posterior.named["effect" if given.analysis == "effect" else SLOPE].belief.eti(0.99)
    assert sorted(finding.allowed_for) == CASES[case]
    assert low < truth < high and (high - low) * 0.76 < widest
    assert all(check.picture().panels for check in finding.checks)
    assert finding.view("Fitted curve").build({}).figure and finding.views[0].build({}).figure


@every_case
def test_the_opened_model_gives_the_same_draws_under_every_remedy(case):
    guided = found(case)
    opened = compute(offered(guided, "Open as model"))
    assert guided.posterior.marginals.keys() <= opened.posterior.marginals.keys()
    assert np.array_equal(opened.sampling.values, guided.sampling.values)


@every_case
def test_every_switch_works_and_a_textbook_model_has_no_remedy(case):
    given = made(case)[0]
    for check in found(case).checks:
        after = problem_of(switched(given, check, not check.allowed)).checks
        assert [each.allowed for each in after if each.departure is check.departure] == [not check.allowed]
    textbook = problem_of(given.with_value("options", "assumptions", "textbook"))
    assert not any(check.allowed for check in textbook.checks) and any(check.ignored for check in textbook.checks)


@pytest.mark.parametrize("case", [bend, growing_spread, slipped_point, big_groups_have_more, wandering])
def test_the_choice_of_model_depends_neither_on_the_order_of_rows_nor_on_units(case):
    given = made(case)[0]
    table = given.data.take(np.random.default_rng(0).permutation(given.data.rows))
    for name, scale in (("x", 1e-4), ("y", 3e5)):
        table = table.with_column(name, table.column(name).numbers() * scale)
    other = reliable(replace(given, data=table))
    before, after = (each.posterior.named[SLOPE].belief for each in (found(case), other))
    assert other.allowed_for == found(case).allowed_for
    assert after.mean / 3e9 == pytest.approx(before.mean, abs=0.2 * before.sd)


def test_plain_data_mostly_get_the_plain_model():
    draws = np.random.default_rng(0).normal(size=(40, 2, 80))
    remedied = [any(check.allowed for check in problem_of(regression(x + noise, x)).checks) for x, noise in draws]
    assert sum(remedied) <= 3


def test_a_curve_is_a_link_and_is_described_by_its_shape():
    x = np.random.default_rng(0).uniform(0, 30, 150)
    y = 100 + 0.4 * (x - 15) ** 2 + np.random.default_rng(1).normal(0, 5, 150)
    finding = reliable(regression(y, x, what_if={"x": [15, 25]}))
    assert (
        [*map(str, finding.claims)] == ["link[x]"] and "is lowest" in finding.headline and "near 15" in finding.headline
    )
    assert [finding.named_values()[f"expected[{row}]"] for row in (1, 2)] == pytest.approx([100, 140], abs=3)


def test_a_stated_curve_is_fitted_even_in_a_textbook_model():
    given = made(bend)[0].with_value("options", "assumptions", "textbook").with_value("options", "curved", ["x"])
    assert reliable(given).posterior.named["sd"].belief.mean == pytest.approx(5, abs=0.7)


def test_a_wild_row_is_named_and_still_counts_as_used():
    finding = found(slipped_point)
    assert finding.rows_used == 60 and "row 18" in next(check.brief for check in finding.checks if check.allowed)


def test_a_prediction_starts_from_the_last_date_where_the_level_wanders():
    random = np.random.default_rng(3)
    y = 100 + random.normal(0.2, 1, 150).cumsum()
    finding = reliable(regression(y, random.normal(size=150), {"date": days(150)}, what_if={"x": 0}))
    assert finding.named_values()["expected[1]"] == pytest.approx(y[-1], abs=1) and abs(y[-1] - y.mean()) > 5


def test_among_many_idle_predictors_none_is_claimed_though_one_stands_out():
    y, *xs = np.random.default_rng(4).normal(size=(31, 100))
    table = {f"x{place}": x for place, x in enumerate(xs)}
    finding = reliable(recipe("regression", {"outcome": y, **table}, {"predictors": [*table]}))
    assert not finding.claims and "among 30 tried that could be chance" in finding.detail


def test_a_pattern_that_no_curve_follows_is_a_misfit():
    x = np.linspace(0, 300, 900)
    finding = compute(regression(np.sin(x) + np.random.default_rng(0).normal(0, 0.2, 900), x))
    assert [*map(str, finding.claims)] == ["misfit"] and "with x too often" in finding.detail


def test_a_column_that_restates_the_outcome_is_not_taken_for_a_unit():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    bands = [f"band {round(2 * value)}" for value in x + noise]
    assert not problem_of(regression(x + noise, x, {"band": bands})).design.groups


def test_a_unit_whose_rows_only_repeat_it_counts_once():
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    once = reliable(regression(x + noise, x)).posterior.named[SLOPE].belief
    repeated = reliable(regression(np.repeat(x + noise, 5), np.repeat(x, 5), {"user_id": np.repeat(range(40), 5)}))
    assert repeated.rows_used == 200 and repeated.posterior.named[SLOPE].belief.sd == pytest.approx(once.sd, rel=0.1)


@pytest.mark.parametrize("stated", [{"priors": {"slope[x]": "Normal(0, 9)"}}, {"actions": {"Act": "slope[x] - 1"}}])
def test_a_prior_or_a_payoff_on_a_slope_keeps_the_outcome_on_its_own_scale(stated):
    free = made(scattered_counts)[0]
    given = replace(free, **stated)
    finding = compute(given)
    assert "sd" in finding.posterior.named and "is below 0" in warned(finding) and fit_key(given) != fit_key(free)


def test_editing_a_prior_runs_no_check_again(monkeypatch):
    given = made(bend)[0].with_value("priors", "sd", "HalfNormal(20)")
    problem_of(given)
    monkeypatch.setattr(checking, "_checked", None)
    assert problem_of(given.with_value("priors", "sd", "HalfNormal(30)")).design.splines


def test_a_smooth_wave_along_a_date_is_a_curve_and_a_random_walk_is_not():
    noise = np.random.default_rng(0).normal(size=120)
    wave = problem_of(regression(5 * np.sin(np.arange(120) / 15) + noise, days(120))).design
    assert wave.splines and not wave.carry
    assert "wanders over time" in compute(regression(noise.cumsum(), days(120))).headline


def test_an_interaction_that_was_found_gives_the_effect_at_each_label_and_their_average():
    given = made(two_slopes)[0]
    y, x, member = (given.data.column(name) for name in ("y", "x", "member"))
    y, x, member = y.numbers(), x.numbers(), member.yes_no().values == 1
    lines = [np.polyfit(x[rows], y[rows], 1) for rows in (~member, member)]
    means = {name: each.belief.mean for name, each in found(two_slopes).posterior.named.items()}
    at_each = sorted(mean for name, mean in means.items() if name.startswith("average_slope[x |"))
    assert at_each == pytest.approx([line[0] for line in lines], abs=0.03)
    assert means["average_slope[member]"] == pytest.approx(np.polyval(lines[1] - lines[0], x).mean(), abs=0.03)
    assert means["slope[x]"] == pytest.approx(means[SLOPE], abs=0.01)


def test_idle_pairs_get_no_interaction():
    for y, *xs in np.random.default_rng(0).normal(size=(15, 7, 80)):
        table = {f"x{place}": x for place, x in enumerate(xs)}
        given = recipe("regression", {"outcome": y + sum(xs), **table}, {"predictors": [*table]})
        assert not problem_of(given).design.modifiers


def test_a_weekday_shows_its_whole_level_though_a_predictor_goes_with_it():
    page = found(busy_weekends).view("Groups").build({})
    panel = page.figure.panels[0]
    dots = next(mark for mark in panel.marks if mark.key == "estimates")
    levels = {panel.y.categories[int(place)]: level for place, level in zip(dots.y, dots.x, strict=True)}
    assert levels["Sat"] - levels["Tue"] == pytest.approx(9, abs=2)


def test_a_prediction_is_for_the_next_weekday_unless_another_is_given():
    given = made(busy_weekends)[0]
    monday = compute(given.with_value("options", "what_if", {"x": [1.5]}))
    saturday = compute(given.with_value("options", "what_if", {"x": 1.5, "weekday": "Sat"}))
    assert "the weekday is taken to be Mon" in monday.view("What if").build({}).caption
    assert [each.named_values()["expected[1]"] for each in (monday, saturday)] == pytest.approx([50, 59], abs=1.5)


def test_a_share_is_told_in_percent_and_never_predicted_above_its_top():
    finding = compute(made(nearly_full)[0].with_value("options", "what_if", {"x": [0, 5]}))
    values = finding.named_values()
    assert values["expected[1]"] == pytest.approx(expit(2), abs=0.025)
    assert values["new_high[1]"] <= 1 and values["expected_high[2]"] <= 1
    assert "%" in finding.headline and finding.key_figures[0].value.endswith("points")


def test_a_step_in_a_percentage_is_told_in_points():
    random = np.random.default_rng(0)
    discount = random.integers(0, 40, 80)
    finding = compute(regression(100 + 2 * discount + random.normal(0, 5, 80), [f"{each}%" for each in discount]))
    assert "for each 10 points added" in finding.headline and float(finding.key_figures[0].value) == pytest.approx(
        20, abs=1.5
    )


def test_small_counts_that_drift_beside_a_wandering_predictor_mostly_get_a_long_memory():
    decays = []
    for random in map(np.random.default_rng, range(20)):
        x, level = random.normal(size=(2, 120)).cumsum(axis=1)
        given = regression(random.poisson(3 * np.exp(0.06 * level)), x, {"date": days(120)})
        decays.append(carry.past.decay if (carry := problem_of(given).design.carry) else 0)
    assert np.mean(np.array(decays) >= 0.75) >= 0.7


def test_an_effect_on_a_percentage_is_in_points_and_is_no_chance():
    treated, (x, noise) = np.arange(200) % 2, np.random.default_rng(0).normal(size=(2, 200))
    finding = compute(effect([f"{each:.1f}%" for each in 40 + 6 * treated + noise], treated, x))
    assert "percentage points" in finding.headline and "chance" not in finding.headline
    assert finding.posterior.named["effect"].belief.mean == pytest.approx(0.06, abs=0.005)
    assert finding.view("Effect").build({}).figure.panels[0].x.label == "Difference in outcome"
