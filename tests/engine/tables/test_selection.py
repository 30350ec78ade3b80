from datetime import date

import msgspec
import pytest

from engine.errors import InputError
from engine.tables.conditions import Condition
from engine.tables.reading import read_text
from engine.tables.selection import Selection, Tally, kept_rows, outline, select, source_row

SALES = read_text("""when,shop,amount,paid
2026-01-30 09:00,North,10,yes
2026-02-01 17:30,South,5,no
2026-02-01 18:00,north,2.5,yes
2026-02-03,South,,yes
,North,7,NA
""")


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (Condition("shop", "is", "NORTH"), [2, 4, 6]),
        (Condition("shop", "is_not", ["north"]), [3, 5]),
        (Condition("shop", "contains", "sou"), [3, 5]),
        (Condition("amount", "above", "2,5"), [2, 3, 6]),
        (Condition("amount", "is", [5, 7]), [3, 6]),
        (Condition("amount", "missing"), [5]),
        (Condition("paid", "is", True), [2, 4, 5]),
        (Condition("paid", "present"), [2, 3, 4, 5]),
        (Condition("when", "at_most", date(2026, 2, 1)), [2, 3, 4]),
        (Condition("when", "is", "1 Feb 2026"), [3, 4]),
        (Condition("when", "at_least", "2026-02-01 18:00"), [4, 5]),
    ],
)
def test_a_filter_keeps_the_rows_that_meet_it(condition, rows):
    selection = Selection((condition,))
    chosen = select(SALES, selection)
    assert [chosen.row_number(row) for row in range(chosen.rows)] == rows
    assert select(SALES, msgspec.json.decode(msgspec.json.encode(selection), type=Selection)) is chosen


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (Condition("shop", "is_not", "Nort"), 'Did you mean "North"'),
        (Condition("when", "above", "03/04/2026"), "two dates"),
        (Condition("amount", "above"), "no value"),
        (Condition("shop", "above", 3), "not a number"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(condition, message):
    with pytest.raises(InputError, match=message) as caught:
        select(SALES, Selection((condition,)))
    assert caught.value.field == "select.where.0"


def test_a_day_with_no_rows_counts_zero_over_the_whole_tables_span():
    counted = select(SALES, Selection((Condition("shop", "is", "South"),), Tally("when")))
    assert counted.to_columns()["count"] == [0, 0, 1, 0, 1]
    assert counted.to_columns()["when"][0] == date(2026, 1, 30)


def test_a_date_filter_cuts_the_span():
    counted = select(SALES, Selection((Condition("when", "at_least", "2026-01-31"),), Tally("when")))
    assert counted.to_columns()["count"] == [0, 2, 0, 1]


def test_weeks_start_on_monday_and_tell_the_days_they_cover():
    assert select(SALES, Selection(tally=Tally("when", "week"))).to_columns() == {
        "when": [date(2026, 1, 26), date(2026, 2, 2)],
        "days": [3, 2],
        "weeks": [3 / 7, 2 / 7],
        "months": pytest.approx([2 / 31 + 1 / 28, 2 / 28]),
        "exposure": [3 / 7, 2 / 7],
        "count": [3, 1],
    }


def test_sums_by_month_and_group_report_the_rows_left_out():
    summed = select(SALES, Selection(tally=Tally("when", "month", "shop", ("amount",))))
    assert summed.to_columns()["shop"] == ["North", "South", "North", "South"]
    assert summed.to_columns()["amount"] == [10, 0, 2.5, 5]
    assert summed.notes[0].startswith("2 rows have no")


def test_a_period_whose_values_are_all_missing_is_not_zero():
    assert select(SALES, Selection(tally=Tally("when", sums=("amount",)))).to_columns()["amount"] == [10, 0, 7.5, 0, ""]


def test_yes_no_sums_to_successes_by_group():
    summed = select(SALES, Selection(tally=Tally(group="shop", sums=("paid",))))
    assert summed.to_columns() == {"shop": ["North", "South"], "count": [2, 2], "paid": [2, 1]}


def test_a_table_with_no_rows_tallies_to_none():
    assert select(read_text("when,shop\n"), Selection(tally=Tally("when", "week", "shop"))).rows == 0


@pytest.mark.parametrize(
    "tally", [Tally("when"), Tally("when", "month", "shop", ("amount", "paid")), Tally(group="shop", sums=("amount",))]
)
def test_an_outline_has_the_columns_of_its_tally(tally):
    assert outline(SALES, Selection(tally=tally)).names == select(SALES, Selection(tally=tally)).names


def test_a_typo_is_traced_to_its_row_whether_a_filter_or_the_analysis_meets_it():
    table = read_text("shop,amount\nSouth,1\nNorth,2\nSouth,3\nNorth,4o\n")
    north = Condition("shop", "is", "North")
    for selection in (Selection((north,)), Selection((north, Condition("amount", "above", 0)))):
        with pytest.raises(InputError) as caught:
            select(table, selection).column("amount").numbers()
        assert source_row(table, selection, caught.value.row) == 3


@pytest.mark.parametrize(
    ("cells", "condition", "kept"),
    [
        ("120210000000000001 120210000000000002", ("is", "120210000000000001"), [0]),
        ("120210000000000001 120210000000000002", ("is_not", 120210000000000001), [1]),
        ("1.1 1.10 1.9 1.1", ("is", "1.1"), [0, 3]),
        ("1.1 1.10 1.9", ("is", "1.10"), [1]),
        ("1.1 1.10 1.9", ("is_not", 1.1), [1, 2]),
        ("2.50 3.00 3.25", ("is", "2.5"), [0]),
        ("5 5.00 2.5", ("is", "5"), [0, 1]),
        ("20260131 20260201 20260202", ("at_least", date(2026, 2, 1)), [1, 2]),
        ("20260131 20260201 20260202", ("is", 20260201), [1]),
        ("46053 46054 46055", ("below", "2026-02-01"), [0]),
        ("2025-Q4 2026-Q1 2026-Q2", ("at_least", "2026 Q1"), [1, 2]),
    ],
)
def test_a_filter_tells_ids_versions_and_dates_from_amounts(cells, condition, kept):
    table = read_text("\n".join(["x", *cells.split()]))
    assert kept_rows(table, Selection((Condition("x", *condition),))).tolist() == kept


@pytest.mark.parametrize("strays", [["1970-01-01"], ["1900-01-01"] * 4, ["1970-01-01", "9999-12-31"]])
def test_a_placeholder_date_adds_no_empty_days(strays):
    table = read_text("\n".join(["when", *(f"2026-01-{day}" for day in range(10, 22)), *strays]))
    counted = select(table, Selection(tally=Tally("when")))
    assert counted.to_columns()["count"] == [1] * 12
    assert strays[0] in counted.notes[0] and len(counted.notes) == 1


def test_rare_events_years_apart_are_all_counted():
    table = read_text("when\n2011-03-01\n2023-01-05\n2023-06-01\n2024-02-01")
    assert sum(select(table, Selection(tally=Tally("when", "month"))).to_columns()["count"]) == 4
