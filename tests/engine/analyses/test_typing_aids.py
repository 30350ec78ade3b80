import random
from dataclasses import replace

import numpy as np
import pytest

from engine.analyses.custom.templates import templates
from engine.analyses.custom.typing_aids import completions, faulty_spans, form_at, words_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.model.build import build_model
from engine.project.examples import starter
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.guided import refusal

COLUMNS = ["price", "Price ($)", "shop"]


def offered(before, asked=False):
    return [each.typed for each in completions(before, "noise ~ HalfNormal(1)\nbase[shop] = 2", COLUMNS, asked)[1]]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("x ~ no", ["Normal(", "normal_cdf(", "noise"]),
        ("x = no", ["noise", "normal_cdf("]),
        ("x = 2 * ba", ["base"]),
        ("x = sq", ["sqrt("]),
        ("pr", ["price", "`Price ($)`"]),
        ("x = `Price (", ["`Price ($)`"]),
        ("x = base[sh", ["shop"]),
        ("x = price", []),
        ("x = p", []),
        ("x = 1 # pr", []),
        ('x = shop == "pr', []),
    ],
)
def test_completions_suit_the_place_in_the_line(before, expected):
    assert offered(before) == expected


def test_asking_inside_square_brackets_lists_the_columns():
    assert offered("x[", asked=True) == ["price", "`Price ($)`", "shop"]


def test_a_column_named_like_a_function_is_told_from_it():
    kinds = [word.kind for word in words_of("y ~ Normal(mean(mean), 1) # mean", ["mean"]) if word.kind != "symbol"]
    assert kinds == ["name", "distribution", "function", "column", "number", "comment"]


def test_the_open_distribution_shows_its_parameters():
    assert form_at("x ~ Gamma(exp(2), sqrt(") == "Gamma(shape, rate)"
    assert form_at("x ~ Gamma(1, 2)") == ""


@pytest.mark.parametrize(
    ("line", "underlined"),
    [
        ("x ~ Normal(lamda, 1)", "lamda"),
        ("x ~ Nromal(0, 1)", "Nromal"),
        ("x ~ Normal(0, 1) extra", "extra"),
        ("x ~ Normal(0, 1) + # more", "+"),
        ("x ~ Normal(5%, 1)", "%"),
        ("  x ~ Normal(0, -1) # why", "x ~ Normal(0, -1)"),
    ],
)
def test_the_words_at_fault_are_found(line, underlined):
    with pytest.raises(InputError) as refusal:
        build_model(line, None)
    assert [line[start:end] for start, end in faulty_spans(line, refusal.value.message)] == [underlined]


def test_no_half_typed_line_is_refused():
    chance = random.Random(3)
    for _ in range(1000):
        line = "".join(chance.choices("ab N1.e~=()[]`\"'#,é😀", k=chance.randrange(14)))
        assert 0 <= completions(line, line, COLUMNS, True)[0] <= len(line)
        assert all(0 <= start < end <= len(line) for start, end in faulty_spans(line, 'Found "a".'))
        assert form_at(line) == ""


def awkward_table():
    """Its columns need quoting, or have names that the templates use."""
    rng = np.random.default_rng(2)
    return Table.from_columns(
        {
            "level": rng.choice(["a", "b", "c", "d"], 80).tolist(),
            "noise": rng.normal(5e4, 1e3, 80),
            "cut1": np.arange(80) % 5 + 1,
            "Paid?": rng.choice(["yes", "no"], 80).tolist(),
            "$y (items)": rng.poisson(np.repeat([20, 60], 40)),
        }
    )


@pytest.mark.usefixtures("kernels")
def test_every_template_gives_a_reliable_answer_on_a_table_that_suits_it():
    tried = set()
    for table in (awkward_table(), None):
        for title, text, lacking in templates(table):
            assert bool(text) != bool(lacking)
            if text:
                tried.add(title)
                assert compute(Recipe("custom", data=table, options={"model": text})).sampling.converged, title
    assert tried == {each.title for each in templates(None)}


def test_templates_take_numbered_subjects_as_groups_and_never_as_amounts():
    columns = {"id": range(8), "Reaction": [5.5, 3, 8, 2, 9, 4, 7, 1], "Days": [0, 1, 2, 3] * 2}
    table = Table.from_columns(columns | {"Subject": [308] * 4 + [309] * 4})
    text = next(each.text for each in templates(table) if each.title == "Groups with their own slopes")
    assert "slope[Subject] * (Days - mean(Days))" in text and "\nReaction ~ " in text


def test_a_new_model_that_is_given_a_table_says_what_to_do_next():
    given = replace(starter("custom"), data=Table.from_columns({"Floor area": [1, 2]}))
    assert "Templates" in (error := refusal(given)).message and not error.line
