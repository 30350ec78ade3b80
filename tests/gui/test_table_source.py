import pytest

from engine.analyses.contract.recipe import Recipe
from engine.project.document import Document
from engine.project.examples import example
from engine.tables.reading import read_table
from tests.gui.tables import tick


@pytest.fixture
def visits(tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text("plan,bought,seats\nfree,yes,1\npro,no,3\npro,yes,2\nteam,,6\nfree,yes,1\n")
    return read_table(path)


def open_with(open_window, recipe, table):
    user = open_window(recipe)
    workspace = user.window.workspace
    workspace.record(Document(workspace.document.recipes, (table,)))
    user.click("From a table")
    user.choose("Table", "visits.csv")
    return user


def test_a_yes_no_column_is_suggested_and_a_missing_cell_is_reported(open_window, visits):
    user = open_with(open_window, Recipe("rate", "Rate"), visits)
    assert user.belief().mean == pytest.approx(4 / 6)
    assert "Left out 1 row" in user.texts() and "4 rows used, 1 skipped" in user.texts()


def test_a_column_of_other_labels_asks_which_one_counts(open_window, visits):
    user = open_with(open_window, Recipe("rate", "Rate"), visits)
    user.choose("Outcome", "plan")
    assert user.error()
    tick(user, "Count when it is", "pro")
    assert user.belief().mean == pytest.approx(3 / 7)
    assert '"free" and "team"' in user.finding().detail


def test_counts_come_from_a_column(open_window, visits):
    user = open_with(open_window, Recipe("counts", "Counts", priors={"rate": "Gamma(1, 1)"}), visits)
    assert user.belief().mean == pytest.approx(14 / 6)


def test_hand_entries_are_still_there_after_using_a_table(open_window, visits):
    user = open_with(open_window, example("sign-ups"), visits)
    assert "3 sign-ups out of 4" in user.finding().detail
    user.click("Totals")
    assert "37 sign-ups out of 120" in user.finding().detail
