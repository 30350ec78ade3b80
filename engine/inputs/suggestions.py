"""Fills a role unasked only when one column clearly fits it. Any other is left open, for the user to choose.

A column clearly fits if its name says so, or if no other could play the role.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from engine.contract.roles import UNDECIDED, names_in
from engine.inputs.candidates import (
    Suitability,
    free_places,
    holds_counts,
    holds_dates,
    identifies_rows,
    offered,
    suitability,
)
from engine.inputs.role import FREQUENCY, Role
from engine.tables.notation import folded
from engine.tables.selection import COUNT
from engine.tables.table import Table

_PART_AND_WHOLE = ("successes", "trials")
_SIDES = ("x", "y")  # of a joint table, which may be swapped


def is_open(role: Role, columns: Mapping[str, Any]) -> bool:
    """Whether the user has still to choose its column."""
    return columns.get(role.key) in (UNDECIDED, open_value(role))


def open_value(role: Role) -> str:
    """An empty name is an answer wherever there may be no such column."""
    return UNDECIDED if role.optional or role.several or role.hint.none else ""


def taken_by(columns: Mapping[str, Any]) -> list[str]:
    return [name for given in columns.values() for name in names_in(given)]


class _Matching:
    """The columns of one table against the roles of one layout. `chosen` is never overridden."""

    def __init__(self, roles: Sequence[Role], table: Table, chosen: Mapping[str, Any]) -> None:
        self.roles = roles
        self._table = table
        self.columns = {
            role.key: chosen[role.key] for role in roles if role.key in chosen and not is_open(role, chosen)
        }
        self.needed = [role for role in roles if not role.optional and not role.several]
        self._take_by_name()
        self._take_what_is_left()
        self._settle_the_rest()

    def _likely(self, role: Role) -> list[int]:
        free = free_places(self._table, taken_by(self.columns))
        return [place for place in free if suitability(self._table, place, role, self.roles) is Suitability.LIKELY]

    def _unfilled(self, roles: Sequence[Role]) -> list[Role]:
        return [role for role in roles if not (role.key in self.columns or role.automatic or role.only_if_stated)]

    def _take(self, role: Role, place: int) -> None:
        self.columns[role.key] = self._table.names[place]

    def _take_by_name(self) -> None:
        table = self._table
        single = [role for role in self.roles if not role.several]
        for role in self._unfilled(single):
            free = {folded(table.names[place]): place for place in free_places(table, taken_by(self.columns))}
            named = [free[name] for name in role.own_names if name in free]
            if named and suitability(table, named[0], role, self.roles):
                self._take(role, named[0])
        for role in self._unfilled(single):
            self._take_only(role, [place for place in self._likely(role) if role.is_called(table.names[place])])
        for role in self._unfilled(single):
            if role.hint.suggestion_settles:
                self._take_only(role, self._suggested(role))
            elif "date" in role.kinds and self._can_spare(times := self._times(role)):
                self._take_only(role, times)
            elif role.kinds == ("text",) and not role.optional:  # in rows of totals, the hotels and not their regions
                self._take_only(role, [place for place in self._likely(role) if identifies_rows(table, place)])

    def _suggested(self, role: Role) -> list[int]:
        return [place for place in self._likely(role) if role.is_suggested_by(self._table.names[place])]

    def _times(self, role: Role) -> list[int]:
        dates = [place for place in self._likely(role) if holds_dates(self._table, place)]
        return dates or self._suggested(role)

    def _can_spare(self, places: Sequence[int]) -> bool:
        return all(set(self._likely(role)) - set(places) for role in self._unfilled(self.needed))

    def _take_only(self, role: Role, places: Sequence[int]) -> None:
        if len(places) == 1 and self._can_hold(role, places[0]):
            self._take(role, places[0])

    def _can_hold(self, role: Role, place: int) -> bool:
        return not role.hint.counts or holds_counts(self._table, place)

    def _take_what_is_left(self) -> None:
        """A column that a role has to itself, and then as many columns as there are roles to share them."""
        while unfilled := self._unfilled(self.needed):
            likely = {role.key: self._likely(role) for role in unfilled}
            pool = sorted({place for places in likely.values() for place in places})
            free = free_places(self._table, taken_by(self.columns))
            more = any(place not in pool and not identifies_rows(self._table, place) for place in free)
            spare = more or len(pool) > len(unfilled)
            eligible = [role for role in unfilled if self._needs_no_name(role, likely[role.key], spare)]
            for role in eligible:
                places = likely[role.key]
                if list(likely.values()).count(places) == 1 and len(places) == 1 and self._can_hold(role, places[0]):
                    self._take(role, places[0])
                    break
            else:
                if len(pool) == len(unfilled) == len(eligible):
                    self._share(unfilled, pool, likely)
                return

    def _needs_no_name(self, role: Role, places: Sequence[int], spare: bool) -> bool:
        """`spare` says that the table has more columns than roles. Then any two labels could pass for an outcome."""
        if role.hint.none:
            return False
        if role.kinds[0] == "yes_no" and spare:
            plain = (self._table.contents[place].likely_kind() == "yes_no" for place in places)
            named = (role.is_suggested_by(self._table.names[place]) for place in places)
            return not role.hint.by_name_only and (any(plain) or any(named))
        return not (role.hint.by_name_only and spare)

    def _share(self, roles: Sequence[Role], pool: Sequence[int], likely: Mapping[str, Sequence[int]]) -> None:
        """In the one way that suits the roles best, if there is one."""
        ways: dict[int, list[dict[str, int]]] = {}
        for places in permutations(pool):
            pairs = list(zip(roles, places, strict=True))
            way = {role.key: place for role, place in pairs}
            fits = all(place in likely[role.key] and self._can_hold(role, place) for role, place in pairs)
            if fits and self._is_in_order(way):
                strain = sum(self._table.contents[place].likely_kind() != role.kinds[0] for role, place in pairs)
                ways.setdefault(strain, []).append(way)
        if ways and len(best := ways[min(ways)]) == 1:
            for role in roles:
                self._take(role, best[0][role.key])

    def _is_in_order(self, way: Mapping[str, int]) -> bool:
        """Tables have `visitors` before `sign-ups` as often as after. Successes are the smaller of the two."""
        if all(key in way for key in _SIDES):
            return way["x"] < way["y"]
        if not all(key in way for key in _PART_AND_WHOLE):
            return True
        if not self._table.rows:
            return self._table.names[way["trials"]] == COUNT
        part, whole = (self._table.contents[way[key]].sampled_numbers().values for key in _PART_AND_WHOLE)
        return not (part > whole).any() if len(part) == len(whole) else bool(np.nanmean(part) < np.nanmean(whole))

    def _settle_the_rest(self) -> None:
        """Optional roles wait for the needed ones, whose columns decide what is left over."""
        waiting = bool(self._unfilled(self.needed))
        for role in self._unfilled(self.roles):
            if role.optional:
                if not waiting:
                    self._settle_optional(role)
            elif role.several and not waiting:
                self._settle_several(role)
            else:
                self.columns[role.key] = open_value(role)

    def _settle_several(self, role: Role) -> None:
        names = offered(self._table, role, self.roles, taken_by(self.columns))
        self.columns[role.key] = names if len(names) == len(self._likely(role)) <= 1 else UNDECIDED

    def _settle_optional(self, role: Role) -> None:
        """It is asked about only if the rows might be misread without it."""
        doubtful = self._suggested(role) if role.hint.none else []
        if "date" in role.kinds:
            doubtful = self._times(role)
            self._take_only(role, doubtful)
        elif role.hint is FREQUENCY and self._lists_each_once():
            doubtful = self._likely(role)
            self._take_only(role, doubtful)
        if role.key in self.columns:
            return
        if doubtful:
            self.columns[role.key] = UNDECIDED
        elif self._table.has(role.key):  # or it would be taken for its name
            self.columns[role.key] = ""

    def _lists_each_once(self) -> bool:
        """Whether the rows are a list of labels, or of their combinations, as in a table of totals."""
        if any(role.kinds[0] != "text" for role in self.needed):
            return False
        names = [self.columns[role.key] for role in self.needed]
        if not all(isinstance(name, str) and self._table.has(name) for name in names):
            return False
        samples = (self._table.contents[self._table.index(name)].cells.sample() for name in names)
        rows = list(zip(*samples, strict=False))
        return len(set(rows)) == len(rows) > 1

    @property
    def viable(self) -> bool:
        """Whether every needed role has a column, or a likely one."""
        unfilled = [role for role in self.needed if is_open(role, self.columns)]
        pool = {place for role in unfilled for place in self._likely(role)}
        return len(pool) >= len(unfilled) and all(map(self._likely, unfilled))

    def evidence(self, shared: set[str]) -> float:
        """How strongly the names speak for this layout, from 0 to 2. `shared` are the roles that all layouts have."""
        own = [role for role in self.needed if role.key not in shared]
        names = [(role, str(self.columns[role.key])) for role in own if not is_open(role, self.columns)]
        strengths = [role.is_called(name) + role.is_suggested_by(name) for role, name in names]
        return sum(strengths) / max(len(own), 1)

    @property
    def has_outcome(self) -> bool:
        """Whether one of its needed roles is, or could be, a column of plain yes and no."""
        table = self._table
        wanted = any(role.kinds[0] == "yes_no" for role in self.needed)
        return wanted and any(table.contents[place].likely_kind() == "yes_no" for place in free_places(table, ()))

    def reopened(self, shared: set[str]) -> dict[str, Any]:
        return self.columns | {role.key: open_value(role) for role in self.needed if role.key not in shared}


def suggest_columns(roles: Sequence[Role], table: Table, chosen: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The `chosen` columns, with those that clearly fit the other roles. A role that is left open is marked so."""
    return _Matching(roles, table, chosen or {}).columns


def suggest_among(
    layouts: Sequence[Sequence[Role]], table: Table, chosen: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """The same for the layout that suits the table best. `chosen` has the user's columns for each layout."""
    matchings = [_Matching(roles, table, own) for roles, own in zip(layouts, chosen, strict=True)]
    shared = set.intersection(*({role.key for role in roles} for roles in layouts))
    for matching, own in zip(matchings, chosen, strict=True):
        if len(layouts) == 1 or own.keys() - shared:
            return matching.columns
    viable = [matching for matching in matchings if matching.viable] or matchings[:1]
    viable.sort(key=lambda matching: (-matching.evidence(shared), not matching.has_outcome))
    best, *rivals = viable
    if rivals and rivals[0].evidence(shared) > 0 and best.evidence(shared) < 2:  # names speak for two layouts
        return best.reopened(shared)
    return best.columns
