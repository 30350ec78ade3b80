import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from engine.analyses.custom.faults import checked_model
from engine.analyses.custom.foreign.recognition import ForeignModelError
from engine.errors import InputError
from engine.tables.table import Table

X, Y, K = np.array([1.0, 2, 4, 5]), np.array([1.5, 2.5, 3, 6]), np.array([0, 1, 1, 0])
N, B, RATING = np.array([3, 4, 5, 6]), np.array([0, 0, 1, 1]), np.array([1, 3, 2, 3])
TABLE = Table.from_columns(
    {"x": X, "y": Y, "k": K, "shop": ["a", "a", "b", "b"], "n": N, "Leaf.Size": X + Y, "rating": RATING}
)
normal = stats.norm.logpdf


def refusal(text):
    with pytest.raises(InputError) as caught:
        checked_model(text, TABLE)
    return caught.value


def rewritten(text):
    return checked_model(refusal(text).rewritten, TABLE)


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


SAME_DENSITY = {
    "a prior named like a column": (
        'x = pm.Normal("x", 0, 3)\npm.Normal("obs", x * df.x, 1, observed=df["y"])',
        {"x_": 0.4},
        normal(0.4, 0, 3) + normal(Y, 0.4 * X).sum(),
    ),
    "a notebook that simulates its data": (
        """%matplotlib inline
import pymc as pm
rng = np.random.default_rng(1)
alpha, sigma = 1, 1
x = rng.normal(size=4)
y = alpha + x + rng.normal(size=4)
model = pm.Model()
with model:
    beta = pm.Normal("beta", mu=0, tau=0.25, shape=2)
    sigma = pm.HalfNormal("sigma")
    seen = pm.Normal("seen", mu=beta[0] + beta[1] * x, sigma=sigma, observed=y)
    idata = pm.sample()
az.summary(idata)""",
        {"beta_0": 1, "beta_1": 0.4, "sigma": 2},
        normal([1, 0.4], 0, 2).sum() + stats.halfnorm.logpdf(2) + normal(Y, 1 + 0.4 * X, 2).sum(),
    ),
    "containers, codes and a scaled vector": (
        """sample = pd.read_csv("shops.csv")
codes, shops = sample.shop.factorize()
with pm.Model(coords={"shop": shops}):
    at = pm.Data("at", codes, dims="obs")
    z = pm.Normal("z", dims="shop")
    a = 1 + 2 * z
    pm.Normal("logged", a[at], 1, observed=np.log(sample.y), dims="obs")""",
        {"z[a]": 0.1, "z[b]": -0.3},
        normal([0.1, -0.3]).sum() + normal(np.log(Y), 1 + 2 * np.array([0.1, 0.1, -0.3, -0.3])).sum(),
    ),
    "an unknown for each row in PyMC": (
        'eta = pm.Normal("eta", shape=J)\ntheta = 2 * eta\npm.Normal("obs", theta, x, observed=y)',
        {f"eta[{row}]": row / 4 for row in (1, 2, 3, 4)},
        normal(np.arange(1, 5) / 4).sum() + normal(Y, np.arange(1, 5) / 2, X).sum(),
    ),
    "an unknown for each row in Stan": (
        """data { int J; array[J] real y; vector<lower=0>[J] x; }
parameters { vector[J] eta; }
transformed parameters { vector[J] theta = 2 * eta; }
model { target += normal_lpdf(eta | 0, 1); target += normal_lpdf(y | theta, x); }
generated quantities { array[J] real again = normal_rng(theta, x); }""",
        {f"eta[{row}]": row / 4 for row in (1, 2, 3, 4)},
        normal(np.arange(1, 5) / 4).sum() + normal(Y, np.arange(1, 5) / 2, X).sum(),
    ),
    "a lag and a counter": (
        """data { int N; vector[N] y; }
parameters { real lambda; real<lower=0> k; }
model { k ~ exponential(1); for (t in 2:N) y[t] ~ normal(lambda * y[t - 1] + square(t), k); }""",
        {"lambda": 0.5, "k_": 2},
        -2 + normal(Y[1:], 0.5 * Y[:-1] + np.array([4, 9, 16]), 2).sum(),
    ),
    "stated priors, trials and a link": (
        """fit <- brm(k | trials(n) ~ x, data = d, family = binomial("probit"),  # a comment
  prior = c(prior(normal(0, 2), class = b), set_prior("normal(1, 3)", class = "Intercept")), chains = 2)
summary(fit)""",
        {"Intercept": -1, "b_x": 0.2},
        normal(-1, 1, 3) + normal(0.2, 0, 2) + stats.binom.logpmf(K, N, special.ndtr(-1 + 0.2 * (X - 3))).sum(),
    ),
}


@pytest.mark.parametrize("case", SAME_DENSITY)
def test_a_rewritten_model_has_the_density_of_the_original(case):
    text, values, expected = SAME_DENSITY[case]
    assert_allclose(rewritten(text).log_density(values), expected)


@pytest.mark.parametrize(
    ("text", "distribution", "unknowns"),
    [
        ("y ~ x + (1|shop)", "Normal", "Intercept b_x sd_Intercept_by_shop Intercept_by_shop sigma"),
        ("brm(k ~ 1, d, bernoulli())", "Bernoulli", "Intercept"),
        ("glm(k ~ x + offset(log(n)), poisson, d)", "Poisson", "Intercept b_x"),
        ("glm(cbind(k, n - k) ~ factor(rating), binomial)", "Binomial", "Intercept b_rating_2 b_rating_3"),
        ("lm(log(y) ~ x * shop)", "Normal", "Intercept b_x b_shop_b b_x_shop_b sigma"),
        ("lm(Leaf.Size ~ shop + I(x^2) - 1)", "Normal", "b_shop_a b_shop_b b_I_x_2 sigma"),
        ("lm(y ~ scale(x):shop)", "Normal", "Intercept b_scale_x_shop_a b_scale_x_shop_b sigma"),
        ("brm(rating ~ x, family = cumulative)", "Ordinal", "cut1 cut2 b_x"),
        ("brm(y | cens(k) ~ 1, family = lognormal())", "LogNormal", "Intercept sigma"),
    ],
)
def test_a_formula_has_the_terms_that_r_would_give_it(text, distribution, unknowns):
    model = rewritten(text)
    assert model.observations[0].distribution.name == distribution
    assert {each.name for each in model.latents} == set(unknowns.split())


def test_varying_slopes_are_correlated_unless_two_bars_say_not():
    assert "cor_shop" in rewritten("lmer(y ~ x + (x | shop))").quantities
    assert "cor_shop" not in rewritten("lmer(y ~ x + (x || shop))").quantities


STAN_HEAD = "data { int N; int K; vector[N] y; matrix[N, K] x; }\n"


@pytest.mark.parametrize(
    "text",
    [
        'm = pm.Normal("m", 0, 1)\npm.Potential("p", -m)\npm.Normal("y", m, 1, observed=y)',
        'm = pm.Normal("m")\npm.Normal("a", m, 1, observed=y)\npm.Normal("b", m, 1, observed=other)',
        'm = pm.Normal("m")\npm.Normal("y", m * (x - x.mean(0)), 1, observed=y)',
        'a = pm.Normal("a", dims="shop")\npm.Normal("y", a[shop] - a.mean(), 1, observed=y)',
        'a = pm.Normal("a", shape=3)\npm.Normal("y", a.sum(), 1, observed=y)',
        "parameters { real m; }\nmodel {\n m ~ normal(0, 1);\n target += -m;\n y ~ normal(m, 1); }",
        STAN_HEAD + "parameters { vector[K] b; } model { b ~ normal(0, 1); y ~ normal(x * b, 1); }",
        STAN_HEAD + "parameters { real m; real<lower=0> a; } model { a ~ normal(m, 1); y ~ normal(a, 1); }",
        STAN_HEAD + "parameters { real m; } model { for (n in 1:2) y[n] ~ normal(m, 1); }",
        STAN_HEAD + "parameters { real m; } model { for (n in 1:N) { m ~ normal(0, 1); y[n] ~ normal(m, 1); } }",
        STAN_HEAD + "parameters { real m; } model { for (n in 1:N) if (y[n] > 2) y[n] ~ normal(m, 1); }",
        STAN_HEAD + "parameters { real m; } model { y ~ normal(m, 3 / 2); }",
        STAN_HEAD + "parameters { vector[N] u; } model { for (t in 2:N) u[t] ~ normal(u[t-1], 1); y ~ normal(u, 1); }",
        "brm(y ~ s(x) + (1 | shop))",
        "brm(bf(y ~ x, sigma ~ x))",
        "brm(y | weights(n) ~ x)",
        "brm(y ~ x + ar(p = 1))",
        "brm(y ~ (1 | shop/k))",
        "brm(y ~ x, prior = prior(horseshoe(1)))",
        "brm(y ~ x, prior = prior(normal(0, 1), coef = z))",
        'glm(k ~ x, family = binomial(link = "cloglog"))',
        "glm(y ~ x, family = Gamma)",
        "lm(y ~ x, subset = x > 1)",
        "lm(y ~ (x + n)^2)",
        "lm(y ~ .)",
        "d$n <- factor(d$n)\nlm(y ~ n, d)",
    ],
)
def test_what_would_mean_something_else_is_marked_and_refused(text):
    error = refusal(refusal(text).rewritten)
    assert "This needs your eye" in error.message and not isinstance(error, ForeignModelError)


def test_a_line_in_doubt_puts_no_blame_on_a_sound_one():
    assert len(refusal(refusal("brm(bf(y ~ x, sigma ~ x))").rewritten).parts) == 1


@pytest.mark.parametrize("text", ['m = pm.Normal("m", 0,', "fit <- brm(formula, data = d)"])
def test_no_model_is_made_up_for_a_fragment(text):
    assert refusal(text).rewritten == ""


def test_a_fault_in_our_own_notation_is_not_taken_for_another_language():
    assert not isinstance(refusal("m ~ normal(0, 1)  # as in pm.Normal\ny ~ Normal(m, 1)"), ForeignModelError)
