from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.tables.column import Column
from engine.tables.notation import AmbiguityError
from engine.tables.reading import Reading, read_text


def dates(*texts):
    return np.array(texts, "datetime64[s]").tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2023 Q4", "Q1 2024", "2024-Q2", "3Q24", "Q4/24"], ["2023-10", "2024-01", "2024-04", "2024-07", "2024-10"]),
        (["2020-W53", "2021W01", "KW 2/2021", "2021-W02-3"], ["2020-12-28", "2021-01-04", "2021-01-11", "2021-01-13"]),
        (["2025M12", "H2 2026"], ["2025-12", "2026-07"]),
        (
            ["2025.9", "2025.10", "2025.11", "2025.12", "2026.1"],
            ["2025-09", "2025-10", "2025-11", "2025-12", "2026-01"],
        ),
        (["202511", "202512", "202601"], ["2025-11", "2025-12", "2026-01"]),
        (["11.2025", "12.2025", "1.2026"], ["2025-11", "2025-12", "2026-01"]),
        ([20260131, 20260201], ["2026-01-31", "2026-02-01"]),
        (["15/06/63", "15/06/68", "15/06/74"], ["1963-06-15", "1968-06-15", "1974-06-15"]),
        (["15/06/55", "15/06/61"], ["1955-06-15", "1961-06-15"]),
        (["15/06/26", "13/01/70"], ["2026-06-15", "1970-01-13"]),
        (["26/01/30", "26/01/31", "26/02/01"], ["2026-01-30", "2026-01-31", "2026-02-01"]),
        (["30/01/26", "31/01/26", "01/02/26"], ["2026-01-30", "2026-01-31", "2026-02-01"]),
        (["31/12/19", "31/12/20", "31/12/21"], ["2019-12-31", "2020-12-31", "2021-12-31"]),
        (["99/12/30", "99/12/31", "00/01/02"], ["1999-12-30", "1999-12-31", "2000-01-02"]),
        (
            ["2026-03-01T05:00:00Z", "2026-03-01T06:00:00+00:00", "2026-03-01T00:00:00-08:00"],
            ["2026-03-01T05", "2026-03-01T06", "2026-03-01T08"],
        ),
        (
            ["1 Mar 2026 09:00 EST", "1 Mar 2026 10:00 EST", "1 Mar 2026 8:30 AM PST"],
            ["2026-03-01T09", "2026-03-01T10", "2026-03-01T11:30"],
        ),
        (["2026-03-28T00:00+01:00", "2026-03-30T00:00+02:00"], ["2026-03-28", "2026-03-30"]),
        (
            ["2026-10-25T02:30+02:00", "2026-10-25T02:10+01:00", "2026-10-25T02:40+01:00"],
            ["2026-10-25T01:30", "2026-10-25T02:10", "2026-10-25T02:40"],
        ),
    ],
)
def test_a_column_of_dates_is_read_as_a_whole(cells, expected):
    column = Column.of("when", cells)
    assert column.dates().tolist() == dates(*expected)
    assert column.times().values.tolist() == np.array(expected, "datetime64[s]").astype(float).tolist()


@pytest.mark.parametrize("cells", [["2025 Q4", "2026 Q1"], ["Jan", "Feb"], ["2026-W01", "2026-W02"]])
def test_named_periods_stay_labels_for_groups_and_predictors(cells):
    column = Column.of("when", cells)
    assert column.kind == "text" and column.is_dated()


@pytest.mark.parametrize(
    "cells", [["2001.5", "1998.2", "2003.11"], ["1.2012", "1.2034", "1.1998"], ["2025.25", "2025.5", "2025.75"]]
)
def test_numbers_that_only_resemble_dates_stay_numbers(cells):
    assert Column.of("x", cells).kind == "number"


def test_a_year_that_may_come_first_is_asked_about():
    text = "when,x\n26/01/26,1\n26/01/27,2\n26/01/28,4"
    with pytest.raises(AmbiguityError, match="27 January 2026 or 26 January 2027") as caught:
        read_text(text).column("when").dates()
    first, last = (read_text(text, Reading(**{caught.value.key: choice.value})) for choice in caught.value.choices)
    assert first.column("when").dates().tolist() == dates("2026-01-26", "2026-01-27", "2026-01-28")
    assert last.column("when").dates().tolist() == dates("2026-01-26", "2027-01-26", "2028-01-26")
    assert first.key != last.key


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["Nov", "Dec", "Jan", "", "Feb"], [0, 30, 61, np.nan, 92]),
        (["März", "Februar", "Januar", "Dezember"], [90, 62, 31, 0]),
        (["Apr", "Feb", "Jan", "Mar"], [90, 31, 0, 59]),
        (["Q3", "Q4", "Q1"], [0, 92, 184]),
        (["Week 8", "Week 9", "Week 10"], [0, 7, 14]),
        (["27.02", "28.02", "01.03", "02.03"], [0, 1, 2, 3]),
        (["28.02.", "29.02.", "01.03."], [0, 1, 2]),
        (["12/31", "01/01", "01/02"], [0, 1, 2]),
        (["30 Jan", "31 Jan", "1 Feb"], [0, 1, 2]),
    ],
)
def test_times_with_no_year_keep_their_order_and_spacing(cells, days):
    times = Column.of("when", cells).times()
    np.testing.assert_array_equal((times.values - np.nanmin(times.values)) / 86_400, days)
    assert times.dated and times.names.tolist() == cells


@pytest.mark.parametrize("cells", [["1.01", "1.02", "1.03", "1.04"], ["2.5", "1.5", "7.2", "3.1"], ["3", "1", "2"]])
def test_plain_numbers_are_times_as_they_are(cells):
    times = Column.of("when", cells).times()
    assert not times.dated and times.values.tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    "cells",
    [["26.01", "03.02", "15.01", "01.02"], [2025.8, 2025.9, 2025.1, 2025.11], ["2025.9", "2025.10", "2025.14"]],
)
def test_times_that_could_be_dates_or_decimals_are_refused(cells):
    with pytest.raises(InputError, match="a date or a decimal"):
        Column.of("when", cells).times()


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.dates(date(1950, 1, 1), date(2030, 1, 1)),
    st.sampled_from([1, 7, 30, 365]),
    st.integers(4, 14),
    st.sampled_from(["%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%y-%m-%d", "%d.%m.%Y", "%Y%m%d"]),
)
def test_a_series_is_read_in_its_order_or_refused(start, step, rows, spelling):
    cells = [(start + timedelta(step * row)).strftime(spelling) for row in range(rows)]
    try:
        times = Column.of("when", cells).times()
    except InputError:
        return
    assert (np.diff(times.values) > 0).all()
