"""A number too large for arithmetic is refused at its row, and never ends in a fault."""

from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.project.examples import example
from engine.running.batch import compute
from engine.tables.table import Table

ROW = 2


def with_cell(recipe, name, text):
    slot = "table" if recipe.data is None else "data"
    table = getattr(recipe, slot)
    columns = {each: [table.column(each).cell(row) for row in range(table.rows)] for each in table.names}
    columns[name][ROW] = text
    return replace(recipe, **{slot: Table.from_columns(columns)})


@pytest.mark.parametrize(
    ("name", "column"),
    [("machine-breakdowns", "time"), ("shop-sales", "price"), ("sales-training", "deals"), ("who-leaves", "months")],
)
@pytest.mark.parametrize("text", ["1e99", "-1e300"])
def test_a_huge_cell_is_refused_at_its_row(name, column, text):
    with pytest.raises(InputError, match="too large to work with") as refusal:
        compute(with_cell(example(name), column, text))
    assert (refusal.value.column, refusal.value.row) == (column, ROW)
