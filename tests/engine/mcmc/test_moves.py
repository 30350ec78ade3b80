"""Each move leaves the posterior as it is, even when badly tuned. Long runs show faults too small to calibrate."""

import numpy as np
import pytest
from scipy import special, stats

from engine.mcmc import chain as chains
from engine.mcmc.chain import Chain, Store
from engine.mcmc.compiling import load_kernels
from engine.mcmc.diagnostics import diagnose
from engine.mcmc.metric import InverseMetric, NormalApproximation
from engine.model.posterior import TargetDensity
from tests.engine.mcmc import calibration
from tests.engine.mcmc.harness import assert_moments, finish, model_of, run_through, tuned

SKEWED = "x ~ Gamma(2, 1); log_x = log(x)"
LOG_MEAN, LOG_VARIANCE = special.digamma(2), special.polygamma(1, 2)


def chain_for(text, scale, centre=None, **fields):
    chain = Chain(load_kernels(), TargetDensity(model_of(text)), np.zeros(1, np.int64))
    chain.use_metric(InverseMetric.diagonal(np.array([scale])), None if centre is None else np.array([centre]))
    chain.set(random=1, **fields)
    return chain


def drawn(chain, count=150_000):
    """The last quantity."""
    store = Store(int(chain.state["quantities"]), 1)
    store.reserve(count)
    chain.write_to(store, 0)
    while chain.count < count:
        chain.advance(count)
    assert not store.divergent.any()
    return store.values[-1, 0]


def assert_mean(values, expected):
    assert abs(values.mean() - expected) < 4 * diagnose(values[None, None])[0, 3]


def assert_skewed(logs):
    assert_mean(logs, LOG_MEAN)
    assert_mean((logs - LOG_MEAN) ** 2, LOG_VARIANCE)


@pytest.mark.parametrize("centre", [None, 0.3])
def test_steps_far_too_long_are_halved_and_bias_nothing(centre):
    assert_skewed(drawn(chain_for(SKEWED, 1.5, centre, step_size=1.3, tolerance=0.5)))


def test_those_steps_diverge_if_they_may_not_be_halved():
    with pytest.raises(AssertionError):
        drawn(chain_for(SKEWED, 1.5, step_size=2.5, most_halvings=0), 5000)


def test_proposals_from_the_wrong_normal_are_corrected():
    chain = chain_for(SKEWED, 0.8, centre=0.8, step_size=1.0)
    chain.propose_independently()
    assert_skewed(drawn(chain))


def test_jumps_between_wrong_and_overlapping_normals_are_corrected():
    chain = chain_for(SKEWED, 1.0, step_size=0.05, max_depth=1)
    places = ((-1.5, 1.5), (0.2, 0.3), (1.0, 0.6))
    chain.hop_between(
        [NormalApproximation(np.array([at]), InverseMetric.diagonal(np.array([sd]))) for at, sd in places]
    )
    assert_skewed(drawn(chain))


def test_a_cliff_in_the_density_is_no_divergence():
    values = drawn(chain_for("x ~ 0.999 * Uniform(0, 1) + 0.001 * Uniform(0, 3); y = x", 1.0, step_size=0.5), 5000)
    assert np.median(values) == pytest.approx(0.5, abs=0.05)


def test_the_calibration_studies_take_the_moves_that_they_are_named_for():
    def runs(study):
        rng = np.random.default_rng(1)
        return [tuned(model_of(text, **columns)) for text, _, columns in (study(rng) for _ in range(4))]

    assert sum(bool(ensemble.posterior.effects) for ensemble in runs(calibration.crossed)) >= 3
    assert sum(ensemble.proposes_independently for ensemble in runs(calibration.tall)) >= 3
    assert sum(ensemble.get("peak_count")[0] == 2 for ensemble in runs(calibration.two_roots)) >= 2


@pytest.fixture(scope="module")
def tall():
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    return model_of("b ~ Flat(); y ~ Poisson(exp(b * x))", x=x, y=rng.poisson(np.exp(0.5 * x)))


def test_tall_data_are_sampled_from_a_normal_unless_nuts_is_asked_for(tall):
    b = np.linspace(0.4, 0.6, 201)
    weights = special.softmax(tall.log_density({"b": b}))
    run = finish(tall)
    assert (run.converged, "normal approximation" in run.method) == (True, True)
    assert_moments(run, "b", weights @ b, np.sqrt(np.cov(b, aweights=weights, ddof=0)))
    assert finish(tall, method="nuts", draws=50).method == "NUTS"


def test_halts_and_slices_do_not_change_the_draws_from_a_normal(tall, monkeypatch):
    undisturbed = finish(tall)
    monkeypatch.setattr(chains, "SLICE_SECONDS", 1e-4)
    assert np.array_equal(run_through(tall, undisturbed.settings).values, undisturbed.values)


def test_a_rare_label_keeps_its_long_tail_however_many_rows_there_are():
    rng = np.random.default_rng(0)
    rare, x = np.arange(4000) < 3, rng.normal(size=4000)
    y = np.where(rare, [1, 0, 0] + [0] * 3997, rng.poisson(np.exp(0.5 * x)))
    text = "b ~ Flat(); c ~ Flat(); y ~ Poisson(exp(b * x + c * rare))"
    run = finish(model_of(text, x=x * ~rare, rare=1 * rare, y=y))
    exact = stats.loggamma(1, -np.log(3))
    assert_moments(run, "c", exact.mean(), exact.std())
