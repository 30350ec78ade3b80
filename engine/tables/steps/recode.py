"""The step that renames or merges labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.errors import InputError, suggestion
from engine.tables.cells import stored, written
from engine.tables.column import Column
from engine.tables.derived import labelled, picked
from engine.tables.labels import Labels, label_key, meaning
from engine.tables.settings import ColumnSettings
from engine.tables.steps.step import Refer, Step, with_contents
from engine.tables.table import Stage, Table
from engine.wording.nouns import ROW


@dataclass(frozen=True)
class Recode(Step):
    """The new labels take the order in which they are given. Others stay as they are, and "" makes a cell missing."""

    kind = "recode"
    column: str
    labels: Mapping[str, str]  # the new label for each old one

    @property
    def title(self) -> str:
        return f"Rename the labels of {self.column}"

    def apply(self, table: Table) -> Stage:
        column = table.column(self.column)
        codes, names = column.labels()
        renamed = self._renamed(column)
        if names and self.labels and not renamed:
            old = next(iter(self.labels))
            message = f'No row of "{column.name}" holds "{old}". {suggestion(old, names[:500])}'
            raise InputError(message, column=column.name)
        labels = Labels(codes, tuple(renamed.get(code, name) for code, name in enumerate(names)))
        kind = column.contents.notation.kind
        notation = replace(column.contents.notation, missing=(), kind=kind if kind == "text" else None)
        table = with_contents(table, column.name, labelled(labels, notation))
        order = tuple(dict.fromkeys(filter(None, map(_label, self.labels.values()))))
        settings = table.settings_of(column.name)
        if not set(settings.order) >= set(order):  # an order that was given to the new labels comes first
            table = table.with_settings(column.name, ColumnSettings(order=order).over(settings))
        changed = picked(np.array([old != new for old, new in zip(names, labels.names, strict=True)], bool), codes)
        return Stage(table, f"Changes {ROW.counted(int(changed.sum()))}")

    def _renamed(self, column: Column) -> dict[int, str]:
        """By code. A label is found as it is written, or else as the column compares its labels."""
        exact = {_label(old): _label(new) for old, new in self.labels.items()}
        plain = {} if column.contents.notation.kind == "text" else {_key(column, old): exact[old] for old in exact}
        found = (exact.get(name, plain.get(_key(column, name))) for name in column.labels().names)
        return {code: new for code, new in enumerate(found) if new is not None}

    def written(self, refer: Refer) -> Any:
        return {"column": self.column, "labels": dict(self.labels)}


def _label(value: object) -> str:
    return written(stored(value))


def _key(column: Column, label: str) -> str:
    """Programs write the code 2 as 2.0 in a column that has gaps."""
    if column.kind == "yes_no":
        return meaning(label)
    return label.removesuffix(".0") if column.kind == "number" else label_key(label)
