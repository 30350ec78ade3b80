"""Which rows of a later export the table has already.

Rows that merely look alike are no overlap: two visitors may both be "A, yes". So a date or an id has to vouch for it,
or else a run of rows that is too long for chance.
"""

from typing import NamedTuple

import numpy as np

from engine.tables.appending import appended
from engine.tables.column import Column
from engine.tables.derived import first_rows, picked
from engine.tables.excerpt import excerpt
from engine.tables.row_caches import row_cache
from engine.tables.steps.keys import Codes, codes_of, combined, is_identifier, repeats
from engine.tables.table import Table

_AGREEING = 0.8  # the share of the rows on shared dates or ids that must be the same in both
_CHANCE = 1e-4  # a run of equal rows that is less likely than this is no accident
_FEWEST = 5  # rows, below which two tables can be the same by chance
_KEY_COLUMNS = 3  # of labels, that may join a date in naming a row


class Overlap(NamedTuple):
    repeated: np.ndarray  # the later rows that the table has already
    revising: np.ndarray  # the later rows that are a newer state of one in the table
    revised: np.ndarray  # for each of those, that row


def overlap(both: Table, earlier: int, names: list[str]) -> Overlap:
    """`both` has the table's `earlier` rows and then the export's. `names` are the columns that they share."""
    columns = [both.column(place) for place, name in enumerate(both.names) if name in names]
    parts = [codes_of([column]) for column in columns]
    whole = combined(parts, both.rows, missing_matches=True)
    dates = [part for column, part in zip(columns, parts, strict=True) if column.kind == "date"][:1]
    ids = [part for column, part in zip(columns, parts, strict=True) if is_identifier(column)][:1]
    labels = [part for column, part in zip(columns, parts, strict=True) if _is_label(column)][:_KEY_COLUMNS]
    if ids and (found := _by_key(ids[0], whole, earlier, None)):
        return found
    latest = _on_last_date(dates[0], earlier) if dates else None
    for count in range(len(labels) + 1 if dates else 0):
        if found := _by_key(combined(dates + labels[:count], both.rows), whole, earlier, latest):
            return found
    none = np.empty(0, np.intp)
    repeated = _vouched_for((dates + ids)[0], whole, earlier, latest) if dates or ids else none
    return Overlap(repeated if len(repeated) else _run(whole, earlier), none, none)


@row_cache(maxsize=4)
def shared_rows(earlier: Table, later: Table) -> int:
    """How many of the later table's rows the earlier one has. Either may be filtered."""
    names = [name for name in earlier.names if later.has(name)]
    if not names or min(earlier.rows, later.rows) < _FEWEST:
        return 0
    return len(overlap(appended([excerpt(earlier), excerpt(later)]), earlier.rows, names).repeated)


def _is_label(column: Column) -> bool:
    return column.kind == "text" and not is_identifier(column)


def _on_last_date(dates: Codes, earlier: int) -> np.ndarray:
    """A mask of the later rows on the table's last date, which may not have been over when it was exported."""
    return dates.codes[earlier:] == dates.codes[:earlier].max(initial=-1)


def _by_key(key: Codes, whole: Codes, earlier: int, latest: np.ndarray | None) -> Overlap | None:
    """None unless the key names one row in each, and the rows that share it mostly agree."""
    ours, theirs = (Codes(codes, key.size) for codes in np.split(key.codes, [earlier]))
    if (key.codes < 0).any() or repeats(ours).any() or repeats(theirs).any():
        return None
    matches = picked(first_rows(*ours), theirs.codes)
    shared = matches >= 0
    same = shared & (whole.codes[matches] == whole.codes[earlier:])
    judged = shared if latest is None else shared & ~latest
    if 2 * (same & judged).sum() < judged.sum():  # ids that start again in each file, or another shop's days
        return None
    revising = np.flatnonzero(shared & ~same)
    return Overlap(np.flatnonzero(same), revising, matches[revising])


def _vouched_for(key: Codes, whole: Codes, earlier: int, latest: np.ndarray | None) -> np.ndarray:
    """A row that the table has twice and the export three times is added once."""
    ours, theirs = np.split(whole.codes, [earlier])
    order = np.argsort(theirs, kind="stable")
    occurrence = np.empty(len(theirs), np.intp)
    occurrence[order] = np.arange(len(theirs)) - np.searchsorted(theirs[order], theirs[order])
    known = occurrence < np.bincount(ours, minlength=whole.size)[theirs]
    shared = (key.codes[earlier:] >= 0) & np.isin(key.codes[earlier:], key.codes[:earlier])
    judged = shared if latest is None else shared & ~latest
    if not judged.any():  # one day in common may have been cut in two, so the export must have all that the table has
        had = np.isin(key.codes[:earlier], key.codes[earlier:][shared]).sum()
        return np.flatnonzero(known & shared) if (known & shared).sum() == had else np.empty(0, np.intp)
    return np.flatnonzero(known) if known[judged].mean() >= _AGREEING else np.empty(0, np.intp)


def _run(whole: Codes, earlier: int) -> np.ndarray:
    """The export's first rows, if they are the table's last."""
    ours, theirs = np.split(whole.codes, [earlier])
    length = _longest_border([*theirs[:earlier].tolist(), -1, *ours[-len(theirs) :].tolist()])
    shares = np.bincount(whole.codes)[theirs[:length]] / len(whole.codes)
    entire = length == earlier == len(theirs)
    return np.arange(length if entire or np.log(shares).sum() < np.log(_CHANCE) else 0)


def _longest_border(items: list[int]) -> int:
    """The length of the longest start that is also its end, by the failure function of Knuth, Morris and Pratt."""
    borders = [0] * len(items)
    for place in range(1, len(items)):
        length = borders[place - 1]
        while length and items[place] != items[length]:
            length = borders[length - 1]
        borders[place] = length + (items[place] == items[length])
    return borders[-1]
