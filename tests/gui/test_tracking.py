"""Tracking in the window, from a file to a finding and on to next week's rows."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from engine.project.examples import example, starter
from engine.wording.dates import spelt_date
from gui.editors.event_dialog import EventDialog
from tests.gui.blemishes import blemishes
from tests.gui.tables import choose, click_head, focus, import_file, import_table
from tests.orders import dates, orders, true_level

LEVEL = true_level(217, dip=70, drop=168)
LINES = [f"{date},{count}" for date, count in zip(dates(217), orders(LEVEL), strict=True)]


@pytest.fixture
def user(open_window):
    user = open_window(example("daily-orders"))
    user.finding()
    return user


def fit_of(user):
    return user.belief("now").as_drawn


def test_from_a_file_to_a_finding_and_then_next_weeks_rows(open_window, tmp_path, monkeypatch):
    user = open_window(starter("tracking"))
    import_file(user, tmp_path / "orders.csv", "\n".join(["date,orders", *LINES[:210]]))
    assert user.belief("now").median == pytest.approx(LEVEL[209], rel=0.025)
    assert user.headline.startswith("Orders are running at about")
    assert "17 to 23 Mar 2025" in user.texts(user.window.cards)
    assert user.mark("episode 0").label.startswith(("Dip of", "Lasting drop of"))
    user.type("Or up to", "31 Aug 2025")
    user.type("Target", "11000")
    assert user.finding().key_figures[2].label == "Next 28 days"
    assert blemishes(user.window) == []

    (later := tmp_path / "next week.csv").write_text("\n".join(["date,orders", *LINES[210:]]))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(later), ""))
    user.click("Show table")
    user.click("Add rows from a file")
    user.until(lambda: "Added 7 rows" in user.window.statusBar().currentMessage())
    user.click("Back to the analysis")
    assert user.finding().rows_used == 217
    assert user.finding().key_figures[2].label == "Next 21 days"
    user.until(lambda: "With 7 new rows" in user.texts())


def test_the_target_and_its_date_are_dragged_without_a_refit(user):
    draws, chance = fit_of(user), user.finding().named_values()["p_above"]
    user.tab("Target")
    user.drag("target", 0, up=12)
    assert user.recipe.options["threshold"] > 13_500
    assert user.finding().named_values()["p_above"] < chance
    user.drag("by", 90)
    assert user.recipe.options["by"] > "2027-01-17"
    assert user.named("Or up to").text() == spelt_date(user.recipe.options["by"])
    assert user.finding().named_values()["p_above"] > chance
    assert fit_of(user) is draws
    user.undo()
    user.undo()
    assert user.recipe.options == {"threshold": 13_500}


def test_what_was_found_can_be_unticked_and_ticked_again(user):
    claims = user.finding().claims
    user.click("Lasting drop")
    assert not [claim for claim in user.finding().claims if claim.kind == "step" and claim.labels[0] > "2026-10"]
    user.click("Lasting drop")
    assert user.finding().claims == claims
    user.click("A weekday pattern")
    assert "Pattern" not in [view.name for view in user.finding().views]
    assert "ignores a weekday pattern" in user.texts()


def test_an_event_is_added_changed_and_removed(user):
    user.click("Add an event you know of…")
    focus(user, *user.visible(EventDialog))
    for name, text in (("Name", "Outage"), ("First date", "30 Mar 2026"), ("Last date", "5 Apr 2026")):
        user.type(name, text)
    user.press(Qt.Key.Key_Return)
    user.refocus()
    assert "Dip" not in [each.label for each in user.finding().found]
    name, when, size, *_ = user.tab("Changes").sheet.rows[-1]
    assert (name, when) == ("Outage", "30 Mar to 5 Apr 2026")
    assert float(size.strip("−%")) == pytest.approx(50, abs=4)
    assert blemishes(user.window) == []

    user.click("Edit Outage")
    focus(user, *user.visible(EventDialog))
    choose(user, "What it does", "Leave these rows out")
    user.type("Last date", "some time")
    user.press(Qt.Key.Key_Return)
    user.refocus()
    assert "The end of “Outage” is" in user.error()
    user.click("Edit Outage")
    focus(user, *user.visible(EventDialog))
    user.type("Last date", "2026-04-05")
    user.press(Qt.Key.Key_Return)
    user.refocus()
    assert user.finding().rows_used == 357
    user.click("Remove Outage")
    assert user.finding().rows_used == 364


def test_both_priors_are_stated_by_dragging(user):
    user.tab("Priors")
    user.drag("start high", 20)
    user.drag("speed high", 20)
    assert all(prior["low"] < prior["high"] for prior in user.recipe.priors.values())
    assert "on the starting level" in user.finding().priors and "typical move" in user.finding().priors


def test_the_weekday_pattern_can_be_shown_and_decide_starts_from_the_total(user):
    flat = user.mark("data").y.std()
    user.click("Show the weekday pattern")
    user.until(lambda: user.window.results.settled)
    assert user.mark("data").y.std() > 1.4 * flat
    user.tab("Decide")
    user.click("Add an action")
    assert user.recipe.actions["Go ahead"] == {"per": "forecast_total"}


def test_a_file_of_yes_and_no_is_tracked_as_a_rate(open_window, tmp_path):
    user = open_window(starter("tracking"))
    rows = [f"{date},{'no' if row % 4 else 'yes'}" for row, date in enumerate(dates(400))]
    import_file(user, tmp_path / "visits.csv", "\n".join(["date,converted", *rows]))
    assert user.belief("now").median == pytest.approx(0.25, abs=0.02)
    assert user.headline.startswith("The conversion rate is now about 2")


def test_a_column_is_asked_where_it_is_heading(open_window, tmp_path):
    user = open_window(starter("tracking"))
    import_table(user, tmp_path / "orders.csv", "\n".join(["date,orders", *LINES[:210]]))
    click_head(user, "orders")
    user.click("Where is it heading?")
    assert user.belief("now").median == pytest.approx(LEVEL[209], rel=0.025)
