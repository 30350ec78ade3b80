"""Adds a column from a formula, or changes the formula of the current one."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from engine.tables.steps.compute import Compute
from engine.tables.steps.origins import computing_step
from engine.tables.steps.typing_aids import FormulaFault, formula_fault, functions
from engine.tables.table import Table
from gui.session.job import JobQueue
from gui.tables.steps.formula_field import FormulaField
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, line_edit, literal, menu_button, row, show_text

_PAUSE_MS = 500  # in typing, after which a fault is pointed out


def _tried(table: Table, at: int, step: Compute, name: str) -> Table | FormulaFault:
    """The table with the step, unless the formula is at fault. The step may still fail in a later row."""
    if (fault := formula_fault(step.columns[name], _seen_by(table, at, step, name))) is not None:
        return fault
    changed = table.with_step(step, at)
    changed.replay  # noqa: B018, as it is worked out here and not on the GUI thread
    return changed


def _seen_by(table: Table, at: int, step: Compute, name: str) -> Table:
    """A formula may use the columns that its own step makes before it."""
    names = list(step.columns)
    earlier = {each: step.columns[each] for each in names[: names.index(name)]}
    return table.with_steps([*table.steps[:at], *([Compute(earlier)] if earlier else [])]).reached


class FormulaBar(QWidget):
    entered = Signal(object, str)  # the table with the step, and the name of the column

    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobQueue(self)
        self._checks = JobQueue(self)
        self._table = Table()
        self._shown = ("", "")
        self._name = line_edit("Name of the computed column", placeholder="New column")
        self._name.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 13)
        self.formula = FormulaField("Formula", Table())
        self.formula.setPlaceholderText("A formula, such as profit / sales")
        self._add = button("Add", self._enter, look="quiet")
        self._add.setAccessibleName("Enter the formula")
        self._fault = label(look="wrong", wrap=True)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        frame = QFrame()
        set_look(frame, "formula")
        parts = (
            self._name,
            label("=", "muted"),
            self.formula,
            self._add,
            menu_button("Functions", self._list_functions),
        )
        frame.setLayout(row(*parts, spacing=4, margin=2))
        self.setLayout(column(frame, self._fault, spacing=3))
        self._fault.hide()
        self._name.returnPressed.connect(self.formula.setFocus)
        self.formula.returnPressed.connect(self._enter)
        self.formula.textEdited.connect(self._typed)
        self._name.textEdited.connect(self._word_the_button)
        self._pause.timeout.connect(self._check)

    def show_column(self, table: Table, name: str) -> None:
        """What is being typed stays, so that the user can look at other columns meanwhile."""
        typing = self._typed_so_far != self._shown and table.id == self._table.id
        if table is not self._table:
            self.jobs.cancel()
        self._table = table
        self.formula.table = table.reached
        found = computing_step(table, name)
        self._shown = (found[2], found[1].columns[found[2]]) if found else ("", "")
        if not typing:
            self._reset()

    @property
    def _typed_so_far(self) -> tuple[str, str]:
        return self._name.text(), self.formula.text()

    def _reset(self) -> None:
        self._pause.stop()
        self._checks.cancel()
        if self._typed_so_far != self._shown:
            self._name.setText(self._shown[0])
            self.formula.setText(self._shown[1])
            self.formula.setCursorPosition(0)
        self._show_fault(None)
        self._word_the_button()

    def _word_the_button(self) -> None:
        self._add.setText("Change" if computing_step(self._table, self._name.text()) else "Add")
        self._add.setVisible(self._typed_so_far != self._shown)

    def _typed(self) -> None:
        self._checks.cancel()
        self._word_the_button()
        self._pause.start()

    def _step(self, name: str) -> tuple[int, Compute, str]:
        """A name that has a formula gets a new one, in the same step."""
        formula = self.formula.text()
        at, step, name = computing_step(self._table, name) or (len(self._table.steps), Compute({}), name)
        return at, replace(step, columns={**step.columns, name: formula}), name

    def _check(self) -> None:
        table = self._table
        text = self.formula.text()
        at, step, name = self._step(self._name.text())
        if not text.strip() or self.formula.is_offering:
            self._show_fault(None)
        else:
            self._checks.run_newest(
                lambda _: formula_fault(text, _seen_by(table, at, step, name)), self._show_fault, lambda _: None
            )

    def _show_fault(self, fault: FormulaFault | None) -> None:
        self.formula.show_fault(fault)
        show_text(self._fault, fault.message if fault else "")

    def _enter(self) -> None:
        self._pause.stop()
        self._checks.cancel()
        table = self._table
        name = self._name.text().strip()
        if not name:
            show_text(self._fault, "The new column needs a name. Type one at the left.")
            self._name.setFocus()
        elif table.replay.failure and not computing_step(table, name):
            show_text(self._fault, "A step has failed. Correct or remove it before you add another.")
        elif self._typed_so_far != self._shown:
            at, step, name = self._step(name)
            self.jobs.run_newest(lambda _: _tried(table, at, step, name), partial(self._finish, name), lambda _: None)

    def _finish(self, name: str, outcome: Table | FormulaFault) -> None:
        if isinstance(outcome, FormulaFault):
            self._show_fault(outcome)
        else:
            self._reset()
            self.entered.emit(outcome, name)

    def _list_functions(self, menu: QMenu) -> None:
        for each in functions():
            menu.addAction(literal(f"{each.label}\t{each.meaning}"), partial(self._insert, each.text))

    def _insert(self, text: str) -> None:
        self.formula.setFocus()
        self.formula.insert(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self.formula.is_offering:
            self._reset()
        else:
            super().keyPressEvent(event)
