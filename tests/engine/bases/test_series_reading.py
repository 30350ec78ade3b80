from datetime import UTC, date, datetime

import numpy as np
import pytest

from engine.bases.series.moments import Moment
from engine.bases.series.reading import read_points
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.tables.table import Table
from engine.wording.dates import span_words

MONDAY = np.datetime64("2026-01-05")


def read(times, values=None, **options):
    columns = {"time": [str(time) for time in times], "value": list(range(len(times)) if values is None else values)}
    return read_points(Recipe("tracking", table=Table.from_columns(columns), options=options), 3, "a forecast")


def next_times(series, count=2):
    return [series.calendar.key(time) for time in series.ahead(count)[1]]


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("times", "period", "seasons", "coming", "last"),
    [
        (MONDAY + np.arange(30), "day", [7], ["2026-02-04", "2026-02-05"], "on 3 Feb 2026"),
        (MONDAY + np.arange(730), "day", [7, 365], ["2028-01-05", "2028-01-06"], "on 4 Jan 2028"),
        (MONDAY + 7 * np.arange(105), "week", [52], ["2028-01-10", "2028-01-17"], "in the week of 3 Jan 2028"),
        (np.busday_offset(MONDAY, np.arange(20)), "day", [5], ["2026-02-02", "2026-02-03"], "on 30 Jan 2026"),
        (np.datetime64("2024-01") + np.arange(25), "month", [12], ["2026-02-01", "2026-03-01"], "in Jan 2026"),
        (["2025-11-30", "2025-12-31", "2026-01-31"], "month", [], ["2026-02-28", "2026-03-31"], "in Jan 2026"),
        (np.datetime64("2024-01") + 3 * np.arange(9), "quarter", [4], ["2026-04-01", "2026-07-01"], "in Q1 2026"),
        (["2023-01-01", "2024-01-01", "2025-01-01"], "year", [], ["2026-01-01", "2027-01-01"], "in 2025"),
        (range(1990, 2000), "year", [], ["2000", "2001"], "in 1999"),
        ([0.1, 0.2, 0.3, 0.5], "row", [], ["0.6", "0.7"], "at time 0.5"),
        (
            np.datetime64("2026-01-05T00:00") + 60 * np.arange(71),
            *("hour", [24], ["2026-01-07T23:00:00", "2026-01-08"], "at 22:00 on 7 Jan 2026"),
        ),
    ],
)
def test_the_spacing_gives_the_seasons_the_next_times_and_the_words(times, period, seasons, coming, last):
    series = read(times)
    assert series.calendar.even
    assert series.calendar.period.one == period
    assert [season.rows for season in series.seasons] == seasons
    assert next_times(series) == coming
    assert series.calendar.at(series.times[-1]) == last


@pytest.mark.parametrize("seed", range(5))
def test_missing_days_are_gaps_in_any_order_of_rows(seed):
    days = np.random.default_rng(seed).permutation(200)[:110]
    series = read(MONDAY + days, days)
    assert series.positions.tolist() == (np.sort(days) - days.min()).tolist()
    assert series.values.tolist() == sorted(days)


def test_uneven_times_keep_their_distances():
    series = read([0, 1.3, 2, 4.7, 5.2, 7.1], kind="measurement")
    assert not series.calendar.even
    assert series.positions * series.calendar.step == pytest.approx([0, 1.3, 2, 4.7, 5.2, 7.1])


def test_a_copied_row_does_not_double_its_day_but_the_parts_of_a_day_add_up():
    copied = read(MONDAY + np.array([0, 1, 2, 2, 3]), [10] * 5)
    assert copied.levels.tolist() == [10] * 4
    assert "several rows on 7 Jan 2026" in copied.note
    assert read(MONDAY + np.arange(8) // 2, [10] * 8).levels.tolist() == [20] * 4
    assert read(MONDAY + np.arange(8) // 2, [10] * 8, kind="measurement").levels.tolist() == [10] * 4


def test_a_mistyped_year_does_not_become_the_present():
    series = read([*(MONDAY + np.arange(30)), "2062-01-09"])
    assert next_times(series, 1) == ["2026-02-04"]
    assert "9 Jan 2062 is far from all others" in series.note


def test_a_partial_week_is_scaled_up_by_what_its_days_usually_bring():
    days = np.arange(2, 38)
    series = read(MONDAY + days, np.where(days % 7 < 5, 100, 10), per="week")
    assert series.sizes[[0, 1, -1]] == pytest.approx([320 / 520, 1, 300 / 520], rel=0.002)
    assert series.levels == pytest.approx(520, rel=0.002)


def test_single_events_are_added_up_by_the_day_and_an_empty_day_is_zero():
    minutes = np.random.default_rng(0).integers(0, 20 * 1440, 400)
    minutes = minutes[minutes // 1440 != 9]
    series = read(np.datetime64("2026-01-05T00:00") + minutes, [1] * len(minutes))
    assert series.values.tolist() == np.bincount(minutes // 1440).tolist()
    assert series.sizes[1:-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (MONDAY + np.arange(2), {}, "only 2 complete rows"),
        ([MONDAY] * 9, {}, "cover only 1 day"),
        (range(9), {"per": "week"}, "needs dates"),
        (MONDAY + 7 * np.arange(9), {"per": "day"}, "more than a day apart"),
    ],
)
def test_rows_that_make_no_series_are_refused_with_the_cause(times, options, message):
    with pytest.raises(InputError, match=message):
        read(times, **options)


def test_a_stated_time_is_read_in_any_form_that_leaves_no_doubt():
    start, calendar = Moment("start", "Start"), read(MONDAY + np.arange(9)).calendar
    for value in (date(2026, 1, 13), "2026-01-13", "13 Jan 2026", "1/13/2026"):
        assert start.time(Recipe("tracking", options={"start": value}), calendar) == seconds(2026, 1, 13)
    with pytest.raises(InputError, match="day or the month first"):
        start.time(Recipe("tracking", options={"start": "02/01/2026"}), calendar)


def test_a_span_says_what_its_ends_share_once():
    assert span_words(seconds(2025, 6, 10), seconds(2025, 6, 16)) == "10 to 16 Jun 2025"
    assert span_words(seconds(2025, 5, 30), seconds(2025, 6, 2)) == "30 May to 2 Jun 2025"
    assert span_words(seconds(2024, 6, 10), seconds(2025, 6, 10)) == "10 Jun 2024 to 10 Jun 2025"
    assert span_words(seconds(2025, 6, 10), seconds(2025, 6, 10)) == "10 Jun 2025"
