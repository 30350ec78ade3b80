import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from scipy import stats

from engine.analyses.studies.inputs import observations_input
from engine.project.examples import example, starter
from engine.tables.table import Table
from tests.gui.cells import type_cells
from tests.gui.driver import LEFT

GRID = "Table with a row for each study"


def toggle(user, row):
    ticks = user.named("Results to include")
    box = ticks.visualItemRect(ticks.item(row))
    QTest.mouseClick(ticks.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()))


def worth(user):
    user.finding()
    return float(re.search(r"It is worth about ([\d,.]+) ", user.texts())[1].replace(",", ""))


@pytest.fixture
def sites(open_window):
    user = open_window(example("pilot-sites"))
    user.finding()
    return user


def test_ratios_are_shown_to_have_been_taken_as_such(open_window):
    table = Table.from_columns({"estimate": [0.5, 2.0], "low": [0.25, 1.0], "high": [1.0, 4.0]})
    user = open_window(replace(starter("studies"), table=table))
    assert "the average ratio is about 1" in user.finding().headline
    assert user.named("Each result is").currentText() == "A ratio"


def test_typed_estimates_become_the_prior_of_a_measurement(open_window):
    user = open_window(starter("studies"))
    assert "Enter at least two studies" in user.prompt()
    type_cells(user.named(GRID), 0, 0, "First", "10", "1")
    assert "“First” alone cannot show" in user.error()
    type_cells(user.named(GRID), 1, 0, "Second", "12", "0")
    assert user.error().startswith('Row 2 has 0 for "Std. error"')
    type_cells(user.named(GRID), 1, 2, "1")
    assert user.belief("mean").median == pytest.approx(11, abs=0.01)
    low, high = user.belief("new").eti(0.6827)
    user.click("Use as a measurement’s prior")
    assert user.belief("mean").median == pytest.approx(11, abs=0.05)
    assert "What it is worth will show once there are measurements." in user.texts()
    user.choose("What is known of the spread", "Known to be")
    user.type("Known spread", "20")
    assert worth(user) == pytest.approx((40 / (high - low)) ** 2, rel=0.1)


def test_typed_intervals_the_wrong_way_round_are_named(open_window):
    user = open_window(starter("studies"))
    user.click("Interval")
    type_cells(user.named(GRID), 0, 0, "Ann", "10", "8", "12")
    type_cells(user.named(GRID), 1, 0, "Bo", "14", "16", "12")
    assert "Swap the two" in user.error()
    type_cells(user.named(GRID), 1, 2, "12", "16")
    before = user.belief("effect[Ann]").eti(0.9)
    user.type("Their intervals hold", "50")
    assert user.belief("effect[Ann]").eti(0.9)[0] < before[0]


def test_unticking_a_study_redraws_and_is_undone(sites):
    before = sites.belief("mean").median
    toggle(sites, 4)
    assert sites.belief("mean").median < before and "Left out: “York”." in sites.finding().detail
    assert "York" not in sites.page.figure.panels[0].y.categories
    sites.undo()
    assert sites.belief("mean").median == before
    assert sites.named("Results to include").item(4).checkState() == Qt.CheckState.Checked


def test_dragging_the_prior_on_the_spread_narrows_a_new_study(sites):
    before = sites.belief("new").eti(0.9)
    sites.drag("spread", -50)
    after = sites.belief("new").eti(0.9)
    assert before[0] < after[0] < after[1] < before[1] and sites.recipe.priors["spread"].startswith("HalfCauchy")
    sites.undo()
    assert not sites.recipe.priors


def test_another_kind_of_result_keeps_the_names_and_asks_for_its_own_cells(sites):
    sites.choose("Each result is", "A rate")
    assert sites.error().startswith("Fill in “Events” (successes) and “Out of” (trials) for each site")
    grid = sites.named("Table with a row for each site")
    type_cells(grid, 0, 1, "3", "10")
    type_cells(grid, 1, 1, "7", "10")
    assert sites.belief("pooled").median == pytest.approx(0.5, abs=0.001)
    assert sites.page.figure.panels[0].y.categories[:2] == ["Leeds", "Bristol"]


def test_the_other_tabs_draw_every_study(sites):
    assert len(sites.tab("Leave one out").figure.panels[0].y.categories) == 10
    sites.tab("Funnel")
    assert sites.mark("studies").x.tolist() == sites.recipe.table.column("estimate").numbers().tolist()


def test_lifts_become_the_prior_of_an_experiment(sites):
    sites.click("Use as an experiment’s prior")
    assert sites.recipe.analysis == "experiment"
    assert worth(sites) > 1000 and sites.button("Allow for a surprise")


def test_rates_from_a_table_become_a_live_prior_that_allows_for_a_surprise(open_window):
    table = Table.from_columns({"site": list("ABCDE"), "events": [9, 14, 0, 22, 11], "n": [50, 60, 8, 90, 70]}, "sites")
    recipe = starter("studies").with_value("options", "kind", "rate")
    user = open_window(observations_input(recipe).attach(recipe, table))
    new = user.belief("new")
    user.click("Use as a rate’s prior")
    alike = stats.beta(new.median * worth(user), (1 - new.median) * worth(user))
    assert np.ptp(alike.interval(0.68)) == pytest.approx(np.ptp(new.eti(0.68)), rel=0.1)
    user.click("Allow for a surprise")
    assert user.belief().mean == pytest.approx(0.8 * new.mean + 0.1, abs=0.004)
    user.select(recipe.name)
    user.finding()
    toggle(user, 3)
    fewer = user.belief("new")
    user.select("Next study")
    assert user.belief().mean == pytest.approx(0.8 * fewer.mean + 0.1, abs=0.004)


def test_a_wrong_cell_is_named_by_the_heading_that_the_grid_shows(open_window):
    user = open_window(example("pilot-sites"))
    type_cells(user.named("Table with a row for each site"), 1, 2, "se")
    assert user.error() == 'Row 2 of "Std. error" holds "se", which is not a number. Correct it.'
    assert user.named("Results to include").property("look") == "ticks"
