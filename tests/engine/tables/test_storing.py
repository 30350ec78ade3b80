import json

import numpy as np
import pytest

from engine.errors import InputError
from engine.tables.arrays import from_arrays, to_arrays
from engine.tables.editing import sort_rows
from engine.tables.reading import Reading, read_table, read_text
from engine.tables.table import Table
from engine.tables.writing import to_csv

TEXT = "Title\nwho;x;day;id\nZoë;1,286;03/04/2026;1\n\n=cmd();9999;13/04/2026;2\nsecret;0,5;NA;3\nTotal;1;;"
READ = read_text(TEXT, Reading(missing={"x": (9999,)}, types={"id": "text"}), "pasted")


@pytest.mark.parametrize("table", [READ, sort_rows(READ, 1), READ.take([2, 0]), Table.from_columns({}), read_text("a")])
def test_a_table_comes_back_from_its_arrays_unchanged(table):
    about, arrays = to_arrays(table)
    back = from_arrays(json.loads(json.dumps(about)), arrays)
    assert back == table and back.to_columns() == table.to_columns()
    assert [back.row_number(row) for row in range(back.rows)] == [table.row_number(row) for row in range(table.rows)]


def test_a_deleted_row_is_not_saved():
    table = sort_rows(READ, 1).without_rows([0])
    assert b"secret" not in b"".join(array.tobytes() for array in to_arrays(table).arrays.values())


@pytest.mark.parametrize(
    "damage",
    [
        {"text0": np.array([255] * 3, np.uint8)},
        {"ends1": np.array([1.5])},
        {"order": np.array([0, 1, 7])},
        {"row_numbers": np.array([1])},
        {"text0": np.array([97], np.uint8), "ends0": np.array([1])},
    ],
)
def test_damaged_arrays_are_refused(damage):
    about, arrays = to_arrays(READ)
    with pytest.raises(InputError, match="damaged"):
        from_arrays(about, arrays | damage)


def written_and_read(table, folder):
    data, reading = to_csv(table)
    (folder / "out.csv").write_bytes(data)
    return read_table(folder / "out.csv", reading)


def test_a_written_csv_reads_back_the_same(tmp_path):
    table = sort_rows(READ, 3, descending=True).with_rows_added([{"who": "Total", "x": 1.786}])
    back = written_and_read(table, tmp_path)
    assert b"'=cmd()" in (tmp_path / "out.csv").read_bytes()
    assert back.column("who").labels().names == ("secret", "=cmd()", "Zoë", "Total")
    np.testing.assert_array_equal(back.column("x").numbers(), [0.5, np.nan, 1.286, 1.786])
    np.testing.assert_array_equal(back.column("day").dates(), table.column("day").dates())
    assert back.column("id").kind == "text"


def test_a_missing_cell_in_a_single_column_stays_a_row(tmp_path):
    back = written_and_read(Table.from_columns({"x": [1, None, 2]}), tmp_path)
    np.testing.assert_array_equal(back.column("x").numbers(), [1, np.nan, 2])


def test_an_open_question_about_the_decimal_mark_stops_the_export(tmp_path):
    text = "shop;x\na;1.613\nb;2.104"
    with pytest.raises(InputError, match=r'"1\.613"\. Is that 1\.613 or 1613\?'):
        to_csv(read_text(text))
    answered = written_and_read(read_text(text, Reading(decimal=",")), tmp_path)
    assert answered.column("x").numbers().tolist() == [1613, 2104]


def test_an_export_keeps_limits_and_mixed_currencies(tmp_path):
    back = written_and_read(read_text("lead;paid\n<0,5;1,5 €\n1,25;2,5 $"), tmp_path)
    assert [part.tolist() for part in back.column("lead").censored_numbers()] == [[0.5, 1.25], [True, False]]
    assert "one currency" in back.column("paid").problem().message
