"""The dialog in which a step is added or edited, with a preview of the rows that it gives."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import InputError
from engine.tables.steps.replaying import preview
from engine.tables.steps.step import Step
from engine.tables.table import Stage, Table
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.tables.cells_view import CellsView
from gui.tables.steps.form import AnyForm
from gui.tables.steps.formula_forms import ComputeForm, SummariseForm
from gui.tables.steps.join_form import JoinForm
from gui.tables.steps.simple_forms import DistinctForm, RecodeForm, StackForm
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, row
from gui.widgets.tab_order import order_tabs, tab_stops

_PREVIEW_ROWS = 100_000  # on which a step takes about a tenth of a second
FORMS: dict[str, type[AnyForm]] = {
    "compute": ComputeForm,
    "summarise": SummariseForm,
    "stack": StackForm,
    "join": JoinForm,
    "recode": RecodeForm,
    "distinct": DistinctForm,
}


def _with_step(table: Table, step: Step, at: int) -> Table:
    """A step that fails on a cell is kept, since it is the cell that needs correcting."""
    changed = table.with_step(step, at)
    stages, failure = changed.replay
    if failure is not None and len(stages) == at + 1 and failure.row is None:
        raise failure
    return changed


class StepDialog(QDialog):
    """For the step `at` of the table that is showing, which is a new one if that is the number of its steps."""

    def __init__(self, parent: QWidget, workspace: Workspace, kind: str, at: int, step: Step | None) -> None:
        super().__init__(parent.window())
        assert workspace.table is not None
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._table = table = workspace.table
        self._at = at
        self.jobs = JobQueue(self)
        self.form = FORMS[kind](workspace.document, table, table.replay.stages[at].table, step)
        self.setWindowTitle(self.form.title)
        self.view = CellsView("Preview", editable=False)
        self.view.show_table(self.form.rows)
        self._outcome = label(wrap=True)
        self._confirm = button("Add step" if at == len(table.steps) else "Apply", self._apply, look="primary")
        self._confirm.setDefault(True)
        self._cancel = button("Cancel", self.reject)
        self._lay_out()
        self.form.changed.connect(self._preview)
        self.finished.connect(self.jobs.cancel)
        self.finished.connect(self.view.surveyor.cancel)
        self._preview()

    def _lay_out(self) -> None:
        heading = column(label(self.form.title, "title"), label(self.form.about, "muted", wrap=True), spacing=2)
        footer = row(None, self._cancel, self._confirm)
        layout = column(heading, self.form, self._outcome, self.view, footer, spacing=10, margin=16)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        self.resize(QSize(720, self.form.sizeHint().height() + 370).boundedTo(self.screen().availableSize() * 0.92))
        self._order_tabs()
        next(stop for stop in tab_stops(self.form) if stop.isEnabled()).setFocus()

    def _order_tabs(self) -> None:
        order_tabs([*tab_stops(self.form), self.view, self._cancel, self._confirm])

    def focusNextPrevChild(self, forward: bool) -> bool:
        """The fields of a form come and go."""
        self._order_tabs()
        return super().focusNextPrevChild(forward)

    def _say(self, text: str, look: str, *, may_confirm: bool) -> None:
        self._outcome.setText(text)
        set_look(self._outcome, look)
        self._confirm.setEnabled(may_confirm)

    def _preview(self) -> None:
        if wanted := self.form.wanted():
            self.jobs.cancel()
            self.view.show_table(self.form.rows)
            self._say(wanted, "muted", may_confirm=False)
            return
        table = self._table
        step = self.form.step()
        at = self._at
        self._confirm.setEnabled(True)  # Enter may come before the preview does
        self.jobs.run_newest(lambda _: preview(table, step, at, _PREVIEW_ROWS), self._show, self._refuse)

    def _show(self, stage: Stage) -> None:
        self.view.show_table(stage.table)
        self.view.go_to(0, self.form.first_column(stage.table))
        self._say(stage.outcome, "strong", may_confirm=True)

    def _refuse(self, error: InputError) -> None:
        self.view.show_table(self.form.rows)
        self._say(error.message, "wrong", may_confirm=error.row is not None)

    def _apply(self) -> None:
        table = self._table
        step = self.form.step()
        at = self._at
        self._say("Working…", "muted", may_confirm=False)
        self.jobs.run_newest(lambda _: _with_step(table, step, at), self._finish, self._refuse)

    def _finish(self, changed: Table) -> None:
        present = self._workspace.document.table(changed.id)
        self.accept()
        if present is not None:  # a followed folder may have brought new rows meanwhile
            self._workspace.keep_table(changed if present is self._table else present.with_steps(changed.steps))
