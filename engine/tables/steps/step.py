"""What every step is, and the ways in which one builds its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from engine.errors import InputError
from engine.tables import limits
from engine.tables.cells import stored
from engine.tables.contents import Contents
from engine.tables.derived import rows_of
from engine.tables.notation import folded
from engine.tables.table import Stage, Table
from engine.wording.nouns import ROW

Refer = Callable[[Table], dict[str, Any]]  # the keys by which a file refers to a joined table


class Step(ABC):
    """One immutable step, kept as it was typed. It may be wrong, and it is `apply` that says so."""

    kind: ClassVar[str]  # its key in a recipe

    @property
    @abstractmethod
    def title(self) -> str:
        """What it does, such as "One row for each customer"."""

    @abstractmethod
    def apply(self, table: Table) -> Stage:
        """`table` is a stage: it has no steps, and its rows are stored in their order."""

    @abstractmethod
    def written(self, refer: Refer) -> Any:
        """Its value in a recipe or a project."""

    @property
    def key(self) -> str:
        """The same for steps that give the same rows."""
        return repr((self.kind, self.written(lambda table: {"table": table.key})))

    @property
    def tables(self) -> tuple[Table, ...]:
        """The other tables that it looks up."""
        return ()

    @property
    def matched(self) -> tuple[str, ...]:
        """The columns by whose labels it tells rows apart."""
        return ()

    def looking_in(self, tables: Mapping[str, Table]) -> "Step":
        """With each table that it looks up replaced by the one of that id."""
        return self


def check_size(rows: int, columns: int) -> None:
    remedy = "Use fewer columns, or make the table shorter in an earlier step."
    limits.check(columns, limits.COLUMNS, "The table would have {} columns", remedy)
    limits.check(rows * columns, limits.CELLS, "The table would have {} cells", remedy)


def column_name(name: str) -> str:
    if not folded(name := stored(name)):
        raise InputError("A new column needs a name. Type one.")
    return " ".join(name.split())


def with_contents(table: Table, name: str, contents: Contents) -> Table:
    """In place of the column of that name, or else at the end."""
    if table.has(name):
        place = table.index(name)
        return replace(table, contents=(*table.contents[:place], contents, *table.contents[place + 1 :]))
    return replace(table, names=(*table.names, column_name(name)), contents=(*table.contents, contents))


def with_new_columns(table: Table, columns: Sequence[tuple[str, Contents]]) -> Table:
    taken = set(map(folded, table.names))
    for name, _ in columns:
        if folded(name) in taken:
            raise InputError(f'There would be two columns "{name}". Choose another name for the new one.')
        taken.add(folded(name))
    names = (*table.names, *(column_name(name) for name, _ in columns))
    return replace(table, names=names, contents=(*table.contents, *(contents for _, contents in columns)))


def only_columns(table: Table, places: Sequence[int]) -> Table:
    names = tuple(table.names[place] for place in places)
    return replace(table, names=names, contents=tuple(table.contents[place] for place in places))


def only_rows(table: Table, rows: np.ndarray) -> Table:
    """Some rows of a stage, which keep their numbers."""
    return replace(table, contents=rows_of(table.contents, rows), row_numbers=table.numbers_of(rows))


def rows_in_words(before: int, after: int) -> str:
    return f"{before:,} → {ROW.counted(after)}"
