"""What is drawn agrees with what is said, and can be told apart."""

import numpy as np
import pytest

from engine.figures.palette import LIGHT
from engine.project.examples import example
from engine.running.batch import compute
from engine.views.traces import envelope


def panels(name, tab):
    return compute(example(name)).view(tab).build({}).figure.panels


def test_a_long_trace_keeps_its_extremes_where_they_were_drawn():
    values = np.random.default_rng(0).normal(size=1001)
    x, y = envelope(values)
    assert len(x) <= 600 and (np.diff(x) >= 0).all()
    assert list(y) == list(values[x.astype(int) - 1])
    assert (y.min(), y.max()) == (values.min(), values.max())


def test_each_line_of_ranks_starts_at_its_name():
    (panel,) = panels("restaurant-ratings", "Sensitivity")
    starts = [mark.y[0] for mark in panel.marks if mark.key.startswith("line")]
    assert starts == [0, 1, 2, 3, 4]
    assert panel.y.categories[:2] == ["Little Saigon  1", "Night Owl  2"]


def test_controls_that_are_named_differ_in_colour():
    named = [mark for mark in panels("radio-campaign", "Fit before")[1].marks if mark.label]
    assert len({LIGHT.colour(mark) for mark in named}) == len(named) == 4


@pytest.mark.usefixtures("kernels")
def test_a_driver_with_no_clear_link_has_hollow_dots():
    (panel,) = panels("subscriptions", "Drivers")  # simulated with no effect of the channel
    hollow = next(mark for mark in panel.marks if mark.key == "hollow")
    assert [panel.y.categories[int(row)].split(":")[0].lower() for row in hollow.y] == ["channel", "channel"]
