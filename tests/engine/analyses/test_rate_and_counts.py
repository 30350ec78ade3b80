import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding


def recipe(analysis, prior=None, options=None, **columns):
    table = Table.from_columns(columns) if columns else None
    return Recipe(analysis, table=table, priors={"rate": prior} if prior else {}, options=options or {})


def test_a_rate_and_its_evidence_match_the_beta_binomial():
    finding = compute(recipe("rate", "Beta(2, 3)", {"threshold": 0.4}, successes=[7], trials=[12]))
    assert finding.posterior.named["rate"].belief.eti(0.9) == pytest.approx(stats.beta(9, 8).interval(0.9))
    expected = {"log_evidence": stats.betabinom(12, 2, 3).logpmf(7), "p_above": stats.beta(9, 8).sf(0.4)}
    assert finding.named_values() == pytest.approx(expected)


def test_a_count_and_its_evidence_match_the_gamma_poisson():
    finding = compute(recipe("counts", "Gamma(2, 3)", count=[7], exposure=[2.5]))
    assert finding.posterior.named["rate"].belief.median == pytest.approx(stats.gamma(9, scale=1 / 5.5).median())
    assert finding.named_values()["log_evidence"] == pytest.approx(stats.nbinom(2, 3 / 5.5).logpmf(7))


def test_no_events_under_the_default_prior_give_the_rule_of_three():
    belief = compute(recipe("counts", count=[0], exposure=[100])).posterior.named["rate"].belief
    assert belief.hdi(0.95) == [pytest.approx((0, -np.log(0.05) / 100))]


@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_single_outcomes_and_their_totals_give_one_posterior(outcomes):
    rows, totals = recipe("rate", outcome=outcomes), recipe("rate", successes=[sum(outcomes)], trials=[len(outcomes)])
    assert compute(rows).posterior.named["rate"].belief == compute(totals).posterior.named["rate"].belief


def test_a_batch_that_is_switched_off_is_neither_used_nor_skipped():
    finding = compute(recipe("rate", successes=[1, 9, ""], trials=[4, 9, 5], included=[True, False, True]))
    assert (finding.rows_used, finding.rows_skipped) == (1, 1)
    assert finding.posterior.named["rate"].belief.mean == pytest.approx(2 / 6)


@pytest.mark.parametrize(
    ("prior", "mean"),
    [
        ("Beta(b=6, a=2)", 0.25),
        ("Beta(1 + 1, 2 * 3)", 0.25),
        ("0.25 * Beta(1, 1) + Beta(9, 1) * 0.75", 0.8),
        ("Uniform(0.5, 3)", 0.75),
        ({"guess": 0.2, "weight": 10}, 0.2),
        ({"low": 0.3, "high": 0.7}, 0.5),
    ],
)
def test_a_prior_can_be_stated_in_many_ways(prior, mean):
    assert compute(recipe("rate", prior)).posterior.named["rate"].belief.mean == pytest.approx(mean)


@pytest.mark.parametrize(
    ("wrong", "field", "words"),
    [
        (recipe("rate", "Betta(1, 1)"), "priors.rate", '"Beta"'),
        (recipe("rate", "Beta(1 / 0, 1)"), "priors.rate", "division"),
        (recipe("rate", "0.5 * Beta(1, 1) + 0.2 * Beta(2, 2)"), "priors.rate", "0.7"),
        (recipe("rate", "Poisson(3)"), "priors.rate", "whole numbers"),
        (recipe("rate", {"low": 0.5}), "priors.rate.high", "missing"),
        (recipe("rate", {"low": 0.1, "hgih": 0.5}), "priors.rate", "hgih"),
        (recipe("rate", {"guess": 0.5, "weight": 0}), "priors.rate.weight", "more than 0"),
        (recipe("rate", options={"treshold": 0.5}), "options", '"threshold"'),
        (recipe("rate", options={"interval": 95}), "options.interval", "below 100%"),
        (recipe("rate", options={"chains": 2.5}), "options.chains", "whole"),
        (recipe("rate", options={"threshold": float("nan")}), "options.threshold", "nan"),
        (recipe("rate", successes=[1, 5], trials=[2, 4]), "columns.successes", "Row 2"),
        (recipe("counts", count=[1, 2.5]), "columns.count", "2.5"),
        (recipe("counts", count=[1, 2], exposure=[1, 0]), "columns.exposure", "above 0"),
        (recipe("counts"), "priors.rate", "Add observations"),
        (Recipe("rates"), "analysis", '"rate"'),
    ],
)
def test_bad_input_is_tied_to_its_field(wrong, field, words):
    with pytest.raises(InputError) as caught:
        compute(wrong)
    assert caught.value.field == field and words in caught.value.message


def test_a_prediction_beyond_countable_numbers_is_refused():
    with pytest.raises(InputError, match="too many to count"):
        compute(recipe("counts", options={"future": 1e12}, count=[3], exposure=[1e-9]))


def test_textbook_assumptions_allow_for_no_extra_variation_unless_it_is_asked_for():
    counts = [2, 40, 5, 61, 0, 33, 7, 52, 1, 48]

    def sd(**options):
        return finding("counts", options=options, count=counts).posterior.named["rate"].belief.sd

    assert sd(assumptions="textbook") == pytest.approx((sum(counts) + 1) ** 0.5 / len(counts))
    assert sd(assumptions="textbook", dispersion="auto") > 3 * sd(assumptions="textbook")
