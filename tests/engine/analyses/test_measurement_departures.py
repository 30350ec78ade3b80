"""Wild values, long tails, lumps, limits and detection limits, on simulated data whose truth is known."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.estimators.wild_values import wild_values
from engine.observations.departures.checking import checked
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, marks, offered

TEXTBOOK = {"assumptions": "textbook"}
LEVELS = np.array([0.1, 0.5, 0.9])


def belief(found, name="mean"):
    return found.posterior.named[name].belief


def problem(values):
    return analysis_named("measurement").check(Recipe("measurement", table=Table.from_columns({"value": values})))


def censored(values, limit):
    return [f"<{limit}" if value < limit else repr(round(value, 3)) for value in values.tolist()]


def sample(name, size=60, seed=3):
    rng = np.random.default_rng(seed)
    return {
        "plain": rng.normal(25, 1, size),
        "typo": rng.normal(25, 1, size) * np.where(np.arange(size) == 6, 10, 1),
        "lognormal": rng.lognormal(3, 0.8, size),
        "gamma": rng.gamma(1, 20, size),
        "zeros": rng.lognormal(3, 0.8, size) * (rng.random(size) < 0.4),
        "losses": 40 - rng.lognormal(3, 0.8, size),
        "lumps": rng.normal(0, 2, size) + rng.choice([10, 30], size),
    }[name]


def test_a_slipped_decimal_point_is_named_and_set_aside():
    values = sample("typo", 30)
    found = finding("measurement", options={"null": 25}, value=values)
    tame = finding("measurement", options={"null": 25, **TEXTBOOK}, value=np.delete(values, 6))
    assert belief(found).eti(0.95) == pytest.approx(stats.ttest_1samp(np.delete(values, 6), 0).confidence_interval())
    assert found.named_values() == pytest.approx(tame.named_values())
    assert (found.allowed_for, found.rows_used, found.rows_skipped) == (["outliers"], 30, 0)
    assert "row 7 (" in found.checks[0].says
    assert belief(finding("measurement", options=TEXTBOOK, value=values)).median == pytest.approx(values.mean())


@pytest.mark.parametrize(
    ("size", "factors"), [(6, [10]), (30, [0.1]), (30, [1.5]), (40, [10, 100, 0.1]), (5000, [2] * 20)]
)
def test_wild_values_of_any_size_and_number_are_found(size, factors):
    values = sample("plain", size)
    values[: len(factors)] *= factors
    assert wild_values(values, 0.001).tolist() == list(range(len(factors)))


def test_a_slip_among_rounded_readings_is_wild_but_a_low_rating_is_not():
    assert wild_values(np.array([25.0, 26] * 15 + [250]), 0.001).tolist() == [30]
    assert not len(wild_values(np.array([4.0, 5] * 100 + [1]), 0.001))


@pytest.mark.parametrize("usual", [[25.0] * 29, [25.0] * 4, [25.0] * 28 + [24], [0.025] * 12, [2, 3, 3] * 10])
def test_a_slip_among_identical_or_rounded_readings_never_moves_the_average(usual):
    found = finding("measurement", value=[*usual, 10 * usual[0]])
    low, high = belief(found).eti(0.95)
    assert f"row {len(usual) + 1} (" in found.checks[0].says
    assert 0.9 * np.mean(usual) < low < np.mean(usual) < high < 1.1 * np.mean(usual)
    assert all(view.build({}) for view in found.views)


@pytest.mark.parametrize("values", [[0] * 29 + [250], [1] * 29 + [0], [5] * 29 + [1], [1] * 27 + [10, 12, 40]])
def test_a_rare_second_level_is_not_a_slip(values):
    assert not len(wild_values(np.array(values, float), 0.001))


def test_one_reading_a_step_below_identical_ones_is_no_tail():
    values = [25] * 29 + [24]
    assert belief(finding("measurement", value=values)).eti(0.95) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_a_slip_among_five_values_is_nearly_always_found():
    samples = np.random.default_rng(0).normal(25, 3, (200, 5)) * [10, 1, 1, 1, 1]
    assert np.mean([wild_values(values, 0.001).tolist() == [0] for values in samples]) > 0.93


def test_a_group_of_identical_readings_with_a_slip_can_be_compared(kernels):
    values = [250, *[25] * 19, *sample("plain", 20)]
    found = finding("compare", options={"kind": "measurement"}, group=np.repeat(["A", "B"], 20), value=values)
    for each in (found, compute(offered(found, "Open as model"))):
        assert belief(each, "difference[B]").median == pytest.approx(np.mean(values[20:]) - 25, abs=0.05)


def test_a_typo_in_skewed_values_is_found_and_the_tail_is_kept():
    values = sample("lognormal", 200)
    values[0] = 300 * np.median(values)
    found = finding("measurement", value=values)
    assert found.allowed_for == ["outliers", "skew"]
    assert belief(found).median == pytest.approx(values[1:].mean(), rel=0.05)


@pytest.mark.parametrize("size", [8, 40, 400])
def test_a_long_tail_is_not_taken_for_wild_values(size):
    rng = np.random.default_rng(0)
    shape = (150, size)
    tails = rng.lognormal(0, 1.5, shape), rng.pareto(2, shape), rng.lognormal(0, 1, shape) * (rng.random(shape) < 0.3)
    for samples in (rng.normal(size=shape), *tails):
        assert np.mean([len(wild_values(values, 0.001)) > 0 for values in samples]) <= 0.03


def test_the_interval_holds_the_mean_of_skewed_values():
    mean = math.exp(3.32)
    misses = []
    truths = {"lognormal": mean, "gamma": 20, "zeros": 0.4 * mean, "losses": 40 - mean}
    for place, (name, truth) in enumerate(truths.items()):
        problems = [problem(sample(name, 100, [place, run])) for run in range(30)]
        misses += [not 0.025 < each.kind.learn(each).posterior.cdf(truth) < 0.975 for each in problems]
    assert np.mean(misses) <= 0.1


def test_a_few_values_among_zeros_seldom_miss_their_mean():
    rng = np.random.default_rng(0)
    samples = rng.lognormal(0, 1, (100, 10)) * (rng.random((100, 10)) < 0.3)
    problems = [problem(values) for values in samples if values.any()]
    places = np.array([each.kind.learn(each).posterior.cdf(0.3 * math.exp(0.5)) for each in problems])
    assert np.mean(abs(places - 0.5) > 0.475) <= 0.14


@pytest.mark.parametrize("size", [8, 15])
def test_a_large_value_among_a_few_zeros_or_losses_is_not_set_aside(size):
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 1, (400, size))
    for samples in (values - 1, values * (rng.random(values.shape) < 0.6)):
        assert np.mean([len(wild_values(each, 0.001)) > 0 for each in samples]) <= 0.02


def test_a_few_gains_and_losses_that_lean_get_an_interval_that_leans():
    values = [-0.7, -0.5, -0.4, -0.2, 0.1, 0.3, 0.9, 2.6]
    low, high = belief(finding("measurement", value=values)).eti(0.95)
    assert high - np.mean(values) > 1.5 * (np.mean(values) - low)


@pytest.mark.parametrize("name", ["lognormal", "gamma", "zeros", "losses", "lumps"])
def test_predictions_and_limits_follow_the_true_shape(name):
    truth = sample(name, 100_000, seed=0)
    high = float(np.quantile(truth, 0.9))
    found = finding("measurement", options={"limits": ["", high], "future": 25}, value=sample(name, 2000))
    assert found.allowed_for == ["lumps" if name == "lumps" else "skew"]
    assert belief(found, "next").cdf(np.quantile(truth, [0.7, 0.9, 0.99])) == pytest.approx([0.7, 0.9, 0.99], abs=0.025)
    assert belief(found, "next").quantile(1e-4) >= 0 or truth.min() < 0
    assert belief(found, "sd").median == pytest.approx(truth.std(), rel=0.1)
    assert belief(found, "future").sd == pytest.approx(truth.std() / 5, rel=0.1)
    assert belief(found, "share_outside").median == pytest.approx(0.1, abs=0.02)


def test_a_few_positive_values_predict_no_negative_one():
    assert belief(finding("measurement", value=[4, 9, 15, 2, 30, 11]), "next").quantile(0.001) > 0


def test_stated_priors_are_kept_when_two_families_are_weighed():
    values = sample("lognormal", 14)
    found = finding("measurement", {"mean": "Normal(25, 5)", "sd": "HalfNormal(20)"}, value=values)
    assert "weighed" in found.model
    means, sds = np.linspace(0.1, 60, 300), np.linspace(0.1, 110, 300)
    mean, sd = means[:, None, None], sds[:, None]
    sigma = np.sqrt(np.log1p((sd / mean) ** 2))
    lognormal = stats.lognorm.logpdf(values, sigma, scale=mean * np.exp(-(sigma**2) / 2)).sum(axis=2)
    gamma = stats.gamma.logpdf(values, (mean / sd) ** 2, scale=sd**2 / mean).sum(axis=2)
    priors = np.outer(stats.norm(25, 5).pdf(means), stats.halfnorm(0, 20).pdf(sds))
    joint = priors * (np.exp(lognormal) + np.exp(gamma)) / 2
    assert belief(found).mean == pytest.approx(joint.sum(axis=1) @ means / joint.sum(), rel=1e-4)
    assert belief(found, "sd").mean == pytest.approx(joint.sum(axis=0) @ sds / joint.sum(), rel=2e-3)
    area = joint.sum() * np.diff(means)[0] * np.diff(sds)[0]
    assert found.named_values()["log_evidence"] == pytest.approx(np.log(area), abs=1e-3)


def test_dragging_a_prior_runs_no_check_again():
    recipe = Recipe("measurement", table=Table.from_columns({"value": sample("gamma")}))
    compute(recipe)
    runs = checked.cache_info().misses
    medians = {belief(compute(replace(recipe, priors={"sd": f"HalfNormal({wide})"}))).median for wide in (5, 50)}
    assert (checked.cache_info().misses, len(medians)) == (runs, 2)


@pytest.mark.parametrize("name", ["plain", "typo", "lognormal", "gamma", "zeros", "losses", "lumps"])
@pytest.mark.parametrize("size", [9, 80])
def test_units_and_the_order_of_rows_change_no_check(name, size):
    values = sample(name, size)
    answers = []
    for unit, rows in ((1, values), (1e-9, np.sort(values)), (1e12, values[::-1])):
        each = problem(rows * unit)
        answers.append(([c.seen for c in each.checks], each.kind.learn(each).posterior.quantile(LEVELS) / unit))
    for seen, quantiles in answers[1:]:
        assert seen == answers[0][0]
        assert quantiles == pytest.approx(answers[0][1], rel=1e-4)


def test_the_share_outside_limits_averages_to_the_next_values_chance():
    values = sample("plain", 12)
    found = finding("measurement", options={"limits": [24, 27], **TEXTBOOK}, value=values)
    following = stats.t(11, values.mean(), values.std(ddof=1) * math.sqrt(13 / 12))
    assert belief(found, "share_outside").mean == pytest.approx(following.cdf(24) + following.sf(27), abs=1e-3)
    assert found.key_figures[-1].label == "Single values outside 24 to 27"
    assert {"low", "high", "limit 0", "limit 1"} <= marks(found.view("Prediction").build({})).keys()


@pytest.mark.parametrize(("limits", "words"), [([3, 1], "above 3"), (5, "low and a high"), (["x", 2], "lower limit")])
def test_impossible_limits_are_refused(limits, words):
    with pytest.raises(InputError, match=words):
        finding("measurement", options={"limits": limits}, value=[1, 2, 3])


def test_a_question_says_that_it_is_about_the_average():
    options = {"question": "between", "threshold": 700, "upper_threshold": 880}
    label = finding("measurement", options=options, value=[650, 800, 900]).key_figures[-1].label
    assert label == "Chance the average is between 700 and 880"


def test_a_value_below_a_detection_limit_counts_by_its_chance():
    values = np.random.default_rng(0).normal(11, 4, 25).round(3)
    found = finding("measurement", options=TEXTBOOK, value=censored(values, 10))
    means, sds = np.linspace(-10, 25, 400), np.geomspace(1, 30, 300)
    logs = stats.norm.logpdf(values[values >= 10], means[:, None, None], sds[:, None]).sum(axis=2)
    logs += np.count_nonzero(values < 10) * special.log_ndtr((10 - means[:, None]) / sds)
    assert belief(found).mean == pytest.approx(np.exp(logs).sum(axis=1) @ means / np.exp(logs).sum(), abs=1e-3)
    assert found.rows_used == 25


def test_skewed_values_below_a_limit_keep_their_mean():
    found = finding("measurement", value=censored(sample("lognormal", 1000), 20))
    assert belief(found).median == pytest.approx(math.exp(3.32), rel=0.06)


def test_values_that_are_all_below_a_limit_ask_for_more():
    with pytest.raises(InputError, match="above the detection limit"):
        finding("measurement", value=["<5", "<5", "7"])


USERS = [f"u{row // 5}" for row in range(60)]
ALIKE = np.repeat(np.random.default_rng(0).normal(0, 1, 12), 5)
REMEDIED = {
    "outliers": {"value": sample("typo")},
    "two families": {"value": sample("lognormal", 14)},
    "no family": {"value": sample("zeros")},
    "low tail": {"value": sample("losses")},
    "below a limit": {"value": censored(sample("lognormal"), 12)},
    "clusters": {"user": USERS, "value": sample("plain") + 2 * ALIKE},
    "skewed clusters": {"user": USERS, "value": sample("lognormal") * np.exp(ALIKE)},
}


@pytest.mark.parametrize("name", REMEDIED)
def test_the_model_and_the_sampler_agree_under_every_remedy(name, kernels):
    options = {"limits": [5, 26], "future": 4}
    found = finding("measurement", options=options, **REMEDIED[name])
    assert found.allowed_for
    assert all(view.build({}) for view in found.views)
    assert all(check.picture().panels for check in found.checks)
    forced = finding("measurement", options={**options, "sampler": "nuts"}, **REMEDIED[name])
    for other in (compute(offered(found, "Open as model")), forced):
        for quantity in ("mean", "sd", "future", "share_outside"):
            places = belief(other, quantity).cdf(belief(found, quantity).quantile(LEVELS))
            assert places == pytest.approx(LEVELS, abs=0.05)


@pytest.mark.parametrize("name", ["outliers", "two families", "no family", "below a limit"])
def test_groups_get_the_same_remedies(name, kernels):
    values = REMEDIED[name]["value"]
    found = finding("compare", options={"kind": "measurement"}, group=["A", "B"] * (len(values) // 2), value=values)
    assert found.allowed_for
    assert found.rows_used == len(values)
    assert all(view.build({}) for view in found.views)
    other = belief(compute(offered(found, "Open as model")), "difference[B]")
    assert other.cdf(belief(found, "difference[B]").quantile(LEVELS)) == pytest.approx(LEVELS, abs=0.05)


def test_a_wild_value_among_pairs_is_set_aside():
    rng = np.random.default_rng(0)
    values = np.tile(rng.normal(100, 15, 20), 2) + np.repeat([0, 3], 20) + rng.normal(0, 2, 40)
    values[4] *= 10
    rows = {"person": [f"p{k}" for k in range(20)] * 2, "group": np.repeat(["A", "B"], 20), "value": values}
    found = finding("compare", options={"kind": "measurement"}, **rows)
    assert (found.allowed_for, found.rows_used) == (["outliers", "pairs"], 40)
    assert belief(found, "difference[B]").eti(0.95) == pytest.approx((3, 3), abs=2.5)
    assert all(view.build({}) for view in found.views)


def test_more_data_for_measured_groups_narrow_their_difference():
    rows = {"group": ["A", "B"] * 4, "value": sample("plain", 8)}
    found = finding("compare", {"sd": 2}, {"kind": "measurement", "further": 96}, **rows)
    widths = marks(found.view("More data").build({}))["expected"]
    assert widths.y == pytest.approx(2 * 1.96 * 2 * np.sqrt(2 / (4 + widths.x)), rel=0.05)


def test_more_measurements_narrow_the_interval_as_the_textbook_says():
    found = finding("measurement", {"sd": 2}, {"further": 96}, value=[-3, 1, 0, 2])
    widths = marks(found.view("More data").build({}))["expected"]
    assert widths.y == pytest.approx(2 * 1.96 * 2 / np.sqrt(4 + widths.x), rel=0.02)
