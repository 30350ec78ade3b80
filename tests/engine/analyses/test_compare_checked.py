"""A comparison's verdict and its checks between groups, on simulated data whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from engine.contract.assumptions import switched
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.estimators.blocks import Blocks
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, offered

TEXTBOOK = {"assumptions": "textbook"}


def totals(successes, trials, groups="ABCDEFGH", **options):
    trials = np.broadcast_to(trials, len(successes))
    return finding("compare", None, options, group=list(groups[: len(trials)]), successes=successes, trials=trials)


def from_file(table, columns=None, priors=None, **options):
    return Recipe(
        "compare", data=Table.from_columns(table), columns=columns or {}, priors=priors or {}, options=options
    )


def claims(found):
    return [str(claim) for claim in found.claims]


def belief(found, name="difference[B]"):
    return found.posterior.named[name].belief


def covers(found, truth, name="difference[B]"):
    low, high = belief(found, name).eti(0.95)
    return low <= truth <= high


def dates(days):
    return (np.datetime64("2025-01-06") + np.asarray(days)).astype(str).tolist()


def twice(values):
    """`values` has a row for each group and a column for each person. NaN is a missed measurement."""
    groups, people = np.nonzero(~np.isnan(values))
    names = np.array(list("ABC"))[groups].tolist()
    return {"person": [f"p{each}" for each in people], "group": names, "value": values[groups, people]}


def people(rng, count=20, gains=(0, 3)):
    return rng.normal(100, 15, count) + rng.normal(np.array(gains)[:, None], 2, (len(gains), count))


def ramp(rng):
    """Traffic moves to B while the rate rises in both arms."""
    in_b = rng.binomial(4000, np.repeat([0.1, 0.9], 7))
    trials = np.r_[4000 - in_b, in_b]
    successes = rng.binomial(trials, np.tile(np.repeat([0.04, 0.06], 7), 2))
    return {"date": dates(range(14)) * 2, "group": ["A"] * 14 + ["B"] * 14, "successes": successes, "trials": trials}


@pytest.mark.parametrize("arms", [2, 6])
def test_identical_arms_seldom_have_a_winner(arms):
    rng = np.random.default_rng(0)
    assert sum(bool(totals(rng.binomial(20_000, 0.05, arms), 20_000).claims) for _ in range(40)) <= 1


def test_daily_looks_do_not_pick_the_worse_arm():
    for bought in np.random.default_rng(0).binomial(2000, [0.05, 0.0475], (12, 7, 2)).cumsum(axis=1):
        assert not any("best[B]" in claims(totals(each, 2000 * day)) for day, each in enumerate(bought, 1))


def test_the_verdict_never_contradicts_the_interval():
    for lead in range(0, 200, 20):
        found = totals([1000, 1000 + lead], 20_000, interval=0.9999)
        assert not found.claims or belief(found).hdi(0.9999)[0][0] > 0
        assert bool(totals([1000, 1000 + lead], 20_000).claims) == (found.named_values()["p_luck"] <= 1 / 11)


@pytest.mark.parametrize("successes", [(1000, 1135), (1000, 1140), (2990, 3010), (1480, 1520, 1505), (40, 75, 44)])
def test_the_order_of_the_groups_changes_no_verdict(successes):
    trials = 20_000
    names = "ABC"[: len(successes)]
    first, second = totals(successes, trials, names), totals(successes[::-1], trials, names[::-1])
    assert (first.headline, first.detail, claims(first)) == (second.headline, second.detail, claims(second))
    assert first.named_values()["p_luck"] == pytest.approx(second.named_values()["p_luck"])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("paired", [False, True])
def test_units_and_the_order_of_undated_rows_change_no_claim(seed, paired):
    rng = np.random.default_rng(seed)
    table = twice(people(rng, 15, (0, 1, 3 if paired else 18)))
    columns = {} if paired else {"unit": ""}
    order = rng.permutation(45)
    other = {name: np.asarray(cells)[order] for name, cells in table.items()}
    other["value"] = other["value"] * 1800
    shifted = {**other, "value": other["value"] + 320_000}
    first, second, third = (compute(from_file(each, columns, kind="measurement")) for each in (table, other, shifted))
    assert claims(first) == claims(third)
    assert (claims(first), first.allowed_for) == (claims(second), second.allowed_for)
    assert first.named_values()["p_luck"] == pytest.approx(second.named_values()["p_luck"], rel=1e-4)


def test_the_arm_with_more_crashes_is_not_better_in_silence():
    table = {"arm": ["new"] * 2000 + ["control"] * 2000, "crashed": [1] * 90 + [0] * 3890 + [1] * 20}
    found = compute(from_file(table, {"group": "arm", "outcome": "crashed"}))
    assert found.headline == "new really has the higher crash rate."
    assert "difference[new]" in found.posterior.named
    assert compute(offered(found, "Lower is better")).headline == "Choose control: it really has the lower crash rate."


def counted(heading, successes):
    table = {"arm": ["old", "new"], heading: successes, "users": [2000, 2000]}
    return compute(from_file(table, {"group": "arm", "successes": heading, "trials": "users"}))


@pytest.mark.parametrize("successes", [[100, 200], [100, 112], [100, 128]])
@pytest.mark.parametrize("heading", ["crashes", "refunds", "Late", "order errors", "lost sales", "escalations"])
def test_no_part_of_a_finding_advises_until_it_is_known_which_way_is_good(heading, successes):
    found = counted(heading, successes)
    figures = [figure.label for figure in found.key_figures]
    curves = [mark.label for mark in found.view("Belief").build({}).figure.panels[0].marks]
    said = " ".join([found.headline, found.detail, *figures, *curves]).lower()
    assert not any(word in said for word in ("choos", "best", "pick", "will do"))
    assert [offer.label for offer in found.offers[:2]] == ["Higher is better", "Lower is better"]
    assert found.named_values()["p_best[new]"] > 0.5


def test_an_outcome_that_is_plainly_wanted_needs_no_direction():
    found = counted("Orders", [100, 200])
    assert found.headline == "Choose new: it really has the higher order rate."
    assert found.offers[0].label == "Lower is better"


@pytest.mark.parametrize(("heading", "advised"), [("Revenue", True), ("Refund", False)])
def test_amounts_are_welcome_only_if_their_heading_says_so(heading, advised):
    table = {"arm": ["old"] * 400 + ["new"] * 400, heading: [0] * 380 + [9, 11] * 110 + [0] * 200}
    found = compute(from_file(table, {"group": "arm", "value": heading}, kind="revenue"))
    assert claims(found) == ["best[new]"]
    assert found.headline.startswith("Choose") == advised


def test_the_lift_says_which_kind_of_interval_it_has():
    lift = counted("Orders", [100, 200]).key_figures[-1]
    assert lift.range.startswith("95% range: ") and "highest-density" in lift.tip


@pytest.mark.parametrize(("users", "warned"), [(300, False), (500, True)])
def test_the_split_is_judged_by_users_and_not_by_their_visits(users, warned):
    rows = [("old", f"o{user}") for user in range(300) for _ in range(2)]
    rows += [("new", f"n{user}") for user in range(users) for _ in range(3)]
    arms, names = map(list, zip(*rows, strict=True))
    table = {"arm": arms, "user": names, "bought": np.random.default_rng(0).binomial(1, 0.2, len(rows))}
    found = compute(from_file(table, {"group": "arm", "outcome": "bought"}))
    assert ["37.5%" in each.text or "62.5%" in each.text for each in found.warnings] == ([True] if warned else [])


def test_groups_are_shown_in_their_natural_order():
    found = totals([10, 20], 100, ["Q4", "Q3"])
    assert [row[0] for row in found.view("Groups").build({}).sheet.rows] == ["Q3", "Q4"]


def test_pairs_of_measurements_give_the_paired_t():
    before, after = values = people(np.random.default_rng(0))
    found = compute(from_file(twice(values), kind="measurement"))
    assert (claims(found), found.allowed_for) == (["best[B]"], ["pairs"])
    assert belief(found).eti(0.95) == pytest.approx(tuple(stats.ttest_rel(after, before).confidence_interval()))
    assert belief(found, "mean[A]").eti(0.95) == pytest.approx(
        tuple(stats.ttest_1samp(before, 0).confidence_interval())
    )
    keys = [found.posterior.keys[name] for name in ("mean[A]", "mean[B]")]
    first, second = found.posterior.draws(keys, (1, 40_000), 0).values()
    assert np.quantile(second - first, [0.025, 0.975]) == pytest.approx(belief(found).eti(0.95), abs=0.05)
    lifts = np.quantile(second / first - 1, [0.025, 0.975])
    assert lifts == pytest.approx(belief(found, "lift[B]").eti(0.95), abs=0.0005)


def test_only_a_stated_unit_pairs_a_textbook_model_and_the_switch_unpairs_it():
    table = twice(people(np.random.default_rng(0)))
    assert not compute(from_file(table, kind="measurement", **TEXTBOOK)).allowed_for
    recipe = from_file(table, {"unit": "person"}, kind="measurement", **TEXTBOOK)
    check = compute(recipe).checks[-1]
    assert check.allowed
    assert check.picture().panels
    assert belief(compute(switched(recipe, check, False))).sd > 3


def test_unpaired_rows_count_and_the_interval_holds():
    held = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        values = np.where(rng.random((2, 40)) < 0.25, np.nan, people(rng, 40))
        found = compute(from_file(twice(values), kind="measurement"))
        assert belief(found).sd < 1
        held.append([covers(found, 3), covers(found, 100, "mean[A]")])
    assert np.mean(held, axis=0).min() >= 0.87


def test_pairs_of_yes_and_no_rest_on_those_who_changed():
    values = np.repeat([[1, 0, 0, 1], [1, 0, 1, 0]], [200, 200, 30, 8], axis=1).astype(float)
    found = compute(from_file(twice(values), {"outcome": "value"}))
    assert claims(found) == ["best[B]"]
    assert (belief(found).mean, belief(found).sd) == pytest.approx(
        (22 / 438, np.sqrt(38 - 22**2 / 438) / 438), rel=0.04
    )


@pytest.mark.parametrize(("kind", "role"), [("counts", "count"), ("ratings", "value"), ("revenue", "value")])
def test_other_kinds_are_paired_too(kind, role):
    rng = np.random.default_rng(0)
    values = rng.integers(1, 5, 60) + (rng.random((2, 60)) < [[0.1], [0.6]])
    found = compute(from_file(twice(values.astype(float)), {role: "value"}, kind=kind))
    assert (claims(found), found.allowed_for) == (["best[B]"], ["pairs"])
    assert all(view.build({}) for view in found.views)


def test_a_prior_on_one_of_a_pair_moves_the_other_as_the_exact_posterior_does():
    values = people(np.random.default_rng(1))
    found = compute(from_file(twice(values), priors={"mean[A]": "Normal(95, 2)"}, kind="measurement"))
    first, gap = np.meshgrid(np.linspace(85, 110, 300), np.linspace(0, 7, 300))
    likelihood = stats.multivariate_t(values.mean(axis=1), np.cov(values) / 20, 19).pdf(np.dstack([first, first + gap]))
    weights = likelihood * stats.norm(95, 2).pdf(first)
    for name, grid in (("mean[A]", first), ("mean[B]", first + gap), ("difference[B]", gap)):
        mean = np.average(grid, weights=weights)
        sd = np.sqrt(np.average((grid - mean) ** 2, weights=weights))
        assert (belief(found, name).mean, belief(found, name).sd) == pytest.approx((mean, sd), abs=0.07 * sd)


@pytest.mark.usefixtures("kernels")
def test_the_model_of_pairs_agrees_with_the_finding():
    table = twice(people(np.random.default_rng(2), gains=(0, 1, 2)))
    found = compute(from_file(table, priors={"mean": "Normal(100, 5)"}, kind="measurement"))
    sampled = compute(offered(found, "Open as model"))
    for name in ("mean[A]", "difference[C]", "lift[B]"):
        assert belief(sampled, name).eti(0.8) == pytest.approx(
            belief(found, name).eti(0.8), abs=belief(found, name).sd / 4
        )


def test_traffic_that_ramps_up_while_the_rate_moves_favours_no_arm():
    tables = [ramp(np.random.default_rng(seed)) for seed in range(30)]
    results = [compute(from_file(table)) for table in tables]
    assert np.mean([covers(found, 0) for found in results]) >= 0.87
    assert all(found.allowed_for == ["shared_days"] and not found.claims for found in results)
    assert claims(compute(from_file(tables[0], **TEXTBOOK))) == ["best[B]"]
    assert all(view.build({}) for view in results[0].views)


@pytest.mark.parametrize(("kind", "role"), [("rate", "outcome"), ("revenue", "value")])
def test_a_row_for_each_visit_is_compared_within_days_too(kind, role):
    rng = np.random.default_rng(0)
    day = rng.integers(10, size=8000)
    group = np.where(rng.random(8000) < 0.1 + 0.08 * day, "B", "A")
    bought = (rng.random(8000) < 0.05 + 0.03 * day).astype(int)
    found = compute(from_file({"when": dates(day), "group": group, role: bought}, kind=kind, baseline="A"))
    assert "shared_days" in found.allowed_for
    assert covers(found, 0)


def test_shared_days_do_not_widen_the_difference_but_do_widen_each_level():
    rng = np.random.default_rng(0)
    rates = 0.05 * np.exp(np.sin(np.arange(28) / 4) / 3)
    table = {"date": dates(range(28)) * 2, "group": ["A"] * 28 + ["B"] * 28, "trials": [5000] * 56}
    found = compute(from_file({**table, "successes": rng.binomial(5000, np.r_[rates, 1.1 * rates])}))
    by_chance = np.sqrt(0.05 * 0.95 / 140_000)
    assert claims(found) == ["best[B]"]
    assert belief(found).sd < 1.3 * np.sqrt(2) * by_chance
    assert belief(found, "rate[A]").sd > 5 * by_chance


@pytest.mark.parametrize(("kind", "role"), [("rate", "outcome"), ("revenue", "value")])
def test_several_rows_for_each_user_widen_the_difference_to_that_of_users(kind, role):
    rng = np.random.default_rng(0)
    bought = (rng.random((600, 8)) < rng.beta(0.3, 1.2, (600, 1))).astype(int)
    user = np.repeat(np.arange(600), 8)
    found = compute(
        from_file({"user_id": user, "group": np.where(user < 300, "A", "B"), role: bought.ravel()}, kind=kind)
    )
    assert "clusters" in found.allowed_for
    assert belief(found).sd == pytest.approx(bought.mean(axis=1).std() * np.sqrt(2 / 300), rel=0.1)


@pytest.mark.parametrize("successes", [(10, 0), (999_990, 2000)])
def test_a_small_group_is_not_told_apart_by_its_prior_alone(successes):
    found = totals(successes, [1_000_000, 2000], split="any")
    assert covers(found, 0)
    assert found.checks[-1].picture().panels
    assert not covers(totals(successes, [1_000_000, 2000], **TEXTBOOK), 0)


def test_a_small_group_with_many_rare_events_still_stands_out():
    found = totals([10, 4], [1_000_000, 2000], split="any")
    assert claims(found) == ["best[B]"]
    assert covers(found, 0.002, "rate[B]")


def test_summaries_give_the_default_bayes_factor_of_the_two_sample_t():
    table = {"group": ["A", "B"], "mean": [20.1, 23.4], "sd": [4.2, 4.9], "n": [25, 31]}
    found = finding("compare", None, {"kind": "measurement"}, **table)
    t = stats.ttest_ind_from_stats(23.4, 4.9, 31, 20.1, 4.2, 25).statistic
    prior = stats.cauchy(0, np.sqrt(0.5 * 25 * 31 / 56))
    area = integrate.quad(lambda shift: stats.nct.pdf(t, 54, shift) * prior.pdf(shift), -4, 10)[0]
    assert found.named_values()["log_bf_default"] == pytest.approx(np.log(area / stats.t.pdf(t, 54)), abs=1e-3)
    assert found.view("Evidence").build({}).figure.panels[0].title == "Default Bayes factor"


def test_a_rise_from_a_negative_baseline_is_a_positive_lift():
    recipe = from_file({"group": ["A", "B"] * 3, "value": [-10.1, -5.1, -10, -5, -9.9, -4.9]}, kind="measurement")
    for each in (recipe, replace(recipe, priors={"sd": 0.1})):
        assert belief(compute(each), "lift[B]").median == pytest.approx(0.5, abs=0.002)


def test_a_column_that_every_group_shares_does_not_widen_the_difference():
    rng = np.random.default_rng(0)
    country = rng.integers(10, size=4000)
    table = {"country": [f"c{each}" for each in country], "group": ["A", "B"] * 2000}
    found = compute(from_file({**table, "outcome": (rng.random(4000) < 0.1 + 0.05 * country).astype(int)}))
    assert belief(found).sd == pytest.approx(np.sqrt(0.325 * 0.675 / 1000), rel=0.05)


def test_two_arms_that_both_beat_the_baseline_are_said_to():
    found = totals([100, 200, 204], 2000, ["1", "2", "3"], higher_is_better=True)
    assert found.headline.startswith("Too early to tell: group 3 has the highest")
    assert found.detail.startswith("It is clearly ahead of group 1, but not clearly ahead of group 2.")


def test_a_slipped_decimal_point_does_not_hide_a_paired_gain():
    values = people(np.random.default_rng(0), 30)
    values[0, 4] *= 10
    found = compute(from_file(twice(values), kind="measurement"))
    assert (claims(found), found.allowed_for) == (["best[B]"], ["outliers", "pairs"])
    assert covers(found, 3)
    assert found.view("History").build({}).figure


def test_a_few_pairs_of_yes_and_no_differ_by_no_more_than_is_possible():
    found = compute(from_file(twice(np.repeat([[0.0], [1.0]], 10, axis=1)), {"outcome": "value"}))
    assert 0.5 < belief(found).eti(0.95)[0] < belief(found).eti(0.95)[1] <= 1


@pytest.mark.parametrize("columns", [{}, {"unit": ""}])
def test_more_measurements_narrow_the_difference_as_the_root_of_their_number(columns):
    found = compute(from_file(twice(people(np.random.default_rng(0), 100)), columns, kind="measurement", further=300))
    widths = found.view("More data").build({}).figure.panels[0].marks[-1].y
    now = np.ptp(belief(found).eti(0.95))
    assert widths[[0, -1]] == pytest.approx([now, now / 2], rel=0.05)


def test_three_days_whose_gaps_vary_seldom_miss_the_average_gap():
    rng = np.random.default_rng(0)
    sizes = np.full((3, 2), 5000.0)
    misses = []
    for rates in 0.05 * np.exp(rng.normal(0, 0.14, (1500, 3, 2))):
        blocks = Blocks(rng.binomial(5000, rates) * 1.0, sizes, np.full(2, 0.05 * 0.95), 1.0, dated=True)
        misses.append(not 0.025 < blocks.fit.difference(1, 0).cdf(0) < 0.975)
    assert np.mean(misses) < 0.075


def ramped_waits(seed, faster=1.0):
    """B gets most of the second week, when everyone waits longer."""
    rng = np.random.default_rng(seed)
    days = np.repeat(np.arange(14), 40)
    in_b = rng.random(len(days)) < np.where(days < 7, 0.15, 0.85)
    times = rng.exponential(np.where(days < 7, 10, 16) / np.where(in_b, faster, 1))
    return {"date": dates(days), "group": np.where(in_b, "B", "A"), "time": times}


WAITING = {"kind": "waiting", "baseline": "A"}


def test_waits_have_no_false_winner_when_the_split_changes_over_time():
    assert not any(claims(finding("compare", None, WAITING, **ramped_waits(seed))) for seed in range(10))


def test_waits_within_days_show_a_real_winner_in_any_unit():
    rows = ramped_waits(0, faster=2)
    found = finding("compare", None, WAITING, **rows)
    assert (claims(found), found.allowed_for) == (["best[B]"], ["shared_days"])
    assert covers(found, 1, "lift[B]")
    assert all(view.build({}) for view in found.views)
    assert all(check.picture().panels for check in found.checks)
    in_seconds = finding("compare", None, WAITING, **{**rows, "time": rows["time"] * 86400})
    assert np.multiply(belief(in_seconds).eti(0.95), 86400) == pytest.approx(belief(found).eti(0.95), rel=1e-3)


def test_waits_dated_by_their_end_are_not_compared_within_days():
    times = np.random.default_rng(0).exponential([5, 10] * 200)
    found = finding("compare", None, WAITING, date=dates(times.astype(int)), group=["A", "B"] * 200, time=times)
    assert "shared_days" not in found.allowed_for
    assert covers(found, 1 / 10 - 1 / 5)


def test_a_group_with_one_value_among_paired_ones_is_not_taken_as_known_exactly():
    table = {"group": list("AABBC"), "value": [1.0, 2.5, 3.0, 4.0, 9.0], "person": list("pqpqp")}
    with pytest.raises(InputError, match=r'Group "C".*One value says nothing about the spread'):
        compute(from_file(table, {"unit": "person"}, kind="measurement"))
