import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.tables import editing
from engine.tables.reading import Reading, read_text, with_reading
from engine.tables.table import Table


def test_a_pasted_block_grows_the_table():
    table = editing.paste_block(Table.from_columns({"a": ["x", "y"]}), 1, 0, 'p\t"two\nlines"\r\nq\t2\r\n')
    assert table.to_columns() == {"a": ["x", "p", "q"], "Column 2": ["", "two\nlines", "2"]}
    assert editing.paste_block(Table.from_columns({}), 0, 0, '"5 nails\n\nb').to_columns() == {
        "Column 1": ['"5 nails', "", "b"]
    }


def test_copied_text_cannot_run_as_a_formula_and_pastes_back():
    table = Table.from_columns({"a": ["=1+1", "-5", "@x"]})
    text = editing.copy_block(table, range(3), [0])
    assert text == "'=1+1\n-5\n'@x\n"
    assert editing.paste_block(editing.fill_block(table, range(3), [0]), 0, 0, text).key == table.key


def test_columns_are_inserted_renamed_and_deleted():
    table = editing.insert_column(Table.from_columns({"a": [1], "b": [2]}), 1)
    table = editing.delete_columns(editing.rename_column(table, 1, " new "), [0])
    assert (table.to_columns(), table.edited) == ({"new": [""], "b": [2]}, True)
    with pytest.raises(InputError, match="already"):
        editing.rename_column(table, 0, "B")


def test_a_renamed_column_keeps_its_declared_reading():
    table = editing.rename_column(read_text("a;b\n1;1,286\n2;2", Reading(types={"a": "text"})), 0, "id")
    table = with_reading(table, Reading(types={"a": "text"}, decimal=","))
    assert (table.column("id").kind, table.column("b").decimal) == ("text", ",")


@pytest.mark.parametrize(
    ("cells", "rising"),
    [
        (["10", "", "9", "1O", "-1"], ["-1", "9", "10", "", "1O"]),
        (["13/01/2026", "", "02/02/2025"], ["02/02/2025", "13/01/2026", ""]),
        (["b", "", "C", "a"], ["a", "b", "C", ""]),
    ],
)
def test_sorting_follows_the_kind_and_puts_missing_cells_last(cells, rising):
    table = Table.from_columns({"x": cells})
    assert editing.sort_rows(table, 0).to_columns()["x"] == rising
    falling = [*reversed(rising[: rising.index("")]), *rising[rising.index("") :]]
    assert editing.sort_rows(table, 0, descending=True).to_columns()["x"] == falling


def test_a_number_typed_with_the_other_mark_does_not_change_its_neighbours():
    table = read_text('id,x\na,"1,286"\nb,"2,104"').with_cell(1, "x", "1,5")
    assert table.column("x").numbers().tolist() == [1286, 1.5]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("sidoc"), st.floats(0, 0.999), st.integers(2, 5000)), max_size=8))
def test_any_run_of_edits_equals_the_same_edits_to_a_list(edits):
    values = list(range(2500))
    table = Table.from_columns({"x": values})
    for edit, share, value in edits:
        row = int(share * len(values))
        if edit == "s":
            table, values[row] = table.with_cell(row, "x", value), value
        elif edit == "i":
            table = table.with_rows_added([{"x": value}], row)
            values.insert(row, value)
        elif edit == "d":
            table = table.without_rows(range(row, min(row + value % 300, len(values))))
            del values[row : row + value % 300]
        elif edit == "o":
            table, values = editing.sort_rows(table, 0, descending=True), sorted(values, reverse=True)
        else:
            values = [value + old for old in values]
            table = table.with_column("x", values)
    assert table.column("x").numbers().tolist() == table.to_columns()["x"] == values
    assert table.column("x").cell(len(values) - 1) == str(values[-1])


def test_steps_kept_for_undo_do_not_hold_copies_of_the_table():
    steps = [Table.from_columns({"x": range(10**6, 10**6 + 40_000)})]
    tracemalloc.start()
    for row in range(10):
        steps.append(steps[-1].with_cell(row, "x", 1).without_rows([row]))
        steps[-1].column("x").numbers()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2 * 8 * 40_000  # the last step's numbers, and little more
