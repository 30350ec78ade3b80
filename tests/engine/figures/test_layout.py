from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.figures.axis import Axis
from engine.figures.figure import Panel
from engine.figures.labels import drawn_points, place_labels
from engine.figures.marks import Curve, Rule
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
    across, up = drawn_points(panel, 560, 240)
    for label in place_labels(panel, 560, 240, lambda _: (130, 15)):
        assert not ((abs(across - label.x) < 65) & (abs(up - label.y) < 7)).any()
