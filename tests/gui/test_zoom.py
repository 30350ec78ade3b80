"""Plots over time zoom and pan."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.contract.recipe import Recipe
from engine.tables.table import Table
from tests.gui.driver import LEFT

DAY = 86_400


@pytest.fixture
def user(open_window):
    days = (np.datetime64("2025-01-01") + np.arange(200)).astype(str).tolist()
    table = Table.from_columns({"date": days, "successes": [3, 4] * 100, "trials": [10] * 200})
    user = open_window(Recipe("rate", "Sign-ups", table=table))
    user.finding()
    user.tab("History")
    return user


def shown(user):
    user.until(lambda: user.window.results.settled)
    return next(items for items in user.plot.panels.values() if items.panel.x.zooms)


def scroll(user, point, notches):
    no_keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    event = QWheelEvent(point, point, QPoint(), QPoint(0, 120 * notches), *no_keys, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(user.plot.viewport(), event)


def test_the_wheel_zooms_about_the_mouse_a_drag_pans_and_a_double_click_shows_all(user):
    area, whole = shown(user).area, shown(user).panel
    point = QPointF(area.left() + 0.75 * area.width(), area.center().y())
    for _ in range(4):
        scroll(user, point, 1)
    near = shown(user).panel
    width = near.x.high - near.x.low
    assert width == pytest.approx(0.8**4 * (whole.x.high - whole.x.low))
    assert near.x.low + 0.75 * width == pytest.approx(whole.x.low + 0.75 * (whole.x.high - whole.x.low), abs=DAY)
    assert near.y.high - near.y.low < (whole.y.high - whole.y.low) / 2

    viewport, start = user.plot.viewport(), point.toPoint()
    QTest.mousePress(viewport, LEFT, pos=start)
    QTest.mouseMove(viewport, start + QPoint(50, 0))
    QTest.mouseRelease(viewport, LEFT, pos=start + QPoint(50, 0))
    assert shown(user).panel.x.low == pytest.approx(near.x.low - 50 / area.width() * width, abs=DAY / 2)

    QTest.mouseDClick(viewport, LEFT, pos=start)
    assert shown(user).panel.x == whole.x
    assert not user.window.workspace.history.can_undo


def test_buttons_and_keys_zoom_too_and_an_export_gets_what_is_in_view(user):
    whole = shown(user).panel.x
    user.click("1 month")
    month = shown(user).panel.x
    assert (month.low, month.high) == (whole.high - 31 * DAY, whole.high)
    assert user.button("1 month").isChecked()
    assert month in [panel.x for panel in user.page.figure.panels]

    user.plot.setFocus()
    user.press(Qt.Key.Key_Left)
    assert shown(user).panel.x.high == pytest.approx(whole.high - 6.2 * DAY, abs=1)
    assert not user.button("1 month").isChecked()
    user.press(Qt.Key.Key_Home)
    assert shown(user).panel.x == whole
