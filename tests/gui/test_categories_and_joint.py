import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.contract.recipe import Recipe
from engine.project.examples import example, starter
from engine.tables.reading import read_text
from tests.gui.cells import type_cells


def mean(user, name):
    return user.belief(f"share[{name}]").mean


def test_categories_are_typed_tallied_and_carried_over(open_window):
    user = open_window(starter("categories"))
    type_cells(user.named("Table with a row for each category"), 0, 0, "win", "3", "draw", "1", "lose")
    assert mean(user, "win") == pytest.approx(4 / 7)
    user.click("One by one")
    user.click("Add one lose")
    user.type("Categories to add", "win win, called off")
    user.press(Qt.Key.Key_Return)
    assert mean(user, "win") == pytest.approx(6 / 12) and mean(user, "called off") == pytest.approx(2 / 12)
    user.click("Use this posterior as the prior")
    assert user.recipe.table is None and mean(user, "win") == pytest.approx(6 / 12)


def test_a_prior_of_ones_own_survives_a_name_typed_through_another(open_window):
    user = open_window(starter("categories"))
    user.click("My own")
    type_cells(user.named("Prior weight of each category"), 3, 0, "first aid", "lots")
    assert 'weight of "first aid"' in user.error()
    type_cells(user.named("Prior weight of each category"), 3, 1, "7")
    assert user.recipe.priors["shares"] == {"first": 1, "second": 1, "third": 1, "first aid": 7}
    user.click("All alike")
    assert mean(user, "first aid") == pytest.approx(1 / 4)


def test_the_finding_follows_the_category_of_interest(open_window):
    user = open_window(example("die"))
    user.choose("Look at", "2")
    assert "“2”" in user.finding().headline


def test_a_joint_table_from_pasted_counts_and_then_from_text(open_window):
    user = open_window(starter("joint"))
    assert "nothing to count" in user.prompt()
    QApplication.clipboard().setText("\tu\th\nq\t9\t1\nt\t20\t70\n")
    user.click("Paste")
    assert user.finding().headline == "“q” goes with “u” 90% of the time, against 29% overall."
    user.choose("Count", "Letter pairs in a text")
    assert "no pairs of letters" in user.prompt()
    user.type("Text", "abab")
    assert user.finding().named_values()["joint[a,b]"] == pytest.approx(2 / 3)
    user.choose("Count", "Pairs of labels")
    assert user.finding().named_values()["joint[q,u]"] == pytest.approx(0.09)


def test_numbers_taken_for_labels_are_offered_a_correlation(open_window):
    rows = "".join(f"\n{150 + k},{50 + k + 7 * k % 11}" for k in range(30))
    table = read_text(f"height,weight{rows}")
    user = open_window(Recipe("joint", data=table, columns={"x": "height", "y": "weight"}))
    assert not user.finding().claims
    user.click("Treat them as numbers")
    assert user.finding().headline.startswith("Height and weight are strongly linked")
    assert user.recipe.columns == {"x": "height", "y": "weight"}


def test_two_numbers_are_typed_and_correlated(open_window):
    user = open_window(starter("joint"))
    user.choose("Each row has", "Two numbers")
    assert "at least 3 pairs" in user.error()
    QApplication.clipboard().setText("1\t9\n2\t8\n3\t6\n4\t6.5\n5\t4\n6\t3\n7\t2.5\n8\t1\n")
    user.click("Paste")
    assert user.belief("correlation").median < -0.9
    assert user.finding().views[0].name == "Scatter"


def test_all_27_letters_are_written_on_both_sides_of_the_heat_map(open_window):
    user = open_window(example("letter-pairs"))
    user.finding()
    heat = user.plot.panels[1, 0]
    written = [word.text for word in heat._lettering.words]
    assert all(written.count(letter) == 2 for letter in "abcdefghijklmnopqrstuvwxyz_")
    assert heat.area.height() / 27 >= user.plot.fontMetrics().capHeight() + 2


@pytest.mark.parametrize(
    ("analysis", "text", "words"),
    [
        ("categories", "Order,Reason\n1,late\n2,late\n3,broken", "“late”"),
        ("joint", "Plan,Country" + "\nfree,UK\nfree,UK\npaid,US" * 8, "“paid” goes with “US”"),
        ("hypotheses", "Cause,Prior,Fever\nflu,3,0.2\ncold,1,0.2", "“flu” is 75%"),
    ],
)
def test_a_shared_table_can_be_used_instead(open_window, analysis, text, words):
    table = read_text(text, name="own")
    user = open_window(starter(analysis), Recipe("custom", "other", data=table))
    user.click("From a table")
    user.choose("Table", "own")
    assert words in user.finding().headline
