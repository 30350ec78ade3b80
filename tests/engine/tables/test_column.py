from datetime import date, datetime, time, timedelta

import numpy as np
import pytest

from engine.errors import InputError
from engine.tables.column import Column
from engine.tables.notation import AmbiguityError

nan = np.nan


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "", "NA", "n/a", "NaN", "null", "#DIV/0!", "2e3"], [1.5, nan, nan, nan, nan, nan, nan, 2000]),
        (["0,435", "1,286"], [0.435, 1.286]),
        (["1,286", "2.5"], [1286, 2.5]),
        (["1.286", "2"], [1.286, 2]),
        (["1.234.567", "1.286"], [1234567, 1286]),
        (["$1,200.50", "-$100", "$-3", "($4.00)", "5-", "USD 6"], [1200.5, -100, -3, -4, -5, 6]),
        (["1 200,50 €", "−3", "1\u202f000"], [1200.5, -3, 1000]),
        (["7 %", "12,5%", 0.15, "0"], [0.07, 0.125, 0.15, 0]),
        (["12,- €", "1.200,–", "14,50 €", "-3,--"], [12, 1200, 14.5, -3]),
        (["Fr. 12.-", "CHF 3.50"], [12, 3.5]),
        (["$ 1,200.00", "$ -", "$ (300.00)"], [1200, 0, -300]),
        (["1:23:45", "45:10", "0", "-0:00:30", "26:00:00.5"], [5025, 2710, 0, -30, 93600.5]),
        (["1h 5m", "45m", "30 s", "PT2M", "1 day, 0:00:01", "4:05.5"], [3900, 2700, 30, 120, 86401, 245.5]),
        ([timedelta(days=1, seconds=61), timedelta(seconds=-0.5), time(0, 2)], [86461, -0.5, 120]),
        (["1'200.5", "12,34,567", ".5", "+2."], [1200.5, 1234567, 0.5, 2]),
        ([1.286, "2,5", None, 7], [1.286, 2.5, nan, 7]),
        ([True, False, ""], [1, 0, nan]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values):
    np.testing.assert_array_equal(Column.of("x", cells).numbers(), values)


@pytest.mark.parametrize("cell", ["1O", "inf", "1e999", "1_000", "1 2", "--3", "1.2.3", "yes", "-", "<5", "10²", "(3"])
def test_a_typo_among_numbers_is_pointed_out(cell):
    column = Column.of("count", ["12", cell, "9"])
    with pytest.raises(InputError, match='Row 2 of "count"') as caught:
        column.numbers()
    assert cell in caught.value.message
    assert (column.kind, caught.value.column, caught.value.row) == ("number", "count", 1)


def test_amounts_in_two_currencies_are_refused():
    with pytest.raises(InputError, match=r'Row 3 .*"6 €".* in \$'):
        Column.of("x", ["$5", "0", "6 €"]).numbers()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["10 USD", "12 EUR"], "Row 2 .* one currency"),
        (["$5", "USD 5", "CAD 5"], "Row 3 .* in USD"),
        (["US$5", "A$5"], "one currency"),
        (["5 kr", "5 zł"], "one currency"),
        (["12%", "15", "14%"], 'Row 2 .*"15".*"12%"'),
        (["0.4%", "0.5", "0.3%"], "Row 2 .* percentages"),
        (["1:00:00", "45", "2:00:00"], "Row 2 .* durations"),
        (["12:30", "4:15"], "hours and minutes, or minutes and seconds"),
        (["5 m", "6 m"], "not a number"),
    ],
)
def test_numbers_in_unclear_units_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        Column.of("x", cells).numbers()


def test_a_sign_and_its_code_are_one_currency():
    assert Column.of("x", ["5 €", "EUR 6"]).numbers().tolist() == [5, 6]


def test_a_value_below_a_limit_is_a_number_only_for_those_who_ask():
    column = Column.of("lead", ["<10", "12,5", "< 0,5", "", "≤2"])
    values, below = column.censored_numbers()
    np.testing.assert_array_equal(values, [10, 12.5, 0.5, nan, 2])
    assert (column.kind, column.problem(), below.tolist()) == ("number", None, [True, False, True, False, True])
    with pytest.raises(InputError, match=r'Row 1 of "lead" holds "<10".*below a limit'):
        column.numbers()


def test_the_odd_one_out_is_blamed_for_mixed_decimal_marks():
    with pytest.raises(InputError, match=r'Row 1 .*"1,5".*decimal point'):
        Column.of("x", ["1,5", "2.5", "3.5"]).numbers()


@pytest.mark.parametrize(
    ("cell", "read", "key", "labels"),
    [
        ("1,286", Column.numbers, "decimal", ["1286", "1.286"]),
        ("03/04/2024", Column.dates, "day_first", ["3 April 2024", "4 March 2024"]),
    ],
)
def test_what_is_truly_ambiguous_is_asked_about(cell, read, key, labels):
    with pytest.raises(AmbiguityError, match="How it is read") as caught:
        read(Column.of("x", [cell]))
    assert (caught.value.key, [choice.label for choice in caught.value.choices]) == (key, labels)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-14", "2024/3/14", "14.03.2024", "3/14/24", "14-Mar-24", "March 14th, 2024", "20240314", "45365"),
        *("Thursday, 14 March 2024", "14. März 2024", "14 de marzo de 2024", "2024年3月14日", date(2024, 3, 14)),
    ],
)
def test_dates_are_read_in_their_usual_spellings(cell):
    assert Column.of("x", [cell, "NA"]).dates().tolist() == [datetime(2024, 3, 14), None]


@pytest.mark.parametrize(
    "cell", ["2024-03-14T15:04:00Z", "3/14/2024 3:04 PM", "14.03.2024 15:04", "2024-03-14 15:04:00.250+02:00"]
)
def test_dates_may_carry_a_time(cell):
    assert Column.of("x", [cell]).dates().tolist() == [datetime(2024, 3, 14, 15, 4)]


def test_a_month_of_four_letters_is_not_taken_for_a_year():
    assert Column.of("x", ["June 1, 2020", "July 2020"]).dates().tolist() == [
        datetime(2020, 6, 1),
        datetime(2020, 7, 1),
    ]


def test_one_date_settles_the_order_of_the_whole_column():
    assert Column.of("x", ["03/04/2024", "13/04/2024"]).dates()[0] == np.datetime64("2024-04-03")
    assert Column.of("x", ["03/04/2024", "04/13/2024"]).dates()[0] == np.datetime64("2024-03-04")
    with pytest.raises(InputError, match=r"2024-02-30.*not a date"):
        Column.of("x", ["2024-02-28", "2024-02-30"]).dates()


def test_yes_and_no_are_read_in_any_spelling():
    read = Column.of("x", ["Yes", "yes ", " NO", "N/A", True, 0, "1.0"]).yes_no()
    np.testing.assert_array_equal(read.values, [1, 1, 0, nan, 1, 0, 1])


def test_a_named_success_makes_every_other_label_a_failure():
    read = Column.of("x", ["won", "lost", "Won", "", "drew"]).yes_no("WON")
    np.testing.assert_array_equal(read.values, [1, 0, 1, nan, 0])
    assert (read.successes, read.failures) == (("won",), ("lost", "drew"))
    assert Column.of("x", ["T", "T"]).yes_no("H").values.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("cells", "success", "message"),
    [
        (["H", "T"], None, "success"),
        (["T"], None, "success"),
        (["yse", "yes", "no"], None, 'Row 1 of "x" holds "yse"'),
        (["bought", "left"], "bougth", 'Did you mean "bought"'),
    ],
)
def test_an_unclear_success_is_refused(cells, success, message):
    with pytest.raises(InputError, match=message):
        Column.of("x", cells).yes_no(success)


def test_labels_stay_as_written():
    labels = Column.of("x", ["NA", "eu", "007", "", "EU", "#N/A", 2, "EU", "EU."]).labels()
    assert (labels.names, labels.codes.tolist()) == (("NA", "EU", "007", "2"), [0, 1, 2, -1, 1, -1, 3, 1, 1])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([0, 1, ""], "yes_no"),
        ([0, 1, 2], "number"),
        (["007", "12"], "text"),
        (["1 Feb 2026"], "date"),
        (["NA", "EU"], "text"),
        ([0] * 1500 + [2] + [1] * 20_000, "number"),
    ],
)
def test_the_kind_follows_the_cells(cells, kind):
    assert Column.of("x", cells).kind == kind


def test_typed_results_are_kept_and_cannot_be_changed():
    column = Column.of("x", [1, 2])
    assert column.numbers() is column.numbers()
    assert not column.numbers().flags.writeable
