import numpy as np
import pytest

from engine.tables.reading import read_text
from engine.tables.table import Table


@pytest.mark.parametrize("cells", [["Nov-23", "Dec-23", "Jan-24"], ["nov 23", "Dez. 23", "Jan '24"]])
def test_months_as_a_spreadsheet_shortens_them_are_dates(cells):
    column = Table.from_columns({"month": cells}).column("month")
    assert column.kind == "date"
    assert list(column.dates()) == list(np.array(["2023-11", "2023-12", "2024-01"], "datetime64[s]"))


def test_months_with_a_point_are_dates_and_say_nothing_of_the_decimal_mark():
    table = read_text("month;sold;price;cost\n12.2025;1.286;2,5;1\n01.2026;1.300;3,5;2")
    assert table.column("month").kind == "date"
    assert list(table.column("month").dates()) == list(np.array(["2025-12", "2026-01"], "datetime64[s]"))
    assert table.column("sold").numbers().tolist() == [1286, 1300]
    assert read_text("x\n12.2025\n11.3871").column("x").kind == "number"


@pytest.mark.parametrize("cells", [["Mar-22", "Mar-23", "Mar-24"], ["Mar-31", "Apr-01"], ["Mar-24"]])
def test_what_could_be_days_with_no_year_stays_a_label(cells):
    assert Table.from_columns({"when": cells}).column("when").kind == "text"
