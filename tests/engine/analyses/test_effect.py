import numpy as np
import pytest
from scipy.special import expit

from engine.running.batch import compute
from tests.engine.analyses.guided import assert_alike, assert_recovers, recipe, refusal, reliable, warned
from tests.engine.analyses.recipes import marks

pytestmark = pytest.mark.usefixtures("kernels")
ROWS = 1500
RANDOM = np.random.default_rng(0)
AGE = RANDOM.normal(size=ROWS)
TREATED, NOISE, SIZE = RANDOM.random(ROWS) < expit(AGE), RANDOM.normal(size=ROWS), RANDOM.integers(1, 9, ROWS)


def effect(outcome, treated=TREATED, age=AGE, more=None, **options):
    table = {"outcome": outcome, "treated": treated, "age": age, **(more or {})}
    return recipe("effect", table, {"adjust_for": ["age"]}, **options)


@pytest.mark.parametrize(
    ("family", "role", "mean", "simulate"),
    [
        ("normal", "", lambda linear: linear, lambda random, mean: random.normal(mean)),
        ("student", "", lambda linear: linear, lambda random, mean: mean + random.standard_t(3, ROWS)),
        ("bernoulli", "", expit, lambda random, mean: random.binomial(1, mean)),
        ("binomial", "trials", lambda linear: SIZE * expit(linear), lambda random, m: random.binomial(SIZE, m / SIZE)),
        ("poisson", "exposure", lambda linear: SIZE * np.exp(linear), lambda random, mean: random.poisson(mean)),
        ("negative_binomial", "", np.exp, lambda random, mean: random.negative_binomial(3, 3 / (3 + mean))),
    ],
)
def test_adjusting_recovers_the_average_effect_where_the_raw_difference_misleads(family, role, mean, simulate):
    outcome = simulate(np.random.default_rng(1), mean(0.8 * AGE + 0.9 * TREATED - 0.5))
    found = reliable(effect(outcome, more={role: SIZE} if role else {}, family=family))
    truth = (mean(0.8 * AGE + 0.4) - mean(0.8 * AGE - 0.5)).mean()
    assert_recovers(found, {"effect": truth})
    assert found.named_values()["raw_difference"] > 1.3 * truth
    assert "causal effect only if" in found.detail and not found.warnings


def test_the_raw_difference_and_the_balance_are_as_worked_by_hand():
    found = compute(effect([1, 3, 2, 6, 9, 6], [0, 0, 0, 1, 1, 1], [1, 2, 3, 3, 4, 5]))
    assert found.named_values()["raw_difference"] == pytest.approx(7 - 2)
    assert marks(found.view("Balance").build({}))["estimates data 0"].x == pytest.approx([2 / np.sqrt(2 / 3)])


def test_other_units_change_only_the_units():
    outcome, treated, age = (AGE + TREATED + NOISE)[:14], TREATED[:14], AGE[:14]
    before, after = compute(effect(outcome, treated, age)), compute(effect(outcome * 1e3 + 5e6, treated, age / 50 + 40))
    assert_alike(before.posterior.named["effect"], after.posterior.named["effect"], 1e3)


def test_poor_overlap_is_named_but_a_rare_treatment_is_not_poor_overlap():
    assert "Overlap is poor" in (text := warned(compute(effect(NOISE, AGE > 0)))) and "mainly by age" in text
    assert not compute(effect(NOISE, np.arange(ROWS) % 50 == 0)).warnings


def test_labels_need_the_treatment_named_and_both_sides_must_be_there():
    arms = np.where(TREATED, "drug", "placebo")
    assert refusal(effect(NOISE, arms)).field == "options.treatment"
    assert_recovers(reliable(effect(NOISE + TREATED, arms, treatment="placebo")), {"effect": -1})
    assert refusal(effect(NOISE, [1] * ROWS)).field == "columns.treated"
    assert '"age" only repeats' in refusal(effect(NOISE, age=TREATED * 5)).message


def test_a_column_in_which_the_treated_differ_is_pointed_out_until_the_user_has_chosen():
    table = {"outcome": 3 * AGE + TREATED + NOISE, "treated": TREATED, "age": AGE, "size": SIZE, "fixed": [0.1] * ROWS}
    found = compute(recipe("effect", table | {"area": np.where(SIZE > 4, "north", "south")}))
    assert "differ in age, which" in warned(found)
    assert_recovers(reliable(found.warnings[0].offer.recipe()), {"effect": 1})
    assert not compute(recipe("effect", table, {"adjust_for": []})).warnings
