import numpy as np
import pytest

from engine.tables.table import Table


@pytest.mark.parametrize("cells", [["Nov-23", "Dec-23", "Jan-24"], ["nov 23", "Dez. 23", "Jan '24"]])
def test_months_as_a_spreadsheet_shortens_them_are_dates(cells):
    column = Table.from_columns({"month": cells}).column("month")
    assert column.kind == "date"
    assert list(column.dates()) == list(np.array(["2023-11", "2023-12", "2024-01"], "datetime64[s]"))


@pytest.mark.parametrize("cells", [["Mar-22", "Mar-23", "Mar-24"], ["Mar-31", "Apr-01"], ["Mar-24"]])
def test_what_could_be_days_with_no_year_stays_a_label(cells):
    assert Table.from_columns({"when": cells}).column("when").kind == "text"
