"""Which columns of two tables are likely to say which rows belong together."""

from difflib import SequenceMatcher
from typing import NamedTuple

from engine.tables.cells import written
from engine.tables.notation import folded
from engine.tables.steps.keys import is_identifier
from engine.tables.table import Table

_MOST_COLUMNS = 40  # of each table
_FOUND = 0.5  # of a column's cells, at least, must be in the other
_ALIKE = 0.5  # numbers are among other numbers by chance, so their columns' names must resemble each other too


class LikelyKeys(NamedTuple):
    on: tuple[str, ...] = ()
    other_on: tuple[str, ...] = ()  # empty if the name is the same


def likely_keys(table: Table, other: Table) -> LikelyKeys:
    """An id that both have, or else a column whose cells name the other's rows, or else any name that both have.

    Only samples are read, so this is quick on any table.
    """
    theirs = {place: _sample(other, place) for place in range(min(len(other.names), _MOST_COLUMNS))}
    naming = {place: set(cells) for place, cells in theirs.items() if len(set(cells)) == len(cells)}
    pairs = []
    for place, name in enumerate(table.names[:_MOST_COLUMNS]):
        cells = _sample(table, place)
        by_chance = table.contents[place].likely_kind() in ("number", "yes_no")
        for other_place, known in naming.items():
            other_name = other.names[other_place]
            alike = SequenceMatcher(None, folded(name), folded(other_name)).ratio()
            found = sum(cell in known for cell in cells) / max(len(cells), 1)
            if found >= _FOUND and (alike >= _ALIKE or not by_chance):
                pairs.append((alike + found, name, other_name))
    shared = [place for place, name in enumerate(table.names) if other.has(name)]
    ids = [place for place in shared if is_identifier(table.column(place))]
    if pairs and not ids:
        _, name, other_name = max(pairs, key=lambda pair: pair[0])
        return LikelyKeys((name,), () if folded(name) == folded(other_name) else (other_name,))
    return LikelyKeys(tuple(table.names[place] for place in (ids or shared)[:1]))


def _sample(table: Table, place: int) -> list[str]:
    return [folded(written(cell)) for cell in table.contents[place].cells.sample() if cell]
