import numpy as np
import pytest
from scipy import special, stats

from engine.errors import InputError
from engine.tables.table import Table
from tests.engine.mcmc.harness import model_of

TABLE = {
    "y": [3, 1, 5, 2],
    "x": [0.0, 2.0, 4.0, 6.0],
    "g": ["A", "B", "A", "C"],
    "u": [1, 2, 1, 3],
    "cut": [0, 1, 0, 0],
}
TEXT = (
    "b ~ Normal(0, 1); s ~ HalfNormal(1); a[g] ~ Normal(10 * u, s); centred = x - mean(x); "
    'linear = a[g] + b * centred + 100 * (g == "B"); y ~ Normal(linear, 2, censored=cut)'
)
COUNT = 4000
DRAWS = {name: np.full(COUNT, x) for name, x in {"b": 0.5, "s": 3, "a[A]": 1, "a[B]": 2, "a[C]": 4}.items()}


def predict(model, draws=DRAWS, **columns):
    return model.predict(Table.from_columns(columns), draws, np.random.default_rng(1))


def test_new_rows_use_the_fitted_summaries_and_labels_and_only_the_columns_needed():
    found = predict(model_of(TEXT, **TABLE), x=[5, 1, None], g=["c", "A", "B"])
    np.testing.assert_allclose(found.values("linear")[0], [4 + 0.5 * 2, 1 - 0.5 * 2, np.nan])
    np.testing.assert_allclose(found.log_density("y", 3)[0], [*stats.norm([5, 0], 2).logpdf(3), np.nan])
    np.testing.assert_allclose(found.log_tail("y", [6, 1, 0])[0], [*stats.norm([5, 0], 2).logsf([6, 1]), np.nan])
    simulated = found.simulate("y")
    assert stats.kstest(simulated[:, 0], stats.norm(5, 2).cdf).pvalue > 0.001
    assert np.isnan(simulated[:, 2]).all()


def test_a_new_label_is_drawn_once_from_its_own_prior():
    found = predict(model_of(TEXT, **TABLE), x=[3, 3, 5], g=["A", "D", "D"], u=[1, 7, 7])
    linear = found.values("linear")
    assert (linear[:, 0] == 1).all()
    assert stats.kstest(linear[:, 1], stats.norm(70, 3).cdf).pvalue > 0.001
    assert linear[:, 2] - linear[:, 1] == pytest.approx(1)
    np.testing.assert_allclose(found.values("a"), linear - [0, 0, 1])


def test_an_absent_column_of_labels_means_a_new_label_and_new_rows_have_their_own_unknowns():
    text = "a[g] ~ Normal(0, 3); e[row] ~ Normal(0, 4); linear = a[g] + e[row] + b * row; b ~ Flat(); y ~ Poisson(9)"
    model = model_of(text, **TABLE)
    linear = predict(model, dict.fromkeys(model.quantities, np.full(COUNT, 50.0)), other=[0, 0]).values("linear")
    assert linear.mean(axis=0) == pytest.approx([250, 300], abs=0.3)
    assert np.cov(linear.T) == pytest.approx(np.array([[25, 9], [9, 25]]), abs=2)


def test_new_labels_of_correlated_families_are_correlated():
    text = "a[g] ~ Normal(0, 1); b[g] ~ Normal(0, 2); r ~ Correlated(a, b); y ~ Normal(a[g] + b[g] * x, 1)"
    model = model_of(text, **TABLE)
    found = predict(model, dict.fromkeys(model.quantities, np.full(COUNT, -0.7)), g=["new"])
    b, a = found.values("b")[:, 0], found.values("a")[:, 0]
    assert np.cov(a, b) == pytest.approx(np.array([[1, -1.4], [-1.4, 4]]), rel=0.1)


def test_two_columns_may_share_unknowns():
    model = model_of("s[g] ~ Normal(0, 1); gap = s[g] - s[h]; y ~ Normal(gap, 1)", **TABLE, h=["B", "A", "C", "A"])
    assert predict(model, {"s[A]": 1, "s[B]": 10, "s[C]": 100}, g=["C"], h=["B"]).values("gap") == [90]


def test_an_ordinal_outcome_gives_the_chance_of_each_level():
    model = model_of("b ~ Flat(); y ~ Ordinal(b * x, -1, 0, 1, 2)", **TABLE)
    found = predict(model, {"b": 0.5}, x=[1])
    chances = np.exp([found.log_density("y", level)[0] for level in range(7)])
    assert chances == pytest.approx([0, *-np.diff([1, *special.expit(0.5 - np.arange(-1, 3)), 0]), 0])


def test_a_column_that_is_needed_and_absent_is_named():
    with pytest.raises(InputError, match='no column "x"'):
        predict(model_of(TEXT, **TABLE), g=["A"]).values("linear")
