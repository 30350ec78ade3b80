"""Every operator, function and constant means the same in a model, a payoff and a prior."""

import math
import statistics

import numpy as np
import pytest
from scipy import stats

from engine.decisions.payoffs import read_formula
from engine.errors import InputError
from engine.formulas.evaluator import Evaluator
from engine.formulas.functions import CONSTANTS, FUNCTIONS, OPERATORS, Aggregate, Function
from engine.formulas.parser import parse_expression
from engine.model.jumps import jumping_unknowns
from engine.model.priors import read_prior
from tests.engine.mcmc.harness import assert_moments, compiled, finish, model_of, slopes

A, B = 0.3, 1.7
MEANINGS = {
    "exp": ("exp({a})", math.exp(A)),
    "log": ("log({a})", math.log(A)),
    "log10": ("log10({a})", math.log10(A)),
    "sqrt": ("sqrt({a})", math.sqrt(A)),
    "abs": ("abs({a} - {b})", B - A),
    "sin": ("sin({a})", math.sin(A)),
    "cos": ("cos({a})", math.cos(A)),
    "logit": ("logit({a})", math.log(A / (1 - A))),
    "invlogit": ("invlogit({a})", 1 / (1 + math.exp(-A))),
    "log_gamma": ("log_gamma({a})", math.lgamma(A)),
    "normal_cdf": ("normal_cdf({a})", statistics.NormalDist().cdf(A)),
    "gamma_cdf": ("gamma_cdf({a}, {b})", stats.gamma(B).cdf(A)),
    "where": ("where({a} > 1, {a}, {b}) + 10 * where({a}, {a}, {b})", B + 10 * A),
    "mean": ("mean({a}, {b}, 4)", 2),
    "sd": ("sd({a}, {b}, 4)", statistics.stdev([A, B, 4])),
    "sum": ("sum({a}, {b}, 4)", 6),
    "min": ("min(0.5, {b}, {a}) + 10 * min({b}, 0.5)", A + 5),
    "max": ("max(0.5, {b}, {a}) + 10 * max({a}, 0.5)", B + 5),
    "pi": ("pi * {a}", math.pi * A),
    "+": ("{a} + {b}", 2),
    "-": ("-{a} - {b}", -2),
    "*": ("{a} * {b}", A * B),
    "/": ("{a} / {b}", A / B),
    "^": ("{a} ^ {b}", A**B),
}
for sign, truths in {"<": 100, "<=": 110, ">": 1, ">=": 11, "==": 10, "!=": 101}.items():
    MEANINGS[sign] = ("100 * ({a} ? {b}) + 10 * ({a} ? {a}) + ({b} ? {a})".replace("?", sign), truths)
COLUMN = [0.5, 1.5, -1.0, 2.0, 0.25]
OF_COLUMN = {"mean": statistics.mean, "sd": statistics.stdev, "sum": sum, "min": min, "max": max}


@pytest.mark.parametrize("entry", [*FUNCTIONS, *CONSTANTS, *OPERATORS])
def test_an_entry_means_the_same_everywhere(entry):
    template, expected = MEANINGS[entry]
    named = template.format(a="a", b="b")
    numbers = template.format(a=A, b=B)
    model = model_of(f"a ~ Normal(0, 1); b ~ Normal(0, 1); unknown = {named}; known = {numbers}")
    in_model = model.named(model.given({"a": A, "b": B}))
    in_payoff = read_formula("go", named, ["a", "b"]).at({"a": np.array([A]), "b": np.array([B])})
    in_prior = read_prior(f"Normal({numbers}, 1)", (-math.inf, math.inf)).mean
    assert [float(in_model["unknown"]), float(in_model["known"]), *in_payoff, in_prior] == pytest.approx([expected] * 4)


@pytest.mark.parametrize("name", [name for name, function in FUNCTIONS.items() if isinstance(function, Aggregate)])
@pytest.mark.parametrize("rows", [2, 3, 4, 5])
def test_a_column_alone_is_summarised_over_its_rows(name, rows):
    x = np.array(COLUMN[:rows])
    model = model_of(f"a ~ Normal(0, 1); x ~ Normal(a, 1); unknown = {name}(a * x); known = {name}(x)", x=x)
    found = model.named(model.given({"a": -2}))
    assert found["unknown"] == pytest.approx(OF_COLUMN[name](-2 * x))
    assert found["known"] == pytest.approx(OF_COLUMN[name](x))
    columns = Evaluator(lambda _: x, str, rows=True)
    assert columns.evaluate(parse_expression(f"{name}(x)")) == pytest.approx(OF_COLUMN[name](x))


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(
    ("formula", "centre"),
    [
        ("max(a, 0.5)", lambda a, b, x: max(a, 0.5)),
        ("min(a * x, b, 0.2)", lambda a, b, x: np.minimum(a * x, min(b, 0.2))),
        ("b * x + max(a * x)", lambda a, b, x: b * x + max(a * x)),
        ("min((x - a)^2) * b", lambda a, b, x: min((x - a) ** 2) * b),
        ("sd(a, b, x) + mean(a, x)", lambda a, b, x: np.array([statistics.stdev([a, b, v]) + (a + v) / 2 for v in x])),
    ],
)
def test_the_sampler_sees_the_density_and_its_gradient(formula, centre):
    rng = np.random.default_rng(4)
    x = rng.choice(rng.normal(size=9), 41)
    y = rng.choice([0.1, 0.7], 41)
    model = model_of(f"a ~ Flat(); b ~ Flat(); y ~ Normal({formula}, 1)", x=x, y=y)
    _, evaluate = compiled(model)

    def exact(point):
        return stats.norm.logpdf(y, centre(*point, x)).sum()

    points = rng.normal(size=(8, 2))
    densities, gradients = evaluate(points)
    assert densities == pytest.approx([exact(point) for point in points])
    assert gradients == pytest.approx(np.array([slopes(exact, point) for point in points]), abs=1e-5)
    assert not jumping_unknowns(model)


@pytest.mark.usefixtures("kernels")
def test_a_floor_under_an_sd_leaves_its_unknown_free_to_go_below():
    run = finish(model_of("a ~ Normal(0, 1); y ~ Normal(0, max(a, 0.5))", y=[0.4, -0.9]))
    grid = np.linspace(-8, 8, 4001)
    weights = stats.norm.pdf(grid) * stats.norm.pdf([[0.4], [-0.9]], 0, np.maximum(grid, 0.5)).prod(axis=0)
    mean = np.average(grid, weights=weights)
    assert_moments(run, "a", mean, np.average((grid - mean) ** 2, weights=weights) ** 0.5)


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize("name", ["min", "max"])
def test_an_undefined_cell_is_not_passed_over(name):
    with pytest.raises(InputError, match="Model line 2"):
        finish(model_of(f"a ~ Normal(0, 1); x ~ Normal({name}(a, log(x)), 1)", x=COLUMN))


def test_a_quantity_comes_before_a_constant_of_its_name():
    assert read_formula("go", "2 * pi", ["pi"]).at({"pi": np.array(4.0)}) == 8
    payoff = read_formula("go", "pi * rate", ["rate"])
    assert payoff.linear
    assert payoff.names == ("rate",)


@pytest.mark.parametrize("label", ["50% off", "O'Brien", "#1", "x=a b", "a`b"])
def test_a_payoff_takes_any_label_as_written(label):
    name = f"rate[{label}]"
    assert read_formula("go", f"2 * {name}  # twice", [name]).names == (name,)


def test_a_caller_supplies_its_own_names_and_functions():
    functions = {**FUNCTIONS, "missing": Function(np.isnan)}
    table = {"x": np.array([1, np.nan])}
    evaluator = Evaluator(lambda name: table.get(name.name), lambda name: f"No column {name.name}.", functions)
    assert evaluator.evaluate(parse_expression("where(missing(x), -missing(x), x)")).tolist() == [1, -1]
    with pytest.raises(InputError, match="No column y"):
        evaluator.evaluate(parse_expression("x + y"))
