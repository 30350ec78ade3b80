"""The user's names inside sentences."""

import numpy as np
import pytest

from engine.commands.refusal import refusal
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.column_words import doing
from engine.inputs.priors import worth_in_words
from engine.project.document import Document
from engine.wording.chances import shortened
from engine.wording.dates import grain_of
from engine.wording.names import mentioned, named
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PERCENT


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("Order_value", "order value"),
        ("PaO2", "PaO2"),
        ("x_2", "x_2"),
        ("Would you renew?", "“Would you renew?”"),
        ("from", "“from”"),
        ("2020", "“2020”"),
    ],
)
def test_a_heading_is_quoted_only_if_it_would_melt_into_the_sentence(heading, words):
    assert mentioned(heading) == words


def test_a_label_keeps_its_spelling():
    assert [named("gate_30"), named("A"), named("No"), capitalised("iPhone")] == ["gate_30", "A", "“No”", "iPhone"]


def test_long_names_that_differ_at_the_end_stay_apart():
    first, second = (shortened(f"Spring campaign in the northern regions, version {end}", 30) for end in "AB")
    assert (first, second) == ("Spring campaign in t…version A", "Spring campaign in t…version B")


@pytest.mark.parametrize(
    ("heading", "noun"),
    [("Switched", "switching"), ("signed_up", "signing up"), ("died", "dying"), ("is_approved", "being approved")],
)
def test_a_yes_no_column_becomes_a_noun(heading, noun):
    assert doing(heading) == noun


@pytest.mark.parametrize(
    ("dates", "grain"),
    [
        (["2025-01-01", "2026-01-01"], "year"),
        (["2025-01-01", "2025-04-01"], "quarter"),
        (["2025-01-01", "2025-02-01"], "month"),
        (["2025-01-01", "2025-02-02"], "day"),
        (["2025-01-01", "2025-01-01T09:30"], "minute"),
    ],
)
def test_dates_are_written_as_finely_as_they_differ(dates, grain):
    assert grain_of(np.array(dates, "datetime64[s]").astype(float)) == grain


def test_a_copy_of_a_copy_takes_the_next_number():
    document = Document()
    for place, name in enumerate(["orders", "orders", "orders 2", "orders 3", "Week 12", "Week 12"]):
        document = document.with_recipe(Recipe("rate", id=str(place), name=name))
    names = [recipe.name for recipe in document.recipes]
    assert names == ["orders", "orders 2", "orders 3", "orders 4", "Week 12", "Week 12 2"]


def test_a_slight_prior_is_not_worth_a_fraction_of_a_day():
    assert worth_in_words(0.036, Noun.of("day")) == "worth less than one day"


def test_a_share_near_all_has_few_nines():
    assert PERCENT.estimate(1 - 6e-12, 0.03) == "99.99%"


def test_only_a_command_names_the_key_of_a_recipe():
    error = InputError("Choose the label.", field="options.success")
    assert refusal(error) == 'Choose the label. In a recipe, see "success" under [options].'
    assert 'decimal = ","' in refusal(InputError("Say which is the decimal mark.", field="decimal"))
