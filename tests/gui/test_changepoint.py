from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.bases.series.inputs import observations_input
from engine.project.examples import example, starter
from engine.tables.table import Table
from tests.gui.blemishes import blemishes
from tests.gui.cells import click_cell, type_cells
from tests.gui.driver import CONTROL
from tests.gui.tables import import_file
from tests.orders import dates, orders, true_level

GRID = "Table with a row for each row"
COUNTS = [13, 15, 12, 14, 13, 14, 41, 39, 42, 38, 40, 43]


def test_from_an_empty_series_to_a_finding(open_window):
    user = open_window(starter("changepoint"))
    assert "no series yet" in user.prompt()
    type_cells(user.named(GRID), 0, 1, "3")
    assert "only 1 complete row" in user.error()
    QApplication.clipboard().setText("\n".join(map(str, COUNTS[1:])))
    click_cell(user.named(GRID), 1, 1)
    user.press(Qt.Key.Key_V, CONTROL)
    assert user.finding().rows_used == 12
    assert user.headline.endswith(" at row 7.")
    bars = user.mark("chances", 1)
    assert bars.positions[bars.lengths.argmax()] == 7
    user.choose("Each row has", "A measurement")
    user.finding()
    assert user.headline.startswith("The level rose by ")


def test_the_textbook_model_is_one_choice_away_and_one_click_back(open_window):
    user = open_window(example("daily-messages"))
    assert user.finding().model.startswith("State-space")
    user.choose("Assumptions", "Textbook")
    assert user.finding().model.startswith("Poisson")
    user.click("Allow for it")
    assert user.finding().model.startswith("Negative binomial")


def test_the_dates_of_a_chosen_table_become_its_time(open_window):
    days = [f"2026-03-{day:02}" for day in range(12, 0, -1)]
    table, empty = Table.from_columns({"Posted": days, "Calls": COUNTS[::-1]}, "calls"), starter("changepoint")
    user = open_window(observations_input(empty).attach(empty, table))
    user.finding()
    assert "Calls rose " in user.headline and user.headline.endswith("on 7 Mar 2026.")
    user.choose("When", "None")
    user.finding()
    assert " fell " in user.headline


def test_the_default_prior_of_noisy_counts_is_shown_and_moves_only_on_reset(open_window):
    user = open_window(replace(example("daily-messages"), options={"assumptions": "textbook", "dispersion": "auto"}))
    user.until(lambda: user.recipe.priors)
    user.finding()
    kept = user.recipe.priors
    assert "It averages 28, and is worth less than one day" in user.texts(user.window.cards)
    type_cells(user.named(GRID), 0, 1, "90")
    user.finding()
    assert user.recipe.priors == kept
    user.click("Reset the defaults")
    user.until(lambda: user.recipe.priors not in ({}, kept))


def test_from_a_file_to_a_finding_and_then_next_weeks_rows(open_window, tmp_path, monkeypatch):
    days = dates(175)
    lines = [f"{day},{count}" for day, count in zip(days, orders(true_level(175, dip=70, drop=165)), strict=True)]
    user = open_window(starter("changepoint"))
    import_file(user, tmp_path / "orders.csv", "\n".join(["date,orders", *lines[:165]]))
    user.finding()
    assert user.headline.endswith("lower than usual from 17 to 23 Mar 2025.")
    assert user.mark("episode 0").label.startswith("Dip of")
    assert blemishes(user.window) == []

    (later := tmp_path / "next week.csv").write_text("\n".join(["date,orders", *lines[165:]]))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(later), ""))
    user.click("Show table")
    user.click("Add rows from a file")
    user.until(lambda: "Added 10 rows" in user.window.statusBar().currentMessage())
    user.click("Back to the analysis")
    user.finding()
    assert user.headline.startswith("Orders fell by") and user.headline.endswith("one of two changes.")
    user.click("Lasting drop")
    user.finding()
    assert "fell by" not in user.headline
