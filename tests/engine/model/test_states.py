"""Summed-out states, against the model's plain density at every one of their values."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from engine.model.reduction import Reduction
from tests.engine.mcmc.harness import compiled, finish, model_of, slopes

TABLE = {"y": [0.1, 2.2, 1.7, -0.4, 1.1], "k": [0, 2, 0, 0, 1], "g": list("ABABB")}
CHAIN = "z[row] ~ Bernoulli(previous(where(z[row], 0.8, invlogit(m)), 0.3{}))"
MODELS = {
    "rows": "z[row] ~ Bernoulli(0.3); k ~ Binomial(3, z[row] * invlogit(m)); y ~ Normal(z[row], 1)",
    "labels": "z[g] ~ Categorical(1, 2, exp(m)); level[g] = m * z[g]; y ~ Normal(level[g], 1)",
    "pairs": "z[g] ~ Bernoulli(0.4); w[g] ~ Bernoulli(0.2 + 0.5 * z[g]); y ~ Normal(m * z[g] + w[g], 1)",
    "a chain": CHAIN.format("") + "; y ~ Normal(2 * z[row] + m, 1)",
    "chains": CHAIN.format(", by=g") + "; y ~ Normal(2 * z[row] + m, 1)",
    "a chain read late": CHAIN.format("") + "; y ~ Normal(z[row] + m * previous(z[row], 0), 1)",
    "a chain with empty rows": CHAIN.format("") + "; u ~ Normal(z[row] + m, 1)",
    "three states": "z[row] ~ Categorical(1, previous(z[row], 2), previous(z[row] > 1, 0)); y ~ Normal(m * z[row], 1)",
}


def model_named(name):
    return model_of(f"m ~ Normal(0, 1); {MODELS[name]}", **TABLE, u=[0.3, None, 1.9, 0.5, None])


def every_state(model, m):
    """The values of all the states, and of the empty cells at 0."""
    members = {name: u.node.range for u in model.latents if u.node.whole for name in u.members}
    table = np.array(list(product(*(np.arange(low, high + 1) for low, high in members.values()))))
    return (
        dict.fromkeys(model.quantities, np.zeros(len(table)))
        | dict(zip(members, table.T, strict=True))
        | {"m": np.full(len(table), m)}
    )


def log_weights(model, values):
    return model.log_density(values) - model.log_priors(values).get("u", 0)


@pytest.mark.parametrize("name", MODELS)
def test_the_chains_see_the_sum_over_all_the_states(name):
    model = model_named(name)
    posterior, evaluate = compiled(Reduction(model, all_if_possible=True).rest)
    assert posterior.layout.coordinates == 1
    density, gradient = evaluate(np.array([[0.7]]))

    def summed(at):
        return logsumexp(log_weights(model, every_state(model, at[0])))

    assert density[0] == pytest.approx(summed([0.7]))
    assert gradient[0] == pytest.approx(slopes(summed, np.array([0.7])), rel=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_states_are_drawn_jointly_with_their_chances(name):
    model = model_named(name)
    values = every_state(model, 0.7)
    chances = np.exp((logs := log_weights(model, values)) - logsumexp(logs))
    blank = dict.fromkeys(model.quantities, np.full(20_000, 0.7))
    drawn = Reduction(model, all_if_possible=True).complete(blank, np.random.default_rng(1))
    names = [member for unknown in model.latents if unknown.node.whole for member in unknown.members]
    exact, found = (
        np.array([np.ones_like(each[names[0]]), *(each[name] for name in names)]) for each in (values, drawn)
    )
    assert found @ found.T / 20_000 == pytest.approx(exact * chances @ exact.T, rel=0.02, abs=0.012)


@pytest.mark.parametrize("name", ["rows", "a chain", "chains", "a chain read late"])
def test_a_rows_likelihood_gives_its_chance_from_all_the_other_rows(name):
    model = model_named(name)
    values = every_state(model, 0.7)
    logs = log_weights(model, values)
    own = sum(model._in_rows(line.log_density, model.given(values), None) for line in model.observations)
    others = (
        sum(model.log_priors(values).values())[:, None]
        + np.array([np.delete(own, row, 1).sum(1) for row in range(5)]).T
    )
    [(_, rows)] = model.row_log_likelihoods(values)
    possible = logs > -np.inf
    left_out = logsumexp(logs) - logsumexp(logs[possible, None] - rows[possible], axis=0)
    assert left_out == pytest.approx(logsumexp(logs) - logsumexp(others, axis=0))


def test_a_chain_is_drawn_from_its_prior():
    draws = model_of("m = 0; " + MODELS["a chain"], **TABLE).prior_draws(20_000, np.random.default_rng(1))
    assert [draws["z[1]"].mean(), draws["z[2]"].mean()] == pytest.approx([0.3, 0.3 * 0.8 + 0.7 * 0.5], abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "z[row] ~ Bernoulli(0.3); y ~ Normal(m * sum(z[row]), 1)",
        "z[row] ~ Poisson(2); y ~ Normal(m * z[row], 1)",
        "z[g] ~ Bernoulli(0.3); a[g] ~ Normal(z[g], 1); y ~ Normal(a[g] + m, 1)",
        "z[row] ~ Bernoulli((1 + previous(z[row], 0) + previous(z[row], 0, back=2)) / 4); y ~ Normal(m * z[row], 1)",
    ],
)
def test_what_cannot_be_summed_is_left_to_steps(text):
    assert "step for z" in finish(model_of(f"m ~ Normal(0, 1); {text}", **TABLE), draws=50).method


def test_a_model_of_states_alone_needs_no_chains():
    run = finish(model_of("z[row] ~ Bernoulli(0.5); k ~ Binomial(2, 0.2 + 0.3 * z[row])", **TABLE))
    assert run.converged
    assert run.draws("z[1]").mean() == pytest.approx(0.25 / (0.25 + 0.64), abs=0.03)
