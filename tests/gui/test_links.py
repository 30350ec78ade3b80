from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog

from engine.contract.links import links_of
from engine.contract.recipe import Recipe
from engine.running import freezing
from engine.tables.table import Table


def rate(name, successes, trials):
    return Recipe("rate", name, table=Table.from_columns({"successes": [successes], "trials": [trials]}))


def dialog_of(user):
    user.until(QApplication.activeModalWidget)
    return QApplication.activeModalWidget()


def closed(user):
    user.until(lambda: QApplication.activeModalWidget() is None)
    user.refocus()


@pytest.fixture
def user(open_window):
    """June has May's result as its prior."""
    driver = open_window(rate("June", 5, 20), rate("May", 3, 10))
    driver.finding()
    driver.click("From another analysis…")
    dialog = dialog_of(driver)
    driver.until(lambda: driver.named("Quantity to link to").count())
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    closed(driver)
    return driver


def state_a_prior_in_may(user):
    user.select("May")
    user.click("Distribution")
    user.type("Distribution", "Beta(11, 1)")
    user.select("June")


def test_a_linked_prior_follows_its_source_and_one_undo_takes_that_back(user):
    assert user.belief().mean == pytest.approx(9 / 32)
    assert "worth about 12" in user.texts(user.window.cards)
    assert "uses May" in user.window.sidebar.list.item(0).toolTip()
    state_a_prior_in_may(user)
    assert user.belief().mean == pytest.approx(19 / 42)
    user.undo()
    assert user.recipe.name == "June" and user.belief().mean == pytest.approx(9 / 32)


def test_a_frozen_link_waits_until_it_is_freed(user):
    user.click("Freeze")
    user.until(lambda: not links_of(user.recipe)["priors.rate"].live)
    closed(user)
    state_a_prior_in_may(user)
    assert user.belief().mean == pytest.approx(9 / 32)
    user.click("Unfreeze")
    assert user.belief().mean == pytest.approx(19 / 42)
    user.click("Remove the link of the prior")
    assert user.belief().mean == pytest.approx(6 / 22)


def test_deleting_a_source_asks_first_and_leaves_a_frozen_copy(user):
    user.select("May")
    user.window.sidebar.list.setFocus()
    user.press(Qt.Key.Key_Delete)
    dialog = dialog_of(user)
    assert "frozen copy" in dialog.text()
    QTest.mouseClick(next(each for each in dialog.buttons() if each.text() == "Delete"), Qt.MouseButton.LeftButton)
    user.until(lambda: len(user.window.workspace.document.recipes) == 1)
    closed(user)
    assert user.belief().mean == pytest.approx(9 / 32)
    user.undo()
    assert links_of(user.window.workspace.document.recipes[0])["priors.rate"].live


def test_use_in_makes_a_quantity_the_prior_of_a_new_analysis_and_offers_no_circle(user):
    user.finding()
    user.click("Use in…")
    dialog = dialog_of(user)
    assert user.named("Analysis to use it in").findText("May") < 0
    user.choose("Analysis to use it in", "New: Rate")
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    closed(user)
    assert len(user.window.workspace.document.recipes) == 3 and user.belief().mean == pytest.approx(9 / 32)


def test_an_undo_while_freezing_calls_it_off_and_loses_nothing(user, monkeypatch):
    released = Event()
    work = freezing.with_frozen
    monkeypatch.setattr(freezing, "with_frozen", lambda *given, **more: released.wait(5) and work(*given, **more))
    user.click("Allow for a surprise")
    user.click("Freeze")
    user.window.workspace.undo()
    released.set()
    user.until(lambda: not user.window.findChildren(QProgressDialog))
    assert links_of(user.recipe)["priors.rate"].live and user.window.workspace.history.can_redo


def test_a_prior_in_a_custom_model_is_linked_and_gets_its_own_back(open_window):
    text = "p ~ Beta(2, 2)  # a guess\nk = 5\nk ~ Binomial(20, p)"
    user = open_window(Recipe("custom", "Model", options={"model": text}), rate("May", 3, 10))
    user.click("From another analysis…")
    user.pick_from_menu("The prior on p…")
    dialog = dialog_of(user)
    user.until(lambda: user.named("Quantity to link to").count())
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    closed(user)
    assert user.recipe.options["model"].startswith("p ~ Linked()")
    assert user.belief("p").mean == pytest.approx(9 / 32, abs=0.01)
    user.click("Remove the link of the prior on p")
    assert user.recipe.options["model"] == text and not user.recipe.priors
