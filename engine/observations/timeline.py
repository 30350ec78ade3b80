"""The order in which observations arrived, as the steps of a history."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.contract.roles import Roles
from engine.errors import blaming
from engine.figures.axis import Axis, seconds_since_1970
from engine.figures.marks import Values
from engine.tables.column import Column
from engine.wording.dates import date_words
from engine.wording.nouns import ROW

Indices = NDArray[np.intp]
_MOST_SINGLE = 80  # a longer log with dates steps by date, and not by row


@dataclass(frozen=True, eq=False)
class Timeline:
    """`order` sorts the used rows by time. Step k, at `places[k]` on the axis, has seen the first `ends[k]` of them.

    Step 0 has seen none.
    """

    order: Indices
    ends: Indices
    places: Values
    dated: bool = False
    labels: Column | None = None
    rows: Indices | None = None  # of the table, in time order

    @classmethod
    def of(cls, roles: Roles | None, used: Indices, by_day: bool = False) -> "Timeline":
        """By the role "date" if every used row has one, and otherwise as the rows stand.

        With `by_day`, rows of the same date are one step even in a short log.
        """
        order = np.arange(len(used))
        ends = np.arange(len(used) + 1)
        if roles is None or not len(used):
            return cls(order, ends, ends.astype(float))
        labels = roles.column("label") if roles.has("label") else None
        times = _seconds(roles, used)
        if times is None:
            return cls(order, ends, ends.astype(float), False, labels, used)
        order = np.argsort(times, kind="stable")
        times = times[order]
        gaps = np.diff(times)
        if not by_day and not gaps.all() and len(used) <= _MOST_SINGLE:  # batches of one day would hide one another
            return cls(order, ends, ends.astype(float), False, labels, used[order])
        ends = np.concatenate([[0], np.flatnonzero(gaps) + 1, [len(used)]])
        start = times[0] - np.median(gaps[gaps > 0])
        return cls(order, ends, np.append(start, times[ends[1:] - 1]), True, labels, used[order])

    def in_tallies(self, codes: Indices) -> "Timeline":
        """For undated totals of categories: a step runs until one repeats, as half a tally says nothing."""
        ends = [0]
        seen = set[int]()
        for at, code in enumerate(codes[self.order].tolist()):
            if code in seen:
                ends.append(at)
                seen.clear()
            seen.add(code)
        return replace(self, ends=np.array([*ends, len(codes)]), places=np.arange(len(ends) + 1.0))

    @property
    def axis(self) -> Axis:
        return Axis.along(self.places, "" if self.dated else "Entries so far", self.dated)

    def thinned(self, most: int) -> list[int]:
        """At most about `most` steps, with more of the early ones, where a belief moves fastest."""
        last = len(self.ends) - 1
        if last <= most:
            return list(range(last + 1))
        steps = np.concatenate([np.linspace(0, last, most * 3 // 4), np.geomspace(1, last / 8, most // 4)])
        return [int(step) for step in np.unique(steps.round())]

    def name(self, step: int) -> str:
        if step == 0:
            return "Before the data"
        end = int(self.ends[step])
        single = end - self.ends[step - 1] == 1
        label = self.labels.cell(int(self.rows[end - 1])) if self.labels and self.rows is not None and single else ""
        if not self.dated:
            return f"After {label or ROW.counted(end)}"
        day = date_words(self.places[step])
        return f"After {label}, {day}" if label else f"By {day}"


def _seconds(roles: Roles, used: Indices) -> Values | None:
    """None unless all rows have a date, and not the same one. A file's "date" that holds something else is ignored."""
    if not roles.has("date"):
        return None
    column = roles.column("date")
    if column.kind != "date" and "date" not in roles.names and roles.table.name:
        return None
    with blaming("columns.date"):
        dates = column.dates()[used]
    if np.isnat(dates).any() or (dates == dates[0]).all():
        return None
    return seconds_since_1970(dates)
