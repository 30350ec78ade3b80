"""The forms that stack columns, drop repeats and rename labels."""

from PySide6.QtWidgets import QFormLayout, QLineEdit

from engine.tables.order import in_natural_order
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.recode import Recode
from engine.tables.steps.stack import Stack
from engine.tables.survey import MOST_LABELS, surveyed
from engine.tables.table import Table
from engine.wording.chances import shortened
from gui.tables.steps.form import StepForm
from gui.tables.surveyor import Surveyor
from gui.widgets.basics import label, line_edit
from gui.widgets.fields import ChoiceBox
from gui.widgets.tab_order import order_tabs


class StackForm(StepForm[Stack]):
    title = "Stack columns"
    about = "For a table with a column for each month or variant. Each of their cells gets a row of its own."
    glyph = "table-pivot"

    def lay_out(self, step: Stack | None) -> None:
        step = step or Stack(())
        self._columns = self.add_columns("Columns to stack", step.columns)
        self._names = self.add_text("Call their headings", step.names)
        self._values = self.add_text("Call their cells", step.values)

    def step(self) -> Stack:
        return Stack(self._columns.names, self._names.text(), self._values.text())

    def wanted(self) -> str:
        return "" if self._columns.names else "Choose the columns to stack."

    def first_column(self, result: Table) -> int:
        return len(result.names) - 1


class DistinctForm(StepForm[Distinct]):
    title = "Drop repeats"
    about = "Of rows that are the same in these columns, only the last is kept."
    glyph = "table-row-remove"

    def lay_out(self, step: Distinct | None) -> None:
        self._columns = self.add_columns("The same in", step.columns if step else (), "Every column")

    def step(self) -> Distinct:
        return Distinct(self._columns.names)


class RecodeForm(StepForm[Recode]):
    title = "Rename or merge labels"
    about = "Labels that are given the same name become one. One that is emptied becomes missing."
    glyph = "tag-edit-outline"

    def lay_out(self, step: Recode | None) -> None:
        labelled = (
            name for name, each in zip(self.rows.names, self.rows.contents, strict=True) if each.likely_kind() == "text"
        )
        self._name = step.column if step else next(labelled, next(iter(self.rows.names), ""))
        self._stated = dict(step.labels) if step else {}
        self._new_names: dict[str, QLineEdit] = {}
        self._column = ChoiceBox("Column", narrow=True)
        self._column.show_choices({name: name for name in self.rows.names}, self._name)
        self._column.chosen.connect(self._choose)
        self.add_field(self._column)
        self._list = QFormLayout()
        self._list.setContentsMargins(0, 0, 6, 0)
        self.add_scrolling(self._list, "Labels", lines=5)
        self._surveyor = Surveyor(self)
        self._surveyor.finished.connect(self._list_labels)
        self._list_labels()

    def _choose(self, name: str) -> None:
        if name != self._name:
            self._name = name
            self._stated = {}
            self._list_labels()

    def _labels(self) -> list[str]:
        if self._name not in self.rows.names:
            return []
        contents = self.rows.contents[self.rows.names.index(self._name)]
        self._surveyor.look_at([contents])
        return in_natural_order(found.labels) if (found := surveyed(contents)) else []

    def _list_labels(self) -> None:
        while self._list.rowCount():
            self._list.removeRow(0)
        labels = self._labels()
        self._new_names = {}
        for old in dict.fromkeys([*self._stated, *labels]):
            field = self._new_names[old] = line_edit(f"New name for {old}", self._stated.get(old, old), "Missing")
            field.textEdited.connect(self.changed)
            self._list.addRow(label(f"{shortened(old, 36)}  →"), field)
        if len(labels) >= MOST_LABELS:
            self._list.addRow(label(f"Only the first {MOST_LABELS} labels are listed.", "muted"))
        if self.isVisible():
            order_tabs([self._column, *self._new_names.values()])
        self.changed.emit()

    def step(self) -> Recode:
        typed = {old: field.text().strip() for old, field in self._new_names.items()}
        return Recode(self._name, {old: new for old, new in typed.items() if new != old or old in self._stated})

    def wanted(self) -> str:
        return "" if self.step().labels else "Type a new name for a label."

    def first_column(self, result: Table) -> int:
        return result.names.index(self._name) if self._name in result.names else 0
