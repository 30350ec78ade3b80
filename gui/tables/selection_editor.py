"""Edits which rows of a table an analysis takes, and how they are counted."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from engine.errors import InputError
from engine.tables.conditions import TESTS, Condition, Test
from engine.tables.contents import Contents
from engine.tables.notation import Kind
from engine.tables.selection import ALL_ROWS, Selection, Tally
from engine.tables.survey import MOST_LABELS, surveyed
from engine.tables.table import Table
from gui.widgets.basics import button, column, discard, holder, label, row
from gui.widgets.fields import ChoiceBox, TextField
from gui.widgets.several import SeveralBox

_PERIODS = {"day": "Day", "week": "Week", "month": "Month"}
_ORDERINGS = ("above", "at_least", "below", "at_most")
_FOR_DATES: dict[Test, str] = {"above": "is after", "at_least": "is from", "below": "is before", "at_most": "is up to"}
_MOST_COLUMNS = 200  # whose kinds are looked up for a list of choices


def contents_of(table: Table, name: str) -> Contents | None:
    """None if the name heads no column or two, which the result reports."""
    try:
        return table.contents[table.index(name)]
    except InputError:
        return None


def name_in(table: Table, name: str) -> str:
    """As the table spells it."""
    return table.column(name).name if contents_of(table, name) else name


def _of_kind(table: Table, *kinds: Kind) -> list[str]:
    columns = enumerate(zip(table.names, table.contents, strict=True))
    return [name for place, (name, contents) in columns if place >= _MOST_COLUMNS or contents.likely_kind() in kinds]


def _first_condition(table: Table, name: str) -> Condition:
    contents = contents_of(table, name)
    return Condition(name, "at_least" if contents and contents.likely_kind() in ("number", "date") else "is")


def _remover(name: str, action: Any) -> QPushButton:
    remove = button("", action, "close", "quiet")
    remove.setAccessibleName(name)
    remove.setToolTip(name)
    return remove


class _ConditionRow(QWidget):
    edited = Signal(object, object)  # a condition, or None to remove it, and the gesture

    def __init__(self, number: int) -> None:
        super().__init__()
        self._table = Table()
        self._condition = Condition("")
        self._column = ChoiceBox(f"Column of filter {number}", narrow=True)
        self._test = ChoiceBox(f"Test of filter {number}", narrow=True)
        self._labels = SeveralBox(f"Value of filter {number}")
        self._text = TextField(f"Value of filter {number}")
        self._column.chosen.connect(lambda name: self.edited.emit(_first_condition(self._table, name), None))
        self._test.chosen.connect(self._choose_test)
        self._labels.chosen.connect(lambda labels: self._set_value(tuple(labels), None))
        self._text.edited.connect(lambda text, gesture: self._set_value(text or "", gesture))
        remove = _remover(f"Remove filter {number}", lambda: self.edited.emit(None, None))
        line = row(self._column, self._test, remove, spacing=4)
        line.setStretch(0, 1)
        line.setStretch(1, 1)
        self.setLayout(column(line, self._labels, self._text, spacing=4))

    @property
    def value_field(self) -> QWidget:
        return next((field for field in (self._labels, self._text) if not field.isHidden()), self._column)

    def _set_value(self, value: Any, gesture: Hashable) -> None:
        self.edited.emit(structs.replace(self._condition, value=value), gesture)

    def _choose_test(self, test: Test) -> None:
        old = self._condition
        self.edited.emit(
            Condition(old.column, test, old.value if test in ("is", "is_not") else (*old.values(), "")[0]), None
        )

    def show_condition(self, table: Table, condition: Condition) -> None:
        self._table = table
        self._condition = condition
        contents = contents_of(table, condition.column)
        name = name_in(table, condition.column)
        kind, found = (contents.likely_kind(), surveyed(contents)) if contents else ("text", None)
        ordered = kind in ("number", "date")
        unsuited = ("contains",) if ordered else _ORDERINGS
        tests = {test: words for test, words in TESTS.items() if test not in unsuited or test == condition.test}
        self._column.show_choices({each: each for each in (*table.names, name)}, name)
        self._test.show_choices(tests | (_FOR_DATES if kind == "date" else {}), condition.test)
        values = [str(value) for value in condition.values() if value != ""]
        few = found is None or len(found.labels) < MOST_LABELS
        ticked = condition.test in ("is", "is_not") and ((few and not ordered) or len(values) > 1)
        if ticked:
            self._labels.show_ticked(found.labels if found else (), values)
        else:
            self._text.show_value(" or ".join(values))
            self._text.setPlaceholderText("2026-02-01" if kind == "date" else "")
        self._labels.setVisible(ticked)
        self._text.setVisible(condition.takes_value and not ticked)


class _TallyGrid(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._tally = Tally()
        self.date = ChoiceBox("Dates to count by", narrow=True)
        self._period = ChoiceBox("Period", narrow=True)
        self._group = ChoiceBox("Groups to count by", narrow=True)
        self._sums = SeveralBox("Columns to add up", "None")
        for key, box in {"date": self.date, "period": self._period, "group": self._group, "sums": self._sums}.items():
            box.chosen.connect(partial(self._choose, key))
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.setColumnStretch(1, 1)
        for line, text in enumerate(("By date", "By group", "Add up")):
            grid.addWidget(label(text), line, 0)
        grid.addLayout(row(self.date, self._period, spacing=4), 0, 1)
        grid.addWidget(self._group, 1, 1)
        grid.addWidget(self._sums, 2, 1)
        heading = row(
            label("Count the rows", "muted"), None, _remover("Stop counting", partial(self.edited.emit, None))
        )
        self.setLayout(column(heading, grid, spacing=2))

    def _choose(self, key: str, value: Any) -> None:
        self.edited.emit(structs.replace(self._tally, **{key: tuple(value) if key == "sums" else value}))

    def show_tally(self, table: Table, tally: Tally) -> None:
        self._tally = tally
        for box, name in ((self.date, name_in(table, tally.date)), (self._group, name_in(table, tally.group))):
            box.show_choices({each: each or "None" for each in ("", *table.names, name)}, name)
        self._period.show_choices(_PERIODS, tally.period)
        self._period.setVisible(bool(tally.date))
        self._sums.show_ticked(_of_kind(table, "number", "yes_no"), [name_in(table, name) for name in tally.sums])


class SelectionEditor(QWidget):
    edited = Signal(object, object)  # a Selection and the gesture

    def __init__(self) -> None:
        super().__init__()
        self._table = Table()
        self._selection = ALL_ROWS
        self._rows: list[_ConditionRow] = []
        self._heading = label("Only rows where", "muted")
        self._conditions = column(spacing=10)
        self._tally = _TallyGrid()
        self._tally.edited.connect(lambda tally: self.edited.emit(Selection(self._selection.where, tally), None))
        self._count = button("Count by date or group", self._add_tally, "sigma", "quiet")
        self._adders = holder(
            row(button("Filter rows", self._add_condition, "filter-outline", "quiet"), self._count, None)
        )
        self.setLayout(column(self._heading, self._conditions, self._tally, self._adders, spacing=4))

    def _add_condition(self) -> None:
        table = self._table
        filtered = [each.column for each in self._selection.where]
        names = [*_of_kind(table, "text"), *_of_kind(table, "date"), *table.names]
        name = next((name for name in names if name not in filtered and _repeats(table, name)), table.names[0])
        self._set_condition(len(self._rows), _first_condition(table, name), None)
        self._rows[-1].value_field.setFocus()

    def _add_tally(self) -> None:
        table = self._table
        date = next(iter(_of_kind(table, "date")), "")
        group = "" if date else next((name for name in _of_kind(table, "text") if _repeats(table, name)), "")
        self.edited.emit(Selection(self._selection.where, Tally(date=date, group=group)), None)
        self._tally.date.setFocus()

    def _set_condition(self, index: int, condition: Condition | None, gesture: Hashable) -> None:
        where = self._selection.where
        changed = (*where[:index], *([condition] if condition else []), *where[index + 1 :])
        self.edited.emit(Selection(changed, self._selection.tally), gesture)

    def show_selection(self, table: Table, selection: Selection) -> None:
        self._table = table
        self._selection = selection
        while len(self._rows) > len(selection.where):
            discard(self._rows.pop())
        while (index := len(self._rows)) < len(selection.where):
            self._rows.append(_ConditionRow(index + 1))
            self._rows[-1].edited.connect(partial(self._set_condition, index))
            self._conditions.addWidget(self._rows[-1])
        for line, condition in zip(self._rows, selection.where, strict=True):
            line.show_condition(table, condition)
        self._heading.setVisible(bool(selection.where))
        if selection.tally is not None:
            self._tally.show_tally(table, selection.tally)
        self._tally.setVisible(selection.tally is not None)
        self._count.setVisible(selection.tally is None)
        self._adders.setVisible(bool(table.names))

    def fields(self) -> dict[str, QWidget]:
        values = {f"select.where.{index}": line.value_field for index, line in enumerate(self._rows)}
        return values | {"select.tally": self._tally.date}


def _repeats(table: Table, name: str) -> bool:
    """As the labels of groups do, and identifiers do not."""
    cells = contents.cells.sample() if (contents := contents_of(table, name)) else []
    return len(set(cells)) < len(cells)
