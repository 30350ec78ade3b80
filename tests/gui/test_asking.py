"""The window asks which column or label is meant, and never replaces the answer."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from engine.analyses.compare.analysis import KIND
from engine.contract.recipe import Recipe
from engine.project.examples import starter
from engine.tables.table import Table
from engine.tables.writing import to_csv
from tests.exports import PATIENTS, SESSIONS, SUBSCRIBERS, TALLIED
from tests.gui.tables import import_file


@pytest.fixture
def start(open_window, tmp_path):
    """Drops a table's file on a new analysis."""

    def started(analysis, table):
        recipe = starter(analysis)
        user = open_window(replace(recipe, table=None, options={**recipe.options, "draws": 200}))
        (tmp_path / "export.csv").write_bytes(to_csv(table).data)
        import_file(user, tmp_path / "export.csv")
        return user

    return started


def share_of(name, variant):
    cells = SESSIONS.to_columns()
    own = [value for value, label in zip(cells[name], cells["variant"], strict=True) if label == variant]
    return (sum(own) + 1) / (len(own) + 2)


def test_there_is_no_finding_until_the_outcome_is_chosen(start):
    user = start("compare", SESSIONS)
    assert user.candidates() == ["purchased", "crashed"]
    assert user.asked == "Which outcome do you want to count?"
    assert user.window.results.finding is None and not user.window.pane.tabs.isVisible()
    assert not user.error() and not user.dimmed
    user.until(lambda: "It is yes in" in user.button("crashed").accessibleDescription())
    user.answer("purchased")
    assert user.belief("rate[control]").mean == pytest.approx(share_of("purchased", "control"), abs=0.005)
    assert user.asked is None and user.window.pane.tabs.isVisible()
    user.undo()
    assert user.candidates() == ["purchased", "crashed"]


def test_questions_come_one_at_a_time_and_are_answered_by_keyboard(start):
    user = start("survival", PATIENTS)
    assert user.candidates() == ["status", "sex"]
    user.named("Table").setFocus()
    for _ in range(60):
        if QApplication.focusWidget() is user.button("status"):
            break
        user.press(Qt.Key.Key_Tab)
    user.press(Qt.Key.Key_Return)
    assert user.candidates() == ["1", "2"]
    assert user.asked == "Which label of “status” means that a row has ended?"
    assert user.button("2").accessibleDescription() == "It is in 45 rows."
    user.press(Qt.Key.Key_Tab)
    user.press(Qt.Key.Key_Space)
    assert user.finding().data.startswith("45 events in 60 rows")


def test_a_regression_asks_for_its_outcome_and_then_its_predictors(start):
    user = start("regression", SUBSCRIBERS)
    user.answer("monthly_charges")
    assert "monthly_charges" not in user.candidates()
    assert not user.button("Use these").isEnabled()
    user.answer("partner", "contract")
    assert user.recipe.columns == {"outcome": "monthly_charges", "predictors": ["partner", "contract"]}
    assert "slope[partner]" in user.finding().posterior.named


def test_a_column_of_frequencies_is_counted(start):
    user = start("categories", TALLIED)
    user.answer("Size")
    assert user.finding() and user.named("How many").currentText() == "Freq"


def test_a_question_leads_to_another_layout_or_column(start):
    user = start("rate", PATIENTS)
    user.answer("sex")
    user.click("Choose another column")
    assert user.candidates() == ["status", "sex"]
    user.click("My table has one row for each batch")
    assert user.candidates() and user.asked == "Which column says how many times it happened?"


def test_the_chosen_outcome_outlasts_a_tally_a_layout_a_kind_and_a_reload(start, tmp_path):
    user = start("compare", SESSIONS)
    user.answer("crashed")
    chosen = {"group": "variant", "outcome": "crashed"}
    user.click("Count by date or group")
    user.click("Stop counting")
    assert user.recipe.columns == chosen
    user.choose("How the table is laid out", "One row for each batch")
    user.choose("How the table is laid out", "One row for each trial")
    assert user.recipe.columns == chosen
    rates, measurements, revenue = (KIND.choices[key] for key in ("rate", "measurement", "revenue"))
    user.choose("Compare", measurements)
    user.answer("load_ms")
    user.choose("Compare", revenue)
    assert user.recipe.columns["value"] == "revenue"
    user.choose("Compare", measurements)
    assert user.recipe.columns["value"] == "load_ms"
    user.choose("Compare", rates)
    assert user.recipe.columns == chosen
    (tmp_path / "export.csv").write_bytes(to_csv(SESSIONS.take(range(500))).data)
    user.click("Reload from file")
    user.until(lambda: user.recipe.data.rows == 500)
    assert user.recipe.columns == chosen and user.finding()


def test_the_chosen_label_outlasts_a_tally_and_a_visit_to_the_totals(start):
    user = start("rate", SESSIONS)
    user.choose("Outcome", "country")
    user.answer("DE", "FR")
    user.click("Count by date or group")
    user.click("Stop counting")
    user.click("Totals")
    user.click("From a table")
    user.choose("Table", "export.csv")
    assert user.finding().headline.startswith("The “country = FR or DE” rate is about")


def test_the_unit_and_the_date_show_whether_they_are_automatic(open_window):
    people = np.repeat([f"p{number}" for number in range(20)], 10)
    days = [f"2026-03-{1 + row % 10:02}" for row in range(200)]
    late = np.repeat([1, 0, 0, 0] * 5, 10)
    table = Table.from_columns({"customer": people, "sent": days, "unit": ["kg"] * 200, "late": late}, "parcels")
    user = open_window(Recipe("rate", "Late", table, columns={"outcome": "late"}))
    assert [user.named(name).currentText() for name in ("A row is about", "Date")] == ["Automatic", "Automatic: sent"]
    assert "clusters" in user.finding().allowed_for
    user.choose("A row is about", "None")
    assert user.recipe.columns["unit"] == "" and "clusters" not in user.finding().allowed_for
    user.choose("A row is about", "customer")
    assert user.named("A row is about").currentText() == "customer" and "clusters" in user.finding().allowed_for
    user.choose("A row is about", "Automatic")
    user.choose("Date", "None")
    assert user.recipe.columns == {"outcome": "late", "date": ""}


def test_roles_that_no_column_could_play_are_not_shown(open_window):
    user = open_window(Recipe("rate", "Late", Table.from_columns({"late": [1, 0]}, "t"), columns={"outcome": "late"}))
    assert not {"A row is about", "Date"} & {box.accessibleName() for box in user.visible(QComboBox)}


def test_a_regressions_outcome_label_and_predictors_outlast_a_tally(start):
    user = start("regression", SESSIONS)
    user.choose("Outcome", "variant")
    user.answer("load_ms")
    user.answer("one_click")
    before = user.recipe
    user.click("Count by date or group")
    user.click("Stop counting")
    assert (user.recipe.columns, user.recipe.options["success"]) == (before.columns, "one_click")


def test_a_question_from_the_gallery_is_about_the_table_that_is_showing(user):
    user.window.workspace.add_table(Table.from_columns({"shop": ["Ely", "Rye", "Ayr"] * 4, "stars": [1, 4, 5] * 4}))
    user.click("New analysis")
    user.click("Who needs attention first?")
    assert user.finding().data == "12 ratings across 3 shops"
