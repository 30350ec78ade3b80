"""What checks and comparisons of models are built on: likelihoods of draws, new data and the free coordinates."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from engine.errors import InputError
from engine.mcmc.space import FreeSpace
from tests.engine.mcmc.harness import finish, model_of

RNG = np.random.default_rng(0)
X, GROUP = RNG.normal(size=700), np.arange(700) % 3
Y, K = X + GROUP + RNG.normal(size=700), RNG.poisson(2, 700)
TEXT = (
    "b ~ Normal(0, 2); s ~ HalfNormal(3); a[g] ~ Normal(b, s); fitted = a[g] + b * x; "
    "y ~ Normal(fitted, s); k ~ Poisson(s)"
)


@pytest.fixture(scope="module")
def fitted():
    model = model_of(TEXT, x=X, g=GROUP, y=Y, k=K)
    draws = finish(model).subset(1000)
    levels = np.column_stack([draws[f"a[{label}]"] for label in range(3)])
    return model, draws, levels, levels[:, GROUP] + draws["b"][:, None] * X


def test_likelihoods_come_in_chunks_of_rows_and_add_up_with_the_priors_to_the_density(fitted):
    model, draws, levels, mean = fitted
    b, s = draws["b"][:, None], draws["s"][:, None]
    expected = stats.norm(mean, s).logpdf(Y) + stats.poisson(s).logpmf(K)
    rows, chunks = zip(*model.row_log_likelihoods(draws), strict=True)
    assert len(chunks) > 1
    assert np.concatenate(rows).tolist() == list(range(700))
    np.testing.assert_allclose(np.hstack(chunks), expected)
    priors = model.log_priors(draws)
    np.testing.assert_allclose(priors["a"], stats.norm(b, s).logpdf(levels).sum(axis=1))
    np.testing.assert_allclose(model.log_likelihood(draws), expected.sum(axis=1))
    np.testing.assert_allclose(model.log_density(draws), expected.sum(axis=1) + sum(priors.values()))


def test_row_definitions_and_new_data_follow_each_draw(fitted):
    model, draws, _, mean = fitted
    rows = np.array([5, 0, 699])
    np.testing.assert_allclose(model.row_values("fitted", draws, rows), mean[:, rows])
    scores = (model.simulate("y", draws, np.random.default_rng(1), rows) - mean[:, rows]) / draws["s"][:, None]
    assert stats.kstest(scores.ravel(), "norm").pvalue > 0.01
    assert model.simulate("k", draws, np.random.default_rng(1)).shape == (1000, 700)


def test_new_data_from_a_mixture_follow_its_weights():
    model = model_of("w ~ Beta(1, 1); y ~ w * Normal(-9, 1) + (1 - w) * Normal(9, 1)", y=Y)
    below = (model.simulate("y", {"w": [0.1, 0.7]}, np.random.default_rng(1)) < 0).mean(axis=1)
    assert below == pytest.approx([0.1, 0.7], abs=0.05)


def test_a_flat_prior_cannot_be_drawn_from():
    with pytest.raises(InputError, match=r"line 2.*flat prior"):
        model_of("a ~ Normal(0, 1); b ~ Flat()").prior_draws(5, np.random.default_rng(1))


def test_the_free_density_integrates_to_the_evidence():
    y = np.array([0.3, 2.9, -1.2, 1.8])
    model = model_of("v ~ InverseGamma(3, 2); m[row] ~ Normal(0, sqrt(v)); y ~ Normal(m[row], sqrt(v))", y=y)
    draws = finish(model).subset(4000)
    space = FreeSpace(model, draws)
    np.testing.assert_allclose(space.values(space.points)["m[2]"], draws["m[2]"])
    proposal = stats.multivariate_t(space.points.mean(axis=0), np.cov(space.points.T), df=5, seed=1)
    points = proposal.rvs(40_000)
    estimate = logsumexp(space.log_density(points) - proposal.logpdf(points)) - np.log(len(points))
    assert estimate == pytest.approx(stats.multivariate_t(np.zeros(4), 4 / 3 * np.eye(4), df=6).logpdf(y), abs=0.02)


def test_whole_numbers_keep_their_own_units_and_range():
    model = model_of("k ~ Binomial(3, 0.4); x ~ Normal(0, 1)")
    space = FreeSpace(model, {"k": np.array([1.0]), "x": np.array([0.5])})
    assert (space.dimension, space.whole.tolist(), space.points.tolist()) == (1, [False, True], [[0.5, 1]])
    k = np.array([-1, 0, 1.5, 3, 4])
    expected = stats.binom(3, 0.4).logpmf(k) + stats.norm.logpdf(0.5)
    np.testing.assert_allclose(space.log_density(np.column_stack([np.full(5, 0.5), k])), expected)
