"""The window where room or time is short."""

import threading

import numpy as np

from engine.bases.one_parameter.base import OneParameter
from engine.contract.recipe import Recipe
from engine.tables.table import Table


def test_a_warning_in_a_short_window_takes_its_room_from_the_key_figures(open_window):
    table = Table.from_columns({"successes": [80], "trials": [100]})
    user = open_window(Recipe("rate", table=table, priors={"rate": "Beta(8, 33)"}, options={"threshold": 0.25}))
    user.window.resize(1280, 720)
    assert user.finding().warnings
    for name in ("Sensitivity", "Evidence"):
        user.tab(name)
        user.until(lambda: user.plot.height() >= 10 * user.plot.fontMetrics().height())
    assert "Chance above 25%: More than 99.9%" in user.texts()


def test_a_narrow_window_keeps_every_command_on_its_toolbar(user):
    toolbar = user.window.commands.toolbar
    buttons = [toolbar.widgetForAction(action) for action in toolbar.actions() if action.isVisible()]
    wide = user.button("Help").width()
    user.window.resize(900, 720)
    user.until(lambda: toolbar.width() == 900)
    assert all(button.isVisible() and toolbar.rect().contains(button.geometry()) for button in buttons)
    user.window.resize(1280, 720)
    user.until(lambda: user.button("Help").width() == wide)


def test_many_rows_are_copied_for_a_model_off_the_gui_thread(open_window, monkeypatch, kernels):
    threads, as_model = [], OneParameter.as_model
    monkeypatch.setattr(OneParameter, "as_model", lambda *a: threads.append(threading.current_thread()) or as_model(*a))
    table = Table.from_columns({"value": np.random.default_rng(0).normal(size=25_000)}, "Values")
    user = open_window(Recipe("measurement", data=table))
    user.finding()
    user.click("Open as model")
    user.until(lambda: user.recipe.analysis == "custom")
    assert user.recipe.data.rows == 25_000 and threads and threading.main_thread() not in threads
