"""Finding the probability: past spikes and plateaus, and in every peak that holds some."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from tests.engine.mcmc.harness import compiled, finish, model_of

GRID = np.linspace(-12, 12, 48_001)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("prior", "mean", "level"),
    [("Normal(3, 3)", "m^2", 4), ("Normal(4, 2)", "m^2", 1), ("Normal(0, 100)", "m^3 - 7 * m", 2)],
)
def test_every_peak_gets_its_weight(prior, mean, level, seed):
    model = model_of(f"m ~ {prior}; y ~ Normal({mean}, 1)", y=np.random.default_rng(0).normal(level, 1, 200))
    run, weights = finish(model, seed=seed), softmax(model.log_density({"m": GRID}))
    assert run.converged, run.problems
    assert "jumps between" in run.method
    for cut in (-1.5, 0.5):
        assert (run.draws("m") < cut).mean() == pytest.approx(weights[cut > GRID].sum(), abs=0.04)


def test_peaks_are_found_from_peaks():
    text = "a ~ Normal(2, 2); b ~ Normal(1, 2); s ~ HalfNormal(1); x ~ Normal(a^2, s); y ~ Normal(b^2, s)"
    noise = np.random.default_rng(0).normal(0, 0.2, 50)
    run = finish(model_of(text, x=1 + noise - noise.mean(), y=4 + noise - noise.mean()))
    assert run.converged, run.problems
    # The likelihood is symmetric, so the odds are those of the prior at the two roots.
    assert [(run.draws(name) < 0).mean() for name in "ab"] == pytest.approx(expit([-1, -1]), abs=0.04)


@pytest.mark.parametrize("seed", [1, 2])
def test_clusters_that_can_swap_names_are_reported_at_once(seed):
    y = np.random.default_rng(0).normal(np.repeat([-3, 4], 60))
    text = "a ~ Normal(0, 5); b ~ Normal(0, 5); w ~ Beta(2, 2); y ~ w * Normal(a, 1) + (1 - w) * Normal(b, 1)"
    run = finish(model_of(text, y=y), seed=seed)
    assert (run.converged, run.count) == (False, 1000)
    assert "in order with lower=" in run.problems[0]


def test_more_peaks_than_can_be_counted_never_pass():
    run = finish(
        model_of(
            "; ".join(f"{m} ~ Normal(0, 3); {y} ~ Normal({m}^2, 0.1)" for m, y in zip("abcde", "vwxyz", strict=True)),
            **dict.fromkeys("vwxyz", (4.0,)),
        )
    )
    assert (run.converged, run.count) == (False, 1000)


def test_a_spread_whose_square_would_round_to_nothing_is_impossible():
    model = model_of("s ~ HalfNormal(100); u[row] ~ Normal(0, s); y ~ Bernoulli(invlogit(u[row]))", y=[0, 1] * 20)
    _, evaluate = compiled(model)
    assert evaluate(np.r_[-400.0, np.ones(40)])[0] == -np.inf


def test_many_thin_groups_under_a_vague_prior_keep_their_spread():
    rng = np.random.default_rng(0)
    person, item = np.divmod(np.arange(1500), 5)
    y = rng.binomial(1, expit(rng.normal(0, 1, 300)[person] + np.linspace(0, 2, 5)[item]))
    text = (
        "d[item] ~ Normal(0, 100); s ~ HalfNormal(100); u[person] ~ Normal(0, s); "
        "y ~ Bernoulli(invlogit(u[person] - d[item]))"
    )
    run = finish(model_of(text, person=person, item=item, y=y))
    assert run.converged, run.problems
    assert run.draws("s").mean() == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_growth_curve_with_vague_priors_leaves_its_plateaus(seed):
    day = np.linspace(10, 400, 30)
    y = np.random.default_rng(0).normal(np.exp(4) / (1 + np.exp(3 - np.exp(-4) * day)), 1)
    text = (
        "a ~ Normal(0, 100); b ~ Normal(0, 100); c ~ Normal(0, 100); s ~ Uniform(0, 1000); "
        "y ~ Normal(exp(a) / (1 + exp(b - exp(c) * day)), s)"
    )
    run = finish(model_of(text, day=day, y=y), seed=seed)
    assert run.converged, run.problems
    assert [run.draws(name).mean() for name in "abc"] == pytest.approx([4, 3, -4], abs=0.2)
