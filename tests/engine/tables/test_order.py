import random

import pytest

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.figures.palette import DARK, LIGHT
from engine.tables.conditions import Condition
from engine.tables.order import COLOURS, LabelOrder, in_natural_order
from engine.tables.selection import Selection, Tally
from engine.tables.table import Table


@pytest.mark.parametrize(
    "labels",
    [
        "1|2|3|4|5|10",
        "-2|-0.5|0|1.25|1.5",
        "Q1|Q3|Q4",
        "2025-Q4|2026-Q1|2026-Q3",
        "Q4 2025|Q1 2026|Q3 2026",
        "Nov 25|Dec 25|Jan 26",
        "week 2|week 10|week 11",
        "Jan|Feb|March|Sept|December",
        "Mon|Tues|Wednesday|Sun",
        "Low|Medium|High",
        "very_low|low|very_high",
        "Strongly disagree|Disagree|Neutral|Agree|Strongly agree|Don't know",
        "Under 18|18-24|25-34|65+",
        "$500 to $999|$1,000 to $4,999|Over $5,000",
        "1 star|2 stars|5 stars",
        "No|Yes",
        "S|M|L|XL",
    ],
)
def test_labels_with_a_natural_order_come_out_in_it_however_they_went_in(labels):
    wanted = labels.split("|")
    for seed in range(5):
        assert in_natural_order(random.Random(seed).sample(wanted, len(wanted))) == wanted


@pytest.mark.parametrize("labels", ["York|Bath|Oxford", "B|A", "May|Ann|June", "Other|Web", "high|wide", "b2|a1"])
def test_other_labels_stay_as_they_first_appear(labels):
    assert in_natural_order(labels.split("|")) == labels.split("|")


@pytest.mark.parametrize("tally", [None, Tally(group="shop")])
def test_a_label_keeps_its_colour_when_rows_are_filtered(tally):
    table = Table.from_columns({"shop": ["York", "Bath", "Hull", "Bath"], "size": [1, 2, 3, 4]})
    select = Selection((Condition("size", "above", "2"),), tally)
    roles = Roles.of(Recipe("compare", data=table, columns={"group": "shop"}, select=select))
    column = roles.column("group")
    assert column.labels().names == ("Hull", "Bath")
    assert roles.order(column).colours(["Hull", "Bath"]) == [2, 1]
    assert roles.order(column).arranged(["New", "Hull", "Bath"]) == ["Bath", "Hull", "New"]


def test_labels_in_one_plot_never_share_a_colour_while_there_are_enough():
    assert len(LIGHT.series) == len(DARK.series) == COLOURS
    order = LabelOrder.among(map(str, range(40)))
    assert order.colours(["8", "0", "16", "5"]) == [1, 0, 2, 5]
