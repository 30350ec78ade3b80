"""The contract: every example and every new analysis has something to show on every tab."""

import json
import re

import numpy as np
import pytest

from engine.project.examples import example, example_names, starter
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.running.catalogue import analysis_names
from tests.gui.blemishes import blemishes

pytestmark = pytest.mark.usefixtures("kernels")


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
    tabs, names = user.window.pane.tabs.bar.count(), [view.name for view in finding.views]
    assert tabs <= 6 and len(names) - tabs != 1
    assert "Decide" in names[:tabs] and not {"Diagnostics", "Watch it sample"} & set(names[:4])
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


@pytest.mark.parametrize("analysis", analysis_names())
def test_a_new_analysis_shows_a_finding_or_says_what_to_enter(open_window, analysis):
    user = open_window(starter(analysis))
    results = user.window.results
    user.until(lambda: results.finding or results.error)
    assert user.error() if results.error else user.headline
