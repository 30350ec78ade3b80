import math

import numpy as np
import pytest
from scipy import stats

from engine.beliefs.families import Normal
from engine.contract.posterior import Quantity
from engine.figures.axis import Axis
from engine.figures.frame import Frame
from engine.figures.labels import place_labels
from engine.figures.marks import Rule
from engine.views.density import overlay_axis, overlay_panel
from engine.views.forest import Forest, ForestRow
from engine.views.paging import page_of
from engine.views.summary import Summary
from engine.wording.numbers import PERCENT


def marks(panel):
    return {mark.key: mark for mark in panel.marks}


def normal(name, mean, sd):
    return Summary(Quantity(name, Normal(mean, sd)), 0.95)


def test_an_estimate_that_may_be_at_the_null_is_hollow_and_its_readout_says_so():
    panel = Forest("Effect", null=0).panel([ForestRow.of(normal("clear", 3, 1)), ForestRow.of(normal("unsure", 1, 1))])
    drawn = marks(panel)
    assert drawn["intervals"].x0 == pytest.approx(stats.norm.ppf(0.025, [3, 1]), abs=1e-4)
    assert drawn["estimates"].x == pytest.approx([3])
    assert drawn["hollow"].x == pytest.approx([1])
    assert panel.readout(0, -5) == "clear\n3.0 (1.0 to 5.0)"
    assert panel.readout(0, 1.2).endswith("There may be no difference.")


def test_a_long_name_is_cut_on_the_axis_and_whole_in_the_readout():
    name = "A very long name " * 6
    panel = Forest("Rate").panel([ForestRow.between(name, 1, 2, 3)])
    assert len(panel.y.categories[0]) <= 40
    assert panel.readout(0, 0).startswith(name)


def test_ratios_far_apart_go_on_a_log_axis():
    panel = Forest("Ratio", null=1).panel([ForestRow.between("a", 10, 100, 1000)])
    assert panel.x.powers
    assert marks(panel)["null"].position == 0
    assert marks(panel)["estimates"].x == pytest.approx([2])


def test_nothing_runs_under_the_numbers():
    forest = Forest("Wait", references=[Rule("near", 5), Rule("far", 1e6)])
    panel = forest.panel([ForestRow("a", 2, [(1, 3)], "2 (1 to 3)"), ForestRow("b", 3, [(2, math.inf)], "over 2")])
    assert "numbers" not in marks(panel.fitted(15, len))
    panel = panel.fitted(40, len)
    assert (panel.x.high - panel.x.last_tick) / (panel.x.high - panel.x.low) * 40 > len("2 (1 to 3)")
    drawn = marks(panel)
    assert "near" in drawn and "far" not in drawn
    assert max(drawn["intervals"].x1) == panel.x.last_tick < drawn["numbers"].x[0]
    assert max(at for at, _ in panel.x.ticks(600, len)) <= panel.x.last_tick


def test_pages_cover_a_list_and_offer_both_ends_of_a_very_long_one():
    assert page_of(12, {}, 12) == (range(12), [])
    shown, (pick,) = page_of(25, {"rows": "25"}, 12, with_all=True)
    assert list(shown) == [24]
    assert pick.choices == ["All", "1 to 12", "13 to 24", "25"]
    _, (pick,) = page_of(100_000, {}, 10)
    assert (len(pick.choices), pick.choices[0], pick.choices[-1]) == (40, "1 to 10", "99,991 to 100,000")


def test_a_spike_leaves_an_overlay_and_the_readout_names_the_nearest_belief():
    summaries = [normal("wide", 0, 1), normal("other", 4, 1), normal("spike", 2, 0.001)]
    panel = overlay_panel(summaries, overlay_axis(summaries, "Level"))
    assert stats.norm.pdf(0) < panel.y.high < 6 * stats.norm.pdf(0)
    assert panel.readout(3.5, 0).startswith("other\n")


def test_years_have_no_thousands_mark_however_few():
    assert [text for _, text in Axis.along(np.array([2020.0, 2021, 2022])).ticks(600, len)] == ["2020", "2021", "2022"]


def test_an_interval_with_a_page_to_itself_carries_its_whole_belief():
    (panel,) = Forest("Days").page([ForestRow.of(normal("All", 175, 20))], "", {}).figure.panels
    hill, shade = marks(panel)["belief 0"], marks(panel)["shade 0 0"]
    assert hill.y / hill.y.min() == pytest.approx(np.exp(-(((hill.x - 175) / 20) ** 2) / 2), abs=1e-3)
    assert shade.x[[0, -1]] == pytest.approx(stats.norm.interval(0.95, 175, 20), abs=0.01)
    assert panel.x.low < hill.x[0] and hill.x[-1] < panel.x.high and panel.y.high < hill.y.min()


def test_a_lone_interval_leaves_room_on_the_axis_but_only_for_values_that_can_be():
    across = Forest("Days").panel([ForestRow.between("a", 140, 175, 220)]).x
    assert (220 - 140) / (across.high - across.low) == pytest.approx(0.6)
    across = Forest("Share", PERCENT).panel([ForestRow.between("a", 0.1, 0.5, 0.9, PERCENT)]).x
    assert (across.low, across.high) == (0, 1)


def test_a_low_forest_keeps_a_line_free_above_its_rows_for_the_targets_label():
    rows = [ForestRow.between(name, 1, 2, 3) for name in "abcd"]
    panel = Forest("Wait", references=[Rule("target", 2, label="Target 2")]).panel(rows).with_headroom(85, 17)
    (label,) = place_labels(panel, 200, 85, lambda _: (60, 17))
    assert label.y - 17 / 2 > 85 - Frame(panel.x, panel.y, 200, 85).y(0)
