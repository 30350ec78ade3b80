"""ISO dates and time stamps that are all written alike, read in numpy from the places of their digits."""

import re
from typing import NamedTuple

import numpy as np

from engine.tables.cells import BETWEEN
from engine.wording.dates import SECONDS_A_DAY

_SHAPE = re.compile(
    rb"0000-00-00(?P<minutes>[T ]00:00(?P<seconds>:00(?:\.0+)?(?:Z|(?P<offset>[-+]00:?00))?)?)?\x00",
)
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_MISSING = np.iinfo(np.int64).min  # NaT


class Stamps(NamedTuple):
    seconds: np.ndarray  # since 1970, on the clock that each was written by; NaT for an empty cell
    have_offsets: bool


def even_stamps(text: str) -> Stamps | None:
    """None unless the cells that are not empty are all real dates, and differ only in their digits."""
    first = text.lstrip(BETWEEN)[:40].partition(BETWEEN)[0] + BETWEEN
    shape = _SHAPE.fullmatch(first.encode(errors="replace").translate(_DIGITS_AS_ZERO))
    if not shape:
        return None
    characters = np.frombuffer((text + BETWEEN).encode(errors="replace"), np.uint8)
    if (seconds := _seconds(characters, shape)) is not None:
        return Stamps(seconds, bool(shape["offset"]))
    ends = np.flatnonzero(characters == 0)
    empty = np.diff(ends, prepend=-1) == 1
    if not empty.any() or (seconds := _seconds(np.delete(characters, ends[empty]), shape)) is None:
        return None
    spread = np.full(len(ends), _MISSING)
    spread[~empty] = seconds
    return Stamps(spread, bool(shape["offset"]))


def _seconds(characters: np.ndarray, shape: re.Match[bytes]) -> np.ndarray | None:
    template = np.frombuffer(shape[0], np.uint8)
    if len(characters) % len(template):
        return None
    digits = characters.reshape(-1, len(template)).T.copy()
    digits -= template[:, None]  # what lies below wraps round to a large number
    if (digits.max(axis=1) > np.where(template == ord("0"), 9, 0)).any():
        return None

    def pair(place: int) -> np.ndarray:
        return (10 * digits[place] + digits[place + 1]).astype(np.int32)

    days = _days(100 * pair(0) + pair(2), pair(5), pair(8))
    if days is None:
        return None
    hour, minute = (pair(11), pair(14)) if shape["minutes"] else (0, 0)
    second = pair(17) if shape["seconds"] else 0
    if np.max(hour) > 23 or np.max(minute) > 59 or np.max(second) > 59:
        return None
    return days * SECONDS_A_DAY + (3600 * hour + 60 * minute + second)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray | None:
    """Since 1970. None if any is not in the calendar."""
    if year.min() < 1000 or month.min() < 1 or month.max() > 12 or day.min() < 1:
        return None
    months = (12 * (year - 1970) + month - 1).astype(np.intp)
    earliest = months.min()
    starts = np.arange(earliest, months.max() + 2).astype("datetime64[M]").astype("datetime64[D]").view(np.int64)
    months -= earliest
    days = starts[months] + (day - 1)
    return days if (days < starts[1:][months]).all() else None
