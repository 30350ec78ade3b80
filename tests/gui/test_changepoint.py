from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.bases.series.inputs import observations_input
from engine.project.examples import example, starter
from engine.tables.table import Table
from tests.gui.cells import click_cell, type_cells
from tests.gui.driver import CONTROL

GRID = "Table with a row for each row"
COUNTS = [13, 15, 12, 14, 13, 14, 41, 39, 42, 38, 40, 43]


def test_from_an_empty_series_to_a_finding(open_window):
    user = open_window(starter("changepoint"))
    assert "no series yet" in user.error()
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
    assert "Exponential(" in user.texts(user.window.cards)
    type_cells(user.named(GRID), 0, 1, "90")
    user.finding()
    assert user.recipe.priors == kept
    user.click("Reset the defaults")
    user.until(lambda: user.recipe.priors not in ({}, kept))


def write_orders(path, days):
    day = np.arange(147)
    means = (400 + 0.3 * day) * np.where(day % 7 > 4, 0.6, 1) * np.where((day >= 50) & (day < 57), 0.5, 1)
    counts = np.random.default_rng(0).poisson(means * np.where(day >= 140, 0.7, 1))
    rows = [f"{np.datetime64('2026-01-05') + k},{counts[k]}" for k in range(days)]
    path.write_text("\n".join(["date,orders", *rows]))
