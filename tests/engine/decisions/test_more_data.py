from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.beliefs.families import Beta, Gamma
from engine.contract.recipe import Recipe
from engine.decisions.more_data import ObservableRate, Plan, outlook
from engine.decisions.payoffs import read_formula
from engine.errors import InputError
from engine.running.batch import compute
from engine.tables.table import Table


def one_rate(source):
    return Plan([source], lambda rates: {"rate": rates[0]}, "rate")


def payoffs(*formulas):
    return [read_formula(str(at), text, ["rate", "other"]) for at, text in enumerate(formulas)]


@pytest.mark.parametrize(("a", "b", "furthest"), [(13, 89, 1000), (1, 1, 5000), (120_000, 880_000, 10**7)])
def test_further_trials_match_the_beta_binomial_sum(a, b, furthest):
    found = outlook(one_rate(ObservableRate(Beta(a, b), True)), payoffs("rate - 0.12", "0"), furthest, 0.95)
    for at in (3, 8, -1):
        n = int(found.sizes[at])
        before = stats.betabinom(n, a, b)
        reach = 7 * before.std()
        k = np.arange(max(0, int(before.mean() - reach)), min(n, int(before.mean() + reach)) + 1, n // 20_000 + 1)
        weights, after = before.pmf(k) / before.pmf(k).sum(), stats.beta(a + k, b + n - k)
        gain = weights @ np.maximum(after.mean() - 0.12, 0) - max(a / (a + b) - 0.12, 0)
        sure = np.maximum(after.sf(0.12), after.cdf(0.12)) >= 0.95
        assert found.gain[at] == pytest.approx(gain, rel=0.03)
        assert found.width[at] == pytest.approx(weights @ (after.ppf(0.975) - after.ppf(0.025)), rel=0.02)
        assert found.p_decided[at] == pytest.approx(weights @ sure, abs=0.03)
    assert found.gain[0] == pytest.approx(0, abs=1e-12)


def test_further_exposure_matches_the_negative_binomial_sum():
    found = outlook(one_rate(ObservableRate(Gamma(6, 2), False)), payoffs("rate", "3.2"), 20, 0.9)
    k = np.arange(500)
    weights, after = stats.nbinom.pmf(k, 6, 2 / 22), stats.gamma(6 + k, scale=1 / 22)
    assert found.gain[-1] == pytest.approx(weights @ np.maximum(after.mean(), 3.2) - 3.2, rel=0.02)
    assert found.width[-1] == pytest.approx(weights @ (after.ppf(0.95) - after.ppf(0.05)), rel=0.02)


def test_two_groups_match_the_double_sum():
    sources = [ObservableRate(Beta(11, 91), True), ObservableRate(Beta(13, 89), True)]
    plan = Plan(sources, lambda rates: {"rate": rates[0], "other": rates[1]}, "rate")
    found, k = outlook(plan, payoffs("rate", "other"), 300, 0.95), np.arange(301)
    best = np.maximum.outer((11 + k) / 402, (13 + k) / 402)
    gain = stats.betabinom.pmf(k, 300, 11, 91) @ best @ stats.betabinom.pmf(k, 300, 13, 89) - 13 / 102
    assert found.gain[-1] == pytest.approx(gain, rel=0.04)


def test_overdispersed_rows_count_for_less():
    plain, noisy = (
        outlook(one_rate(ObservableRate(Gamma(60, 20), False, effect)), [], size, 0.95)
        for effect, size in ((1, 50), (4, 200))
    )
    assert noisy.width == pytest.approx(plain.width)


def hint(recipe):
    return compute(recipe).view("More data").build({}).hint


def caption(recipe):
    return compute(recipe).view("More data").build({}).caption


def test_the_tab_says_whether_more_data_pay():
    table = Table.from_columns({"successes": [12], "trials": [100]})
    recipe = Recipe("rate", table=table, options={"threshold": 0.1})
    assert "add two or more actions" in hint(recipe) and "actions" not in caption(recipe)
    assert "sure whether the rate is above 10%" in caption(recipe)
    recipe = replace(recipe, actions={"go": "100000 * (rate - 0.12)", "stay": 0})
    assert caption(recipe.with_value("options", "observation_cost", 0.5)).startswith("More data are worth it")
    assert caption(recipe.with_value("options", "observation_cost", 50)).startswith("More data are not worth it")
    predicted = replace(recipe, options={"future": 10}, actions={"go": "future - 1", "stay": 0})
    assert "without future" in hint(predicted)
    with pytest.raises(InputError, match=r"at most .* trials ahead"):
        caption(recipe.with_value("options", "further", 1e12))
