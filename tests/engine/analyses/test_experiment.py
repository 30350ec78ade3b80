"""An experiment's numbers, advice, segments, history, health and plan."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.analyses.experiment.headings import evident_control
from engine.analyses.experiment.inputs import EXPORT
from engine.analyses.experiment.metrics import METRICS
from engine.contract.recipe import Recipe
from engine.decisions.evidence import convincing, log_odds_of_estimates
from engine.errors import InputError
from engine.estimators.arm_levels import MetricShape, UnitOutcomes
from engine.exact.hierarchical.subgroups import pooled_effects
from engine.project.examples import example, starter
from engine.reports.result import result_object
from engine.running.asking import UnansweredError
from engine.running.batch import compute
from engine.running.sharing import with_column_renamed
from engine.tables.table import Table
from tests.engine.analyses.recipes import marks, offered

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PRIMARY = {"column": "y", "role": "primary", "higher_is_better": True}
CRASHES = {"column": "crashed", "role": "guardrail"}


def recipe(metrics=(PRIMARY,), roles=None, options=None, priors=None, **columns):
    table = Table.from_columns({name: np.asarray(cells).tolist() for name, cells in columns.items()})
    options = {"metrics": list(metrics), **(options or {})}
    return Recipe("experiment", "Test", table, columns=roles or {}, options=options, priors=priors or {})


def read_out(*arguments, **columns):
    return compute(recipe(*arguments, **columns))


def claims(found):
    return [str(claim) for claim in found.claims]


def belief(found, name):
    return found.posterior.named[name].belief


def arms(size, names=("control", "B")):
    return np.repeat(names, size)


def exactly(size, *rates):
    """Yes or no, at exactly these rates."""
    return np.concatenate([np.arange(size) < round(size * rate) for rate in rates]) * 1


def days(numbers):
    return (np.datetime64("2026-03-02") + numbers).astype(str)


def warnings(found):
    return " ".join(notice.text for notice in found.warnings)


def test_a_difference_of_measurements_is_welchs():
    rng = np.random.default_rng(1)
    old, new = rng.uniform(-5, 5, 12), rng.uniform(-4, 10, 12)
    found = read_out(group=arms(12), y=np.append(old, new))
    expected = stats.ttest_ind(new, old, equal_var=False).confidence_interval()
    assert belief(found, "difference[y,B]").eti(0.95) == pytest.approx(tuple(expected), abs=0.02)


def test_a_lift_in_a_rate_is_the_relative_risk():
    found = read_out(group=arms(4000), y=exactly(4000, 0.10, 0.125))
    low, high = stats.contingency.relative_risk(500, 4000, 400, 4000).confidence_interval()
    assert belief(found, "lift[y,B]").eti(0.95) == pytest.approx((low - 1, high - 1), abs=0.002)
    assert belief(found, "mean[y,B]").eti(0.95) == pytest.approx(stats.beta(500.5, 3500.5).interval(0.95), abs=2e-4)


@pytest.mark.parametrize(
    ("per_unit", "expected"), [("sum", 11 / 3 - 2), ("mean", 2 - 5 / 3), ("any", 1 - 2 / 3), ("count", -1 / 3)]
)
def test_the_rows_of_a_unit_add_up_as_asked(per_unit, expected):
    user, group, y = list("aabbbcdeeff"), arms([6, 5]), [2, 0, 0, 0, 0, 4, 1, 0, 2, 3, 5]
    found = read_out([{**PRIMARY, "per_unit": per_unit}], {"unit": "user"}, user=user, group=group, y=y)
    assert belief(found, "difference[y,B]").median == pytest.approx(expected, abs=1e-9)
    assert found.rows_used == 11 and "clusters" in found.allowed_for


def test_a_ratio_has_the_error_of_a_bootstrap_over_units():
    rng = np.random.default_rng(2)
    orders = rng.poisson(0.8, 2000)
    revenue = orders * rng.gamma(4, 10, 2000)
    found = read_out([{**PRIMARY, "over": "orders"}], group=arms(1000), y=revenue, orders=orders)
    picks = rng.integers(1000, size=(1500, 1000))
    old, new = (revenue[picks + at].sum(axis=1) / orders[picks + at].sum(axis=1) for at in (0, 1000))
    assert belief(found, "difference[y,B]").sd == pytest.approx(np.std(new - old), rel=0.07)
    assert belief(found, "mean[y,B]").median == pytest.approx(revenue[1000:].sum() / orders[1000:].sum(), rel=1e-3)
    assert "per order" in found.headline


def test_adjusting_is_the_analysis_of_covariance_and_says_the_days_saved():
    rng = np.random.default_rng(3)
    before, treated, plan = rng.normal(size=2000), np.arange(2000) % 2, rng.integers(3, size=2000)
    y = 100 + 2 * treated + 16 * before + 2 * plan + rng.normal(0, 12, 2000)
    columns = {
        "group": np.where(treated, "B", "control"),
        "y": y,
        "before": before,
        "plan": np.array(list("pqr"))[plan],
    }
    found = read_out(roles={"adjust_for": ["before", "plan"]}, date=days(np.arange(2000) // 200), **columns)
    design = np.column_stack([treated, before, *(plan == each for each in range(3))])
    slopes, (squares,), *_ = np.linalg.lstsq(design, y, rcond=None)
    error = math.sqrt(squares / 1995 * np.linalg.inv(design.T @ design)[0, 0])
    assert (belief(found, "difference[y,B]").mean, belief(found, "difference[y,B]").sd) == pytest.approx(
        (slopes[0], error), rel=0.005
    )
    assert belief(found, "mean[y,B]").sd == pytest.approx(math.sqrt(144 / 1000 + 259 / 2000), rel=0.05)
    assert found.named_values()["days_saved"] == pytest.approx(10 * 259 / 144, rel=0.12)
    assert "Adjusting for before and plan saves about 1" in found.detail


def test_a_clean_win_ships_and_says_what_harm_is_not_ruled_out():
    found = read_out(
        [PRIMARY, CRASHES], group=arms(4000), y=exactly(4000, 0.1, 0.14), crashed=exactly(4000, 0.05, 0.05)
    )
    assert claims(found) == ["ship[B]", "gain[y,B]"]
    assert found.headline == "Ship B: it lifts y by 40%."
    most = stats.contingency.relative_risk(200, 4000, 200, 4000).confidence_interval().high - 1
    assert f"a rise of up to {most:.0%} in crashes cannot yet be ruled out" in found.detail


def test_one_arms_harm_does_not_hide_behind_anothers_lead():
    columns = {"y": exactly(4000, 0.1, 0.14, 0.18), "crashed": exactly(4000, 0.05, 0.05, 0.1)}
    found = read_out([PRIMARY, CRASHES], group=arms(4000, ["control", "B", "C"]), **columns)
    assert claims(found) == ["ship[B]", "gain[y,B]", "gain[y,C]", "harm[crashed,C]"]
    assert "Don’t ship C: it raises crashes by 100%." in found.detail


@pytest.mark.parametrize(
    ("tolerance", "start"), [(None, "Don’t ship B"), (0.1, "Don’t ship B"), (0.55, "Keep running"), (1.5, "Ship B")]
)
def test_real_harm_is_passed_over_only_when_it_is_surely_within_a_stated_tolerance(tolerance, start):
    guardrail = CRASHES if tolerance is None else {**CRASHES, "tolerance": tolerance}
    columns = {"y": exactly(4000, 0.1, 0.14), "crashed": exactly(4000, 0.08, 0.12)}
    found = read_out([PRIMARY, guardrail], group=arms(4000), **columns)
    assert found.headline.startswith(start) and "harm[crashed,B]" in claims(found)


def test_harm_from_none_at_all_is_found():
    found = read_out([PRIMARY, CRASHES], group=arms(2000), y=exactly(2000, 0.1, 0.2), crashed=exactly(2000, 0, 0.01))
    assert "harm[crashed,B]" in claims(found) and "raises crashes by 1" in found.headline and "point" in found.headline


def test_a_precise_tie_is_no_difference_worth_having_and_a_rough_one_keeps_running():
    columns = {"group": arms(5000), "y": exactly(5000, 0.3, 0.3)}
    assert read_out([{**PRIMARY, "tolerance": 0.15}], **columns).headline.startswith("No difference worth having")
    assert read_out(**columns).headline.startswith("Keep running for about")


def test_the_wait_is_about_when_half_of_all_futures_have_a_verdict():
    found = read_out(group=arms(2000), y=exactly(2000, 0.2, 0.225), date=days(np.arange(4000) % 10))
    values = found.named_values()
    assert values["days_to_go"] == pytest.approx(values["units_to_go"] / 400)
    rng, more = np.random.default_rng(4), round(values["units_to_go"] / 2)
    old, new = ((k + rng.binomial(more, rng.beta(k, 2000 - k, 4000))) / (2000 + more) for k in (400, 450))
    errors = np.sqrt((old * (1 - old) + new * (1 - new)) / (2000 + more))
    assert convincing(log_odds_of_estimates(new - old, errors, 0.15 * 0.2125)).mean() == pytest.approx(0.5, abs=0.07)


def test_an_unknown_direction_is_said_and_can_be_turned():
    found = read_out([{"column": "y", "role": "primary"}], group=arms(2000), y=exactly(2000, 0.1, 0.2))
    assert "takes higher y to be better" in found.detail
    assert compute(offered(found, "Lower is better")).headline == "Don’t ship B: it raises y by 100%."


def test_the_finding_does_not_depend_on_the_order_of_rows_or_on_units():
    stated = example("one-click-checkout")
    columns = stated.data.to_columns()
    order = np.random.default_rng(5).permutation(stated.data.rows)
    shuffled = {name: [cells[row] for row in order] for name, cells in columns.items()}
    shuffled["revenue"] = [float(cell) * 1e6 for cell in shuffled["revenue"]]
    first, second = compute(stated), compute(replace(stated, data=Table.from_columns(shuffled)))
    assert sorted(claims(first)) == sorted(claims(second)) and first.headline == second.headline
    for name in ("lift[revenue,One click]", "lift[load time,New checkout]"):
        assert belief(first, name).eti(0.95) == pytest.approx(belief(second, name).eti(0.95))


def test_the_odds_that_subgroups_differ_are_those_of_a_direct_integral():
    seen, errors = np.array([0.9, 0.1]), np.array([0.2, 0.25])
    spreads = stats.halfcauchy(scale=math.hypot(0.3, 0.05)).ppf((np.arange(20_000) + 0.5) / 20_000)
    each, one = (stats.norm.pdf(0.8, 0, np.sqrt(errors @ errors + k * spreads**2)).mean() for k in (2, 1))
    expected = (each + one) / 2 / stats.norm.pdf(0.8, 0, math.hypot(*errors))
    assert math.exp(pooled_effects(seen, errors, 0.3).log_odds) == pytest.approx(expected, rel=0.04)


def test_chance_differences_shrink_and_a_real_one_stays():
    rng = np.random.default_rng(6)
    seen = rng.normal(0.2, 0.1, 12)
    assert np.std(pooled_effects(seen, np.full(12, 0.1), 0.15).effects) < 0.35 * np.std(seen)
    seen[3] = 1.2
    assert pooled_effects(seen, np.full(12, 0.1), 0.15).effects[3] == pytest.approx(1.2, abs=0.05)


def by_platform(*rates, size=3000):
    """The rates are of Android in the control and in B, and then of Web."""
    columns = {"group": np.tile(arms(size), 2), "platform": np.repeat(["Android", "Web"], 2 * size)}
    return read_out(roles={"segments": ["platform"]}, y=exactly(size, *rates), **columns)


def test_a_segment_that_goes_the_other_way_is_named():
    found = by_platform(0.2, 0.12, 0.2, 0.25)
    assert "varies[y,B,platform]" in claims(found) and "platform “Android”" in found.detail
    rows = found.view("Segments").build({}).sheet.rows
    assert [(row[0], row[-1]) for row in rows] == [("Android", "Harm"), ("Web", "Gain")]


def test_harm_to_a_guardrail_in_one_segment_stops_a_winner_though_the_average_hides_it():
    columns = {"group": np.tile(arms(3000), 2), "platform": np.repeat(["Android", "Web"], 6000)}
    columns |= {"y": exactly(3000, 0.1, 0.15, 0.1, 0.15), "crashed": exactly(3000, 0.02, 0.07, 0.2, 0.16)}
    found = read_out([PRIMARY, CRASHES], {"segments": ["platform"]}, **columns)
    assert claims(found) == ["gain[y,B]", "varies[crashed,B,platform]"]
    assert found.headline.startswith(
        "Don’t ship B: it lifts y by 50% but raises crashes for rows with platform “Android”"
    )


@pytest.mark.parametrize("rates", [(0.05, 0.075, 0.4, 0.6), (0.05, 0.15, 0.4, 0.5), (0.1, 0.25, 0.5, 0.75)])
def test_the_same_lift_or_difference_or_odds_from_other_levels_is_no_variation(rates):
    assert "varies[y,B,platform]" not in claims(by_platform(*rates))


def test_numbers_are_segmented_in_quarters():
    rng = np.random.default_rng(7)
    found = read_out(roles={"segments": ["age"]}, group=arms(200), y=rng.normal(size=400), age=np.arange(400) % 40)
    names = [row[0] for row in found.view("Segments").build({}).sheet.rows]
    assert names == ["Up to 9", "9 to 19", "19 to 29", "Over 29"]


def over_time(late_rate, early_rate=0.3):
    rng = np.random.default_rng(8)
    day, treated = np.arange(14_000) // 1000, np.arange(14_000) % 2
    y = rng.random(14_000) < np.where(treated, np.where(day < 7, early_rate, late_rate), 0.2)
    return recipe(group=np.where(treated, "B", "control"), y=y * 1, date=days(day))


def test_each_days_point_is_what_a_read_out_on_that_day_gave():
    stated = over_time(0.3)
    page = compute(stated).view("Over time").build({})
    early = compute(replace(stated, data=stated.data.take(np.arange(2000))))
    assert marks(page)["estimate of 1"].y[1] == pytest.approx(belief(early, "lift[y,B]").median)
    assert marks(page, 1)["luck 1"].y[1] == pytest.approx(early.named_values()["p_luck[y,B]"], rel=0.1)
    assert "no clear sign of it wearing off" in page.caption


def test_a_gain_that_is_wearing_off_ships_only_while_some_is_left():
    assert compute(over_time(0.27, early_rate=0.4)).headline.endswith("though that is wearing off.")
    found = compute(over_time(0.2))
    assert claims(found) == ["gain[y,B]", "fades[y,B]"] and found.headline.endswith("but that has worn off.")
    daily = marks(found.view("Over time").build({"shown": "Each day by itself"}))["estimate of 1"].y
    assert (daily[:7].mean(), daily[7:].mean()) == pytest.approx((0.5, 0), abs=0.13)


def test_a_fade_that_is_short_of_proof_is_not_denied():
    columns = {"group": np.tile(arms(3000), 2), "date": days(np.repeat([0, 1], 6000))}
    found = read_out(y=exactly(3000, 0.2, 0.255, 0.2, 0.217), **columns)
    assert "fades[y,B]" not in claims(found) and "may be wearing off" in found.view("Over time").build({}).caption


def returning_users(seed, early_lift, late_lift, users=1200):
    """Users differ widely, and each comes on every one of eight days."""
    rng = np.random.default_rng(seed)
    user, day = np.divmod(np.arange(users * 8), 8)
    lift = user % 2 * np.where(day < 4, early_lift, late_lift)
    y = rng.lognormal(2, 0.8, users)[user] * rng.gamma(9, 1 / 9, len(user)) * (1 + lift)
    columns = {"user": user, "group": np.where(user % 2, "B", "control"), "y": y, "date": days(day)}
    return read_out([{**PRIMARY, "per_unit": "sum"}], {"unit": "user"}, **columns)


@pytest.mark.parametrize("seed", range(3))
def test_novelty_is_found_among_returning_users_and_a_steady_lift_is_not_taken_for_it(seed):
    assert "fades[y,B]" in claims(returning_users(seed, 0.25, 0.05))
    assert "fades[y,B]" not in claims(returning_users(seed, 0.25, 0.25))


def test_a_change_between_two_periods_has_the_variance_of_paired_differences():
    rng = np.random.default_rng(17)
    values = rng.normal(size=(200, 1)) * 3 + rng.normal(size=(200, 2))
    units, periods = np.divmod(np.arange(400), 2)
    outcomes = UnitOutcomes(
        values.ravel(), None, units * 0, 1, MetricShape.of(values.ravel(), share=False, yes_no=False)
    )
    expected = np.diff(values).var() / 200, values.var(axis=0).sum() / 200
    assert outcomes.change_variances(periods, units).ravel() == pytest.approx(expected)


def test_a_split_that_was_ramped_up_in_a_good_week_invents_no_gain():
    sizes = [4500, 500, 500, 4500]
    y = np.concatenate([exactly(size, rate) for size, rate in zip(sizes, (0.1, 0.1, 0.2, 0.2), strict=True)])
    columns = {"group": np.repeat(["control", "B"] * 2, sizes), "y": y, "date": days(np.repeat([0, 7], 5000))}
    found = read_out(**columns)
    assert belief(found, "difference[y,B]").median == pytest.approx(0, abs=1e-9)
    assert not found.claims and found.allowed_for == ["shared_days"]
    assert "ship[B]" in claims(read_out(options={"assumptions": "textbook"}, **columns))


def test_arms_that_ran_one_after_the_other_get_no_advice():
    found = read_out(group=arms(2000), y=exactly(2000, 0.1, 0.2), date=days(np.arange(4000) // 500))
    assert claims(found) == ["misfit"] and "did not run at the same time" in found.headline


def test_a_failed_split_withholds_the_advice_until_it_is_said_to_be_intended():
    found = read_out(group=arms([7000, 3000]), y=np.append(exactly(7000, 0.1), exactly(3000, 0.2)))
    assert (
        claims(found) == ["misfit"] and found.headline.startswith("No advice") and "of all, not 50%" in warnings(found)
    )
    assert found.view("Scorecard").build({}).sheet.rows[-1][-1] == "Withheld"
    assert "ship[B]" in claims(compute(offered(found, "It was meant to be 70/30")))


@pytest.mark.parametrize(("crossed", "start"), [(10, "Ship B"), (400, "No advice: 400 users")])
def test_units_in_two_arms_are_left_out_and_many_withhold_the_advice(crossed, start):
    user = np.append(np.arange(1000), np.arange(0, crossed * 2, 2) + np.arange(crossed) % 2)
    arm = np.append(np.arange(1000) % 2, 1 - np.arange(crossed) % 2)
    y = np.random.default_rng(9).normal(10 + arm)
    found = read_out(roles={"unit": "user"}, user=user, group=np.where(arm, "B", "control"), y=y)
    assert (found.rows_used, found.rows_skipped) == (1000 - crossed, 2 * crossed)
    assert found.headline.startswith(start) and "seen in more than one variant" in warnings(found)


def test_an_unstated_unit_is_found():
    user = np.repeat(np.arange(40), 25)
    y = np.random.default_rng(10).normal(size=40)[user] + np.arange(1000) % 3 / 100
    found = read_out(user_id=user, group=np.where(user % 2, "B", "control"), y=y)
    assert found.named_values()["units[B]"] == 20 and "clusters" in found.allowed_for


def test_an_id_whose_rows_share_an_arm_only_by_chance_is_no_unit():
    rng = np.random.default_rng(16)
    group = rng.choice(["control", "B"], 2000, p=[0.9, 0.1])
    found = read_out(options={"split": "any"}, product_id=np.arange(2000) // 2, group=group, y=rng.normal(size=2000))
    assert (found.rows_used, found.allowed_for) == (2000, [])


def test_a_wild_unit_is_named_and_left_out_and_a_long_tail_is_kept_but_told():
    rng = np.random.default_rng(11)
    y = rng.lognormal(3, 0.5, 600)
    y[599] = 90_000
    found = read_out(group=arms(300), y=y)
    assert belief(found, "difference[y,B]").median == pytest.approx(y[300:599].mean() - y[:300].mean())
    assert "outliers" in found.allowed_for and "row 600" in found.checks[-1].says
    y = rng.lognormal(3, 2.5, 600)
    found = read_out(group=arms(300), y=y)
    assert belief(found, "difference[y,B]").median == pytest.approx(y[300:].mean() - y[:300].mean())
    assert "Just 5 rows hold over a quarter of y" in warnings(found)


def test_blanks_among_amounts_that_are_never_zero_mean_none():
    y = np.where(exactly(100, 0.1, 0.3), 20.0, np.nan)
    found = read_out([{**PRIMARY, "per_unit": "sum"}], group=arms(100), y=y)
    assert belief(found, "difference[y,B]").median == pytest.approx(4)


def test_a_column_that_the_arms_changed_is_not_adjusted_for():
    rng = np.random.default_rng(12)
    clicks = rng.normal(np.repeat([5, 7], 500))
    y = 3 * clicks + rng.normal(size=1000)
    found = read_out(roles={"adjust_for": ["clicks"]}, group=arms(500), y=y, clicks=clicks)
    assert belief(found, "difference[y,B]").median == pytest.approx(y[500:].mean() - y[:500].mean())
    assert "“clicks” differs between the variants" in warnings(found)
    assert not compute(offered(found, "Leave it out")).warnings


def test_a_segment_with_thousands_of_labels_is_left_out_with_its_cause():
    city = np.char.add("c", (np.arange(6000) % 3000).astype(str))
    found = read_out(roles={"segments": ["city"]}, group=arms(3000), y=exactly(3000, 0.1, 0.2), city=city)
    assert claims(found) == ["ship[B]", "gain[y,B]"] and "“city” has 3,000 labels" in warnings(found)


def test_a_metric_that_is_constant_in_one_arm_has_the_error_of_the_other():
    new = np.random.default_rng(13).uniform(4, 8, 200)
    found = read_out(group=arms(200), y=np.append(np.full(200, 5.0), new))
    assert belief(found, "difference[y,B]").sd == pytest.approx(stats.sem(new), rel=0.03)


@pytest.mark.parametrize(
    ("changes", "field", "words"),
    [
        ({"group": ["A"] * 6}, "columns.group", 'only one variant, "A"'),
        ({"group": list("AAAAAB")}, "columns.group", '"B" has 1 row'),
        ({"metrics": [{"column": "y"}]}, "options.metrics", "no primary metric"),
        ({"metrics": [PRIMARY, {**PRIMARY, "column": "x"}]}, "options.metrics.1", "each the primary"),
        ({"metrics": [PRIMARY, {"column": "y"}]}, "options.metrics.1", "twice over"),
        ({"metrics": [{**PRIMARY, "column": "z"}]}, "options.metrics.0", 'no column "z"'),
        ({"metrics": [{**PRIMARY, "per_unit": "total"}]}, "options.metrics.0", 'cannot be "total"'),
        ({"metrics": [{**PRIMARY, "tolerence": 1}]}, "options.metrics.0", 'Did you mean "tolerance"'),
        ({"metrics": [{**PRIMARY, "tolerance": -1}]}, "options.metrics.0.tolerance", "below 0"),
        ({"metrics": [{**PRIMARY, "over": "x"}], "x": [0, 0, 0, 1, 2, 3]}, "options.metrics.0", '"x" is above 0'),
        ({"y": [7] * 6}, "options.metrics.0", '"y" is 7 for every row'),
        ({"y": [2, 2, 2, 3, 3, 3]}, "options.metrics.0", "same for every row of a variant"),
        ({"y": [1, 2, 3, *[np.nan] * 3]}, "options.metrics.0", 'no row of "B"'),
        ({"y": ["1", "2", "3", "4", "5", "six"]}, "options.metrics.0", "not a number"),
        ({"roles": {"adjust_for": ["y"]}}, "columns.adjust_for", "was not known beforehand"),
        ({"options": {"split": "1/2/3"}}, "options.split", "each of the 2 groups"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, field, words):
    with pytest.raises(InputError) as refusal:
        read_out(**{"group": arms(3), "y": [1, 2, 4, 3, 5, 9], "x": [1, 2, 3, 1, 2, 4], **changes})
    assert refusal.value.field == field and words in refusal.value.message


def test_a_missing_primary_metric_is_asked_for():
    with pytest.raises(UnansweredError) as refusal:
        read_out([], group=arms(3), y=[1, 2, 4, 3, 5, 9], x=[0, 1, 0, 1, 1, 0])
    question = refusal.value.question
    assert question.candidates == ["y", "x"]
    assert METRICS.typed(question.answer(["x"])) == [{"column": "x", "per_unit": "any", "role": "primary"}]


@pytest.mark.parametrize(
    ("labels", "control"),
    [
        (["new_nav", "holdout"], "holdout"),
        (["One click", "Current checkout"], "Current checkout"),
        (["Variant B", "Variant A"], "Variant A"),
        (["A", "Control"], "Control"),
        (["1", "0"], "0"),
        (["Gold", "Bold"], None),
        (["control 1", "control 2"], None),
    ],
)
def test_the_control_is_taken_unasked_only_where_one_label_shows_it(labels, control):
    assert evident_control(labels) == control


def test_a_recipe_that_leaves_the_control_to_the_order_of_rows_says_so():
    assert "takes Red to be the control" in read_out(group=arms(50, ["Red", "Blue"]), y=exactly(50, 0.2, 0.3)).detail


def test_every_outcome_of_an_export_is_read_out_in_the_way_that_suits_it():
    amounts = ["Revenue (£)", "Page load (s)", "support_tickets", "tasks_completed", "NPS", "age", "Spend last 90 days"]
    columns = {"variant": ["B", "A", "B"], "Device Category": list("xyx"), "build": [7, 7, 7]}
    table = Table.from_columns(columns | {name: [2, 5, 3] for name in amounts})
    attached = EXPORT.attach(starter("experiment"), table)
    assert [(each.words, each.measure.per_unit, each.role) for each in METRICS.read(attached)] == [
        ("revenue", "sum", "secondary"),
        ("page load time", "mean", "guardrail"),
        ("support tickets", "sum", "guardrail"),
        ("tasks completed", "sum", "secondary"),
        ("NPS", "mean", "secondary"),
    ]
    assert (attached.options["baseline"], attached.columns["segments"]) == ("A", ["Device Category"])


def test_a_holdout_of_one_in_twenty_is_offered_as_the_split():
    found = read_out(group=arms([200, 3800]), y=np.arange(4000) % 2)
    assert not compute(offered(found, "It was meant to be 5/95")).claims


def test_the_next_experiment_is_planned_from_this_ones_baseline_and_traffic():
    found = read_out(group=arms(2000), y=exactly(2000, 0.2, 0.3), date=days(np.arange(4000) % 10))
    by_hand = compute(replace(starter("experiment"), options={"planned_rate": 0.2, "planned_traffic": 400}))
    page = found.view("Over time").build({"shown": "A plan for the next one"})
    assert page.sheet.rows == by_hand.view("Plan").build({}).sheet.rows


def test_a_renamed_column_stays_a_metric():
    renamed = with_column_renamed(recipe([{**PRIMARY, "over": "x"}], group=arms(2)), "x", "orders")
    assert METRICS.typed(renamed)[0]["over"] == "orders"


def test_a_prior_on_the_lift_shrinks_it_as_a_normal_prior_does_and_never_makes_a_claim():
    columns = {"group": arms(20_000), "y": exactly(20_000, 0.3, 0.315)}
    error = belief(read_out(**columns), "lift[y,B]").sd
    lift = belief(read_out(priors={"lift": "Normal(0, 0.02)"}, **columns), "lift[y,B]")
    kept = 0.02**2 / (0.02**2 + error**2)
    assert (lift.mean, lift.sd) == pytest.approx((0.05 * kept, error * kept**0.5), rel=0.03)
    assert not read_out(priors={"lift": "Normal(0, 0.001)"}, **columns).claims
    assert not read_out(priors={"lift": "Normal(0.2, 0.01)"}, group=arms(100), y=exactly(100, 0.3, 0.31)).claims


def test_decide_prices_each_arm_with_the_metrics_errors_together():
    rng = np.random.default_rng(14)
    y = rng.normal(50, 10, 1000)
    cost = y + rng.normal(0, 2, 1000)
    stated = recipe([PRIMARY, {"column": "cost"}], group=arms(500), y=y, cost=cost)
    found = compute(stated)
    assert list(found.first_actions) == ["Ship B", "Keep control"]
    keys = [found.posterior.keys[f"difference[{name},B]"] for name in ("y", "cost")]
    gain, loss = found.posterior.draws(keys, (1, 20_000), 1).values()
    assert np.std(gain - loss) == pytest.approx(2 * math.sqrt(2 / 500), rel=0.08)
    priced = compute(replace(stated, actions={"Ship B": {**found.first_actions["Ship B"], "gain": 3, "times": 1000}}))
    expected = 3000 * (y[500:].mean() - y[:500].mean())
    assert priced.named_values()["expected_payoff[Ship B]"] == pytest.approx(expected, rel=1e-3)


def test_a_planned_experiment_finds_its_lift_four_times_in_five():
    options = {"planned_rate": 0.1, "planned_traffic": 500, "planned_lift": 0.25}
    values = compute(replace(starter("experiment"), options=options)).named_values()
    size, rng = int(values["units_needed"] / 2), np.random.default_rng(15)
    old, new = (rng.binomial(size, rate, 4000) / size for rate in (0.1, 0.125))
    errors = np.sqrt((old * (1 - old) + new * (1 - new)) / size)
    assert convincing(log_odds_of_estimates(new - old, errors, 0.15 * 0.1125)).mean() == pytest.approx(0.8, abs=0.03)
    assert values["days_needed"] == math.ceil(2 * size / 500)


def random_recipe(rng):
    size = int(rng.choice([8, 30, 400]))
    user = rng.integers(size // 2 + 2, size=size)
    count = int(rng.integers(2, 5))
    arm = user % count
    sources = [rng.normal(size=size), rng.normal(-50, 3, size), rng.random(size) < 0.03, rng.random(size) < 0.97]
    sources += [
        rng.lognormal(0, 3, size) * (rng.random(size) < 0.3),
        rng.poisson(1 + 5 * arm),
        arm == 1,
        np.zeros(size),
    ]
    cells = {name: sources[rng.integers(8)] * rng.choice([1.0, 1.0, 1e-9, 1e12]) for name in ("y", "z", "x")}
    cells["z"] = np.where(rng.random(size) < rng.choice([0, 0.5]), np.nan, cells["z"])
    ways = [{}, {"per_unit": "sum"}, {"per_unit": "any"}, {"over": "n"}, {"tolerance": 0}, {"higher_is_better": False}]
    metrics = [{**PRIMARY, **rng.choice(ways)}, {"column": "z", "role": "guardrail", **rng.choice(ways)}]
    roles = {
        "unit": rng.choice(["user", ""]),
        "segments": ["kind", "x"],
        "adjust_for": ["x", "kind"][: rng.integers(3)],
    }
    priors = {"lift": "Normal(0, 0.2)"} if rng.random() < 0.2 else {}
    cells |= {
        "n": rng.poisson(2, size),
        "kind": rng.choice(["a", "b", ""], size),
        "date": days(rng.integers(5, size=size)),
    }
    return recipe(metrics, roles, {"split": "any"}, priors, user=user, group=arm, **cells)


@pytest.mark.parametrize("seed", range(3))
def test_any_table_gives_finite_words_on_every_tab_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    answered = 0
    for _ in range(15):
        try:
            found = compute(random_recipe(rng))
        except InputError as refusal:
            assert refusal.field
            continue
        answered += 1
        picks = ({}, {"metric": "Z", "shown": "Each day by itself"})
        pages = [view.build(each) for view in found.views for each in picks]
        words = [found.headline, found.detail, found.key_figures, *(page.sheet.rows for page in pages if page.sheet)]
        assert not any(bad in str(words) for bad in ("nan", "undefined", "∞"))
        panels = [panel for page in pages if page.figure for panel in page.figure.panels]
        assert all(np.isfinite([each.x.low, each.x.high, each.y.low, each.y.high]).all() for each in panels)
        assert all(check.picture() is None or check.picture().panels for check in found.checks)
        json.dumps(result_object(found), allow_nan=False)
    assert answered >= 4


def test_advice_to_stop_says_what_is_given_up_and_where_the_harm_lies():
    columns = {"group": np.tile(arms(3000), 2), "platform": np.repeat(["Android", "Web"], 6000)}
    columns |= {"y": exactly(3000, 0.1, 0.1, 0.1, 0.1), "crashed": exactly(3000, 0.02, 0.12, 0.02, 0.02)}
    renewals = {"column": "renewed", "role": "secondary", "higher_is_better": True}
    renewed = exactly(3000, 0.2, 0.3, 0.2, 0.3)
    found = read_out([PRIMARY, CRASHES, renewals], {"segments": ["platform"]}, renewed=renewed, **columns)
    assert found.headline.startswith("Don’t ship B")
    assert "On the other hand, it lifts renewals by 50%." in found.detail
    assert found.advice.endswith("Look first at rows with platform “Android”.")
