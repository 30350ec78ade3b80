from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.figures.axis import Axis
from engine.figures.bars import bar_edges
from engine.figures.figure import Panel
from engine.figures.frame import Frame
from engine.figures.labels import place_labels
from engine.figures.marks import Band, Bars, Curve, MarkRole, Rule
from engine.wording.numbers import PERCENT


def room(text):
    return 8 * len(text) + 20


def test_ticks_are_round_numbers_in_the_axis_unit():
    assert [text for _, text in Axis(0, 0.5, unit=PERCENT).ticks(800, room)] == [
        "0%",
        "10%",
        "20%",
        "30%",
        "40%",
        "50%",
    ]


def test_ticks_keep_their_digits_beside_a_large_offset():
    assert [text for _, text in Axis(1e9 + 0.9, 1e9 + 2.1).ticks(400, room)][:2] == ["1,000,000,001", "1,000,000,001.5"]


def test_date_ticks_fall_on_mondays_or_months_and_say_the_year_once():
    low, high = (float(np.datetime64(day, "s").astype(int)) for day in ("2026-01-10", "2026-05-10"))
    assert [text for _, text in Axis(low, high, dates=True).ticks(1600, room)][:2] == ["19 Jan 2026", "2 Feb"]
    assert [text for _, text in Axis(low, high, dates=True).ticks(400, room)] == ["Feb 2026", "Mar", "Apr", "May"]


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0.01, 0.3)), min_size=1, max_size=5), st.floats(0, 1))
def test_labels_stay_inside_the_panel_and_off_each_other(bells, target):
    x = np.linspace(0, 1, 200)
    marks = [Curve(str(n), x, np.exp(-(((x - at) / sd) ** 2)), label="Curve") for n, (at, sd) in enumerate(bells)]
    panel = Panel(Axis(0, 1), Axis(0, 1.1), [*marks, Rule("target", target, label="Target")])
    labels = place_labels(panel, 700, 400, lambda _: (60, 16))
    assert len(labels) == len(bells) + 1
    assert all(30 <= label.x <= 670 and 8 <= label.y <= 392 for label in labels)
    assert all(abs(a.x - b.x) >= 60 or abs(a.y - b.y) >= 16 for a, b in combinations(labels, 2))


def test_a_short_axis_shows_its_scale_by_two_ticks_rather_than_one():
    ticks = Axis(-2900, 2900).ticks(120, lambda text: 60)
    assert [text for _, text in ticks] == ["−2,000", "2,000"]


def test_an_early_label_leaves_a_later_one_its_only_room():
    x, bells = np.linspace(0, 1, 200), [(0.31, 1), (0.63, 0.92), (0.43, 0.97)]
    curves = [Curve(str(at), x, top * np.exp(-(((x - at) / 0.125) ** 2)), label="name") for at, top in bells]
    panel = Panel(Axis(0, 1), Axis(0, 1.15), curves)
    across = np.concatenate([curve.x for curve in curves]) * 560
    up = np.concatenate([curve.y for curve in curves]) * 240 / 1.15
    for label in place_labels(panel, 560, 240, lambda _: (130, 15)):
        assert not ((abs(across - label.x) < 65) & (abs(up - label.y) < 7)).any()


def test_a_label_with_no_clear_place_beside_its_curve_stands_off_on_a_leader():
    x = np.linspace(0, 1, 50)
    levels = [Curve(f"line {k}", x, np.full(50, 0.5 + k / 60)) for k in (-3, -2, -1, 1, 2, 3)]
    panel = Panel(Axis(0, 1), Axis(0, 1), [*levels, Curve("named", x, np.full(50, 0.5), label="name")])
    (label,) = place_labels(panel, 600, 300, lambda _: (60, 16))
    assert abs(label.y - 150) > 15 + 8
    assert not label.backed
    assert label.leader[1] == pytest.approx(150)
    assert abs(label.leader[3] - label.y) == pytest.approx(8)


def test_where_lines_run_everywhere_a_curves_label_is_backed_and_a_bands_is_left_out():
    x = np.linspace(0, 1, 50)
    fence = [Rule(f"post {k}", k / 20) for k in range(21)]
    named = [Band("band", x, 0 * x, 0 * x + 0.5, label="95% interval"), Curve("curve", x, x, label="name")]
    (label,) = place_labels(Panel(Axis(0, 1), Axis(0, 1), [*fence, *named]), 600, 300, lambda _: (60, 16))
    assert (label.mark.key, label.backed) == ("curve", True)


def test_the_year_on_the_first_date_does_not_thin_out_the_rest():
    low, high = (float(np.datetime64(day, "s").astype(int)) for day in ("2026-03-01", "2026-03-17"))
    assert [text for _, text in Axis(low, high, dates=True).ticks(200, room)] == ["2 Mar 2026", "9 Mar", "16 Mar"]


def edges(count, width, **options):
    bars = Bars("bars", np.arange(count) + 0.5, np.ones(count))
    return bar_edges(bars, Frame(Axis(0, count), Axis(0, 1), width, 100), **options)


@pytest.mark.parametrize("snapped", [False, True])
def test_dense_bars_touch_so_that_no_stripes_beat_against_the_pixels(snapped):
    first, last, _, _ = edges(130, 317, snapped=snapped)
    assert first[1:] == pytest.approx(last[:-1])
    assert (first[0], last[-1]) == pytest.approx((0, 317))


def test_wider_bars_have_gaps_of_the_same_whole_number_of_pixels():
    first, last, _, _ = edges(30, 317, snapped=True)
    assert set(first[1:] - last[:-1]) == {2}
    assert not (first % 1).any()


def test_a_named_row_has_a_bar_to_see_unless_it_is_nothing():
    bars = Bars("bars", np.arange(3.0), np.array([1, 1e-6, 0]), horizontal=True)
    frame = Frame(Axis(0, 1), Axis(2.5, -0.5, categories="abc"), 500, 100)
    assert list(bar_edges(bars, frame).tips) == [500, 2, 0]


def test_curves_that_start_together_are_named_where_they_have_parted():
    x = np.linspace(0, 1, 50)
    falls = {"slow": 0.9 - 0.3 * x, "fast": 0.9 - 0.6 * x}
    curves = [Curve(name, x, y, role=MarkRole.SERIES, label=name) for name, y in falls.items()]
    labels = place_labels(Panel(Axis(0, 1), Axis(0, 1), curves), 600, 150, lambda _: (30, 15))
    assert len(labels) == 2 and all(0.3 * label.x / 600 * 150 > 10 for label in labels)
