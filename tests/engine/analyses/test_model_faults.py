import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from engine.analyses.custom.faults import checked_model
from engine.analyses.custom.foreign.recognition import ForeignModelError
from engine.errors import InputError
from engine.tables.table import Table

X, Y, K = np.array([1.0, 2, 4, 5]), np.array([1.5, 2.5, 3, 6]), np.array([0, 1, 1, 0])
TABLE = Table.from_columns({"x": X, "y": Y, "k": K, "shop": ["a", "a", "b", "b"]})


def refusal(text):
    with pytest.raises(InputError) as caught:
        checked_model(text, TABLE)
    return caught.value


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a ~ Normal(0, -1)\nb ~ Norml(0, 1)\ns ~ HalfNormal(1\ny ~ Normal(a + b * z, s)", [1, 2, 3, 4]),
        ("mu = Normal(0, 10)\ny ~ Normal(mu, 1)", [1]),
        ("mu = normal(0, 10)\ny ~ Normal(mu, 1)", [1]),
        ("a[shop] ~ Normal(0)\nmu = a[shop] + oops\nall = sum(mu)\ny ~ Normal(mu, 1)", [1, 2]),
        ("z = log(oops)\nm ~ Normal(0, 1)\nz ~ Normal(m, 1)", [1]),
        ("s = 1 / oops\na[shop] ~ Normal(0, s)\ny ~ Normal(a[shop], 1)", [1]),
        ("a ~ Normal(0, 1)\na ~ Normal(0, 2)\ny ~ Poisson(exp(a))", [2, 3]),
        ("a ~ Normal(0, -1)\nyy ~ Normal(a, 1)", [1, 2]),
        ("a ~ Normal(0, 1)\n%\n1 ~ 2\ny ~ Normal(a, 1)", [2, 3]),
        ("y ~ Normal(0, 1)", [1]),
    ],
)
def test_each_faulty_line_is_named_and_no_sound_one(text, lines):
    error = refusal(text)
    assert [part.line for part in error.parts] == lines
    assert error.line == lines[0] and error.message.count("Model line") == len(lines)


def test_a_distribution_after_an_equals_sign_is_told_how_to_be_written():
    assert "Write mu ~ Normal(…)" in refusal("mu = Normal(0, 10)\ny ~ Normal(mu, 1)").message


def test_a_text_of_nothing_but_faults_names_the_first_few():
    assert len(refusal("\n".join(f"a{at} ~ Oops(1)" for at in range(300))).parts) == 10


PYMC = """
import pymc as pm
with pm.Model() as model:
    spread = pm.HalfNormal("spread", sigma=2)
    a = pm.Normal("a", 1, sigma=spread, dims="shops")
    b = pm.Normal("b", sigma=3)
    mu = a[shop] + b * df["x"].values ** 2
    pm.Normal("obs", mu=mu, sigma=1.5, observed=df.y)
    pm.Bernoulli("yes", logit_p=pm.math.exp(b) - x.mean(), observed=k)
    trace = pm.sample(1000)
"""
STAN = """
data { int<lower=0> N; int J; vector[N] x; vector[N] y; array[N] int shop; array[N] int k; }
parameters {
  real<lower=0> spread;  // between shops
  vector[J] a;
  real b;
}
model {
  spread ~ normal(0, 2);
  a ~ normal(1, spread);
  b ~ normal(0, 3);
  for (n in 1:N) {
    y[n] ~ normal(a[shop[n]] + b * x[n]^2, 1.5);
  }
  k ~ bernoulli_logit(exp(b) - mean(x));
}
"""


@pytest.mark.parametrize(("text", "language"), [(PYMC, "PyMC"), (STAN, "Stan")])
def test_pasted_text_is_recognised_and_rewritten_with_the_same_density(text, language):
    error = refusal(text)
    assert isinstance(error, ForeignModelError) and f"looks like {language}" in error.message
    model = checked_model(error.rewritten, TABLE)
    a = np.array([0.5, 0.5, 2, 2])
    expected = (
        stats.halfnorm.logpdf(0.7, 0, 2)
        + stats.norm.logpdf([0.5, 2], 1, 0.7).sum()
        + stats.norm.logpdf(0.2, 0, 3)
        + stats.norm.logpdf(Y, a + 0.2 * X**2, 1.5).sum()
        + stats.bernoulli.logpmf(K, special.expit(np.exp(0.2) - X.mean())).sum()
    )
    assert_allclose(model.log_density({"spread": 0.7, "a[a]": 0.5, "a[b]": 2, "b": 0.2}), expected)


@pytest.mark.parametrize("text", ["fit <- brm(k ~ x + (1 | shop), data = d, family = bernoulli())", "y ~ x + (1|shop)"])
def test_a_formula_from_r_becomes_a_model_with_a_level_for_each_group(text):
    error = refusal(text)
    model = checked_model(error.rewritten, TABLE)
    assert "Regression" in error.message and {"slope_x", "level_by_shop[b]"} <= set(model.quantities)
    assert model.observations[0].distribution.name == ("Bernoulli" if "brm" in text else "Normal")


@pytest.mark.parametrize(
    "text",
    [
        'm = pm.Normal("m", 0, tau=4)\npm.Normal("y", m, 1, observed=y)',
        'm = pm.Normal("m", 0, 1)\npm.Potential("p", -m)\npm.Normal("y", m, 1, observed=y)',
        "parameters { real m; }\nmodel {\n m ~ normal(0, 1);\n target += -m;\n y ~ normal(m, 1); }",
        "brm(y ~ s(x) + (1 | shop))",
    ],
)
def test_what_cannot_be_rewritten_stays_to_be_refused_rather_than_being_dropped(text):
    assert refusal(refusal(text).rewritten).line


def test_a_fault_in_our_own_notation_is_not_taken_for_another_language():
    assert not isinstance(refusal("m ~ normal(0, 1)  # as in pm.Normal\ny ~ Normal(m, 1)"), ForeignModelError)
