import numpy as np
import pytest
from scipy import signal

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table

pytestmark = pytest.mark.usefixtures("kernels")
RANDOM = np.random.default_rng(5)
X = RANDOM.uniform(0, 10, 240)
NOISE = RANDOM.normal(size=240)
SHOP = np.arange(240) % 12
LINE = "a ~ Normal(0, 100)\nb ~ Normal(0, 20)\ns ~ HalfNormal(50)\ny ~ Normal(a + b * x, s)"
COUNTS = "m ~ Exponential(0.1)\ny ~ Poisson(m)"
LAG = "p ~ Uniform(-1, 1)\ns ~ HalfNormal(5)\ny ~ Normal(p * previous(y), s)"
AVERAGE = "m ~ Normal(0, 10)\ns ~ HalfNormal(10)\ny ~ Normal(m, s)"
OWN_RATES = "t ~ HalfNormal(1)\nu[row] ~ Normal(0, t)\ny ~ Poisson(size * exp(u[row]))"
SIZE = np.where(X < 2.2, 400, 0.7) * (1 + NOISE**2 / 20)
DAYS = np.datetime64("2026-01-01") + np.arange(240)


def found(model, **columns):
    return compute(Recipe("custom", data=Table.from_columns(columns), options={"model": model}))


@pytest.mark.parametrize(
    ("departure", "model", "columns"),
    [
        ("curve", LINE, {"x": X, "y": (X - 5) ** 2 + NOISE - 30}),
        ("curve", LINE.replace("Normal(0, 20)", "Normal(0, 0.001)"), {"x": X, "y": X + NOISE}),
        ("autocorrelation", LAG, {"y": signal.lfilter([1], [1, -0.2, -0.7], NOISE)}),
        ("spread", LINE, {"x": X, "y": X + NOISE * (0.1 + X)}),
        ("clusters", LINE, {"x": X, "y": X + NOISE + 2 * NOISE[SHOP], "shop": [f"s{at}" for at in SHOP]}),
        ("autocorrelation", LINE, {"x": X, "y": X + NOISE.cumsum(), "date": DAYS}),
        ("overdispersion", COUNTS, {"y": RANDOM.negative_binomial(3, 0.2, 240)}),
        ("zeros", COUNTS, {"y": RANDOM.poisson(3, 240) * (NOISE > -0.3)}),
        ("impossible", LINE, {"x": X, "y": np.exp(1.2 * NOISE)}),
    ],
)
def test_a_model_that_misses_its_data_says_so_in_place_of_a_number(departure, model, columns):
    finding = found(model, **columns)
    (check,) = (each for each in finding.checks if each.departure.key == departure)
    assert check.misfit and check.picture().panels and check.says in finding.detail
    assert list(map(str, finding.claims)) == ["misfit"] and "about" not in finding.headline


@pytest.mark.parametrize(
    ("model", "columns"),
    [
        (LINE, {"x": X, "y": 3 * X + NOISE, "shop": [f"s{at}" for at in SHOP], "date": DAYS}),
        (COUNTS, {"y": RANDOM.poisson(0.7, 240)}),
        ("b ~ Normal(0, 3)\ny ~ Bernoulli(invlogit(b * (x - 5)))", {"x": X, "y": RANDOM.logistic(size=240) < X - 5}),
        ("m ~ Normal(0, 5)\nlogged = log(y)\nlogged ~ Normal(m, 1)", {"y": np.exp(NOISE)}),
        (LAG, {"y": signal.lfilter([1], [1, -0.7], NOISE)}),
        (OWN_RATES, {"size": SIZE, "y": RANDOM.poisson(SIZE * RANDOM.lognormal(0, 0.3, 240))}),
        (AVERAGE, {"y": NOISE, "grade": [f"grade {value // 0.4}" for value in NOISE]}),
        (AVERAGE + "\nk ~ Poisson(abs(x))", {"x": 2 * NOISE, "y": NOISE, "k": RANDOM.poisson(2 * abs(NOISE))}),
    ],
)
def test_a_right_model_passes(model, columns):
    finding = found(model, **columns)
    assert finding.checks and not finding.claims
