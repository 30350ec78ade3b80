"""A regression in the window: a two-way experiment to its contrasts, and the checks with their switches."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.contract.recipe import Recipe
from engine.project.examples import starter
from engine.tables.table import Table
from engine.tables.writing import to_csv
from tests.gui.tables import import_file, tick

pytestmark = pytest.mark.usefixtures("kernels")


def settled(user):
    user.until(lambda: user.window.results.settled)
    return user.finding()


def listed(user, first):
    """The rows of the tab's table by their names, once the first has this one."""
    user.until(lambda: user.page.sheet and user.page.sheet.rows[0][0] == first)
    return {row[0]: row[2:] for row in user.page.sheet.rows}


def estimate(cells):
    return float(cells[0].split()[0].replace("−", "-"))


def treat_as_labels(user, role, column):
    box = user.named(role)
    QTest.mouseClick(box, Qt.MouseButton.LeftButton)
    (item,) = box.ticks.findItems(column, Qt.MatchFlag.MatchExactly)
    link = box.ticks.parts(box.ticks.visualItemRect(item))[1]
    QTest.mouseClick(box.ticks.viewport(), Qt.MouseButton.LeftButton, pos=link.center())
    QTest.keyClick(box.ticks, Qt.Key.Key_Escape)


def test_a_two_way_experiment_goes_from_a_file_to_its_contrasts(open_window, tmp_path):
    feed, dose = np.arange(90) % 2, np.arange(90) // 2 % 3
    growth = (10 + 3 * dose + feed * np.array([5, 3, 0])[dose] + np.random.default_rng(0).normal(size=90)).round(2)
    means = np.bincount(feed + 2 * dose, growth).reshape(3, 2) / 15
    table = Table.from_columns({"feed": np.array(["Old", "New"])[feed], "dose": 5 * 2**dose, "growth": growth})
    (tmp_path / "trial.csv").write_bytes(to_csv(table).data)
    user = open_window(starter("regression"))
    import_file(user, tmp_path / "trial.csv")
    user.answer("growth")
    user.answer("feed", "dose")
    treat_as_labels(user, "Predictors", "dose")
    tick(user, "Interactions", "feed × dose")
    assert "The effect of feed depends on dose." in settled(user).detail
    assert estimate(listed(user, "dose: 20 vs 5")["feed: New vs Old"]) == pytest.approx(np.diff(means).mean(), abs=0.05)

    run = user.finding().sampling
    assert list(user.tab("Contrasts").figure.panels[0].y.categories) == ["Old", "New"]
    assert user.mark("estimates series 1").x == pytest.approx(means[:, 1].mean(), abs=0.05)
    user.choose("Of", "dose")
    user.choose("Show", "All pairs")
    assert list(listed(user, "10 vs 5")) == ["10 vs 5", "20 vs 5", "20 vs 10"]
    user.choose("Show", "Against 20")
    assert estimate(listed(user, "5 vs 20")["5 vs 20"]) == pytest.approx((means[0] - means[2]).mean(), abs=0.05)
    user.choose("Of", "feed, by dose")
    user.choose("Show", "All pairs")
    user.type("Too small to matter", "1.5")
    user.until(lambda: "Within 1.5 of 0" in user.page.caption)
    low, _, high = listed(user, "New vs Old, dose is 5").values()
    assert low[1:] == ["> 99.9%", "< 0.1%"] and float(high[2].strip("> %")) > 95
    assert user.finding().sampling is run


def test_a_bend_is_allowed_for_and_its_switch_brings_back_the_line(open_window):
    random = np.random.default_rng(0)
    heat = random.uniform(0, 30, 120).round(1)
    table = Table.from_columns({"temperature": heat, "energy": 100 + 0.4 * (heat - 15) ** 2 + random.normal(0, 5, 120)})
    user = open_window(
        Recipe("regression", "Bills", table, columns={"outcome": "energy", "predictors": ["temperature"]})
    )
    assert settled(user).headline.startswith("Energy is lowest") and "allows for a curve" in user.texts()
    assert user.window.results.reply.view == "Fitted curve"
    user.click("Details of the checks")
    user.click("Allow for curve")
    assert "curve" not in settled(user).allowed_for and "ignores a curve" in user.texts()


def test_a_scale_is_typed_in_order_and_many_groups_are_each_named(open_window):
    random = np.random.default_rng(0)
    ward, wait = np.arange(400) % 20, random.normal(size=400).round(2)
    ranks = np.searchsorted([-1, 1], random.normal(size=20)[ward] - wait + random.logistic(size=400))
    table = Table.from_columns({"mood": np.array(["glum", "calm", "glad"])[ranks], "wait": wait, "ward": ward + 1})
    columns = {"outcome": "mood", "predictors": ["wait"], "group": ["ward"]}
    user = open_window(Recipe("regression", "Wards", table, columns=columns, options={"family": "ordinal"}))
    assert "lowest to highest" in user.error()
    user.type("Steps, lowest first", "glum, calm, glad")
    assert settled(user).headline.startswith("Mood falls by about")
    assert sorted(int(row[0]) for row in user.tab("Groups").sheet.rows) == list(range(1, 21))
    user.tab("Fitted curve")
    user.choose("Split by", "ward")
    user.until(lambda: [mark.label for mark in user.page.figure.panels[0].marks if mark.label] == list("123456"))
