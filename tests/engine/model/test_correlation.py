import numpy as np
import pytest
from scipy import stats

from engine.errors import InputError
from tests.engine.mcmc.harness import model_of, slopes

GROUPS = {"g": ["A", "B"], "h": ["C", "C"], "y": [0.0, 1.0]}
FAMILIES = (
    "a[g] ~ Normal(1, 2); b[g] ~ Normal(-1, 0.5); c[g] ~ Normal(0, 3); d[g] ~ Normal(0, 1); y ~ Normal(a[g], 1); "
)
PAIRS = ["a,b", "a,c", "a,d", "b,c", "b,d", "c,d"]


def correlations(model, partials):
    values = dict.fromkeys(model.quantities, 0.0) | {f"r partial[{p}]": x for p, x in zip(PAIRS, partials, strict=True)}
    named = model.named(model.given(values))
    return values, np.array([named[f"r[{pair}]"] for pair in PAIRS])


def matrix(entries):
    upper = np.zeros((4, 4))
    upper[np.triu_indices(4, 1)] = entries
    return upper + upper.T + np.eye(4)


def test_the_families_are_jointly_normal():
    model, rng = model_of(FAMILIES + "r ~ Correlated(a, b, c, d)", **GROUPS), np.random.default_rng(1)
    values, r = correlations(model, rng.uniform(-0.8, 0.8, 6))
    members = rng.normal(size=(2, 4))
    values |= {f"{name}[{g}]": members[i, j] for i, g in enumerate("AB") for j, name in enumerate("abcd")}
    sds = np.array([2, 0.5, 3, 1])
    expected = stats.multivariate_normal([1, -1, 0, 0], matrix(r) * np.outer(sds, sds)).logpdf(members).sum()
    assert sum(model.log_priors(values)[name] for name in "abcd") == pytest.approx(expected)


def test_the_prior_of_the_correlations_is_a_power_of_their_determinant():
    model, rng = model_of(FAMILIES + "r ~ Correlated(a, b, c, d, shape=3)", **GROUPS), np.random.default_rng(2)
    excesses = []
    for partials in rng.uniform(-0.8, 0.8, (3, 6)):
        values, r = correlations(model, partials)
        stretch = np.linalg.slogdet(slopes(lambda at: correlations(model, at)[1], partials))[1]
        excesses.append(model.log_priors(values)["r partial"] - stretch - 2 * np.linalg.slogdet(matrix(r))[1])
    assert np.ptp(excesses) < 1e-6


def test_two_families_have_one_correlation_and_are_drawn_with_it():
    draws = model_of(FAMILIES + "r ~ Correlated(a[g], b[g])", **GROUPS).prior_draws(20_000, np.random.default_rng(3))
    assert stats.kstest(draws["r"], stats.beta(2, 2, -1, 2).cdf).pvalue > 0.001
    products = (draws["a[A]"] - 1) / 2 * (draws["b[A]"] + 1) / 0.5
    assert np.polyfit(draws["r"], products, 1) == pytest.approx([1, 0], abs=0.05)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("r ~ Correlated(a)", "two or more"),
        ("r ~ Correlated(a, 2 * b)", "names of two"),
        ("r ~ Correlated(a, bb)", 'No line says what "bb" is'),
        ("r ~ Correlated(a, a)", "named twice"),
        ("r[g] ~ Correlated(a, b)", r"no \[ \]"),
        ("r ~ Correlated(a, b, shape=0)", "shape of Correlated is 0"),
        ("r ~ Correlated(a, e); e[g] ~ Normal(0, 1, lower=0)", '"e" must be Normal'),
        ("r ~ Correlated(a, e); e[h] ~ Normal(0, 1)", "same column"),
        ("r ~ 0.5 * Correlated(a, b) + 0.5 * Normal(0, 1)", "line of its own"),
    ],
)
def test_misuse_is_refused_on_its_line(line, message):
    with pytest.raises(InputError, match=f"line 6: .*{message}"):
        model_of(FAMILIES + line, **GROUPS)
