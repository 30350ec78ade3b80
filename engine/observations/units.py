"""Who or what each row is about: the column that the user names, or one that could be such a unit."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.contract.roles import LOG_COLUMNS, Roles, names_in
from engine.errors import blaming
from engine.inputs.role import Role
from engine.tables.column import Column
from engine.tables.notation import folded
from engine.tables.table import Table

UNIT = Role(
    "unit",
    "A row is about",
    ("text", "number"),
    optional=True,
    automatic="Rows about the same person or thing are not independent. Automatic looks for a column that names them.",
)
FEWEST_UNITS = 8  # repeated labels, for a column that has no role
_MOST_LOOKED_AT = 60  # columns
_MOST_CELLS = 2_000_000  # read in search of a unit, beyond the likeliest column
_ID = re.compile(r"(.*[ _.-])?(id|uid|uuid|no\.?|nr\.?|#|key|code)|.*(user|customer|client|account|patient)id")
_PEOPLE = re.compile(r"user|customer|client|person|patient|subject|participant|visitor|member|student|respondent")


class Units(NamedTuple):
    """`codes` covers every row of the table, and a row with no label is a unit by itself.

    They are `evident` if the user or the column's name says that these are units.
    """

    name: str
    codes: np.ndarray
    evident: bool
    stated: bool = False

    def groups_of_each(self, groups: Sequence[np.ndarray]) -> np.ndarray:
        """In how many of the groups, which are lists of rows, each unit in use has a row."""
        found = np.zeros(int(self.codes.max()) + 1, np.intp)
        for rows in groups:
            found += np.bincount(self.codes[rows], minlength=len(found)) > 0
        return found[found > 0]


def _units(column: Column, evident: bool) -> Units:
    codes = column.identities().astype(np.intp)
    if (unlabelled := codes < 0).any():
        codes = np.where(unlabelled, codes.max() + np.cumsum(unlabelled), codes)
    return Units(column.name, codes, evident)


def stated_units(roles: Roles) -> Units | None:
    """A column that merely bears the role's name may hold "kg", so it is only a candidate like any other."""
    if not roles.names.get(UNIT.key):
        return None
    with blaming(f"columns.{UNIT.key}"):
        return _units(roles.column(UNIT.key), evident=True)._replace(stated=True)


def _named_like_id(name: str) -> bool:
    return bool(_ID.fullmatch(folded(name)) or re.search(r"[a-z](Id|ID)$", name))


def names_units(name: str) -> bool:
    """Whether a column of numbers is called what one of labels would be, such as "shop_id" or "Subject"."""
    return _named_like_id(name) or bool(_PEOPLE.fullmatch(folded(name)))


def people_in(table: Table, places: Sequence[int]) -> list[str]:
    """The columns that plainly say whom a row is about, such as "customer_id" but not a "client" of three kinds."""
    bare = {place: re.sub(r"[ _.-]?(id|uid|uuid)$", "", folded(table.names[place])) for place in places}
    named = (place for place in places if _PEOPLE.fullmatch(bare[place]))
    return [table.names[place] for place in named if len(set(table.contents[place].cells.sample())) >= FEWEST_UNITS]


def candidate_units(roles: Roles, groups: Sequence[np.ndarray]) -> Iterator[Units]:
    """Columns with no role that could be units, likeliest first. `groups` are the rows in use.

    Such a column is text, or a number named like an id, and at least eight of its labels repeat.
    """
    if UNIT.key in roles.names:
        return
    table = roles.table
    taken = {*LOG_COLUMNS, "group", "outcome", "value", "event", "category"} - set(roles.names)
    taken |= {folded(name) for given in roles.names.values() for name in names_in(given)}
    ranked = []
    for place, name in enumerate(table.names[:_MOST_LOOKED_AT]):
        contents = table.contents[place]
        if folded(name) in taken:
            continue
        kind = contents.likely_kind()
        if kind == "text" or (kind == "number" and _named_like_id(name)):
            sample = contents.cells.sample()
            labels = len(set(sample))
            people = bool(_PEOPLE.search(folded(name)))
            if labels >= FEWEST_UNITS and (labels < len(sample) or len(sample) < table.rows):
                ranked.append((not people, not _named_like_id(name), -labels, name, place))
    used = groups[0] if len(groups) == 1 else np.concatenate(groups)
    for impersonal, unnamed, _, _, place in sorted(ranked)[: 1 + _MOST_CELLS // (table.rows + 1) // 2]:
        units = _units(table.column(place), evident=not (impersonal and unnamed))
        if np.count_nonzero(np.bincount(units.codes[used]) > 1) >= FEWEST_UNITS:
            yield units
