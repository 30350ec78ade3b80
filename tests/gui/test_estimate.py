import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from scipy import stats

from engine.contract.links import Link, links_of
from engine.contract.recipe import Recipe
from engine.project.examples import example
from tests.gui.blemishes import blemishes
from tests.gui.driver import LEFT
from tests.gui.test_links import closed, dialog_of, rate


def name_it(user, name):
    """A new row has its name ready to be typed over."""
    QTest.keyClicks(QApplication.focusWidget(), name)
    user.press(Qt.Key.Key_Return)


def add(user, button, name, text):
    user.click(button)
    name_it(user, name)
    user.type(name, text)


def take_first_link(user):
    dialog = dialog_of(user)
    user.until(lambda: user.named("Quantity to link to").count())
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    closed(user)


def fault_at(user, name):
    user.until(lambda: user.window.results.settled)
    labels = user.visible(QLabel, user.named(name).parentWidget())
    return " ".join(label.text() for label in labels if label.property("look") == "wrong")


@pytest.fixture
def user(open_window):
    driver = open_window(example("business-case"))
    driver.finding()
    return driver


def test_a_business_case_is_built_from_nothing_and_follows_its_link(open_window):
    user = open_window(Recipe("estimate", "Plan"), rate("Trial", 82, 2000))
    assert "Add an input" in user.prompt()
    add(user, "Add input", "Visitors", "30,000 to 70,000, normal")
    user.click("From another analysis…")
    take_first_link(user)
    name_it(user, "Conversion")
    add(user, "Add input", "Margin", "$19.70 to $24.30, normal")
    add(user, "Add input", "Fixed cost", "35k")
    add(user, "Add formula", "Profit", "visitors * conversion * margin - fixed cost")
    assert user.belief("Profit").mean == pytest.approx(50_000 * 83 / 2002 * 22 - 35_000, abs=100)
    assert user.headline == "Profit should be about $10,000, with a 20% chance of a loss."
    user.qtbot.wait(20)
    assert blemishes(user.window) == []
    user.select("Trial")
    user.click("Distribution")
    user.type("Distribution", "Beta(101, 1)")
    user.select("Plan")
    assert user.belief("Profit").mean == pytest.approx(50_000 * 183 / 2102 * 22 - 35_000, abs=200)


@pytest.mark.parametrize("key", [Qt.Key.Key_Tab, Qt.Key.Key_Return])
def test_what_is_typed_after_a_name_is_its_value(user, key):
    user.click("Add input")
    QTest.keyClicks(QApplication.focusWidget(), "Saved")
    QTest.keyClick(QApplication.focusWidget(), key)
    QTest.keyClicks(QApplication.focusWidget(), "5% to 15%")
    assert user.belief("Saved").eti(0.9) == pytest.approx((0.05, 0.15), abs=1e-3)


def test_a_business_case_grows_from_a_link_and_one_formula(open_window):
    user = open_window(rate("Trial", 82, 2000))
    user.finding()
    user.click("Use in…")
    QTest.keyClick(dialog_of(user), Qt.Key.Key_Return)
    closed(user)
    assert user.finding().headline.startswith("Success rate")
    user.type("Result", "Visitors x success rate * Margin - max(Fixed cost, 1k)")
    assert "Fixed cost" in fault_at(user, "Result")
    user.click("Add them as inputs")
    assert list(user.recipe.inputs)[2:] == ["Visitors", "Margin", "Fixed cost"]
    QTest.keyClicks(QApplication.focusWidget(), "30k to 70k, normal")
    user.type("Margin", "$22")
    user.type("Fixed cost", "35k")
    assert user.belief("Result").mean == pytest.approx(50_000 * 83 / 2002 * 22 - 35_000, abs=100)
    assert "No formula" not in user.texts()
    add(user, "Add input", "Tax", "20%")
    user.finding()
    assert "No formula uses this yet" in user.texts(user.named("Tax").parentWidget())


def test_dragging_the_target_asks_a_new_question_in_one_step_to_undo(user):
    before = user.recipe
    user.drag("target", 90)
    target = user.recipe.options["threshold"]
    assert target > 10_000 and f"of being below £{target:,.0f}" in user.headline
    assert user.named("Target").text() == f"£{target:.0f}"
    user.undo()
    assert user.recipe == before


def test_the_end_of_a_range_is_dragged_on_its_picture(user):
    picture = user.named("Picture of Margin")
    start = picture.grips()["high"].toPoint()
    QTest.mousePress(picture, LEFT, pos=start)
    QTest.mouseMove(picture, start + QPoint(12, 0))
    QTest.mouseRelease(picture, LEFT, pos=start + QPoint(12, 0))
    low, high = user.belief("Margin").eti(0.9)
    assert low == pytest.approx(41) and high > 51 and user.named("Margin").toPlainText().startswith("£41 to £5")


def test_a_wrong_row_has_its_message_beside_it_and_keeps_its_text(user):
    user.type("Margin", "50 to 41")
    assert "Make the high end the greater" in fault_at(user, "Margin") and not fault_at(user, "Visitors")
    assert user.dimmed and user.named("Margin").toPlainText() == "50 to 41"
    user.type("Margin", "Profit / 2")
    assert "from itself" in fault_at(user, "Profit") and user.named("Margin").hasFocus()
    user.undo()
    assert user.finding() and not fault_at(user, "Profit") and user.named("Margin").toPlainText() == "£41 to £50"


def test_a_new_name_reaches_formulas_and_other_analyses_and_a_taken_one_is_refused(user):
    workspace = user.window.workspace
    case = user.recipe
    workspace.edit(Recipe("estimate", "Group", inputs={"Plan": Link(case.id, "Profit").stored}))
    user.select("Business case")
    for old, new in (("Profit", "Net gain"), ("Margin", "Takings"), ("Takings", "visitors")):
        user.type(f"Name of {old}", new)
        user.press(Qt.Key.Key_Return)
    user.finding()
    assert "is taken" in user.texts(user.named("Takings").parentWidget())
    assert "Takings" in user.named("Net gain").toPlainText() and user.finding().headline.startswith("Net gain")
    user.select("Group")
    assert links_of(user.recipe)["inputs.Plan"].quantity == "Net gain" and user.finding()


def test_a_link_is_frozen_then_left_as_a_range_then_made_again(user):
    before = user.belief("Conversion").eti(0.9)
    user.click("Freeze")
    user.until(lambda: not links_of(user.recipe)["inputs.Conversion"].live)
    closed(user)
    user.finding()
    user.click("Remove the link of Conversion")
    assert not links_of(user.recipe) and user.belief("Conversion").eti(0.9) == pytest.approx(before, abs=0.001)
    user.click("Link Conversion")
    take_first_link(user)
    assert user.belief("Conversion").eti(0.9) == before


def test_two_guesses_are_told_to_move_against_each_other(user):
    before = user.belief("Profit").sd
    user.click("Two move together…")
    assert user.belief("Profit").sd > 1.05 * before
    user.choose("Strength of pair 1", "closely in opposite ways")
    assert user.belief("Profit").sd < 0.9 * before
    user.click("Remove pair 1")
    assert user.belief("Profit").sd == before


def test_decide_takes_a_range_in_any_analysis(open_window):
    user = open_window(Recipe("rate", "Trial", table=rate("", 82, 2000).table, actions={"Go": "0"}))
    user.finding()
    user.tab("Decide")
    add(user, "Add a figure", "Set-up cost", "9 to 1")
    assert "Make the high end the greater" in fault_at(user, "Set-up cost")
    user.type("Set-up cost", "Normal(40, 30)")
    user.type("Formula of action 1", "100 - set-up cost")
    assert user.finding().named_values()["p_loss[Go]"] == pytest.approx(stats.norm.sf(2), abs=0.001)
    assert user.named("Picture of Set-up cost").sketch is not None
