from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.beliefs.families import Beta, InverseGamma, Normal, Poisson, StudentT
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Finding
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.decisions.scenarios import Outcomes
from engine.errors import InputError
from engine.formulas.keys import Key, by_name
from engine.inputs.actions import ActionsInput
from engine.running.batch import compute
from engine.tables.table import Table
from engine.views.deciding import Deciding, advice

RATE = Recipe("rate", table=Table.from_columns({"successes": [12], "trials": [100]}))
POSTERIOR = stats.beta(13, 89)


def weigh(actions, beliefs=None, **parts):
    marginals = {Key.typed(name): Quantity(name, belief) for name, belief in (beliefs or {}).items()}
    return Deciding(Recipe("rate", actions=actions), Finding("", posterior=Posterior(marginals, **parts)))


def test_a_launch_has_the_payoff_risk_and_value_of_information_of_its_integrals():
    values = compute(replace(RATE, actions={"go": "500 * (rate - 0.12)", "stay": 0})).named_values()
    assert values["expected_payoff[go]"] == pytest.approx(500 * (POSTERIOR.mean() - 0.12), rel=1e-12)
    assert values["p_best_action[go]"] == pytest.approx(POSTERIOR.sf(0.12), abs=2e-4)
    assert values["p_loss[go]"] == pytest.approx(POSTERIOR.cdf(0.12), abs=2e-4)
    regret = POSTERIOR.expect(lambda rate: 500 * (0.12 - rate), ub=0.12)
    assert values["value_of_perfect_information"] == pytest.approx(regret, rel=1e-4)


def test_the_simple_form_equals_its_formula_and_converts_both_ways():
    simple = replace(RATE, actions={"go": {"gain": 20.0, "times": 500.0, "per": "rate", "cost": 1100.0}, "no": {}})
    given = ActionsInput({"rate": "Rate"})
    written = given.in_form(given.in_form(simple, 0, True), 1, True)
    assert written.actions == {"go": "20 * 500 * rate - 1100", "no": "0"}
    assert compute(written).named_values() == pytest.approx(compute(simple).named_values())
    assert given.in_form(given.in_form(written, 0, False), 1, False) == simple


def test_hypotheses_are_weighed_exactly_and_ties_are_shared():
    chances = {"a leak": 0.2, "damp": 0.7, "nothing": 0.1, "flood": 0.0}
    actions = {"fix": "-30 * (1 - nothing)", "wait": "-200 * `a leak` - 1 / (1 - flood) + 1"}
    assert by_name(weigh(actions, outcomes=Outcomes.of_hypotheses(chances)).values()) == pytest.approx(
        {
            "expected_payoff[fix]": -27,
            "expected_payoff[wait]": -40,
            "p_best_action[fix]": 0.25,
            "p_best_action[wait]": 0.75,
            "p_loss[fix]": 0.9,
            "p_loss[wait]": 0.2,
            "value_of_perfect_information": 21,
        }
    )


def test_a_payoff_over_two_quantities_keeps_their_dependence():
    def joint(names, count, random):
        x = random.normal(size=count)
        return {Key("x"): x, Key("y"): -x}

    beliefs = {"x": Normal(0, 1), "y": Normal(0, 1)}
    assert by_name(weigh({"a": "x * y"}, beliefs, joint=joint).values())["expected_payoff[a]"] == pytest.approx(
        -1, abs=0.03
    )
    assert by_name(weigh({"a": "x * y"}, beliefs).values())["expected_payoff[a]"] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("written", ["rate[New page]", 'rate["New page"]', "`rate[New page]`", "rate[ New page ]"])
def test_a_label_is_taken_as_written(written):
    values = by_name(weigh({"a": f"2 * {written}"}, {"rate[New page]": Beta(1, 3)}).values())
    assert values["expected_payoff[a]"] == pytest.approx(0.5)


def test_stock_against_a_whole_number_demand_matches_the_sum():
    demand = np.arange(60)
    expected = stats.poisson.pmf(demand, 7) @ (5 * np.minimum(demand, 8) - 16)
    values = by_name(weigh({"order": "5 * min(demand, 8) - 16"}, {"demand": Poisson(7)}).values())
    assert values["expected_payoff[order]"] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("formula", "belief"),
    [
        ("x", StudentT(1, 0, 1)),
        ("x ^ 2", StudentT(2, 0, 1)),
        ("3 * x + 1e6", InverseGamma(1, 1)),
        ("1 / x", Beta(1, 50)),
        ("1 / (x - 0.1)", Beta(13, 89)),
        ("1 / (x - 0.1) ^ 2", Beta(13, 89)),
        ("x ^ -1", Normal(3, 1)),
    ],
)
def test_a_payoff_with_no_finite_mean_is_refused(formula, belief):
    with pytest.raises(InputError, match=r'"bet" has no finite mean'):
        by_name(weigh({"bet": formula}, {"x": belief}).values())


@pytest.mark.parametrize(
    ("formula", "belief", "expected"),
    [
        ("max(-1, min(1, x))", StudentT(1, 0, 1), 0),
        ("x > 1", StudentT(1, 0, 1), 0.25),
        ("1 / x", Beta(2, 50), 51),
        ("1 / x", Normal(100, 1), 0.010001),
        ("exp(x)", Normal(0, 2), np.exp(2)),
        ("x ^ 2", Normal(0, 3), 9),
        ("-1e9 * (x > 5)", Normal(0, 1), -1e9 * stats.norm.sf(5)),
        ("where(abs(x) > 1, 1 / x, 0)", Normal(0, 1), 0),
    ],
)
def test_a_payoff_that_only_looks_endless_is_weighed(formula, belief, expected):
    found = by_name(weigh({"bet": formula}, {"x": belief}).values())["expected_payoff[bet]"]
    assert found == pytest.approx(expected, rel=3e-3, abs=2e-4)


@pytest.mark.usefixtures("kernels")
def test_a_sampled_payoff_uses_the_draws_and_refuses_wild_ones():
    model = "a ~ Normal(1, 1)\nb ~ Normal(a, 0.1)\nratio = a / b"
    recipe = Recipe("custom", options={"model": model}, actions={"gap": "(a - b) ^ 2"})
    assert compute(recipe).named_values()["expected_payoff[gap]"] == pytest.approx(0.01, rel=0.15)
    wild = Sampled(np.random.default_rng(1).standard_cauchy(4000))
    sampled = replace(
        compute(recipe), posterior=replace(compute(recipe).posterior, marginals={Key("x"): Quantity("x", wild)})
    )
    with pytest.raises(InputError, match="no finite mean"):
        by_name(Deciding(replace(recipe, actions={"bet": "x"}), sampled).values())


@pytest.mark.parametrize(
    ("payoff", "words"),
    [
        ("10 * rat", 'names "rat".*Did you mean "rate"'),
        ({"gain": 1, "per": "sales"}, 'names "sales"'),
        ({"gain": "lots"}, 'The gain of "go"'),
        ({"profit": 3}, 'a part "profit"'),
        ("10 *", "cannot be read"),
        ("", "is missing"),
        ("log(rate - 0.1)", "not a finite number when rate is"),
        ("maxx(rate, 1)", 'Did you mean "max"'),
        ("max(rate)", "2 or more"),
        ("(" * 100 + "1" + ")" * 100, "nested"),
    ],
)
def test_a_wrong_payoff_names_its_cause_and_spoils_nothing_else(payoff, words):
    finding = compute(replace(RATE, actions={"go": payoff}))
    assert finding.views[0].build({}).figure
    with pytest.raises(InputError, match=words) as refusal:
        finding.named_values()
    assert refusal.value.field.startswith("actions.go")


def test_the_advice_names_no_winner_among_equals():
    assert "about the same" in advice(weigh({"a": "x", "b": "1 - x"}, {"x": Beta(4, 4)}).decision)
    assert advice(weigh({"a": "x", "b": "0.4"}, {"x": Beta(4, 4)}).decision).startswith("Choose “a”")
