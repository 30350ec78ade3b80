"""Summaries, limits and the default Bayes factor of a measurement, worked by mouse and keys."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog
from scipy import stats

from engine.inputs.observations import ObservationsInput
from engine.project.examples import starter
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.tables.table import Table

PARTS = {"value": [10.006, 9.996, 9.96, 9.892, 10.061, 9.976, 9.99, 9.956, 9.971, 9.948, 10.03, 10.045]}


def measured(columns):
    return replace(starter("measurement"), table=Table.from_columns(columns))


def test_a_summary_is_pasted_in_place_of_values(open_window):
    user = open_window(starter("measurement"))
    user.click("Summary")
    grid = user.named("Table with a row for each summary")
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(0, 0))
    QApplication.clipboard().setText("20.1\t4.2\t25")
    user.press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert user.belief("mean").eti(0.95) == pytest.approx(stats.t(24, 20.1, 4.2 / 5).interval(0.95))


def test_a_saved_summary_opens_on_its_grid(open_window):
    user = open_window(measured({"mean": [20.1], "sd": [4.2], "n": [25]}))
    assert user.finding().data == "25 measurements"
    assert user.named("Table with a row for each summary").isVisible()


def test_a_table_of_summaries_is_taken_as_one():
    recipe = starter("measurement")
    given: ObservationsInput = analysis_named("measurement").observations_input(recipe)
    attached = given.attach(recipe, Table.from_columns({"Mean": [20.1, 21.5], "SD": [4.2, 3.9], "N": [25, 30]}))
    assert attached.columns == {"mean": "Mean", "sd": "SD", "n": "N"}


def test_limits_are_typed_and_a_mistake_shows_beside_them(open_window):
    user = open_window(measured(PARTS))
    user.type("Lower limit", "9.9")
    assert user.finding().key_figures[-1].label == "Single values below 9.9"
    user.type("Upper limit", "9")
    assert "must be above 9.9" in user.error()
    user.type("Upper limit", "10.08")
    assert user.finding().key_figures[-1].label == "Single values outside 9.9 to 10.08"
    user.tab("Prediction")
    assert user.mark("limit 1").position == 10.08


def test_a_value_is_tested_with_no_prior(open_window):
    user = open_window(measured(PARTS))
    user.tab("Evidence")
    user.type("Test whether the average is exactly", "9.9")
    user.until(lambda: "evidence against exactly 9.9 is decisive" in user.page.caption)


def test_a_wild_value_is_named_and_can_be_counted_after_all(open_window):
    values = [*PARTS["value"], 100.2]
    user = open_window(measured({"value": values}))
    assert user.belief("mean").median == pytest.approx(10, abs=0.05)
    user.click("Details of the checks")
    (dialog,) = user.visible(QDialog)
    assert "row 13 (100.2)" in user.texts(dialog)
    user.click("Allow for outliers")
    assert user.belief("mean").median > 15


def test_a_value_below_a_limit_can_be_typed_or_pasted(open_window):
    user = open_window(measured({"value": [12, 15, 11]}))
    user.type("Next observation", "<ten")
    user.click("Add")
    assert "The limit after <" in user.texts()
    user.type("Next observation", "< 10")
    user.press(Qt.Key.Key_Return)
    QApplication.clipboard().setText("14 <10.5 13")
    user.click("Paste a list…")
    (dialog,) = user.visible(QDialog)
    assert "14, <10.5, 13" in user.texts(dialog)
    dialog.accept()
    typed = user.finding()
    listed = compute(measured({"value": ["12", "15", "11", "<10", "14", "<10.5", "13"]}))
    assert "2 known only to lie below" in typed.detail
    assert typed.headline == listed.headline
