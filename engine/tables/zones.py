"""Time stamps that were written in several time zones."""

import re

import numpy as np

from engine.tables.cells import Cells, exemplar_of

_ZONE = re.compile(
    r":[0-9]{2}(?:[.,][0-9]+)?(?: ?[AaPp][Mm])? ?([A-Z]{1,4}|)? ?([-+][0-9]{1,2}(?::?[0-9]{2})?|)(?=\0|$)"
)
# Hours east of Greenwich. A name that several zones share, such as IST, is not here.
_NAMED = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_NAMED |= {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_HOUR = 3600  # seconds


def in_one_zone(times: np.ndarray, cells: Cells) -> np.ndarray:
    """The times on the clock of the commonest zone.

    Summer time alone changes nothing, so that each event keeps its day, unless that would put two out of order.
    """
    zones = {zone for block in cells.blocks if ":" in block.text for zone in _zones(block.text)}
    offset_of = {zone: _offset(*zone) for zone in zones}
    if len({offset for offset in offset_of.values() if not np.isnan(offset)}) < 2:
        return times
    offsets = np.array([_offset(*found.groups("")) if (found := _ZONE.search(cell)) else np.nan for cell in cells])
    used, uses = np.unique(offsets[~np.isnan(offsets)], return_counts=True)
    shifts = np.nan_to_num(used[uses.argmax()] - offsets).astype("timedelta64[s]")
    converted = times + shifts
    order = np.argsort(converted)
    reordered = (np.diff(times[order]) <= np.timedelta64(0)) & (np.diff(converted[order]) > np.timedelta64(0))
    return converted if np.ptp(used) > _HOUR or reordered.any() else times


def _zones(text: str) -> list[tuple[str, str]]:
    exemplar = exemplar_of(text)
    return [("", "")] if exemplar and _ZONE.findall(exemplar) == [("", "")] else _ZONE.findall(text)


def _offset(name: str, digits: str) -> float:
    """Seconds east of Greenwich, or NaN if no zone is given."""
    if not digits:
        return _HOUR * _NAMED.get(name, np.nan)
    size = digits[1:].replace(":", "")
    hours, minutes = (size[:-2], size[-2:]) if len(size) > 2 else (size, "0")
    return (-1 if digits[0] == "-" else 1) * (_HOUR * int(hours) + 60 * int(minutes))
