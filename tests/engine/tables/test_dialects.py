"""Random tables, saved in random dialects, are read back as the same values."""

import csv
import io
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.tables.column import Column
from engine.tables.reading import read_list, read_table, read_text
from engine.tables.table import Table
from engine.tables.writing import to_csv

seeded = settings(derandomize=True, deadline=None, max_examples=250)
LABELS = ["North", "NA", "Köln, Süd", "a;b", 'the "old" shop', "Côte d'Or", "two\nlines"]
rows = st.tuples(st.sampled_from(LABELS), st.none() | st.integers(-(10**9), 10**9), st.booleans(), st.integers(0, 3000))
dialects = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t"),
        "marks": st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]),
        "money": st.sampled_from(["{}", "${}", "{} €", " {} "]),
        "missing": st.sampled_from(["", "NA", "n/a", "#N/A", "null"]),
        "words": st.sampled_from([("0", "1"), ("no", "Yes"), ("FALSE", "TRUE"), ("N", "Y")]),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y 00:00", "%d %b %Y", "%B %d, %Y"]),
        "order": st.permutations(range(4)),
        "above": st.sampled_from([[], [["Sales, by shop"]], [["Report"], ["Made:", "2026-01-01"], []]]),
        "below": st.sampled_from([[], [[], []], [["Total", "", "", ""]], [[], ["Source: the tills"]]]),
        "pad": st.booleans(),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    }
)
FIRST_DAY = date(2020, 1, 25)  # the 25th settles the order of day and month


def spelled(row, dialect):
    label, cents, paid, days = row
    decimal, thousands = dialect["marks"]
    amount = dialect["missing"]
    if cents is not None:
        amount = dialect["money"].format(f"{cents / 100:,.2f}".translate({44: thousands, 46: decimal}))
    return [label, amount, dialect["words"][paid], (FIRST_DAY + timedelta(days)).strftime(dialect["date"])]


def saved(body, dialect):
    table = [["Shop", "Amount", "Paid", "Day"], *(spelled(row, dialect) for row in body)]
    lines = [*dialect["above"], *([row[place] for place in dialect["order"]] for row in table), *dialect["below"]]
    text = io.StringIO()
    csv.writer(
        text, delimiter=dialect["separator"], quoting=dialect["quoting"], lineterminator=dialect["line_end"]
    ).writerows([*line, *[""] * (5 - len(line))] if dialect["pad"] else line for line in lines)
    return text.getvalue().encode(dialect["encoding"])


@seeded
@given(st.lists(rows, min_size=1, max_size=12), dialects)
def test_a_table_in_any_dialect_reads_back_the_same(tmp_path_factory, body, dialect):
    body[0] = (*body[0][:3], 0)
    (path := tmp_path_factory.getbasetemp() / "dialect.csv").write_bytes(saved(body, dialect))
    table = read_table(path)
    labels, cents, paid, days = zip(*body, strict=True)
    assert table.column("shop").stored_cells() == list(labels)
    np.testing.assert_array_equal(table.column("amount").numbers(), np.array(cents, float) / 100)
    assert table.column("paid").yes_no().values.tolist() == list(paid)
    np.testing.assert_array_equal(table.column("day").dates(), np.datetime64(FIRST_DAY) + np.array(days))


def read_every_way(column):
    for read in (Column.numbers, Column.dates, Column.yes_no):
        with suppress(InputError):
            read(column)
    assert len(column.labels().codes) == len(column) and column.kind


@seeded
@given(st.lists(rows, max_size=4), dialects, st.floats(0, 1), st.integers(0, 30), st.binary(max_size=6))
def test_a_damaged_file_gives_a_table_or_a_message(tmp_path_factory, body, dialect, share, lost, junk):
    data = saved(body, dialect)
    at = int(share * len(data))
    (path := tmp_path_factory.getbasetemp() / "damaged.csv").write_bytes(data[:at] + junk + data[at + lost :])
    with suppress(InputError):
        table = read_table(path)
        for place in range(len(table.names)):
            read_every_way(table.column(place))


scraps = st.lists(
    st.sampled_from([*',;\t\n\n\r" .-:0159²٣e%\0\1', "Total", "a", "no", "NA", "2026", "kg"]), max_size=30
)


@seeded
@given(scraps.map("".join), st.sampled_from([None, "yes_no", "whole", "number", "date"]))
def test_any_pasted_text_gives_a_table_or_a_message(text, kind):
    read_every_way(read_list(text, kind))
    with suppress(InputError):
        table = read_text(text)
        for place in range(len(table.names)):
            read_every_way(table.column(place))


@seeded
@given(
    st.lists(st.tuples(st.text("a =+'\",;\n-é1", max_size=6), st.floats(allow_infinity=False)), min_size=1, max_size=8)
)
def test_any_table_written_as_csv_reads_back_the_same(tmp_path_factory, body):
    table = Table.from_columns({"id": range(len(body)), "=a": [f"{a}x" for a, _ in body], "b": [b for _, b in body]})
    data, reading = to_csv(table)
    (path := tmp_path_factory.getbasetemp() / "written.csv").write_bytes(data)
    back = read_table(path, reading)
    assert back.column("=a").stored_cells() == table.column("=a").stored_cells()
    np.testing.assert_array_equal(back.column("b").numbers(), [b for _, b in body])
