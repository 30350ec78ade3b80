"""The forms whose columns come from formulas: computing, and one row for each."""

import re
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.tables.notation import folded
from engine.tables.steps.compute import Compute
from engine.tables.steps.keys import is_identifier
from engine.tables.steps.offers import one_row_for_each
from engine.tables.steps.summarise import Summarise
from engine.tables.table import Table
from gui.session.job import JobQueue
from gui.tables.steps.form import StepForm
from gui.tables.steps.formula_field import FormulaField
from gui.widgets.basics import button, column, discard, label, line_edit, row
from gui.widgets.fields import ChoiceBox

_SUMMARIES = {
    "sum": "Total",
    "mean": "Average",
    "median": "Median",
    "min": "Smallest",
    "max": "Largest",
    "any": "Any yes",
    "first": "First",
    "last": "Last",
    "count": "How many",
}
_ONE_SUMMARY = re.compile(rf"\s*({'|'.join(_SUMMARIES)})\(((?:`[^`]*`|[^()`])*)\)\s*")
_COLUMNS_SEARCHED = 60  # for an id


class _FormulaRow(QWidget):
    changed = Signal()
    removed = Signal()

    def __init__(self, rows: Table, name: str, formula: str, *, summing: bool) -> None:
        super().__init__()
        self.name = line_edit(f"Name of {name or 'the new column'}", name, "New column")
        self.name.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 18)
        self.name.setCursorPosition(0)
        self.formula = FormulaField(f"Formula of {name or 'the new column'}", rows, formula)
        self.formula.setPlaceholderText("Such as sum(amount)" if summing else "Such as profit / sales")
        self._summary = ChoiceBox(f"Summary of {name or 'the new column'}")
        self._summary.setPlaceholderText("Formula")
        self._summary.chosen.connect(self._choose_summary)
        remove = button("", self.removed.emit, "close", "quiet")
        remove.setAccessibleName(f"Leave out {name or 'the new column'}")
        remove.setToolTip("Leave this column out")
        self.setLayout(row(self.name, label("=", "muted"), self._summary, self.formula, remove))
        self._summary.setVisible(summing)
        self.name.textEdited.connect(self.changed)
        self.formula.textEdited.connect(self.changed)
        self.changed.connect(self._show_summary)
        self._show_summary()

    def _show_summary(self) -> None:
        found = _ONE_SUMMARY.fullmatch(self.formula.text())
        self._summary.show_choices(_SUMMARIES, found and found[1])

    def _choose_summary(self, function: str) -> None:
        found = _ONE_SUMMARY.fullmatch(self.formula.text())
        self.formula.setText(f"{function}({found[2] if found else self.formula.text().strip()})")
        self.changed.emit()


class _FormulaRows(QWidget):
    changed = Signal()

    def __init__(self, rows: Table, *, summing: bool) -> None:
        super().__init__()
        self._new_row = partial(_FormulaRow, rows, summing=summing)
        self._rows: list[_FormulaRow] = []
        self._add = button("Add a column", self._add_empty, "plus", "quiet")
        self._layout = column(row(self._add, None), None, spacing=4)
        self.setLayout(self._layout)

    def show_formulas(self, formulas: Mapping[str, str]) -> None:
        while self._rows:
            discard(self._rows.pop())
        for name, formula in formulas.items():
            self._append(name, formula)

    def _append(self, name: str, formula: str) -> None:
        made = self._new_row(name, formula)
        made.changed.connect(self.changed)
        made.removed.connect(partial(self._remove, made))
        self._layout.insertWidget(len(self._rows), made)
        self._rows.append(made)
        self._add.raise_()  # Tab follows the order of the children

    def _add_empty(self) -> None:
        self._append("", "")
        self._rows[-1].show()
        self._rows[-1].name.setFocus()

    def _remove(self, gone: _FormulaRow) -> None:
        self._rows.remove(gone)
        discard(gone)
        self.changed.emit()

    def _typed(self) -> list[tuple[str, str]]:
        pairs = [(each.name.text().strip(), each.formula.text().strip()) for each in self._rows]
        return [pair for pair in pairs if any(pair)]

    @property
    def formulas(self) -> dict[str, str]:
        return dict(self._typed())

    @property
    def wanted(self) -> str:
        names = [folded(name) for name, _ in self._typed()]
        if len(set(names)) < len(names):
            return "Two columns have the same name. Change one."
        return "" if all(map(all, self._typed())) else "Give each column a name and a formula."


class ComputeForm(StepForm[Compute]):
    title = "Compute a column"
    about = 'Such as profit / sales, end - start or where(age < 18, "child", "adult"). Ctrl+Space offers names.'
    glyph = "function-variant"

    def lay_out(self, step: Compute | None) -> None:
        self._formulas = _FormulaRows(self.rows, summing=False)
        self.add_scrolling(column(self._formulas), "Formulas", lines=3)
        self._formulas.show_formulas(step.columns if step else {"": ""})
        self._formulas.changed.connect(self.changed)

    def step(self) -> Compute:
        return Compute(self._formulas.formulas)

    def wanted(self) -> str:
        return self._formulas.wanted if self._formulas.formulas else "Type a name and a formula."

    def first_column(self, result: Table) -> int:
        return len(result.names) - 1


class SummariseForm(StepForm[Summarise]):
    title = "One row for each"
    about = "For a table with several rows for each user, day or shop. Say how each column's rows become one value."
    glyph = "sigma"

    def lay_out(self, step: Summarise | None) -> None:
        columns = map(self.rows.column, range(min(len(self.rows.names), _COLUMNS_SEARCHED)))
        by = step.by if step else [each.name for each in columns if is_identifier(each)][:1]
        self._by = self.add_columns("One row for each", by)
        self._by.chosen.connect(self._suggest)
        self._formulas = _FormulaRows(self.rows, summing=True)
        self.add_scrolling(column(self._formulas), "Formulas", lines=6)
        self._formulas.show_formulas(step.columns if step else {})
        self._formulas.changed.connect(self._stop_suggesting)
        self._suggesting = step is None or step not in self.table.steps
        self.jobs = JobQueue(self)
        if step is None:
            self._suggest()

    def _stop_suggesting(self) -> None:
        self._suggesting = False
        self.jobs.cancel()
        self.changed.emit()

    def _suggest(self) -> None:
        """Formulas that the user has touched stay, less those of columns that now say what a row is."""
        rows = self.rows
        by = self._by.names
        if self._suggesting and by:
            self.jobs.run_newest(lambda _: one_row_for_each(rows, by).columns, self._show, self._show_none)
        else:
            self.jobs.cancel()
            self._show({name: formula for name, formula in self._formulas.formulas.items() if name not in by})

    def _show(self, formulas: Mapping[str, str]) -> None:
        self._formulas.show_formulas(formulas)
        self.changed.emit()

    def _show_none(self, _: InputError) -> None:
        """The preview says what is wrong."""
        self._show({})

    def step(self) -> Summarise:
        return Summarise(self._by.names, self._formulas.formulas)

    def wanted(self) -> str:
        if self.jobs.busy:
            return "Looking at the columns…"
        return self._formulas.wanted if self._by.names else "Choose the column that says whom or what a row is about."
