import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from engine.contract.recipe import Recipe
from engine.tables.table import Table
from gui.plots.figure_view import FigureView


def visits():
    rng = np.random.default_rng(0)
    user = np.repeat(np.arange(500), rng.geometric(0.15, 500))
    columns = {
        "<b>user</b>": [f"u{each}" for each in user],
        "date": (np.datetime64("2026-03-02") + rng.integers(28, size=len(user))).astype(str).tolist(),
        "outcome": rng.binomial(1, rng.beta(0.4, 2, 500)[user]),
    }
    return Recipe("rate", "Visits", data=Table.from_columns(columns, "Visits"), words={"outcome": "purchase"})


@pytest.fixture
def user(open_window):
    user = open_window(visits())
    user.finding()
    return user


def test_the_line_under_the_headline_says_what_was_allowed_for(user):
    said = user.texts(user.window.pane.finding_view.checks)
    assert "Checked against the data" in said
    assert "allows for several rows for each <b>user</b>" in said
    assert "Reliable" in user.texts(user.window.statusBar()) + user.window.statusBar().currentMessage()


def test_a_check_has_a_picture_and_a_switch_that_one_undo_takes_back(user):
    wide = user.belief().sd
    user.click("Details of the checks")
    (dialog,) = user.visible(QDialog)
    assert len(user.visible(FigureView, dialog)) == 4
    assert "Yes. Rows with the same" in user.texts(dialog)
    user.click("Allow for clusters")
    assert user.belief().sd < wide / 1.5
    assert "ignores several rows for each" in user.texts(user.window.pane.finding_view.checks)
    user.refocus()
    user.undo()
    assert user.belief().sd == wide
    assert user.button("Allow for clusters").isChecked()


def test_the_textbook_model_can_be_chosen_by_keyboard_and_still_shows_its_checks(user):
    user.button("Details of the checks").setFocus()
    user.press(Qt.Key.Key_Space)
    (dialog,) = user.visible(QDialog)
    user.until(dialog.isActiveWindow)
    user.button("Use the textbook model").setFocus()
    user.press(Qt.Key.Key_Space)
    assert not user.finding().allowed_for
    assert "Yes. Rows with the same" in user.texts(dialog)
    assert not user.button("Allow for clusters").isChecked()


def test_a_single_total_is_not_said_to_be_checked(open_window):
    user = open_window(Recipe("rate", table=Table.from_columns({"successes": [3], "trials": [10]})))
    user.finding()
    assert not user.window.pane.finding_view.checks.isVisible()
