"""Random models with lags, circles, states and curves: each is refused on a line, or works in every way."""

import random

import numpy as np
import pytest

from engine.errors import InputError
from engine.model.posterior import TargetDensity
from engine.model.reduction import Reduction
from tests.engine.mcmc.harness import model_of

TABLES = [
    {"y": [3, 1, 2, 2, 1], "x": [0.5, 1.5, -1.0, 2.0, 1.5], "g": list("ABABB")},
    {"y": [None, 1, 2, None, 1, None, None], "x": [1, 2, 3, 4, None, 6, 7], "g": list("AABBABA")},
    {"y": [2, None], "x": [1, 2], "g": list("AB")},
    {"y": [1], "x": [1], "g": ["A"]},
]
PRIORS = [
    "Normal({}, 1)",
    "StudentT(4, {}, s)",
    "LogNormal({}, 1)",
    "Bernoulli(invlogit({}))",
    "Poisson(exp({}))",
    "Ordinal({}, 0, s)",
    "Uniform({} - 3, 9)",
]


def formula(rng, names, depth):
    kind = rng.random() if depth else 0
    if kind < 0.3:
        return rng.choice([*names, *names, "x", "s", "0.5"])
    a, b = (formula(rng, names, depth - 1) for _ in range(2))
    if kind < 0.6:
        return f"({a} {rng.choice('++-*')} {b})"
    if kind < 0.7:
        return f"{rng.choice(['sin', 'mean', 'abs'])}({a})"
    return lag(rng, a)


def lag(rng, value):
    return (
        f"previous({value}{rng.choice([', 0', ', 1', ', s', ', 0', ''])}{rng.choice(['', '', ', back=2', ', by=g'])})"
    )


def random_model(rng):
    targets = rng.sample(["a[row]", "b[row]", "c", "d[row]", "e[g]", "f[x]"], rng.randint(1, 3))
    lines = ["s ~ HalfNormal(1)"]
    for place, target in enumerate(targets):
        value = f"{formula(rng, targets[:place], 1)} + {lag(rng, formula(rng, [*targets, 'y'], 1))}"
        right = (
            f"= {value}" if target[0] in "cd" else "~ " + rng.choice(PRIORS).format("s" if target == "e[g]" else value)
        )
        lines.append(f"{target} {'~ GaussianProcess(0, s, 2)' if target == 'f[x]' else right}")
    return "\n".join([*lines, "y ~ " + rng.choice(PRIORS).format(f"{targets[-1]} + {formula(rng, targets, 2)}")])


def use(model):
    generator = np.random.default_rng(0)
    draws = model.prior_draws(3, generator)
    reduction = Reduction(model, all_if_possible=True)
    TargetDensity(reduction.rest)
    assert all(values.shape == (3,) for values in reduction.complete(draws, generator).values())
    assert model.log_density(draws).shape == (3,)
    assert model.simulate("y", draws, generator).shape == (3, model.observations[0].rows)
    assert sum(values.size for _, values in model.row_log_likelihoods(draws)) == 3 * len(model.scored_rows)


@pytest.mark.parametrize("seed", range(2))
def test_any_model_of_sequences_works_or_is_refused_on_a_line(seed):
    rng, built = random.Random(seed), 0
    for _ in range(100):
        text, table = random_model(rng), rng.choice([*TABLES, *TABLES[:2]])
        try:
            use(model_of(text, **table))
            built += 1
        except InputError as error:
            assert error.message.startswith(f"Model line {error.line}: "), text
    assert built > 30
