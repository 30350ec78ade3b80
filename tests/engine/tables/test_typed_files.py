import sqlite3
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from arro3.core import Array, DataType
from arro3.core import Table as Arrow
from arro3.io import write_parquet

from engine.errors import InputError
from engine.tables.reading import Reading, preview_file, read_table

FILES = Path(__file__).parent / "files"


def parquet(path):
    days = Array([20454, None, 20456], DataType.int32()).cast(DataType.date32())
    plans = Array(["pro", "Total", None], DataType.string())
    columns = {
        "plan": plans.cast(DataType.dictionary(DataType.int32(), DataType.string())),
        "spend": Array([0.1, None, 1.286], DataType.float32()),
        "id": Array([120210000000000001, 120210000000000002, 3], DataType.int64()),
        "day": days,
        "wait": Array([90, 3600, None], DataType.int64()).cast(DataType.duration("s")),
        "seen": Array([0, 86_400, None], DataType.int64()).cast(DataType.timestamp("s", tz="+02:00")),
    }
    write_parquet(Arrow.from_pydict(columns), path)
    return path


def database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            create table empty (x);
            create table "a ""b""; c" (plan text, spend real, photo blob);
            insert into "a ""b""; c" values ('pro', 1.286, x'00ff'), ('Total', null, null);
            create view doubled as select 2 * spend as twice from "a ""b""; c";
        """)
    return path


def test_parquet_keeps_its_types(tmp_path):
    table = read_table(parquet(tmp_path / "any.name"))
    np.testing.assert_array_equal(table.column("spend").numbers(), [0.1, np.nan, 1.286])
    np.testing.assert_array_equal(table.column("wait").numbers(), [90, 3600, np.nan])
    assert table.column("plan").labels().names == ("pro", "Total")
    assert table.to_columns()["day"] == [date(2026, 1, 1), "", date(2026, 1, 3)]
    assert table.column("seen").dates()[0] == datetime(1970, 1, 1, 2)
    assert (table.column("id").cell(1), table.row_number(0)) == ("120210000000000002", 1)


@pytest.mark.parametrize("name", ["survey.sav", "survey.dta"])
def test_value_labels_and_missing_codes_are_applied(name):
    table = read_table(FILES / name)
    assert table.to_columns()["plan"] == ["Basic", "Pro", "Pro", "Basic"]
    np.testing.assert_array_equal(table.column("spend").numbers(), [10.5, np.nan, 20, np.nan])
    assert table.column("agree").numbers().tolist() == [1, 3, 5, 4]
    assert table.to_columns()["age"] == [30, "Refused", 41, 52]


def test_a_database_offers_its_tables_and_is_not_changed(tmp_path):
    path = database(tmp_path / "shop #1 100%.db")
    before = path.read_bytes()
    preview = preview_file(path)
    assert (preview.sheet, preview.sheets) == ('a "b"; c', ("empty", 'a "b"; c', "doubled"))
    assert preview.table.to_columns() == {"plan": ["pro", "Total"], "spend": [1.286, ""], "photo": ["00ff", ""]}
    assert read_table(path, Reading(sheet="Doubled")).column("twice").numbers()[0] == 2.572
    with pytest.raises(InputError, match=r'no table "double"\. Did you mean'):
        read_table(path, Reading(sheet="double"))
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("make", [parquet, database, lambda _: FILES / "survey.sav", lambda _: FILES / "survey.dta"])
def test_a_file_cut_short_is_refused(tmp_path, make):
    data = make(tmp_path / "whole").read_bytes()
    (tmp_path / "cut").write_bytes(data[:150])
    with pytest.raises(InputError, match="cannot be read as"):
        read_table(tmp_path / "cut")


def test_reading_can_be_cancelled(tmp_path):
    def cancel(share):
        raise InterruptedError

    for make in (parquet, database):
        with pytest.raises(InterruptedError):
            read_table(make(tmp_path / make.__name__), progress=cancel)
