"""Labels are shown in their natural order, and keep their colours when rows are filtered."""

import numpy as np
import pytest

from engine.contract.recipe import Recipe
from engine.tables.settings import ColumnSettings
from engine.tables.table import Table
from tests.gui.tables import tick

pytestmark = pytest.mark.usefixtures("kernels")
SIZES = {"Medium": 20.0, "High": 30.0, "Low": 10.0}


def shops():
    random = np.random.default_rng(1)
    levels = list(SIZES) * 40
    amounts = np.array([SIZES[level] for level in levels]) + random.normal(0, 1, len(levels))
    return Table.from_columns({"level": levels, "amount": amounts.round(2), "ended": [1] * len(levels)}, "shops")


def curves(user):
    user.finding()
    dots = (mark for mark in user.page.figure.panels[0].marks if mark.key.startswith("beyond "))
    return [(dot.label.partition(":")[0], dot.series) for dot in dots]


def test_survival_curves_are_in_order_and_keep_their_colours_under_a_filter(open_window):
    columns = {"time": "amount", "event": "ended", "group": "level"}
    user = open_window(Recipe("survival", "Shops", shops(), columns=columns, options={"draws": 200}))
    assert curves(user) == [("Low", 0), ("Medium", 1), ("High", 2)]
    assert "hazard_ratio[Low]" in user.finding().posterior.named
    user.click("Filter rows")
    tick(user, "Value of filter 1", "High", "Medium")
    assert curves(user) == [("Medium", 1), ("High", 2)]


@pytest.mark.parametrize(("stated", "shown"), [((), ["Low", "Medium", "High"]), (("High",), ["High", "Low", "Medium"])])
def test_a_regression_draws_labels_in_order_against_the_first_to_appear(open_window, stated, shown):
    table = shops().with_settings("level", ColumnSettings(order=stated))
    columns = {"outcome": "amount", "predictors": ["level"]}
    user = open_window(Recipe("regression", "Shops", table, columns=columns, options={"draws": 200}))
    user.finding()
    assert set(user.page.figure.panels[0].y.categories) == {"level: Low vs Medium", "level: High vs Medium"}
    assert list(user.tab("Fitted curve").figure.panels[0].x.categories) == shown
    for key in ("fit 0", "data 0"):
        points = user.mark(key)
        assert points.y == pytest.approx([SIZES[shown[round(x)]] for x in points.x], abs=4)
