"""The columns of a table that could play a role. Only a sample of each is read, so this is quick on any table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.inputs.role import Role
from engine.tables.cells import written
from engine.tables.contents import Contents
from engine.tables.labels import FEW_LABELS, meaning
from engine.tables.notation import Kind, folded
from engine.tables.selection import LENGTHS
from engine.tables.table import Table

_IDENTIFIER = re.compile(r"(.*[ _-])?(id|no\.?|nr\.?|#|index|key|code|zip|year)")
_MOST_COLUMNS = 200  # looked into
_MOST_LABELS = 200  # of a column that could hold groups
_LISTS = ("rows", "hypothesis", "category")  # roles whose labels may come once each
_TOTALS = ("successes", "count", "mean")  # roles that make each row a total, so that a group may have only one


class Suitability(IntEnum):
    NONE = 0
    POSSIBLE = 1  # offered, but never taken unasked
    LIKELY = 2


class _Traits(NamedTuple):
    kind: Kind
    cells: int
    labels: int
    running: bool  # it holds 1, 2, 3 and so on

    @property
    def all_differ(self) -> bool:
        return self.labels == self.cells > 1

    @property
    def codes(self) -> bool:
        """A few numbers that repeat, unlike amounts."""
        return self.kind == "number" and 1 < self.labels <= min(FEW_LABELS, self.cells / 2)


def _traits(contents: Contents) -> _Traits:
    def read() -> _Traits:
        sample = contents.cells.sample()
        labels = contents.present(tuple(map(written, set(sample))))
        distinct = len(set(map(meaning, labels))) if len(labels) <= _MOST_LABELS else len(labels)
        first = [written(cell) for cell in sample[:200]]
        running = len(first) > 4 and first == [str(number) for number in range(1, len(first) + 1)]
        return _Traits(contents.likely_kind(), len(sample), distinct, running)

    return contents.once("traits", read)


def identifies_rows(table: Table, place: int) -> bool:
    """By its name, or by holding a label or a running number that no two rows share."""
    traits = _traits(table.contents[place])
    return _is_identifier(table, place) or (traits.kind == "text" and traits.all_differ)


def _is_identifier(table: Table, place: int) -> bool:
    return bool(_IDENTIFIER.fullmatch(folded(table.names[place]))) or _traits(table.contents[place]).running


def holds_counts(table: Table, place: int) -> bool:
    values = table.contents[place].sampled_numbers().values
    values = values[~np.isnan(values)]
    return bool(((values >= 0) & (values == np.floor(values))).all())


def holds_codes(table: Table, place: int) -> bool:
    return _traits(table.contents[place]).codes


def holds_dates(table: Table, place: int) -> bool:
    """Names of months and quarters count too."""
    kind = table.contents[place].likely_kind()
    return kind == "date" or (kind == "text" and table.column(place).is_dated())


def _as_yes_or_no(table: Table, place: int, role: Role) -> Suitability:
    traits = _traits(table.contents[place])
    if traits.kind == "yes_no":
        return Suitability.LIKELY
    if not (traits.codes or (traits.kind == "text" and traits.labels <= FEW_LABELS)):
        return Suitability.NONE
    two_sided = traits.labels == 2 and not traits.all_differ
    return Suitability.LIKELY if two_sided or role.is_suggested_by(table.names[place]) else Suitability.POSSIBLE


def _as_labels(table: Table, place: int, role: Role, roles: Sequence[Role]) -> Suitability:
    traits = _traits(table.contents[place])
    if traits.kind == "text" and not _is_identifier(table, place):
        if traits.all_differ:
            listed = role.key in _LISTS or any(other.key in _TOTALS and not other.optional for other in roles)
            return Suitability.LIKELY if listed else Suitability.POSSIBLE
        once_each = role.key in ("rows", "hypothesis")
        return Suitability.POSSIBLE if once_each or traits.labels == 1 else Suitability.LIKELY
    if traits.kind in role.kinds and (traits.kind == "yes_no" or traits.codes) and role.key != "rows":
        return Suitability.LIKELY
    return Suitability.POSSIBLE if traits.kind == "text" or traits.labels <= _MOST_LABELS else Suitability.NONE


def _as_values(table: Table, place: int, role: Role) -> Suitability:
    traits = _traits(table.contents[place])
    if "date" in role.kinds and holds_dates(table, place):
        return Suitability.LIKELY
    if traits.kind not in role.kinds:
        usable = traits.kind == "yes_no" or (role.several and traits.kind == "date")
        two_labels = "yes_no" in role.kinds and traits.labels == 2
        return Suitability.POSSIBLE if usable or two_labels else Suitability.NONE
    if identifies_rows(table, place) and not role.is_suggested_by(table.names[place]):
        return Suitability.NONE if role.several else Suitability.POSSIBLE
    if not table.rows and table.names[place] in LENGTHS:  # the outline of a tally: these are not what was measured
        return Suitability.POSSIBLE
    return Suitability.LIKELY


def suitability(table: Table, place: int, role: Role, roles: Sequence[Role]) -> Suitability:
    """`roles` are all those of the layout."""
    if role.kinds[0] == "yes_no":
        return _as_yes_or_no(table, place, role)
    if role.kinds[0] == "text":
        return _as_labels(table, place, role, roles)
    return _as_values(table, place, role)


def free_places(table: Table, taken: Collection[str]) -> list[int]:
    """A name that two columns share cannot be chosen."""
    names = [folded(name) for name in table.names[:_MOST_COLUMNS]]
    uses = Counter(names)
    used = set(map(folded, taken))
    return [place for place, name in enumerate(names) if name not in used and uses[name] == 1]


def offered(table: Table, role: Role, roles: Sequence[Role], taken: Collection[str]) -> list[str]:
    """The columns to choose from, likeliest first. The merely possible are left out if there is a choice without."""
    grades = {place: suitability(table, place, role, roles) for place in free_places(table, taken)}
    likely = [place for place, grade in grades.items() if grade is Suitability.LIKELY]
    possible = [place for place, grade in grades.items() if grade is Suitability.POSSIBLE]
    places = likely if len(likely) > 1 and not role.several else likely + possible

    def doubts(place: int) -> tuple[bool, ...]:
        fractional = role.hint.counts and not holds_counts(table, place)
        return place not in likely, not role.is_suggested_by(table.names[place]), fractional

    return [table.names[place] for place in sorted(places, key=doubts)]
