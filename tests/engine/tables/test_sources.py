from datetime import date

import numpy as np
import pytest

from engine.errors import InputError
from engine.tables.reading import Reading, read_table
from engine.tables.sources import add_rows, files_of, followed_folders, following, read_files, reread


@pytest.fixture
def file(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


def lines_of(table):
    return [",".join(map(str, row)) for row in zip(*table.to_columns().values(), strict=True)]


def test_files_are_appended_by_column_name_and_each_keeps_its_dialect(file, tmp_path):
    file("week-2.csv", "day,paid,code", '12/31/2026,"$1,200.5",9')
    file("week-10.csv", "PAID;Day;new", "1.300,5 $;31.01.2027;x", "1,286 $;01.02.2027;y")
    file("~$week-2.csv", "lock")
    table = read_files([tmp_path / "*.csv"], Reading(missing={"code": (9,)}))
    assert table.names == ("day", "paid", "code", "new", "file")
    assert table.column("paid").numbers().tolist() == [1200.5, 1300.5, 1.286]
    days = table.column("day").dates().astype("datetime64[D]").tolist()
    assert days == [date(2026, 12, 31), date(2027, 1, 31), date(2027, 2, 1)]
    assert np.isnan(table.column("code").numbers()).all()
    assert table.to_columns()["file"] == ["week-2.csv", "week-10.csv", "week-10.csv"]
    file("week-11.csv", "day,paid", "2027-03-01,€5")
    with pytest.raises(InputError, match="one currency"):
        reread(table).column("paid").numbers()


def test_a_pattern_with_no_file_and_a_file_of_other_columns_are_refused(file, tmp_path):
    with pytest.raises(InputError, match="No file matches"):
        read_files([tmp_path / "*.csv"])
    with pytest.raises(InputError, match="right file"):
        add_rows(read_table(file("a.csv", "x", "1")), file("b.csv", "y", "1"))


def days(*rows):
    return [f"2026-01-0{row}" for row in rows]


COINS = list("HTTHHHTHTTTHHTHTHHTTHTHHHTTHTT")


@pytest.mark.parametrize(
    ("header", "old", "new", "expected"),
    [
        ("day,n", days("1,5", "2,6"), days("3,6"), days("1,5", "2,6", "3,6")),
        ("day,n", days("1,5", "2,6", "3,2"), days("2,6", "3,9", "4,7"), days("1,5", "2,6", "3,9", "4,7")),
        ("day,n", days("1,5", "2,6", "3,2"), days("1,8", "2,9", "3,2"), days("1,5", "2,6", "3,2", "1,8", "2,9", "3,2")),
        ("day,shop,n", days("1,a,5", "1,b,6"), days("1,b,8", "2,b,6"), days("1,a,5", "1,b,8", "2,b,6")),
        (
            "day,n",
            days("1,5", "2,6", "2,6", "3,4"),
            days("2,6", "2,6", "3,4", "3,4", "4,4", "4,4"),
            days("1,5", "2,6", "2,6", "3,4", "3,4", "4,4", "4,4"),
        ),
        ("id,plan", ["11,a", "12,a", "13,a"], ["12,a", "13,b", "14,a"], ["11,a", "12,a", "13,b", "14,a"]),
        ("id,n", ["1,5", "2,6", "3,7"], ["1,8", "2,9", "3,4"], ["1,5", "2,6", "3,7", "1,8", "2,9", "3,4"]),
        ("arm,n", ["A,1", "B,0", "A,1"], ["A,1", "B,0"], ["A,1", "B,0", "A,1", "A,1", "B,0"]),
        ("toss", COINS[:25], COINS[5:], COINS),
    ],
    ids=["none", "last day", "other shop", "by label", "real repeats", "by id", "ids restart", "alike", "long run"],
)
def test_added_rows_do_not_double_the_overlap_and_replay_on_reload(file, header, old, new, expected):
    added = add_rows(read_table(file("old.csv", header, *old)), file("new.csv", header, *new))
    assert lines_of(added.table) == expected
    assert (added.new, added.new + added.repeated + added.revised) == (len(expected) - len(old), len(new))
    assert lines_of(reread(added.table)) == expected


def test_adding_the_same_export_twice_changes_nothing(file):
    later = file("new.csv", "day,n", *days("2,6", "3,7"))
    table = add_rows(read_table(file("old.csv", "day,n", *days("1,5", "2,6"))), later).table
    again = add_rows(table, later)
    assert again.table is table and again.in_words.startswith("There are no new rows.")


def test_rows_of_a_file_that_was_written_over_count_as_edits(file):
    table = read_table(file("export.csv", "day,n", *days("1,5")))
    table = add_rows(table, file("export.csv", "day,n", *days("2,6"))).table
    assert table.rows == 2 and table.edited


def test_a_followed_folder_brings_each_new_file_and_passes_over_other_tables(file, tmp_path):
    table = following(read_table(file("w1.csv", "day,n", *days("1,5", "2,6"))), tmp_path)
    file("w2.csv", "n;day", "6;2026-01-02", "7;2026-01-03")
    file("estimates.csv", "quantity,mean", "rate,2")
    table = reread(table)
    assert lines_of(table) == days("1,5", "2,6", "3,7")
    assert '"estimates.csv"' in table.notes[0]
    assert followed_folders(table) == [tmp_path] and tmp_path / "w2.csv" in files_of(table)
    stopped = following(table, None)
    file("w3.csv", "day,n", *days("4,1"))
    assert lines_of(reread(stopped)) == lines_of(table) and not followed_folders(stopped)


def test_an_export_that_renamed_a_column_is_told_of(tmp_path):
    (tmp_path / "a.csv").write_text("day,shop,sales\n2026-01-01,A,5\n2026-01-02,A,6\n")
    (tmp_path / "b.csv").write_text("day,shop,net sales\n2026-01-03,A,7\n2026-01-04,A,8\n")
    added = add_rows(read_table(tmp_path / "a.csv"), tmp_path / "b.csv")
    for words in (added.in_words, *reread(added.table).notes):
        assert '"b.csv" has "net sales" but not "sales"' in words
    assert added.table.notes
