import numpy as np
import pytest

from engine.analyses.custom.faults import checked_model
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


def test_only_the_models_own_names_are_offered():
    assert refusal("mu ~ Normal(0, 10)\ny ~ Normal(mu, sigma)").message.endswith('"x", "y", "k", "shop", "mu".')


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("y[i] ~ Normal(a * y[i-1], 1)", "previous(y)"),
        ("log(y) ~ Normal(a, 1)", "logged = log(y)"),
        ("logit(p) <- a * x", "invlogit"),
        ("y ~ Normal(a, 1) // the data", "starts with #"),
    ],
)
def test_a_habit_from_another_language_is_told_how_it_goes_here(line, advice):
    assert advice in refusal(f"a ~ Normal(0, 1)\n{line}").message
