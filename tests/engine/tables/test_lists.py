import pytest

from engine.errors import InputError
from engine.tables.reading import read_list
from engine.tables.typed import read_number, read_whole


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("H T H H", "H T H H"),
        ("yes, no, yes,", "yes no yes"),
        ("HTHHT", "H T H H T"),
        ("101 10", "1 0 1 1 0"),
        ("no", "no"),
        ("1,0,1", "1 0 1"),
        ("yes no\r\nno\n", "yes no no"),
        ("['won', 'lost']", "won lost"),
    ],
)
def test_a_list_of_outcomes_is_split(text, cells):
    assert read_list(text, "yes_no").stored_cells() == cells.split()


def test_labels_may_hold_spaces():
    assert read_list("bought\nnot bought", "yes_no").stored_cells() == ["bought", "not bought"]


@pytest.mark.parametrize(
    ("text", "kind", "values"),
    [
        ("3; 5; 2", "number", [3, 5, 2]),
        ("1,5 2,25", "number", [1.5, 2.25]),
        ("1,5\n2,25", None, [1.5, 2.25]),
        ("1.5,2.25", "number", [1.5, 2.25]),
        ("3,5,2", None, [3, 5, 2]),
        ("3,5", "whole", [3, 5]),
        ("100,200,300", "whole", [100, 200, 300]),
        ("120 130 140", "whole", [120, 130, 140]),
        ("1,200 950", "whole", [1200, 950]),
        ("1 200\n950", "whole", [1200, 950]),
        ("12 % 7 %", "number", [0.12, 0.07]),
        ("10110", "whole", [10110]),
        ("", "number", []),
    ],
)
def test_a_list_of_numbers_is_split(text, kind, values):
    assert read_list(text, kind).numbers().tolist() == values


def test_a_slip_in_a_list_is_pointed_out():
    with pytest.raises(InputError, match='Entry 2 holds "1O"'):
        read_list("3 1O 4", "whole").numbers()


@pytest.mark.parametrize(
    ("text", "value"), [("2,5", 2.5), (" 2.5", 2.5), ("12 %", 0.12), ("1.200", 1.2), ("-1e3", -1e3)]
)
def test_a_field_takes_either_decimal_mark(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(("text", "value"), [("1,200", 1200), ("1.200", 1200), ("1.000", 1000), ("12.0", 12)])
def test_a_whole_number_field_takes_either_thousands_mark(text, value):
    assert read_whole(text) == value


@pytest.mark.parametrize(("read", "text"), [(read_number, ""), (read_number, "nan"), (read_whole, "1,5")])
def test_a_field_refuses_what_is_not_its_number(read, text):
    with pytest.raises(InputError, match="Type"):
        read(text)
