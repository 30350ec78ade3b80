import random
import re

import numpy as np
import pytest

from engine.beliefs.signatures import SIGNATURES
from engine.errors import InputError
from engine.formulas.functions import FUNCTIONS
from engine.model.parser import quote_name, quote_text
from engine.model.posterior import TargetDensity
from tests.engine.mcmc.harness import finish, model_of

TABLE = {"y": [3, 0, 5, 2], "x": [0.5, 1.5, -1.0, 2.0], "g": ["A", "B", "A", "C"], "h": ["B", "A", "C", "A"]}
X = np.array(TABLE["x"])
START = "m ~ Normal(0, 1); y ~ Normal(m, 1); "


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("-2^2 + 2^3^2 + 2^-1", 508.5),
        ("10 - 3 - 2 + 12 / 3 / 2", 7),
        ("(m < 3) + (m <= 2) + (m > 2) + (m >= 2) + (m == 2) + (m != 2)", 4),
        ("log10(1e3) + sqrt(16) + abs(-m) + log(exp(m)) + invlogit(logit(.25))", 11.25),
        ("mean(x) + sd(x) + sum(x) + min(x) + max(x)", X.mean() + X.std(ddof=1) + 3 - 1 + 2),
        ("sd(m * x) + mean(m + 0 * x)", 2 * X.std(ddof=1) + 2),
        ("rows + pi + sum(row)", 14 + np.pi),
        ("sum(where(x > 1, m, x))", 3.5),
        ('sum(g == "A") + 10 * sum(g != "B") + 100 * sum(g == h)', 32),
        ("sum(x^m) + m^m", (X**2).sum() + 4),
        ("3 − 1 × m  # as pasted from a document", 1),
    ],
)
def test_formulas_mean_what_they_do_in_arithmetic(formula, expected):
    model = model_of(f"{START}value = {formula}", **TABLE)
    assert model.named(model.given({"m": 2}))["value"] == pytest.approx(expected)


def test_lines_may_come_in_any_order_and_are_reported_in_the_order_written():
    model = model_of("y ~ Normal(a[g], s); twice = 2 * s; a[g] ~ Normal(0, s); s ~ HalfNormal(1)", **TABLE)
    assert model.quantities == ("twice", "a[A]", "a[B]", "a[C]", "s")


def test_columns_that_share_labels_share_unknowns():
    model = model_of('s[g] ~ Normal(0, 1); gap = s[g] - s[h]; c = s["C"]; y ~ Normal(gap, 1)', **TABLE)
    values = {"s[A]": 1, "s[B]": 10, "s[C]": 100}
    assert model.row_values("gap", values).tolist() == [-9, 9, -99, 99]
    assert model.named(model.given(values))["c"] == 100


def test_rows_with_a_missing_cell_are_skipped_only_if_the_model_reads_it():
    model = model_of("b ~ Flat(); y ~ Normal(b * x, 1)", y=[1, None, 3, 4], x=[1, 2, None, 4], z=[None] * 3 + [1])
    assert (model.rows_used, model.rows_skipped, model.data.places.tolist()) == (2, 2, [0, 3])


@pytest.mark.parametrize("name", ["Price ($)", "a`b", "größe", "2020", "x # y", "exp", "row", 'say "hi"'])
def test_any_column_name_and_label_can_be_quoted(name):
    text = f"m ~ Normal(0, 1); {quote_name(name)} ~ Normal(m, 1); n = sum(g == {quote_text(name)})"
    model = model_of(text, **{name: [1.0, 2.0], "g": [name, "other"]})
    assert model.observed == (name,)
    assert model.named(model.given({"m": 0}))["n"] == 1


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("m ~ Normal(0, 1; y ~ Normal(m, 1)", 1, ['")"', "brackets"]),
        ("m ~ Normal(print(1).real, 1); y ~ Normal(m, 1)", 1, ['"."']),
        (START + "a = b; b = c + 1; c = a", 3, ['"a"', '"b"', '"c"', "circle"]),
        ("mu ~ Normal(0, 1); y ~ Normal(muu, 1)", 2, ['"muu"', 'mean "mu"']),
        ("m ~ Normall(0, 1); y ~ Normal(m, 1)", 1, ['mean "Normal"']),
        ("m ~ Normal(0); y ~ Normal(m, 1)", 1, ['"sd"', "Normal(mean, sd)"]),
        ("m ~ Normal(0, -1); y ~ Normal(m, 1)", 1, ["sd", "-1", "above 0"]),
        ("m ~ Normal(0, 1, lower=2, upper=1); y ~ Normal(m, 1)", 1, ["lower end"]),
        ("r ~ Gamma(1, 1); x ~ Poisson(r)", 2, ['Row 1 of "x"', '"0.5"', "whole number"]),
        ("p ~ Beta(1, 1); y ~ Binomial(4, p)", 2, ['Row 3 of "y"', "at most 4"]),
        ("r ~ Gamma(1, 1); yy ~ Poisson(r)", 2, ['"yy"', 'mean "y"']),
        ("m ~ Normal(0, 1); y ~ Normal(m * g, 1)", 2, ['"g"']),
        (START + "m ~ Normal(1, 1)", 3, ["line 1"]),
        (START + "p ~ Dirichlet(1)", 3, ["share[column] ~ Dirichlet(1)"]),
        (START + "p[g] ~ Dirichlet(0)", 3, ["a of Dirichlet", "above 0"]),
        (START + "x = 2", 3, ["name of a column"]),
        ("a[g] ~ Normal(0, 1); y ~ Normal(a, 1)", 2, ["a[g]"]),
        ("a[g] ~ Normal(x, 1); y ~ Normal(a[g], 1)", 1, ["same within each g"]),
        ("a[gg] ~ Normal(0, 1); y ~ Normal(a[gg], 1)", 1, ['"gg"', "not a column"]),
        (START + 'n = sum(g == "D")', 3, ['No row of "g"']),
        ("m ~ Normal(0, 1); y ~ Normal(m, 1, censored=x)", 2, ["0 or 1", "row 1"]),
        ("m ~ Normal(0, 1); y ~ 0.5 * Normal(m, 1) + 0.7 * Normal(0, 1)", 2, ["1.2"]),
        ("m ~ Normal(0, 1); y ~ Normal(m + log(x), 1)", 2, ["row 3"]),
        ("m ~ Uniform(0, 1); y ~ Poisson(m - 2)", 2, ["mean of Poisson"]),
        ("m ~ Normal(0, 1); y ~ Normal(sqrt(-1 - m^2), 1)", 2, ["inside log or sqrt"]),
        ("m ~ Normal(0, 1); y ~ Normal(0, m - abs(m) - 1)", 2, ["starting point", "sd of Normal"]),
        ("m ~ Normal(0, 1); s ~ Uniform(0, 1); y ~ Uniform(0, s)", 3, ["at most 1"]),
        (START + "a = " + "(" * 41 + "1" + ")" * 41, 3, ["40 levels"]),
        (START + "a = " + "-" * 50_000 + "1", 3, ["40 levels"]),
        (START + "a = m" + " + m" * 5000, 3, ["250"]),
        (START + "a = 1e999", 3, ["too large"]),
        (START + "; ".join(f"a{i} = 1" for i in range(2000)), 1001, ["1,000 statements"]),
    ],
    ids=lambda value: value[:60] if isinstance(value, str) else "",
)
def test_a_fault_names_its_line_and_its_cause(text, line, words):
    with pytest.raises(InputError) as caught:
        finish(model_of(text, **TABLE))
    assert (caught.value.line, caught.value.field) == (line, "options.model")
    assert [word for word in [f"line {line}", *words] if word not in caught.value.message] == []


def test_the_longest_allowed_chain_of_definitions_is_lowered_without_recursion():
    lines = ["a0 = m", *(f"a{i} = (a{i - 1} + a{i - 1}) / 2" for i in range(1, 990)), "x ~ Normal(a989, 1)"]
    assert TargetDensity(model_of(START + "; ".join(lines), **TABLE)).layout.dimension == 1


def random_formula(rng, names, depth=3):
    kind = rng.random() if depth else 0
    if kind < 0.45:
        return rng.choice([*names, *names, "x", "y", "row", "rows", "0", "1", "2", "0.5", "1e300", '(g == "A")'])
    inner = [random_formula(rng, names, depth - 1) for _ in range(3)]
    if kind < 0.8:
        return f"({inner[0]} {rng.choice(['+', '+', '-', '*', '*', '/', '^', '<', '>=', '=='])} {inner[1]})"
    function = rng.choice(list(FUNCTIONS))
    count = rng.choice([count for count in (1, 2, 3) if FUNCTIONS[function].takes(count)])
    return f"{function}({', '.join(inner[:count])})"


def random_distribution(rng, names, options):
    name = rng.choice(list(SIGNATURES))
    pick = lambda: random_formula(rng, names, rng.randrange(3)) if rng.random() < 0.5 else rng.choice("1125")  # noqa: E731
    values = [pick() for _ in SIGNATURES[name].parameters]
    return f"{name}({', '.join(values + [f'{option}={pick()}' for option in options if rng.random() < 0.12])})"


def random_model(rng):
    """Mostly well formed, so that the checks behind the parser are reached too."""
    lines, names = [], []
    for target in rng.sample(["a", "b", "c[g]", "d[row]"], rng.randint(1, 3)):
        defined = names and rng.random() < 0.3
        right = f"= {random_formula(rng, names)}" if defined else f"~ {random_distribution(rng, names, ['lower'])}"
        lines.append(f"{target} {right}")
        names.append(target)
    parts = [random_distribution(rng, names, ["lower", "upper", "censored"]) for _ in range(2)]
    lines.append("y ~ " + (parts[0] if rng.random() < 0.8 else f"0.3 * {parts[0]} + 0.7 * {parts[1]}"))
    return "\n".join(lines)


def garbled(rng, text):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.randrange(3)] = rng.choice([[rng.choice(tokens)], [rng.choice("\"`'[]#%é\0\t,=~")]])
    return "".join(tokens)


@pytest.mark.parametrize("seed", range(4))
def test_any_text_yields_a_model_or_a_located_message(seed):
    rng, built = random.Random(seed), 0
    for _ in range(500):
        text = random_model(rng)
        text = garbled(rng, text) if rng.random() < 0.4 else text
        try:
            TargetDensity(model_of(text, **TABLE))
            built += 1
        except InputError as error:
            assert 1 <= error.line <= text.count("\n") + 1, text
            assert error.message.startswith(f"Model line {error.line}: "), text
    assert built > 20
