"""A prior means the same in whichever form, and in whichever analysis, it is stated."""

import numpy as np
import pytest
from scipy import stats

from engine.bases.sampled.priors import Priors, Slot, positive
from engine.errors import InputError
from engine.inputs.prior_forms import parse_prior
from engine.inputs.priors import EVENT_RATE, LEVEL, MEAN_WAIT, PROPORTION, SPREAD, PriorInput
from engine.inputs.scaled import outgrown_notices, scaled_default, settle
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.wording.nouns import ROW
from tests.engine.analyses.guided import recipe, refusal

RANGES = ["0.1 to 0.5", "10% to 50%", " .1\tto  5e-1 # from last year", {"low": 0.1, "high": "50%"}]
SCALES = [PROPORTION, EVENT_RATE, MEAN_WAIT, SPREAD, LEVEL]
X = np.linspace(0, 1, 40)
Y = 0.3 * X + np.random.default_rng(0).normal(0, 0.3, 40)
TOTALS = {"successes": [3, 9, 4, 8], "trials": [20, 20, 20, 20]}


def stating(stored):
    return recipe("rate", {}, priors={"p": stored})


@pytest.mark.parametrize("scale", SCALES, ids=lambda scale: scale.family)
@pytest.mark.parametrize("stored", RANGES, ids=str)
def test_a_range_holds_nine_tenths_of_any_kind_of_quantity(scale, stored):
    prior = PriorInput("p", scale, ROW).read(stating(stored))
    assert [prior.cdf(0.1), prior.cdf(0.5)] == pytest.approx([0.05, 0.95])
    assert Priors(stating(stored), 10).fixed(Slot("p", "P", scale=scale)) == prior


@pytest.mark.parametrize(
    ("analysis", "table", "key"),
    [
        ("rate", TOTALS, "rate"),
        ("counts", {"count": [0, 1, 0]}, "rate"),
        ("measurement", {"value": Y}, "mean"),
        ("measurement", {"value": Y}, "sd"),
        ("compare", {"group": list("abab"), **TOTALS}, "rate[b]"),
        ("changepoint", {"value": [0, 1, 0, 0, 2, 1]}, "before"),
    ],
)
def test_a_range_in_words_gives_the_finding_of_a_range_in_parts(analysis, table, key):
    in_words, in_parts, default = (
        compute(recipe(analysis, table, priors=priors)) for priors in ({key: RANGES[0]}, {key: RANGES[-1]}, {})
    )
    assert in_words.priors == in_parts.priors != default.priors
    assert in_words.headline == in_parts.headline


@pytest.mark.parametrize("stored", [*RANGES, {"earlier": "March", "distribution": "Normal(0.3, 0.2 / 1.6448536)"}])
def test_a_regression_takes_every_form(stored):
    given = recipe("regression", {"x": X, "y": Y}, {"outcome": "y", "predictors": ["x"]}, {"slope[x]": stored})
    prior = analysis_named("regression").check(given).priors.used["slope[x]"].prior
    assert (prior.mean, prior.sd) == pytest.approx((0.3, 0.2 / stats.norm.ppf(0.95)))


def test_the_word_to_in_a_comment_makes_no_range():
    assert PriorInput("p", PROPORTION, ROW).read(stating("Beta(2, 6) # up to date")).mean == 0.25


@pytest.mark.parametrize(
    ("stored", "words", "field"),
    [
        ("0.5 to 0.1", "high end the greater", "priors.p"),
        ("10 to 50", "below 100%", "priors.p"),
        ("few to many", "The low end", "priors.p"),
        ({"low": 0.5, "high": 0.1}, "high end the greater", "priors.p.high"),
        ({"low": 0.1, "hihg": 0.5}, "keys low, hihg", "priors.p"),
        ({"guess": 0.2}, "weight of the guess is missing", "priors.p.weight"),
        (0.3, "single value", "priors.p"),
        ([1, 2], "Expected a number", "priors.p"),
        ("Beta(1/0, 2)", "has no answer", "priors.p"),
        ("Beta(a, 2)", 'has "a"', "priors.p"),
    ],
)
def test_a_wrong_prior_names_its_fault_and_its_field(stored, words, field):
    with pytest.raises(InputError, match=words) as caught:
        PriorInput("p", PROPORTION, ROW).read(stating(stored))
    assert caught.value.field == field


@pytest.mark.parametrize(
    "stored",
    [
        {"scaled": "Normal(0, 3)", "to": "y"},
        {"scaled": "Normal(0, 3)", "to": "y", "at": {"x": 2.0}},
        {"earlier": "March", "distribution": "Beta(2, 3)"},
        {"earlier": "March", "distribution": "Beta(2, 3)", "approximate": True},
        {"known": "abc"},
        2.5,
    ],
)
def test_a_form_is_stored_as_it_was_read(stored):
    assert parse_prior(stored).stored == stored


@pytest.mark.parametrize("written", ["Dirichlet(1/2)", "dirichlet( 0.5 )", "Dirichlet(a=sqrt(0.25))"])
def test_a_dirichlet_prior_takes_arithmetic(written):
    found = compute(recipe("categories", {"category": list("aaab")}, priors={"shares": written}))
    assert found.posterior.named["share[a]"].belief.mean == pytest.approx(3.5 / 5)
    clusters = recipe("clusters", {"value": np.r_[Y, Y + 5]}, priors={"weight": written}, clusters=2)
    assert analysis_named("clusters").check(clusters).pseudo_count == 0.5


@pytest.mark.parametrize("written", ["Dirichlet(2,2)", "Dirichlet(0)", "Dirichlet(", "1 to 2", "Beta(1, 1)"])
def test_anything_else_is_no_prior_on_shares(written):
    assert refusal(recipe("categories", {"category": list("ab")}, priors={"shares": written})).field == "priors.shares"
    clusters = recipe("clusters", {"value": np.r_[Y, Y + 5]}, priors={"weight": written}, clusters=2)
    assert refusal(clusters).field == "priors.weight"


@pytest.mark.parametrize(
    ("slot", "first", "today", "outgrown"),
    [
        (Slot("p", "P"), "Normal(0, 1)", "Normal(0, 4)", False),
        (Slot("p", "P"), "Normal(0, 1)", "Normal(0, 6)", True),
        (Slot("p", "P"), "Normal(0, 100)", "Normal(0, 1)", False),
        (positive("p", "P", ""), "Exponential(1)", "Exponential(4)", False),
        (positive("p", "P", ""), "Exponential(1)", "Exponential(6)", True),
        (positive("p", "P", ""), "HalfNormal(1, lower=0.5)", "HalfNormal(1, lower=0.01)", True),
    ],
)
def test_a_scaled_default_stays_put_and_says_when_it_is_outgrown(slot, first, today, outgrown):
    empty = recipe("rate", {})
    settled = settle(empty, [scaled_default(slot.input, empty, "y", first)])
    assert settled.priors == {"p": {"scaled": first, "to": "y"}}
    later = scaled_default(slot.input, settled, "y", today)
    assert settle(settled, [later]) is settled
    assert bool(outgrown_notices(settled, [later])) == outgrown
    assert scaled_default(slot.input, settled, "another column", today).written.text == today
