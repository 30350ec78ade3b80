"""The step that looks up columns in another table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.tables.column import Column
from engine.tables.derived import first_rows, picked, rows_of
from engine.tables.notation import folded
from engine.tables.steps.keys import Codes, codes_of, combined, repeats
from engine.tables.steps.step import Refer, Step, check_size, with_new_columns
from engine.tables.steps.values import is_missing
from engine.tables.table import Stage, Table
from engine.wording.nouns import ROW, listed

_KINDS = {"number": "numbers", "yes_no": "yes and no", "date": "dates", "text": "text"}


@dataclass(frozen=True)
class Join(Step):
    """Every row stays, and gets the cells of the one row of `table` that has its labels in the columns `on`.

    A column whose name is taken comes as "name (table)".
    """

    kind = "join"
    table: Table  # the document keeps it in step with the project's table of that id
    on: tuple[str, ...]
    steps: tuple[Step, ...] = ()  # reshape the other table's result for this join alone
    columns: tuple[str, ...] = ()  # to bring; with none, all
    other_on: tuple[str, ...] = ()  # the names of `on` in the other table, if they differ

    @property
    def title(self) -> str:
        return f"Look up {self._other_name} by {listed(self.on)}"

    @property
    def _other_name(self) -> str:
        sheet = self.table.source.reading.sheet if self.table.source else None
        if not sheet or sheet in self.table.name:
            return self.table.name or "the other table"
        return f"{self.table.name}, {sheet}"

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.table, *(table for step in self.steps for table in step.tables))

    @property
    def matched(self) -> tuple[str, ...]:
        return self.on

    def looking_in(self, tables: Mapping[str, Table]) -> "Join":
        steps = tuple(step.looking_in(tables) for step in self.steps)
        return replace(self, table=tables.get(self.table.id, self.table), steps=steps)

    def apply(self, table: Table) -> Stage:
        if not self.on or len(self.other_on) not in (0, len(self.on)):
            raise InputError("Choose the column that says which rows belong together, in both tables.")
        other, other_keys, places = self._other()
        check_size(table.rows, len(table.names) + len(places))
        matches = self._matches([table.column(name) for name in self.on], other_keys, table, other)
        found = matches >= 0
        stored_rows = matches if other.order is None else picked(other.order, matches)
        contents = rows_of([other.contents[place] for place in places], stored_rows)
        names = [self._free_name(other.names[place], table) for place in places]
        joined = with_new_columns(table, list(zip(names, contents, strict=True)))
        for name, place in zip(names, places, strict=True):
            if other.settings:
                joined = joined.with_settings(name, table.settings_of(name).over(other.settings_of(other.names[place])))
        notes = [f'In "{self._other_name}": {note}' for note in other.notes]
        if table.rows and not found.any():
            notes.append(f'No row has a match in "{self._other_name}". Check that both write {listed(self.on)} alike.')
        outcome = f"{int(found.sum()):,} of {ROW.counted(table.rows)} found a match"
        return Stage(replace(joined, notes=(*table.notes, *notes)), outcome)

    def _other(self) -> tuple[Table, list[Column], list[int]]:
        """Its rows, its keys and the places of the columns to bring. A fault there points at no cell of this table."""
        try:
            other = (self.table.with_steps(self.table.steps + self.steps) if self.steps else self.table).result
            key_places = [other.index(name) for name in self.other_on or self.on]
            keys = [other.column(place) for place in key_places]
            for key in keys:
                if key.kind == "date":
                    key.dates()
            places = dict.fromkeys(map(other.index, self.columns) if self.columns else range(len(other.names)))
        except InputError as error:
            raise InputError(f'In "{self._other_name}": {error.message}') from error
        return other, keys, [place for place in places if place not in key_places]

    def _matches(self, keys: Sequence[Column], other_keys: Sequence[Column], table: Table, other: Table) -> np.ndarray:
        """For each row, its row in the other table, or -1."""
        parts = [self._shared_codes(key, other_key, table) for key, other_key in zip(keys, other_keys, strict=True)]
        codes, size = combined(parts, table.rows + other.rows)
        theirs = Codes(codes[table.rows :], size)
        if (repeated := repeats(theirs)).any():
            row = int(repeated.argmax())
            earlier = int((theirs.codes == theirs.codes[row]).argmax())
            label = " and ".join(f'{key.name} "{key.cell(row)[:60]}"' for key in other_keys)
            raise InputError(
                f'Rows {other.row_number(earlier)} and {other.row_number(row)} of "{self._other_name}" both have '
                f"{label}, so there is no one row to look up. First make one row for each {listed(self.on)} there, "
                "or drop its repeats."
            )
        return picked(first_rows(*theirs), codes[: table.rows])

    def _shared_codes(self, key: Column, other_key: Column, table: Table) -> Codes:
        if key.kind == "date":
            key.dates()
        shared = codes_of([key, other_key])
        if key.kind == other_key.kind or is_missing(key).all() or is_missing(other_key).all():
            return shared
        ours, theirs = np.split(shared.codes, [len(key)])
        unmatched = (ours >= 0) & ~np.isin(ours, theirs)
        if unmatched.sum() < (ours >= 0).sum():
            # Labels of two types can be the same, but a 7 that misses an 007 has lost its zeros.
            spare = other_key.own_rows(other_key.contents.numbers().values)[~np.isin(theirs, ours)]
            unmatched &= np.isin(key.own_rows(key.contents.numbers().values), spare)
        elif {key.kind, other_key.kind} == {"number", "yes_no"}:
            return shared
        if not unmatched.any():
            return shared
        row = int(unmatched.argmax())
        example = other_key.cell(int((theirs >= 0).argmax()))
        raise InputError(
            f'Row {table.row_number(row)} of "{key.name}" holds "{key.cell(row)[:60]}", which has no match: the column '
            f'holds {_KINDS[key.kind]} here, but {_KINDS[other_key.kind]} such as "{example[:60]}" in '
            f'"{self._other_name}". Write it alike in both, or choose another column.',
            column=key.name,
            row=row,
        )

    def _free_name(self, name: str, table: Table) -> str:
        return f"{name} ({self._other_name})" if table.has(name) else name

    def written(self, refer: Refer) -> Any:
        keys = refer(self.table)
        steps = [*keys.pop("steps", []), *({step.kind: step.written(refer)} for step in self.steps)]
        optional = {"other_on": list(self.other_on), "columns": list(self.columns), "steps": steps}
        return keys | {"on": list(self.on)} | {key: value for key, value in optional.items() if value}

    @property
    def key(self) -> str:
        return super().key + folded(self._other_name)
