import pytest

from engine.project.examples import example_names
from engine.project.listings import EXAMPLE_THUMBNAILS, example_entries, examples, questions
from engine.project.search import search


def found(text):
    return [match.listing.open().analysis for match in search(questions(), text)]


@pytest.mark.parametrize(
    ("text", "analyses"),
    [
        ("t-test", ["compare", "measurement"]),
        ("T test", ["compare", "measurement"]),
        ("ttests", ["compare"]),
        ("ANOVA", ["compare", "regression"]),
        ("forecast", ["tracking"]),
        ("forecasting", ["tracking"]),
        ("forcast", ["tracking"]),
        ("NPS", ["compare", "ranking"]),
        ("meta-analysis", ["studies"]),
        ("meta analysis", ["studies"]),
        ("ab test", ["compare", "experiment"]),
        ("Kaplan–Meier", ["survival"]),
        ("chi-square", ["joint", "categories"]),
        ("regr", ["regression"]),
        ("ship", ["experiment"]),
        ("zzz", []),
    ],
)
def test_a_question_is_found_by_the_names_that_people_know(text, analyses):
    assert found(text) == analyses


@pytest.mark.parametrize(
    ("text", "best"),
    [("forecast my sales", "tracking"), ("logistic regression", "regression"), ("customer churn", "survival")],
)
def test_the_telling_word_of_a_phrase_decides(text, best):
    assert found(text)[0] == best


def test_a_search_with_no_words_keeps_everything():
    assert found(" (* ") == found("") == [listing.open().analysis for listing in questions()]


def test_an_example_is_found_by_its_own_words_and_by_its_analysis():
    assert [match.listing.title for match in search(examples(), "compost")] == ["Tomato trial"]
    assert [match.listing.title for match in search(examples(), "forecast")] == ["Daily orders"]


def test_the_lines_and_pictures_are_those_of_the_examples():
    assert sorted(example_entries()) == sorted(path.stem for path in EXAMPLE_THUMBNAILS.iterdir()) == example_names()
