"""Whether two labels, or two numbers, are really linked. The truth is simulated, or comes from scipy."""

import numpy as np
import pytest
from scipy import integrate, stats

from engine.errors import InputError
from engine.estimators.label_effects import link_clustering
from engine.exact.association import fixed_margins_test, random_tables
from engine.running.batch import compute
from tests.engine.analyses.recipes import finding, offered
from tests.engine.analyses.test_assumptions import days

TEXTBOOK = {"assumptions": "textbook"}


def table(counts):
    x, y = np.indices(np.shape(counts)).reshape(2, -1)
    return finding("joint", x=x, y=y, count=np.ravel(counts))


def numbers(x, y, options=None, **others):
    return finding("joint", options={"kind": "numbers", **(options or {})}, x=x, y=y, **others)


def claimed(simulate, runs=20):
    return np.mean([bool(simulate(np.random.default_rng(run)).claims) for run in range(runs)])


def normal(rng, count, correlation=0.0):
    return rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], count).T


def zipf(rng, kinds, count):
    weights = 1 / np.arange(1, kinds + 1)
    return rng.choice(kinds, count, p=weights / weights.sum())


def test_the_bayes_factor_is_a_ratio_of_chances_of_the_sequence():
    counts = np.array([[28, 9, 5], [6, 48, 11]])

    def sequence(seen):
        flat = np.ones(len(seen))
        orderings = stats.multinomial.logpmf(seen, seen.sum(), flat / len(seen)) + seen.sum() * np.log(len(seen))
        return stats.dirichlet_multinomial.logpmf(seen, flat, seen.sum()) - orderings

    expected = sequence(counts.ravel()) - sequence(counts.sum(axis=0)) - sequence(counts.sum(axis=1))
    found = table(counts)
    assert found.named_values()["log_bf_link"] == pytest.approx(expected)
    assert list(map(str, found.claims)) == ["link"]


def test_random_tables_keep_their_margins_and_are_hypergeometric():
    rows, columns = (3, 5, 12), (1, 2, 4, 6, 7)
    tables = random_tables(rows, columns, 20_000, np.random.default_rng(0))
    assert (tables.sum(axis=2) == rows).all() and (tables.sum(axis=1) == columns).all()
    cells = stats.hypergeom(20, np.array(rows)[:, None], np.array(columns))
    assert tables.mean(axis=0) == pytest.approx(cells.mean(), abs=0.03)
    assert tables.var(axis=0) == pytest.approx(cells.var(), abs=0.04)


def test_a_sparse_two_by_two_table_gets_about_fishers_p_value():
    counts = np.array([[5.0, 1], [1, 5]])
    assert fixed_margins_test(counts) == pytest.approx(stats.fisher_exact(counts).pvalue, abs=0.015)


def test_a_chance_pattern_is_not_told_as_a_fact():
    found = table([[6, 4], [3, 7]])
    assert not found.claims and found.headline.startswith("No clear link") and "could be chance" in found.detail


def test_probabilities_have_no_sampling_error():
    found = table([[0.3, 0.2], [0.15, 0.35]])
    assert "goes with" in found.headline and not found.claims and "log_bf_link" not in found.named_values()


def test_a_sparse_table_whose_bayes_factor_invents_a_link_claims_none():
    x, y = np.random.default_rng(0).permuted([np.arange(240) % 80] * 2, axis=1)
    found = finding("joint", x=x, y=y)
    assert found.named_values()["log_bf_link"] > 10 and not found.claims


def test_a_link_among_rare_labels_is_found_though_flat_priors_miss_it():
    rng = np.random.default_rng(0)
    x = zipf(rng, 30, 500)
    found = finding("joint", x=x, y=np.where(rng.random(500) < 0.3, x, zipf(rng, 30, 500)))
    assert found.named_values()["log_bf_link"] < 0 and found.claims


@pytest.mark.parametrize("counts", [[[28, 9], [6, 48]], [[0, 12], [700, 300]], [[30_000, 10], [20_000, 40]]])
def test_the_odds_ratio_is_that_of_dirichlet_draws(counts):
    a, b, c, d = np.random.default_rng(0).dirichlet(np.ravel(counts) + 1, 400_000).T
    values = table(counts).named_values()
    found = [values[name] for name in ("odds_ratio_low", "odds_ratio", "odds_ratio_high")]
    assert found == pytest.approx(np.quantile(a * d / b / c, [0.025, 0.5, 0.975]), rel=0.03)


def test_copies_of_each_row_are_worth_one():
    x, y = np.random.default_rng(0).integers(3, size=(2, 3000))
    found = link_clustering(x.repeat(5), y.repeat(5), np.ones(15_000), np.arange(3000).repeat(5))
    assert found.design_effect == pytest.approx(5, rel=0.01)


def test_several_rows_for_each_user_make_no_link_of_labels():
    def simulate(rng, options=None):
        user = np.repeat(np.arange(60), rng.geometric(0.1, 60))
        x, y = rng.integers(3, size=(2, 60))
        return finding("joint", options=options, x=x[user], y=y[user], user_id=user)

    assert claimed(simulate) <= 0.05
    assert claimed(lambda rng: simulate(rng, TEXTBOOK)) > 0.8


def test_another_name_for_a_label_is_no_unit():
    x = np.arange(600) % 10
    found = finding("joint", x=x, y=x % 2, country_code=[f"c{k}" for k in x])
    assert found.claims and not found.checks


def test_labels_are_shown_in_their_natural_order():
    found = finding("joint", x=["Q4", "Q1", "Q3"], y=["high", "low", "medium"])
    panel = found.view("Given the row").build({}).figure.panels[0]
    assert (panel.y.categories, panel.x.categories) == (("Q1", "Q3", "Q4"), ("low", "medium", "high"))


@pytest.mark.parametrize("seed", range(6))
def test_no_order_name_or_seed_changes_the_odds_of_a_link_of_labels(seed):
    rng = np.random.default_rng(seed)
    x = zipf(rng, 6, 50)
    y = np.where(rng.random(50) < 0.3, x, zipf(rng, 5, 50))
    rows, names = rng.permutation(50), rng.permutation(6)
    first = finding("joint", x=x, y=y).named_values()
    second = finding("joint", options={"seed": 9}, x=names[y][rows], y=names[x][rows]).named_values()
    assert second["log_odds_link"] == pytest.approx(first["log_odds_link"])


def test_the_correlations_posterior_is_that_of_integrating_out_the_sds():
    """With the means integrated out, the ratio of the sds leaves one integral (Fisher, 1915)."""
    x, y = normal(np.random.default_rng(1), 9, 0.5)
    seen = stats.pearsonr(x, y).statistic

    def likelihood(rho):
        return (1 - rho**2) ** 4 * integrate.quad(lambda w: (np.cosh(w) - rho * seen) ** -8, 0, 20)[0]

    area = integrate.quad(likelihood, -1, 1)[0]
    found = numbers(x, y, TEXTBOOK)
    mean = integrate.quad(lambda rho: rho * likelihood(rho), -1, 1)[0] / area
    assert found.posterior.named["correlation"].belief.mean == pytest.approx(mean, abs=1e-6)
    assert found.named_values()["log_bf_link"] == pytest.approx(np.log(area / 2 / likelihood(0)), abs=1e-6)


def test_plain_numbers_get_the_plain_answer():
    x, y = normal(np.random.default_rng(0), 100, 0.5)
    found = numbers(x, y)
    assert found.claims and not found.allowed_for and len(found.checks) == 3
    assert found.headline == numbers(x, y, TEXTBOOK).headline


@pytest.mark.parametrize(("correlation", "point", "linked"), [(0, (12, 12), False), (0.8, (0, 60), True)])
def test_one_wild_point_neither_makes_nor_hides_a_link(correlation, point, linked):
    x, y = normal(np.random.default_rng(0), 30, correlation)
    x[4], y[4] = point
    found = numbers(x, y)
    assert bool(found.claims) == linked and "Row 5 lies far" in found.detail
    assert bool(numbers(x, y, TEXTBOOK).claims) != linked


def test_a_u_is_a_link_whichever_way_it_lies():
    x = np.linspace(-2, 2, 60)
    y = x**2 + np.random.default_rng(0).normal(0, 0.5, 60)
    for found in (numbers(x, y), numbers(y, x)):
        assert found.claims and "along a curve" in found.headline


def test_long_tails_neither_make_nor_hide_a_link():
    assert claimed(lambda rng: numbers(*np.exp(1.3 * normal(rng, 60)))) <= 0.05
    assert claimed(lambda rng: numbers(*np.exp(1.3 * normal(rng, 60, 0.7)))) >= 0.9


@pytest.mark.parametrize("times", [{"date": days(80)}, {"year": np.arange(1940, 2020)}])
def test_series_that_merely_wander_have_no_link(times):
    assert claimed(lambda rng: numbers(*normal(rng, 80).cumsum(axis=1), **times)) <= 0.05
    assert claimed(lambda rng: numbers(*normal(rng, 80, 0.6).cumsum(axis=1), **times), 5) == 1


def test_undated_rows_have_no_order():
    x, y = normal(np.random.default_rng(0), 80, 0.9)
    assert not numbers(np.sort(x), y[x.argsort()]).allowed_for


def test_rows_that_share_wandering_dates_are_compared_within_them():
    def simulate(rng, correlation):
        levels = 0.15 * normal(rng, 40).cumsum(axis=1).repeat(20, axis=1)
        return numbers(*(levels + normal(rng, 800, correlation)), date=np.repeat(days(40), 20))

    assert claimed(lambda rng: simulate(rng, 0)) <= 0.05
    assert claimed(lambda rng: simulate(rng, 0.4), 5) == 1


def users(rng):
    user = np.repeat(np.arange(20), 15)
    return numbers(*(normal(rng, 20)[:, user] + 0.4 * normal(rng, 300)), user_id=user)


def test_several_rows_for_each_user_make_no_link_of_numbers():
    assert claimed(users) <= 0.05


@pytest.mark.parametrize("seed", range(6))
def test_no_unit_or_order_changes_the_odds_of_a_link_of_numbers(seed):
    rng = np.random.default_rng(seed)
    count = (25, 400)[seed % 2]
    x, y = normal(rng, count, 0.3)
    x, y = [(x, y), (np.exp(x), np.exp(y)), (x, x**2 + 2 * y)][seed % 3]
    rows = rng.permutation(count)
    first, second = numbers(x, y), numbers(5 - 1e4 * y[rows], 1e-3 * x[rows], {"seed": 9})
    assert second.allowed_for == first.allowed_for
    assert second.named_values() == pytest.approx(first.named_values(), abs=1e-4)


@pytest.mark.parametrize("remedy", ["clusters", "autocorrelation"])
def test_a_correlation_opens_as_a_model_with_the_same_answer_under_a_remedy(kernels, remedy):
    rng = np.random.default_rng(0)
    found = users(rng) if remedy == "clusters" else numbers(*normal(rng, 40, 0.5).cumsum(axis=1), date=days(40))
    assert remedy in found.allowed_for and all(check.picture().panels for check in found.checks)
    opened = compute(offered(found, "Open as model"))
    exact, sampled = (each.posterior.named["correlation"].belief.eti(0.8) for each in (found, opened))
    assert sampled == pytest.approx(exact, abs=0.035)


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [([1, 2], [3, 4], "at least 3"), ([1, 2, 3], [4, 4, 4], "always 4"), (list("abc"), [1, 2, 3], "Row 1")],
)
def test_numbers_that_cannot_be_correlated_are_explained(x, y, words):
    with pytest.raises(InputError, match=words):
        numbers(x, y)
