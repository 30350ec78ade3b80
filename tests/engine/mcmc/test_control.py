"""Pause, stop, extend and cancel, and that none of them changes a draw."""

import threading

import numpy as np
import pytest

from engine.errors import InputError
from engine.mcmc import chain
from engine.mcmc.sampler import Sampler, Settings
from engine.mcmc.snapshot import Snapshot
from tests.engine.mcmc.harness import finish, model_of, run_through


@pytest.fixture(scope="module")
def model():
    """With a hierarchy, a whole number and a forecast, so that every kind of step is taken."""
    rng = np.random.default_rng(0)
    day = np.arange(60)
    text = (
        "jump ~ Normal(0, 1); s ~ HalfNormal(1); u[shop] ~ Normal(2, s); switch ~ DiscreteUniform(0, 59); "
        "y ~ Poisson(exp(u[shop] + jump * (day >= switch))); later ~ BetaBinomial(9, s, 1)"
    )
    return model_of(text, day=day, shop=day % 5, y=rng.poisson(np.where(day < 25, 7, 20)))


@pytest.fixture(scope="module")
def undisturbed(model):
    return finish(model, draws=3000)


@pytest.mark.parametrize("threads", [2, 3])
def test_threads_do_not_change_the_draws(model, undisturbed, threads):
    assert np.array_equal(finish(model, threads, draws=3000).values, undisturbed.values)


def test_the_length_of_slices_does_not_change_the_draws(model, undisturbed, monkeypatch):
    monkeypatch.setattr(chain, "SLICE_SECONDS", 1e-4)
    assert np.array_equal(finish(model, draws=3000).values, undisturbed.values)


def test_halts_in_mid_transition_do_not_change_the_draws(model, undisturbed):
    assert np.array_equal(run_through(model, Settings(draws=3000)).values, undisturbed.values)


def test_another_seed_gives_other_draws(model, undisturbed):
    assert not np.array_equal(finish(model, seed=2).draws("s")[:, :10], undisturbed.draws("s")[:, :10])


def test_extending_continues_the_same_chains(model, undisturbed):
    sampler = Sampler(Settings(draws=1234))
    *_, first = sampler.sample(model)
    sampler.extend(1500)
    assert list(sampler.sample(model))[-1].count == 1500
    sampler.extend(3000)
    *_, second = sampler.sample(model)
    assert (first.count, second.state) == (1234, "done")
    assert np.array_equal(second.values, undisturbed.values)
    assert np.array_equal(first.values, undisturbed.values[..., :1234])


def test_a_paused_run_stands_still_then_goes_on_and_can_be_stopped(model, monkeypatch):
    monkeypatch.setattr("engine.mcmc.run.ACCEPTANCES", (0.8,))  # however far it gets, it must not start again
    undisturbed = finish(model, draws=3000)
    sampler = Sampler(Settings(draws=2_000_000))
    stream = sampler.sample(model)
    next(run for run in stream if run.count)
    sampler.pause()
    counts = []
    while len(counts) < 4 or len(set(counts[-4:])) > 1:
        counts.append((run := next(stream)).count)
        assert run.state == "paused"
    sampler.resume()
    next(run for run in stream if run.count > max(counts[-1], 3000))
    sampler.stop()
    *_, last = stream
    assert (last.state, last.converged) == ("stopped", not last.divergences)
    assert last.worst.ess_bulk > 1000
    assert np.array_equal(last.values[..., :3000], undisturbed.values)


def test_a_run_stopped_at_once_is_unreliable_and_can_be_taken_up_again(model, undisturbed):
    sampler = Sampler(Settings(draws=3000))
    sampler.stop()
    *_, stopped = sampler.sample(model)
    assert (stopped.state, stopped.count, stopped.converged) == ("stopped", 0, False)
    *_, last = sampler.sample(model)
    assert np.array_equal(last.values, undisturbed.values)


def test_cancelling_ends_the_stream_and_its_thread_with_no_result(model):
    sampler, before = Sampler(Settings(draws=2_000_000)), set(threading.enumerate())
    stream = sampler.sample(model)
    next(run for run in stream if run.count)
    sampler.cancel()
    assert not any(run.final for run in stream)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_half_a_million_draws_a_chain():
    run = finish(model_of("x ~ Normal(3, 2)"), threads=2, draws=500_000, method="nuts")
    assert (run.count, run.converged) == (500_000, True)
    assert (run.values.mean(), run.values.std()) == pytest.approx((3, 2), abs=0.01)


@pytest.mark.parametrize("settings", [{"draws": 10**12}, {"draws": 0}, {"chains": 1000}, {"seed": -1}, {"draws": 1.5}])
def test_absurd_settings_are_refused_with_the_limit(settings):
    with pytest.raises(InputError, match="must be a whole number from"):
        Settings(**settings)


def test_draws_beyond_the_memory_budget_are_refused_before_any_work():
    wide = model_of("u[row] ~ Normal(0, 1); y ~ Normal(u[row], 1)", y=np.zeros(1000))
    with pytest.raises(InputError, match=r"1 GB.*at most 31,250 draws"):
        finish(wide, draws=40_000)


def test_a_run_survives_being_stored(undisturbed):
    facts, arrays = undisturbed.to_arrays()
    restored = Snapshot.from_arrays(facts, arrays)
    assert (restored.converged, restored.worst, restored.names) == (True, undisturbed.worst, undisturbed.names)
    with pytest.raises(ValueError, match="do not match"):
        Snapshot.from_arrays(facts, arrays | {"values": arrays["values"][1:]})
