"""The contract: every example and every new analysis has something to show on every tab."""

import json
import re

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.project.examples import example, example_names, starter
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.running.catalogue import analysis_names
from tests.gui.blemishes import blemishes, field_edges, wrapped_names
from tests.gui.driver import CONTROL

pytestmark = pytest.mark.usefixtures("kernels")


def check_the_frame(user, finding):
    window, pane = user.window, user.window.pane
    tabs, names = pane.tabs.bar.count(), [view.name for view in finding.views]
    assert tabs <= 6 and len(names) - tabs != 1
    assert "Decide" in (names[:tabs] if user.recipe.actions else names[-1:])
    assert not {"Diagnostics", "Watch it sample"} & set(names[:4])
    assert len(field_edges(window.cards)) <= 1 and wrapped_names(window.cards) == []
    status = window.status.text()
    assert status and not re.search(r"MCMC|NUTS|chain|draws|conjugate|closed form|quadrature|posterior", status)
    assert not pane.run_bar.isVisible() and pane.scrolling.verticalScrollBar().maximum() == 0
    assert pane.finding_view.height() < 0.3 * window.height() and pane.page.height() > 0.45 * window.height()


def check_large_text(user):
    """At 125%. A wide table may now scroll, but nothing is cut off."""
    for _ in range(2):
        user.press(Qt.Key.Key_Plus, CONTROL)
    user.qtbot.wait(10)
    assert [each for each in blemishes(user.window) if not each.startswith("scrolls_sideways: SheetView")] == []
    assert len(field_edges(user.window.cards)) <= 1 and user.window.size().toTuple() == (1280, 720)


def test_every_analysis_has_an_example():
    assert {example(name).analysis for name in example_names()} == set(analysis_names())


@pytest.mark.parametrize("name", example_names())
def test_an_example_gives_the_same_json_headless_and_fills_every_tab(open_window, name):
    user = open_window(example(name))
    finding = user.finding()
    assert json.loads(json.dumps(result_object(compute(example(name))), allow_nan=False)) == json.loads(
        json.dumps(result_object(finding))
    )
    assert user.window.cards.horizontalScrollBar().maximum() == 0
    check_the_frame(user, finding)
    for view in finding.views:
        page = user.tab(view.name)
        assert user.window.results.reply.error is None
        assert page.figure or page.sheet or view.inputs, view.name
        for _, _, panel in page.figure.placed() if page.figure else ():
            assert panel.marks and np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()
        assert page.sheet is None or len(page.sheet.rows)
        assert not re.search(r"\b(nan|inf|None)\b", user.texts())
        assert not user.window.grab().isNull()
        assert blemishes(user.window) == [], view.name
        assert user.window.size().toTuple() == (1280, 720)
    user.tab(finding.views[0].name)
    check_large_text(user)


@pytest.mark.parametrize("analysis", analysis_names())
def test_a_new_analysis_shows_a_finding_or_says_what_to_enter(open_window, analysis):
    user = open_window(starter(analysis))
    results = user.window.results
    user.until(lambda: results.finding or results.error)
    assert user.prompt() if results.error else user.headline
