import numpy as np
import pytest

from engine.tables.profile import profile, profiled
from engine.tables.table import Table


def of(values):
    return profile(Table.from_columns({"x": values}), 0)


@pytest.mark.parametrize("seed", range(5))
def test_the_histogram_is_numpys(seed):
    values = np.random.default_rng(seed).lognormal(size=300)
    found = of([*values.tolist(), None, "NA"])
    assert found.histogram == tuple(np.histogram(values, 14)[0])
    assert found.missing == 2


def test_whole_numbers_get_bins_of_equal_width():
    assert of([1, 2, 2, 5]).histogram == (1, 2, 0, 0, 1)
    assert of([*range(28), *range(28)]).histogram == (4,) * 14


def test_a_cell_that_does_not_fit_is_not_counted_as_missing():
    found = of(["3", "4", "1O", "", "8"])
    assert found.missing == 1
    assert found.summary == "It runs from 3 to 8, with a median of 4."


def test_labels_are_listed_from_the_commonest():
    found = of(["b", "a", "a", "c", "d", "a", "c", "", "a"])
    assert found.shares == (("a", 0.5), ("c", 0.25), ("b", 0.125))
    assert (found.labels, found.missing) == (4, 1)


def test_ids_are_counted():
    found = of([*(f"u{number % 300}" for number in range(700)), ""])
    assert (found.labels, found.missing, found.identifies) == (300, 1, False)


def test_all_spellings_of_yes_are_one():
    found = of(["yes", "Y", "1", "no", "NA"])
    assert found.shares == (("Yes", 0.75), ("No", 0.25))
    assert found.missing == 1


def test_dates_end_in_days_or_in_years():
    assert of(["2026-02-01", "2026-03-09"]).ends == ("1 Feb", "9 Mar")
    assert of(["2024-02-01", "2026-03-09"]).ends == ("2024", "2026")


def test_only_labels_and_running_numbers_identify_rows():
    assert of(list(range(1001, 1021))).identifies
    assert of([f"u{number}" for number in range(20)]).identifies
    assert not of([number**2 for number in range(20)]).identifies


@pytest.mark.parametrize("values", [[], [None], [7.5], [-1.7e308, 1.7e308], [1e-320, 2e-320], ["0001-01-01"]])
def test_any_column_has_a_profile(values):
    assert of(values).summary


def test_an_edit_keeps_the_profiles_of_other_columns_and_a_filter_has_its_own():
    table = Table.from_columns({"x": [1, 2, 9], "y": [4, 5, 6]})
    whole = profile(table, 0)
    assert profiled(table.with_cell(0, "y", 7), 0) is whole
    assert profile(table.take([0, 1]), 0).ends == ("1", "2")
