"""A table in the main window, edited as in a spreadsheet while the analyses that use it follow."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from engine.running.leads import names_rows
from engine.tables.reading import reading_of, with_reading
from engine.tables.steps.origins import source_cell
from engine.tables.table import Table
from gui.session.job import JobQueue
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.tables.asking import AskPanel
from gui.tables.cell_commands import CellCommands
from gui.tables.cells_view import CellsView
from gui.tables.column_dialog import ColumnDialog
from gui.tables.notices import Notices
from gui.tables.preview import size_in_words
from gui.tables.side import TableSide
from gui.tables.steps.formula_bar import FormulaBar
from gui.widgets.basics import button, column, holder, label, menu_button, row
from gui.widgets.elided import ElidedLabel
from gui.widgets.tab_order import order_tabs, tab_stops

_QUICK_ROWS = 20_000  # whose steps run within a few frames


def _add_all(actions: list[QAction], menu: QMenu) -> None:
    menu.addActions(actions)


class TablePage(QWidget):
    """This is the right side of the window. `side` goes to its left."""

    status_changed = Signal()

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self._owner = Table()  # the project's table, of which the view shows one stage
        self._stage = 0
        self.replaying = JobQueue(self)
        self.side = TableSide(workspace, results)
        self._headline = ElidedLabel("headline")
        self._back = button("Back to the analysis", self._go_back, "arrow-left", "quiet")
        self._about = ElidedLabel("muted")
        self.view = CellsView("Cells of the table", editable=True, profiled=True)
        self.commands = CellCommands(self.view)
        self._menus = [menu_button(title, partial(_add_all, each)) for title, each in self.commands.groups.items()]
        self._notices = Notices(self.view)
        self._refusal = label(look="wrong", wrap=True)
        self._point = button("Show that cell", self._point_at_failure, "table-search")
        self._trouble = holder(line := row(self._refusal, self._point))
        line.setStretch(0, 1)
        self.formula_bar = FormulaBar()
        self.asking = AskPanel()
        self._lay_out()
        self._notices.question.answered.connect(self._keep_reading)
        self.commands.edited.connect(self._keep)
        self.commands.refused.connect(self._say)
        self.side.steps.stage_chosen.connect(self._show_stage)
        self.formula_bar.entered.connect(self._keep_formula)
        self.commands.column_asked.connect(self._describe_column)
        self.view.changed.connect(self._follow_view)
        self.asking.asked.connect(workspace.edit)
        workspace.typing_ends.connect(self.view.end_typing)
        workspace.pointed_out.connect(self._point_at)

    def _lay_out(self) -> None:
        tools = row(self._back, self._about, *self._menus, spacing=4)
        tools.setStretch(1, 1)
        layout = column(
            column(self._headline, tools, spacing=2),
            self._notices,
            self._trouble,
            self.formula_bar,
            self.view,
            self.asking,
        )
        layout.setContentsMargins(20, 14, 20, 6)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)

    @property
    def table(self) -> Table:
        """The one whose cells are in view."""
        return self.view.cells.table

    @property
    def status(self) -> str:
        if self.commands.sorting.busy:
            return "Sorting…"
        made = (
            ""
            if self.view.cells.editable
            else "  ·  The steps made these rows. To edit cells, choose the first line under Steps."
        )
        return self.view.cells.reading_of(*self.view.place) or size_in_words(self.table) + made

    def refresh(self) -> None:
        table = self._workspace.table
        recipe = self._workspace.recipe
        self._back.setVisible(recipe is not None and recipe.data is table)
        if table is self._owner and not self.replaying.busy:
            self.side.show_table(table, self._stage)
        elif table is not None and table.steps and table.rows > _QUICK_ROWS:
            if table.id != self._owner.id:
                self._show(Table(name=table.name))
            self._set_waiting(True)
            self.replaying.run_newest(lambda _: table.replay, lambda _: self._show(table), lambda _: None)
        else:
            self._show(table or Table())

    def _set_waiting(self, waiting: bool) -> None:
        """What is in view meanwhile is out of date, so it must not be edited."""
        for part in (self.side, self.formula_bar, self.asking):
            part.setEnabled(not waiting)
        self.view.cells.editable = not waiting and self.table is self._owner
        self.commands.allow_edits(self.view.cells.editable)
        if waiting:
            self.commands.sorting.cancel()
            self._headline.show_text(f"{self._owner.name}: running the steps…")

    def _show(self, table: Table) -> None:
        """An edit of a cell keeps the stage that is showing. A change of the steps goes to the last that ran."""
        self.replaying.cancel()
        before = self._owner
        names_before = set(self.table.names)
        self._owner = table
        same_steps = table.id == before.id and [each.title for each in table.steps] == [
            each.title for each in before.steps
        ]
        stages, failure = table.replay
        last = len(stages) if failure else len(table.steps)
        self._show_stage(self._stage if same_steps else last)
        if table.id != before.id and len(self.table.names) > 1 and names_rows(self.table, 0):
            self.view.go_to(0, 1)  # there is nothing to ask about an id
        if table.id == before.id and len(table.steps) > len(before.steps):
            added = [place for place, name in enumerate(self.table.names) if name not in names_before]
            self.view.go_to(0, added[-1] if added else 0)

    def _show_stage(self, stage: int) -> None:
        """A step that fails shows the rows that it was given."""
        table = self._owner
        stages, failure = table.replay
        self._stage = stage
        worked = min(stage, len(stages) - 1)
        self.commands.sorting.cancel()  # its result would undo the newer edit
        self.view.cells.blamed = None
        self.view.cells.editable = worked == 0
        self.view.show_table(stages[worked].table if worked else table)
        self._set_waiting(False)
        self.side.show_table(table, stage)
        earlier = "as read" if worked == 0 else f"after step {worked}"
        name = table.name if worked == len(table.steps) else f"{table.name}, {earlier}"
        self._headline.show_text(f"{name}: {size_in_words(self.table)}")
        self._say(failure.message if failure else "")
        self._point.setVisible(self._failing_cell() is not None)

    def _say(self, message: str) -> None:
        self._refusal.setText(message)
        self._trouble.setVisible(bool(message))
        self._point.hide()

    def _failing_cell(self) -> tuple[int, int] | None:
        failure = self._owner.replay.failure
        rows = self._owner.reached
        if failure is None or failure.row is None or failure.row >= rows.rows:
            return None
        return failure.row, rows.names.index(failure.column) if failure.column in rows.names else 0

    def _point_at_failure(self) -> None:
        if (cell := self._failing_cell()) is not None:
            self._point_at(*cell, self._refusal.text())

    def _point_at(self, row: int, place: int, message: str) -> None:
        """At the cell of the source rows that it came from, if there is one, since only that can be corrected."""
        self._show(self._workspace.table or Table())
        source = source_cell(self._owner, row, place)
        self._show_stage(0 if source else len(self._owner.steps))
        self.view.cells.blamed = cell = source or (row, place)
        self.view.go_to(*cell)
        self.view.setFocus()
        self._say(message)

    def _keep(self, rows: Table) -> None:
        """The rows after a step can be sorted to look at, which changes nothing."""
        if self.view.cells.editable:
            self._workspace.keep_table(rows)
        elif not self.replaying.busy:
            self.view.show_table(rows)

    def _keep_reading(self, rows: Table) -> None:
        """An answer holds for the source rows, whichever rows it was asked about."""
        own = reading_of(self._owner)
        reading = structs.replace(reading_of(rows), types=own.types, missing=own.missing)
        self._workspace.keep_table(with_reading(self._owner, reading))

    def _keep_formula(self, table: Table, name: str) -> None:
        self._stage = len(table.steps)
        self._workspace.keep_table(table)
        self._show(self._workspace.table or Table())  # at once, as the bar has run its steps
        if name in self.table.names:
            self.view.go_to(self.view.place[0], self.table.names.index(name))
        self.view.setFocus()

    def _follow_view(self) -> None:
        place = self.view.place[1]
        name = self.table.names[place] if place < len(self.table.names) else ""
        result = self._owner.reached.names
        if result[place : place + 1] != (name,):
            place = result.index(name) if name in result else -1
        self.asking.show_column(self._owner, place if place >= 0 else None)
        self.formula_bar.show_column(self._owner, name)
        fits = self.table.rows and self._notices.isHidden() and not self.view.surveyor.busy
        fits = fits and self._owner.replay.failure is None
        self._about.show_text("✓ Every cell fits its column" if fits else "")
        self.status_changed.emit()

    def _go_back(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.select(recipe.id)

    def _describe_column(self, place: int) -> None:
        if not self.replaying.busy:
            ColumnDialog(self, self._workspace, self.table, place).open()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Its controls come and go."""
        order_tabs(list(tab_stops(self.side, self)))
        return super().focusNextPrevChild(forward)
