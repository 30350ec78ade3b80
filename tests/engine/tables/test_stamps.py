from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.tables.cells import BETWEEN
from engine.tables.column import Column
from engine.tables.stamps import even_stamps

PATTERNS = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S.250Z", "%Y-%m-%d %H:%M:%S+02:00"]


@given(st.lists(st.none() | st.datetimes(datetime(1000, 1, 1)), min_size=1).filter(any), st.sampled_from(PATTERNS))
def test_stamps_are_read_as_python_reads_them(moments, pattern):
    cells = [moment.strftime(pattern) if moment else "" for moment in moments]
    found = even_stamps(BETWEEN.join(cells)).seconds.view("datetime64[s]")
    assert found.tolist() == [datetime.strptime(cell, pattern) if cell else None for cell in cells]


@pytest.mark.parametrize(
    "odd",
    [
        *("2025-02-29 10:00:00", "2025-13-01 10:00:00", "2025-00-01 10:00:00", "2025-01-00 10:00:00"),
        *("2025-01-01 24:00:00", "2025-01-01 10:60:00", "2025-01-01 10:00:60", "0025-01-01 10:00:00"),
        *("2025/01/01 10:00:00", "2025-01-01 1o:00:00", "2025-01-01 1é:00:00", "2025-01-01"),
    ],
)
def test_one_odd_cell_leaves_the_reading_to_others(odd):
    assert even_stamps(BETWEEN.join(["2024-02-29 10:00:00", "", odd])) is None


def test_a_long_column_may_change_its_style_and_its_zone_late():
    even = ["2025-03-04 10:00:00Z"] * 17_000
    dates = Column.of("at", [*even, "05/03/2025", "13/03/2025", "2025-03-04 15:00:00+05:00"]).dates().tolist()
    start = datetime(2025, 3, 4, 10)
    assert set(dates[:-3]) == {start}
    assert dates[-3:] == [start + timedelta(hours=14), datetime(2025, 3, 13), start]
