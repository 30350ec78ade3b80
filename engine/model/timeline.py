"""The rows of a model that uses `previous`: which are used, which only supply values, and which have an empty outcome.

A lag of data reads the whole table, so a skipped row still supplies its cells. Any other reads the rows used.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.functions import CONSTANTS
from engine.formulas.syntax import Call, Definition, Expression, Index, Member, Name, Statement, children, walk
from engine.model.arithmetic import Array
from engine.model.data import on_line
from engine.model.formulas import ROWS, compared_as_text, is_fixed, row_parts
from engine.model.lags import Lag, earlier_rows, is_lag, lags_in, places_in_groups, read_lag
from engine.model.ordering import names_of
from engine.tables.table import Table

MAX_EMPTY = 2_000  # cells of one observed line


class ModelTimeline:
    def __init__(self, order: Sequence[Statement], observed: Sequence[Statement], table: Table) -> None:
        """`order` has the lines that make names, each after those that it needs."""
        self._table = table
        self._lines = [*order, *observed]
        self._observed = {statement.target.name: statement for statement in observed}
        self.definitions: dict[str, Statement] = {}  # those that are made from data alone
        self._made = {statement.target.name for statement in order}
        for statement in order:
            if isinstance(statement, Definition) and isinstance(statement.target, Name):
                self.definitions |= {statement.target.name: statement} if self.is_data(statement.expression) else {}
        self.lags: dict[Call, Lag] = {}
        for statement in self._lines:
            with on_line(statement.line):
                self.lags |= {call: self._checked(read_lag(call)) for call in lags_in(statement.expression)}
        self._sources: dict[tuple[str, int], Array] = {}

    def is_data(self, expression: Expression) -> bool:
        known = {*self._table.names, *self.definitions, *({ROWS, *CONSTANTS} - self._made)}
        parts = list(walk(expression))
        return not any(isinstance(part, Index | Member) for part in parts) and known.issuperset(names_of(parts))

    def _checked(self, lag: Lag) -> Lag:
        if not self._table.rows:
            raise InputError("previous looks back through the rows of a table, and there is none. Add some data.")
        if lag.by and lag.by not in self._table.names:
            raise InputError(f'"{lag.by}" after by= is not a column. {suggestion(lag.by, self._table.names)}'.strip())
        unknown = [name for name in names_of(walk(lag.value)) if name in self._made or name == "row"]
        if lag.start is None and unknown and not self.is_data(lag.value):
            raise InputError(
                "The first row has none before it, so previous needs a value to start from, as in previous(x, 0). "
                "Only columns, and what is made from them alone, can do without."
            )
        return lag

    def codes(self, by: str) -> Array:
        return self._table.column(by).labels().codes if by else np.zeros(self._table.rows, int)

    def sources(self, lag: Lag) -> Array:
        """For each row of the table, the one that the lag reads, or else itself."""
        if (key := (lag.by, lag.back)) not in self._sources:
            self._sources[key] = earlier_rows(self.codes(lag.by), lag.back)
        return self._sources[key]

    @cached_property
    def referred(self) -> set[str]:
        """The names that are read row by row, other than to work out an observed definition."""
        feeding = self.definitions.keys() & self._observed.keys()
        for name, line in reversed(self.definitions.items()):
            feeding |= self.definitions.keys() & names_of(walk(line.expression)) if name in feeding else set()
        found: set[str] = set()
        waiting = [line.expression for line in self._lines if line.target.name not in feeding]
        waiting += [line.expression for line in self._observed.values()]
        while waiting:
            names = {name for part in row_parts(waiting.pop(), self._table) for name in self._names(part)} - found
            found |= names
            waiting += [
                self.definitions[name].expression for name in names & self.definitions.keys() - {*self._observed}
            ]
        return found

    def _names(self, part: Expression) -> Iterable[str]:
        return compared_as_text(part, self._table) or ((part.column,) if isinstance(part, Index) else names_of([part]))

    def may_be_empty(self, column: str) -> bool:
        """Whether a row is kept when its cell in the column is missing."""
        return column in self._observed or column not in self.referred

    def used(self, complete: Array) -> Array:
        """Of the rows that are complete, those in which every lag has a value."""
        for name, statement in self._observed.items():
            if np.count_nonzero(complete & ~self.present(Name(name))) > MAX_EMPTY:
                with on_line(statement.line):
                    raise InputError(f'With previous, "{name}" can be empty in {MAX_EMPTY:,} rows. Remove some.')
        needed = [call for call, lag in self.lags.items() if lag.start is None]
        while True:
            presence = self._presence(complete)
            kept = reduce(np.logical_and, (self._present(call, presence) for call in needed), complete)
            if (kept == complete).all():
                return kept
            complete = kept

    def present(self, expression: Expression) -> Array:
        """The rows of the table that have a recorded value for it."""
        return self._present(expression, self._presence(False))

    def _presence(self, filled: Array | bool) -> dict[str, Array]:
        """The rows in which each name has a value, if empty outcomes are `filled` in some."""
        found = {name: self._has_cell(name) | filled for name in self._observed if name in self._table.names}
        for line in self._lines:
            if isinstance(line, Definition) and isinstance(line.target, Name):
                own = self._present(line.expression, found)
                found[line.target.name] = own | filled if line.target.name in self._observed else own
        return found

    def _has_cell(self, column: str) -> Array:
        return ~np.isnan(self._table.column(column).numbers())

    def _present(self, expression: Expression, names: Mapping[str, Array]) -> Array:
        found = np.ones(self._table.rows, bool)
        waiting = [expression]
        while waiting:
            part = waiting.pop()
            if isinstance(part, Name) and (part.name in names or part.name in self._table.names):
                found &= names[part.name] if part.name in names else self._has_cell(part.name)
            elif columns := compared_as_text(part, self._table):
                found &= np.all([self.codes(column) >= 0 for column in columns], axis=0)
            elif isinstance(part, Call) and is_lag(part):
                found &= self._supplied(self.lags[part], names) if self.lags[part].start is None else True
            elif not is_fixed(part):
                waiting += children(part)
        return found

    def supplied(self, lag: Lag, filled: Array) -> Array:
        """The rows of the table for which a lag of data finds a value."""
        return self._supplied(lag, self._presence(filled))

    def _supplied(self, lag: Lag, names: Mapping[str, Array]) -> Array:
        sources = self.sources(lag)
        return (sources != np.arange(len(sources))) & self._present(lag.value, names)[sources]

    def _groups(self, places: Array) -> Array:
        """Codes of the rows used, such that no lag links rows that differ."""
        columns = {lag.by for lag in self.lags.values()}
        return self.codes(columns.pop() if len(columns) == 1 else "")[places]

    def turns(self, places: Array) -> Array:
        """For the rows used: every lag reads a row with a lower turn."""
        return places_in_groups(self._groups(places))

    def ahead(self, places: Array) -> Array:
        """Which of the rows used lie beyond everything that was observed."""
        groups, rows = self._groups(places), np.arange(len(places))
        lines = [Name(name) for name in self._observed if self._varies(name)]
        seen = np.any([self.present(line)[places] for line in lines], axis=0) if lines else rows >= 0
        last = np.full(groups.max(initial=0) + 1, -1)
        np.maximum.at(last, groups[seen], rows[seen])
        return rows > last[groups]

    def _varies(self, name: str) -> bool:
        """Whether it has a value in each row, unlike a total."""
        if name not in self.definitions:
            return name in self._table.names
        parts = row_parts(self.definitions[name].expression, self._table)
        return any(self._varies(inner) for part in parts for inner in self._names(part))
