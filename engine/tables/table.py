"""An immutable table. Edits return a new one that shares all it can with the old.

A table's own cells are its source rows, and edits by hand change those. Its `steps` reshape them into its `result`,
which is what analyses see. A result is worked out on first use, and is never edited or put into a document.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from uuid import uuid4

import numpy as np

from engine.errors import InputError, suggestion
from engine.tables.cells import Cells, Value, digest, value_of
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.notation import Notation, folded
from engine.tables.settings import NO_SETTINGS, ColumnSettings

if TYPE_CHECKING:
    from engine.tables.reading import Reading
    from engine.tables.steps.step import Step

Rows = Iterable[int] | np.ndarray  # indices from 0, or a mask
Reason = Literal["title", "units", "heading", "total", "note", "repeated header", "left out"]


class Aside(NamedTuple):
    """A row of a file that is not data."""

    row_number: int
    reason: Reason
    text: str
    checksum: int = 0  # of a row that the user left out, to know it again in a project that keeps no text


class Files(NamedTuple):
    """The files of a table that has more than one. Each is a path, or a pattern with `*` or `?`."""

    appended: tuple[Path, ...] = ()  # read in place of the source's one path, with a column that names each file
    added: tuple[Path, ...] = ()  # read after that, less the rows that the table has already


class Source(NamedTuple):
    path: Path | None  # None for pasted text; of several files, the first
    reading: "Reading"
    aside: tuple[Aside, ...] = ()
    encoding: str = ""  # of a text file that was not Unicode
    hidden_rows: int = 0  # rows of data that the worksheet hides


class Stage(NamedTuple):
    """The rows after a step."""

    table: "Table"
    outcome: str = ""  # a few words on what the step did, such as "3,042 → 3,000 rows"


class Replay(NamedTuple):
    """How far a table's steps got. If there is a `failure`, it is that of the step `len(stages) - 1`."""

    stages: tuple[Stage, ...]  # the source rows, and then the rows after each step that worked
    failure: InputError | None = None  # its `column` and `row` are a cell of the last stage


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    names: tuple[str, ...] = ()
    contents: tuple[Contents, ...] = ()
    name: str = ""
    id: str = field(default_factory=lambda: uuid4().hex)
    source: Source | None = None
    edited: bool = False  # by hand, since it was read
    order: np.ndarray | None = None  # which of the stored rows it shows, after a sort or a filter
    row_numbers: range | np.ndarray | None = None  # None counts from 1
    notes: tuple[str, ...] = ()  # sentences for a finding, on rows left out in making this table
    steps: tuple["Step", ...] = ()
    settings: Mapping[str, ColumnSettings] = field(default_factory=dict)  # by name, of a source or a result column
    files: Files = field(default_factory=Files)
    _results: dict[object, Any] = field(default_factory=dict, init=False)

    @classmethod
    def from_columns(cls, columns: Mapping[str, Sequence[object] | np.ndarray], name: str = "") -> "Table":
        """A table of numbers, text, truth values and dates, where "" and None are missing."""
        for column, values in columns.items():
            if not isinstance(values, list | tuple | range | np.ndarray):
                raise InputError(f'The column "{column}" must be a list, such as [7, 9].', column=column)
        contents = tuple(Contents(Cells.of(values), Notation()) for values in columns.values())
        table = cls(tuple(column.strip() for column in columns), contents, name)
        for column, values in columns.items():
            table._check_length(column, len(values))
        return table

    def to_columns(self) -> dict[str, list[Value]]:
        """The inverse of `from_columns`."""
        return {name: list(map(value_of, self.column(name).stored_cells())) for name in self.names}

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {self.rows} rows of {list(self.names)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.key)

    def _identity(self) -> tuple[object, ...]:
        return self.id, self.key, self.name, self.source, self.edited, self.files, self.joined

    @property
    def key(self) -> str:
        """A fingerprint of the cells, how they are read, the steps and the settings, the same in every process."""
        if "key" not in self._results:
            order = b"" if self.order is None else b"order" + self.order.astype("<i4").tobytes()
            names = repr(self.names).encode("utf-8", "replace")
            shaping = "".join([*(step.key for step in self.steps), *map(repr, sorted(self.settings.items()))])
            cells = (contents.digest for contents in self.contents)
            self._results["key"] = digest(names, *cells, order, shaping.encode("utf-8", "replace")).hex()
        return self._results["key"]

    @property
    def replay(self) -> Replay:
        """The rows after each step, as far as the steps work. The first use takes as long as the steps do."""
        if not self.steps:
            return Replay((Stage(self),))
        replay = self._results.get("replay")
        if replay is None:
            from engine.tables.steps.replaying import replayed  # not needed for the first plot

            replay = self._results["replay"] = replayed(self, self._results.pop("stages", ()))
        return replay

    @property
    def reached(self) -> "Table":
        """The rows after the last step that works. This never fails."""
        return self.replay.stages[-1].table

    @property
    def result(self) -> "Table":
        """The rows after all steps. It raises the error of a step that fails."""
        stages, failure = self.replay
        if failure:
            raise failure.with_traceback(None)
        return stages[-1].table

    @property
    def joined(self) -> tuple["Table", ...]:
        """The other tables that its own steps look up."""
        return tuple(table for step in self.steps for table in step.tables)

    def with_steps(self, steps: Iterable["Step"]) -> "Table":
        """With these steps in place of its own. Those that it starts with already are not worked out again."""
        table = replace(self, steps=tuple(steps))
        if replay := self._results.get("replay"):
            same = takewhile(lambda pair: pair[0].key == pair[1].key, zip(self.steps, table.steps, strict=False))
            table._results["stages"] = replay.stages[: 1 + len(list(same))]
        return table

    def with_step(self, step: "Step", at: int | None = None) -> "Table":
        """With a step added at the end, or in place of the step `at`."""
        at = len(self.steps) if at is None else at
        return self.with_steps((*self.steps[:at], step, *self.steps[at + 1 :]))

    def without_step(self, at: int) -> "Table":
        return self.with_steps((*self.steps[:at], *self.steps[at + 1 :]))

    def settings_of(self, name: str) -> ColumnSettings:
        if "settings" not in self._results:
            self._results["settings"] = {folded(key): each for key, each in self.settings.items()}
        return self._results["settings"].get(folded(name), NO_SETTINGS)

    def with_settings(self, name: str, settings: ColumnSettings) -> "Table":
        others = {key: each for key, each in self.settings.items() if folded(key) != folded(name)}
        return replace(self, settings=others if settings == NO_SETTINGS else {**others, name: settings})

    def forget_replay(self) -> None:
        """For a table that now rests among the undo steps."""
        self._results.pop("replay", None)
        self._results.pop("stages", None)

    @property
    def rows(self) -> int:
        if self.order is not None:
            return len(self.order)
        return len(self.contents[0].cells) if self.contents else 0

    def row_number(self, row: int) -> int:
        """Where the user finds a row: its line in the file, or its place in a typed or rearranged table."""
        return int(row + 1 if self.row_numbers is None else self.row_numbers[row])

    def numbers_of(self, rows: np.ndarray) -> np.ndarray:
        """As `row_number`, for many."""
        numbers = range(1, self.rows + 1) if self.row_numbers is None else self.row_numbers
        return rows + numbers.start if isinstance(numbers, range) else numbers[rows]

    def has(self, name: str) -> bool:
        return folded(name) in self._places()

    def index(self, name: str | int) -> int:
        """The place of a column, given by its name or already by its place."""
        if isinstance(name, int):
            return name
        places = self._places().get(folded(name), [])
        if not places:
            table = f'"{self.name}"' if self.name else "The table"
            raise InputError(f'{table} has no column "{name}". {suggestion(name, self.names)}'.strip(), column=name)
        exact = [place for place in places if self.names[place] == name.strip()]
        if len(exact or places) > 1:
            which = " and ".join(str(place + 1) for place in places[:2])
            raise InputError(f'The name "{name}" heads columns {which}. Rename one of them.', column=name)
        return (exact or places)[0]

    def column(self, name: str | int) -> Column:
        index = self.index(name)
        column = self._results.get(index)
        if column is None:
            name = self.names[index]
            column = Column(name, self.contents[index], self.order, self.row_numbers, self.settings_of(name))
            self._results[index] = column
        return column

    def _places(self) -> dict[str, list[int]]:
        places = self._results.get("places")
        if places is None:
            places = {}
            for place, name in enumerate(self.names):
                places.setdefault(folded(name), []).append(place)
            self._results["places"] = places
        return places

    def take(self, rows: Rows) -> "Table":
        """Some rows, which keep their numbers."""
        picked = self._indices(rows)
        order = picked if self.order is None else self.order[picked]
        return replace(self, order=order, row_numbers=self.numbers_of(picked))

    def with_cell(self, row: int, name: str | int, value: object) -> "Table":
        return self.with_cells({name: {row: value}})

    def with_cells(self, changes: Mapping[Any, Mapping[int, object]]) -> "Table":
        """Set cells, given by column (name or place) and then by row."""
        contents = list(self.contents)
        for name, values in changes.items():
            old = contents[index := self.index(name)]
            rows = self._indices(list(values))
            places = (rows if self.order is None else self.order[rows]).tolist()
            cells = old.cells.replacing(dict(zip(places, map(old.cell_for, values.values()), strict=True)))
            contents[index] = Contents(cells, old.notation)
        return self.changed(contents=tuple(contents))

    def with_rows_added(self, rows: Sequence[Mapping[str, object]], at: int | None = None) -> "Table":
        """Add rows at the end, or before the row `at`. A new name adds a column; one left out gets an empty cell."""
        table = self
        for name in dict.fromkeys(name for row in rows for name in row):
            table = table if table.has(name) else table.with_column(name, [None] * table.rows)
        if not table.contents:
            return table
        placed = [{table.index(name): value for name, value in row.items()} for row in rows]
        at = table.rows if at is None else at
        start, order = at, table.order
        if order is not None:
            start = len(table.contents[0].cells)
            order = np.insert(order, at, np.arange(start, start + len(rows)))
        contents = tuple(
            Contents(old.cells.inserting(start, [old.cell_for(row.get(index)) for row in placed]), old.notation)
            for index, old in enumerate(table.contents)
        )
        return table.changed(contents=contents, order=order, row_numbers=None)

    def without_rows(self, rows: Rows) -> "Table":
        kept = np.ones(self.rows, bool)
        kept[self._indices(rows)] = False
        order = None
        if self.order is not None:
            shown, kept = self.order[kept], np.zeros(len(self.contents[0].cells), bool)
            kept[shown] = True
            order = (np.cumsum(kept, dtype=np.int32) - 1)[shown]
        contents = tuple(Contents(old.cells.keeping(kept), old.notation) for old in self.contents)
        return self.changed(contents=contents, order=order, row_numbers=None)

    def with_column(self, name: str, values: Sequence[object] | np.ndarray) -> "Table":
        """Replace the column of that name, or else add one at the end."""
        if not self.contents:
            only = Contents(Cells.of(values), Notation())
            return self.changed(names=(name.strip(),), contents=(only,), order=None, row_numbers=None)
        self._check_length(name, len(values))
        if self.order is not None:
            spread = np.full(len(self.contents[0].cells), None)
            spread[self.order] = np.array(values, object)
            values = spread
        index = self.index(name) if self.has(name) else len(self.names)
        new = Contents(Cells.of(values), Notation())
        names = self.names if self.has(name) else (*self.names, name.strip())
        return self.changed(names=names, contents=(*self.contents[:index], new, *self.contents[index + 1 :]))

    def changed(self, **parts: Any) -> "Table":
        """The table after an edit by hand. This one may now rest among the undo steps, so it drops its typed arrays."""
        table = replace(self, edited=True, **parts)
        for index in range(len(self.contents)):
            self._results.pop(index, None)
        for contents in set(self.contents).difference(table.contents):
            contents.forget()
        return table

    def _indices(self, rows: Rows) -> np.ndarray:
        given = rows if isinstance(rows, np.ndarray) else np.array(list(rows))
        return np.arange(self.rows, dtype=np.int32)[given if given.dtype == bool else given.astype(np.intp)]

    def _check_length(self, name: str, length: int) -> None:
        if length != self.rows:
            raise InputError(
                f'The columns differ in length: "{self.names[0]}" has {self.rows} rows and "{name}" has {length}. '
                'Give each the same number, with "" for a missing value.',
                column=name,
            )
