import numpy as np
import pytest

from engine.tables.reading import read_text
from engine.tables.rounding import rounded
from engine.tables.table import Table


def shown(table):
    (contents,) = table.contents
    return [rounded(cell, contents) for cell in contents.cells]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([44.31 / 1.2, 71.28 / 1.2, 50, np.nan], ["36.93", "59.40", "50.00", ""]),
        ([1 / 3, 0.25, -2 / 3], ["0.3333", "0.2500", "-0.6667"]),
        ([1e7 / 3, 2e7 / 3, 1e-5 / 3], ["3333333.33", "6666666.67", "3.333e-06"]),
        ([1e-12 / 3, 2e-12 / 3], ["3.333e-13", "6.667e-13"]),
        ([51.507351, 0.125, 120210000000000001], ["51.507351", "0.125", "120210000000000001"]),
    ],
)
def test_only_the_long_tails_of_arithmetic_are_rounded(values, expected):
    assert shown(Table.from_columns({"x": values})) == expected


def test_numbers_in_a_text_file_are_shown_as_written():
    assert shown(read_text("x\n0.3333333333333333\n1.50\n")) == ["0.3333333333333333", "1.50"]
