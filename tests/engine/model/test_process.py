"""Gaussian processes, against the normal's own algebra."""

import numpy as np
import pytest
from scipy import stats

from engine.errors import InputError
from engine.mcmc.pooling import rewhiten
from engine.model.reduction import Reduction
from engine.tables.table import Table
from tests.engine.mcmc.harness import assert_moments, compiled, finish, model_of, slopes

X = np.array([3, -10, 0.5, 3, 1, 7, 0.5, 2])
Y = np.array([1.0, 0.4, 1.5, 2.5, 1.0, -0.5, 0.2, 0.9])


def covariance(a, b, sd=1.5, length=2.0):
    return sd**2 * np.exp(-((a[:, None] - b) ** 2) / (2 * length**2))


def test_a_curve_has_one_value_for_each_place_in_rising_order_and_the_stated_prior():
    model = model_of("f[x] ~ GaussianProcess(2 * x, 1.5, 2); y ~ Normal(f[x], 1)", x=X, y=Y)
    assert model.families["f"] == ("f[-10]", "f[0.5]", "f[1]", "f[2]", "f[3]", "f[7]")
    draws, places = model.prior_draws(20_000, np.random.default_rng(1)), np.unique(X)
    heights = np.array([draws[name] for name in model.families["f"]])
    assert heights.mean(axis=1) == pytest.approx(2 * places, abs=0.05)
    assert np.cov(heights) == pytest.approx(covariance(places, places), abs=0.08)


def test_the_length_of_a_curve_over_dates_is_in_days():
    model = model_of(
        "f[day] ~ GaussianProcess(0, 1, 2); y ~ Normal(f[day], 1)", day=["2026-03-01", "2026-02-27"], y=Y[:2]
    )
    draws = model.prior_draws(20_000, np.random.default_rng(1))
    assert np.corrcoef(draws["f[2026-02-27]"], draws["f[2026-03-01]"])[0, 1] == pytest.approx(np.exp(-0.5), abs=0.02)


def test_whitening_leaves_the_marginal_likelihood_and_standard_scores():
    text = "s ~ Flat(); l ~ Flat(); n ~ Flat(); a ~ Flat(); f[x] ~ GaussianProcess(0, s, l); y ~ Normal(a + f[x], n)"
    posterior, evaluate = compiled(Reduction(model_of(text, x=X, y=Y), all_if_possible=True).rest)
    rewhiten(posterior, np.zeros((1, 10)), np.zeros((1, 10)))
    point = np.array([*np.log([1.5, 2, 0.7]), 0.3, *np.random.default_rng(1).normal(size=6)])
    marginal = stats.multivariate_normal(np.full(8, 0.3), covariance(X, X) + 0.49 * np.eye(8))
    density, gradient = evaluate(point[None])
    assert density[0] - point[:3].sum() == pytest.approx(marginal.logpdf(Y) + stats.norm.logpdf(point[4:]).sum())
    assert gradient[0] == pytest.approx(slopes(lambda at: evaluate(at[None])[0][0], point), rel=1e-4, abs=1e-5)


def test_a_fitted_curve_predicts_between_and_beyond_its_places():
    model = model_of("f[x] ~ GaussianProcess(0, 1.5, 2); y ~ Normal(f[x], 0.7)", x=X, y=Y)
    run, new = finish(model), np.array([3, 5, 5.5, 30])
    gain = covariance(new, X) @ np.linalg.inv(covariance(X, X) + 0.49 * np.eye(8))
    remaining = covariance(new, new) - gain @ covariance(X, new)
    assert_moments(run, "f[3]", gain[0] @ Y, np.sqrt(remaining[0, 0]))
    found = model.predict(Table.from_columns({"x": [*new, None]}), run.subset(4000), np.random.default_rng(1)).values(
        "f"
    )
    assert found[:, :4].mean(axis=0) == pytest.approx(gain @ Y, abs=0.08)
    assert np.cov(found[:, :4].T) == pytest.approx(remaining, rel=0.1, abs=0.07)
    assert np.isnan(found[:, 4]).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("f ~ GaussianProcess(0, 1, 1)", r"f\[column\] ~ GaussianProcess"),
        ("f[g] ~ GaussianProcess(0, 1, 1)", "numbers or dates"),
        ("f[x] ~ GaussianProcess(0, 1)", 'missing its "length"'),
        ("f[x] ~ GaussianProcess(0, 1, -1)", "length of GaussianProcess is -1"),
        ("f[x] ~ GaussianProcess(0, y, 1)", "one number"),
        ("f[x] ~ GaussianProcess(0, 1, 1, lower=0)", 'no "lower"'),
    ],
)
def test_misuse_is_refused_on_its_line(line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        model_of(f"y ~ Normal(0, 1); {line}", x=X, y=Y, g=list("ABABABAB"))


def test_too_many_places_are_refused():
    with pytest.raises(InputError, match=r"line 1: .*1,001 different values"):
        model_of("f[row] ~ GaussianProcess(0, 1, 1); y ~ Normal(f[row], 1)", y=np.zeros(1001))
