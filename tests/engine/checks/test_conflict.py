"""The chance behind a warning of conflict, against closed forms and against priors that are true."""

import numpy as np
import pytest
from scipy import stats

from engine.beliefs.families import Beta, HalfNormal, LogNormal, Normal
from engine.checks import conflict
from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table


def warned(analysis, table, priors=None, **options):
    finding = compute(Recipe(analysis, table=Table.from_columns(table), priors=priors or {}, options=options))
    return [notice for notice in finding.warnings if "contradict" in notice.text], finding


@pytest.mark.parametrize("error", [0.5, 2, 4])
def test_a_normal_posterior_gives_back_the_prior_predictive_chance(error):
    prior, seen = Normal(10, 2), 10 + 3 * np.hypot(2, error)
    precision = 1 / 4 + 1 / error**2
    quantiles = stats.norm((10 / 4 + seen / error**2) / precision, precision**-0.5).ppf(conflict.LEVELS)
    assert conflict.from_posterior(prior, quantiles).chance == pytest.approx(2 * stats.norm.sf(3), rel=1e-6)
    assert conflict.from_estimate(prior, seen, error).chance == pytest.approx(2 * stats.norm.sf(3), rel=0.02)


@pytest.mark.parametrize("trials", [20, 100, 5000])
def test_a_true_prior_is_seldom_called_contradicted(trials):
    successes = np.arange(trials + 1)[:: 1 + trials // 500]
    weights = stats.betabinom(trials, 20, 80).pmf(successes)
    quantiles = stats.beta(20 + successes, 80 + trials - successes).ppf(conflict.LEVELS[:, None])
    alarms = [conflict.from_posterior(Beta(20, 80), each).contradicts(1) for each in quantiles.T]
    assert 0.003 < np.average(alarms, weights=weights) < 0.015


def test_a_spread_near_zero_is_no_conflict_unless_the_prior_rules_it_out():
    quantiles = np.array([0.9e-4, 1e-4, 1.1e-4])
    assert not conflict.from_posterior(HalfNormal(10), quantiles).contradicts(1)
    assert not conflict.from_spread(HalfNormal(10), 1e-4, 50).contradicts(1)
    assert conflict.from_spread(LogNormal(0, 0.5), 1e-4, 50).contradicts(1)
    assert warned("measurement", {"value": [-90, 80, 5, 120, -70, 30]}, {"sd": "HalfNormal(2)"})[0]


def test_many_groups_drawn_from_the_prior_do_not_contradict_it():
    rng = np.random.default_rng(0)
    for groups in (50, 2000):
        successes = rng.binomial(100, rng.beta(20, 80, groups))
        table = {"group": [f"g{at}" for at in range(groups)], "successes": successes, "trials": [100] * groups}
        assert not warned("ranking", table, {"rate": "Beta(20, 80)"}, pooling="none")[0]
        assert warned("ranking", table, {"rate": "Beta(60, 40)"}, pooling="none")[0]
        assert warned("ranking", table, {"mean": "Beta(60, 40)"})[0]
        assert not warned("ranking", table, {"mean": "Beta(20, 80)"})[0]


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(("successes", "conflicts"), [(45, 1), (28, 0)])
def test_a_rate_and_its_model_agree_about_a_conflict(successes, conflicts):
    notices, finding = warned("rate", {"successes": [successes], "trials": [100]}, {"rate": "Beta(20, 80)"})
    assert len(notices) == len(compute(finding.offers[-1].recipe()).warnings) == conflicts
    assert all("It expected 14% to 27%, but the data point to about 45%" in notice.text for notice in notices)


@pytest.mark.usefixtures("kernels")
def test_loosening_a_model_keeps_the_old_prior_as_a_comment():
    model = "`a ~ b` ~ Normal(0, 1)\n# How the data arose\ny ~ Normal(`a ~ b`, 1)"
    (notice,), _ = warned("custom", {"y": [50, 51, 49]}, model=model)
    loosened = notice.offer.recipe()
    assert loosened.options["model"].endswith("# was Normal(0, 1)\n# How the data arose\ny ~ Normal(`a ~ b`, 1)")
    assert compute(loosened).posterior.named["a ~ b"].belief.mean == pytest.approx(50, abs=0.1)


@pytest.mark.usefixtures("kernels")
def test_a_very_firm_prior_in_a_model_warns_only_when_it_is_wrong():
    model = "level ~ Normal({}, 0.01)\nnoise ~ HalfNormal(50)\ny ~ Normal(level, noise)"
    samples = np.random.default_rng(0).normal(20, 3, (8, 30))
    assert not any(warned("custom", {"y": y}, model=model.format(20))[0] for y in samples)
    assert all(warned("custom", {"y": y}, model=model.format(10))[0] for y in samples[:3])
