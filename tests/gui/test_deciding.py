import pytest
from PySide6.QtCore import Qt

from engine.project.examples import starter


def shown(user):
    user.until(lambda: user.window.results.settled and user.window.results.current)
    return user.texts(user.window.pane.page)


@pytest.fixture
def decider(open_window):
    """Has entered 12 of 100 into a new rate, and a launch that pays 10 × 1,000 × rate − 1,000."""
    user = open_window(starter("rate"))
    user.type("Total trials", "100")
    user.type("Total successes", "12")
    user.finding()
    assert "What could you do" in user.tab("Decide").caption
    user.click("Add an action")
    for field, text in (("Name", "Launch"), ("Gain each", "10"), ("How many", "1000"), ("Fixed cost", "1000")):
        user.type(f"{field} of action 1", text)
    shown(user)
    return user


def test_a_new_analysis_leads_to_advice(decider):
    assert decider.finding().named_values()["expected_payoff[Launch]"] == pytest.approx(10_000 * 13 / 102 - 1000)
    assert "Choose “Launch”: it has the highest expected payoff, 275" in shown(decider)
    assert [row[0] for row in decider.page.sheet.rows] == ["Launch", "Do nothing"]
    decider.type("Total successes", "5")
    assert "Choose “Do nothing”" in shown(decider)


def test_a_wrong_formula_is_explained_at_its_field_and_leaves_the_finding(decider):
    decider.click("Write the payoff of action 1 as a formula")
    assert decider.named("Formula of action 1").text() == "10 * 1000 * rate - 1000"
    field = decider.type("Formula of action 1", "5000 * rat")
    assert 'Did you mean "rate"?' in shown(decider)
    assert field.property("look") == "wrong" and field.hasFocus() and not decider.dimmed
    decider.press(Qt.Key.Key_E)
    assert "Choose “Launch”" in shown(decider)


def test_two_actions_of_one_name_are_both_kept_until_one_is_renamed(decider):
    field = decider.type("Name of action 2", "Launch")
    assert 'Two actions are called "Launch"' in shown(decider)
    decider.press(Qt.Key.Key_Space)
    shown(decider)
    decider.press(Qt.Key.Key_2)
    assert field.text() == "Launch 2" and list(decider.recipe.actions) == ["Launch", "Launch 2"]


def test_actions_are_added_removed_and_brought_back(decider):
    decider.click("Add an action")
    assert decider.named("Name of action 3").hasFocus()
    shown(decider)
    table = decider.named("Table of results")
    decider.until(lambda: decider.plot.isVisible() and decider.plot.x() > table.x() + table.width())
    assert len(decider.page.sheet.rows) == 3 and table.horizontalScrollBar().maximum() == 0
    decider.click("Remove action 1")
    assert decider.named("Name of action 1").text() == "Do nothing"
    decider.undo()
    shown(decider)
    assert decider.named("Gain each of action 1").text() == "10"


def test_the_keyboard_runs_along_each_action_and_on_to_the_next(decider):
    decider.named("Name of action 1").setFocus()
    names = []
    for _ in range(14):
        decider.press(Qt.Key.Key_Tab)
        names.append(decider.window.focusWidget().accessibleName() or decider.window.focusWidget().text())
    assert names[:4] == [f"{field} of action 1" for field in ("Gain each", "How many", "Quantity", "Fixed cost")]
    assert (names[6], names[13]) == ("Name of action 2", "Add an action")


def test_the_cost_of_observations_decides_whether_more_are_worth_it(decider):
    assert len(decider.tab("More data").figure.panels) == 3
    decider.type("Cost of one more trial", "0.01")
    assert "More data are worth it: collecting about" in shown(decider)
    decider.type("Cost of one more trial", "5")
    assert "More data are not worth it" in shown(decider)
