"""The checks that every kind of observation shares, on simulated data whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

from engine.contract.assumptions import CLUSTERS, OVERDISPERSION, Check, Seen, checks_line, switched
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.estimators.design_effects import autocorrelation, clustering
from engine.running.assumptions import with_checks_accounted_for
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, offered


def days(count):
    return (np.datetime64("2025-01-06") + np.arange(count)).astype(str).tolist()


def ar1(rng, count, memory):
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=count + 100))[100:]


def interval(found, name="rate"):
    return found.posterior.named[name].belief.eti(0.95)


def misses(simulate, truth, name="rate", runs=60):
    ends = np.array([interval(simulate(np.random.default_rng(run)), name) for run in range(runs)])
    return np.mean((ends[:, 0] > truth) | (ends[:, 1] < truth))


def visits(rng, users=400, column="user_id"):
    user = np.repeat(np.arange(users), rng.geometric(0.1, users))
    return {column: user, "outcome": (rng.random(len(user)) < rng.beta(0.3, 1.2, users)[user]).astype(int)}


def test_a_clusters_design_effect_is_kishs():
    rng, users, each, likeness = np.random.default_rng(0), 5000, 8, 0.3
    values = np.sqrt(likeness) * rng.normal(size=(users, 1)) + np.sqrt(1 - likeness) * rng.normal(size=(users, each))
    found = clustering(values.ravel() - values.mean(), np.ones(values.size), np.repeat(np.arange(users), each))
    assert found.design_effect == pytest.approx(1 + (each - 1) * likeness, rel=0.04)


def test_the_design_effect_of_long_ar1_noise_is_the_textbook_one():
    found = autocorrelation(ar1(np.random.default_rng(0), 50_000, 0.6))
    assert found.design_effect == pytest.approx(1.6 / 0.4, rel=0.04)


def test_independent_rows_give_even_p_values():
    rng, codes = np.random.default_rng(0), np.repeat(np.arange(12), np.arange(2, 14))
    noise = rng.normal(size=(400, len(codes)))
    for test in (autocorrelation, lambda rows: clustering(rows - rows.mean(), np.ones(len(codes)), codes)):
        assert stats.kstest([test(rows).p_value for rows in noise], "uniform").statistic < 0.08


def test_several_rows_for_each_user_do_not_narrow_the_interval():
    assert misses(lambda rng: finding("rate", **visits(rng)), 0.2) <= 0.1
    assert misses(lambda rng: finding("rate", options={"assumptions": "textbook"}, **visits(rng)), 0.2) > 0.3


@pytest.mark.parametrize(("column", "allowed"), [("user_id", True), ("customerID", True), ("age", False)])
def test_a_number_is_a_unit_only_if_it_is_named_like_an_id(column, allowed):
    found = finding("rate", **visits(np.random.default_rng(0), column=column))
    assert (CLUSTERS.key in found.allowed_for) == allowed


def test_a_stated_unit_is_obeyed_and_an_empty_one_says_that_there_is_none():
    table = Table.from_columns(visits(np.random.default_rng(0), column="who"))
    assert compute(Recipe("rate", table=table, columns={"unit": "who"})).allowed_for == ["clusters"]
    table = Table.from_columns(visits(np.random.default_rng(0)))
    assert not compute(Recipe("rate", table=table, columns={"unit": ""})).checks


def test_a_few_labels_are_no_unit():
    rng = np.random.default_rng(0)
    region = rng.integers(5, size=2000)
    assert not finding("rate", region=[f"r{k}" for k in region], outcome=rng.binomial(1, 0.1 + region / 10)).checks


def test_readings_that_resemble_the_last_keep_their_coverage():
    assert misses(lambda rng: finding("measurement", date=days(50), value=ar1(rng, 50, 0.75)), 0, "mean") <= 0.12


def test_only_dated_rows_have_an_order():
    values = np.sort(np.random.default_rng(0).normal(size=50))
    assert not finding("measurement", value=values).allowed_for
    assert finding("measurement", taken=days(50), value=values).allowed_for == ["drift", "autocorrelation"]


def test_good_and_bad_days_widen_a_rate_of_single_visits():
    def simulate(rng):
        day = np.repeat(np.arange(20), 300)
        return finding("rate", date=np.array(days(20))[day], outcome=rng.binomial(1, rng.beta(6, 14, 20)[day]))

    assert misses(simulate, 0.3, runs=40) <= 0.125


def test_a_week_of_noisy_counts_keeps_its_coverage():
    assert misses(lambda rng: finding("counts", count=rng.poisson(rng.gamma(10, 2, 7))), 20, runs=40) <= 0.125


def test_steady_batches_get_the_plain_answer():
    successes = np.random.default_rng(1).binomial(500, 0.05, 30)
    found = finding("rate", date=days(30), successes=successes, trials=[500] * 30)
    assert interval(found) == pytest.approx(stats.beta(1 + successes.sum(), 15_001 - successes.sum()).interval(0.95))
    assert str(checks_line(found.checks)) == "Checked against the data: nothing needed allowing for."


def test_textbook_with_automatic_dispersion_allows_only_for_what_is_beyond_doubt():
    options = {"assumptions": "textbook", "dispersion": "auto"}
    assert not finding("counts", options=options, count=[14, 25, 19, 27, 16]).allowed_for
    assert finding("counts", count=[14, 25, 19, 27, 16]).allowed_for == ["overdispersion"]
    assert finding("counts", options=options, count=[2, 45, 9, 67, 16]).allowed_for == ["overdispersion"]


def test_a_departure_can_be_switched_off_and_on_and_is_still_shown():
    recipe = Recipe("counts", table=Table.from_columns({"count": [2, 45, 9, 67, 16]}))
    off = switched(recipe, compute(recipe).checks[0], False)
    assert off.options == {"allow": {"overdispersion": False}}
    found = compute(off)
    assert interval(found) == pytest.approx(stats.gamma(140, scale=1 / 5).interval(0.95))
    assert not checks_line(found.checks).sound
    assert switched(off, found.checks[0], True).options == {}
    with pytest.raises(InputError, match='Did you mean "outliers"'):
        compute(replace(recipe, options={"allow": {"outlier": False}}))


def test_drifting_counts_are_not_said_to_fit():
    counts = np.random.default_rng(0).poisson(np.linspace(10, 40, 60))
    found = finding("counts", options={"allow": {"drift": False}}, date=days(60), count=counts)
    assert "average over the dates seen" in found.detail
    caption = found.view("Prediction").build({}).caption
    assert "ignores a level that moves over time" in caption
    assert "what this model predicts" not in caption


def test_a_model_of_clustered_rows_gives_the_same_answer(kernels):
    found = finding("rate", **visits(np.random.default_rng(0)))
    assert interval(compute(offered(found, "Open as model"))) == pytest.approx(interval(found), abs=0.005)


def test_a_prediction_for_many_clustered_rows_is_wider():
    rows = visits(np.random.default_rng(0))
    sds = [
        finding("rate", options={"future": 500, "assumptions": way}, **rows).posterior.named["future"].belief.sd
        for way in ("checked", "textbook")
    ]
    assert sds[0] > 2 * sds[1]


def test_every_check_has_a_picture():
    rng = np.random.default_rng(0)
    shops = [f"s{k % 10}" for k in range(60)]
    checks = finding("counts", date=days(60), shop=shops, count=rng.poisson(20, 60)).checks
    assert len(checks) == 5
    assert all(len(check.picture().panels[0].marks) >= 2 for check in checks)


def test_a_departure_with_no_remedy_takes_the_place_of_the_answer():
    check = Check(OVERDISPERSION, Seen.YES, "There are two lumps.", "two lumps", remedy="")
    found = with_checks_accounted_for(Finding("It is about 12.", checks=[check]))
    assert [str(claim) for claim in found.claims] == ["misfit"]
    assert "12" not in found.headline


def test_a_trend_leaves_the_average_within_the_levels_seen():
    rng = np.random.default_rng(0)
    day = np.repeat(np.arange(28), 200)
    low, high = interval(finding("measurement", date=np.array(days(28))[day], value=rng.normal(50 - day, 5)), "mean")
    assert 23 < low < 36.5 < high < 50
