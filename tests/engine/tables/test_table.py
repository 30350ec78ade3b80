from datetime import date, datetime

import pytest

from engine.errors import InputError
from engine.tables.table import Table


def test_columns_come_back_as_they_went_in():
    columns = {"a": [1, -2.5e-8, ""], "b": ["007", True, "1,5"], "c": [date(2026, 2, 1), datetime(2026, 2, 1, 9), ""]}
    assert Table.from_columns(columns).to_columns() == columns


def test_unequal_columns_are_refused():
    with pytest.raises(InputError, match='"a" has 2 rows and "b" has 1'):
        Table.from_columns({"a": [1, 2], "b": [1]})


def test_names_ignore_case_and_spaces_and_a_slip_gets_the_nearest():
    table = Table.from_columns({"Total  Deaths ": [1]})
    assert table.column(" total deaths").cell(0) == "1"
    with pytest.raises(InputError, match='Did you mean "Total  Deaths"'):
        table.column("total deths")


def test_the_key_follows_content_and_the_id_survives_edits():
    table = Table.from_columns({"a": [1, 2]})
    edited = table.with_cell(1, "a", 3)
    assert edited.key == Table.from_columns({"a": [1, 3]}).key != table.key
    assert (edited.id, edited.edited, table.edited, table.to_columns()) == (table.id, True, False, {"a": [1, 2]})


def test_taken_rows_keep_their_numbers_and_their_reading():
    table = Table.from_columns({"x": ["1,286", "oops", "0,5"], "g": ["a", "b", "c"]})
    assert table.take([0]).column("x").numbers().tolist() == [1.286]
    assert table.take([2, 0]).column("g").labels().names == ("c", "a")
    with pytest.raises(InputError, match="Row 2") as caught:
        table.take([1, 2]).take([0]).column("x").numbers()
    assert caught.value.row == 0


def test_rows_and_columns_can_be_added_and_removed():
    table = Table.from_columns({}).with_rows_added([{"a": 1}, {"a": 2, "b": "x"}, {"A": 3}])
    assert table.without_rows([0]).with_column("c", [5, 6]).to_columns() == {"a": [2, 3], "b": ["x", ""], "c": [5, 6]}
