from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.conjugate.categories import Shares
from engine.running.batch import compute
from engine.tables.table import Table

quick = settings(max_examples=20, deadline=None, derandomize=True)
weights = st.lists(st.floats(0.1, 50), min_size=3, max_size=3)


def recipe(category, count=None, shares=None, **options):
    table = Table.from_columns({"category": list(category)} | ({} if count is None else {"count": count}))
    return Recipe("categories", table=table, priors={} if shares is None else {"shares": shares}, options=options)


def means(given_recipe):
    return {name: quantity.belief.mean for name, quantity in compute(given_recipe).posterior.named.items()}


@quick
@given(weights, st.lists(st.integers(0, 500), min_size=3, max_size=3).filter(any))
def test_shares_and_evidence_agree_with_scipy(prior, counts):
    finding = compute(recipe("abc", counts, dict(zip("abc", prior, strict=True))))
    posterior = stats.dirichlet(np.add(prior, counts))
    assert [each.belief.mean for each in finding.posterior.named.values()] == pytest.approx(posterior.mean())
    assert [each.belief.sd**2 for each in finding.posterior.named.values()] == pytest.approx(posterior.var())
    expected = stats.dirichlet_multinomial.logpmf(counts, prior, sum(counts))
    assert finding.named_values()["log_evidence"] == pytest.approx(expected)


@quick
@given(weights, st.text("abc", min_size=2, max_size=30))
def test_order_and_batching_do_not_matter(prior, seen):
    shares, half = dict(zip("abc", prior, strict=True)), len(seen) // 2
    at_once = pytest.approx(means(recipe("cab", [seen.count(name) for name in "cab"], shares)))
    assert means(recipe(seen[::-1], None, shares)) == at_once
    follower = compute(recipe(seen[:half], None, shares)).offers[0].recipe()
    assert means(replace(follower, table=recipe(seen[half:]).table)) == at_once


@pytest.mark.parametrize("counts", [(1, 1), (0.5, 3), (12, 7), (1e6, 1.001e6)])
def test_the_chance_of_being_commonest_of_two_is_a_beta_tail(counts):
    assert Shares(np.array(counts), 0).chance_commonest(0) == pytest.approx(stats.beta(*counts).sf(0.5), abs=1e-4)


def test_equal_categories_are_equally_likely_to_be_commonest():
    assert Shares(np.full(20, 3.0), 0).chance_commonest(0) == pytest.approx(1 / 20, abs=1e-4)


def test_the_bayes_factor_for_ten_heads_is_the_textbook_one():
    assert compute(recipe("ht", [10, 0])).named_values()["log_bf_uneven"] == pytest.approx(np.log(2**10 / 11))


def test_labels_match_the_prior_in_any_case_and_a_row_without_a_count_is_reported():
    finding = compute(recipe(["WIN", "lose"], [2, ""], {"win": 1, "Lose": 1}))
    assert finding.posterior.named["share[win]"].belief.mean == pytest.approx(0.75)
    assert (finding.rows_used, finding.rows_skipped, len(finding.warnings)) == (1, 1, 1)


def test_a_contradicted_prior_draws_a_warning_with_a_way_forward():
    (notice,) = compute(recipe("ab", [90, 10], {"a": 10, "b": 90})).warnings
    assert not compute(notice.offer.recipe()).warnings
    assert not compute(recipe("ab", [14, 86], {"a": 10, "b": 90})).warnings


@pytest.mark.parametrize(
    ("wrong", "words", "field"),
    [
        (recipe(["win", "loose"], None, {"win": 1, "lose": 1}), 'Did you mean "lose"', "columns.category"),
        (recipe("ab", [1, -2]), "whole number", "columns.count"),
        (recipe("ab", None, "Dirichlet(0)"), "is 0", "priors.shares"),
        (recipe("ab", None, "Beta(1, 1)"), "Dirichlet", "priors.shares"),
        (recipe("ab", None, {"a": 1, "b": "many"}), 'weight of "b"', "priors.shares"),
        (recipe("aa"), "at least two", "table"),
        (recipe(range(1001)), "limit", "columns.category"),
    ],
)
def test_bad_input_is_explained_at_its_field(wrong, words, field):
    with pytest.raises(InputError, match=words) as refusal:
        compute(wrong)
    assert refusal.value.field == field


@pytest.mark.parametrize("counts", [[0, 0], [0, 5000], [3, 10**6], [10**12, 10**12], list(range(40))])
@pytest.mark.parametrize("shares", ["Dirichlet(1)", "Dirichlet(0.01)"])
def test_every_tab_copes_with_extreme_counts(counts, shares):
    for view in compute(recipe(range(len(counts)), counts, shares, threshold=0.5)).views:
        for page in (view.build({}), view.build({"curves": True})):
            for _, _, panel in page.figure.placed() if page.figure else ():
                assert panel.marks and 0 < abs(panel.x.high - panel.x.low) < np.inf


@pytest.mark.usefixtures("kernels")
def test_sampling_agrees_with_the_closed_form():
    sampled = recipe(["b", "7", "a"], [12, 3, 0], sampler="nuts")
    assert means(sampled) == pytest.approx({"share[b]": 13 / 18, "share[7]": 4 / 18, "share[a]": 1 / 18}, abs=0.01)


def test_joint_draws_add_up_to_one():
    finding = compute(recipe("abc", [3, 1, 0]))
    assert sum(finding.posterior.draws(list(finding.posterior.marginals), (1, 50), 1).values()) == pytest.approx(1)


def evidence_page(counts):
    table = Table.from_columns({"category": list("abcdef")[: len(counts)], "count": counts})
    return compute(Recipe("categories", table=table)).view("Evidence").build({})


@pytest.mark.parametrize(
    ("counts", "p_value", "test"),
    [
        ([30, 14, 16], stats.chisquare([30, 14, 16]).pvalue, "chi-squared"),
        ([900, 100, 200], stats.chisquare([900, 100, 200]).pvalue, "chi-squared"),
        ([10, 10, 10], 1, "chi-squared"),
        ([9, 2], stats.binomtest(9, 11).pvalue, "exact binomial"),
        ([3, 0, 0], 3 / 27, "chi-squared, simulated"),
    ],
)
def test_the_evidence_tab_sets_the_bayes_factor_beside_the_classical_test(counts, p_value, test):
    page, total, kinds = evidence_page(counts), sum(counts), len(counts)
    factor = stats.dirichlet_multinomial.pmf(counts, [1] * kinds, total)
    factor /= stats.multinomial.pmf(counts, total, [1 / kinds] * kinds)
    bayesian, classical = (row[-1].replace("−", "-").replace(",", "", row[0] == "Bayesian") for row in page.sheet.rows)
    assert float(bayesian.split()[-1]) == pytest.approx(factor, rel=0.05)
    assert float(classical.split()[2]) == pytest.approx(p_value, rel=0.1, abs=0)
    assert classical.endswith(f"({test})")
    assert f"The evidence {'against' if factor > 1 else 'for'} an even split" in page.caption
