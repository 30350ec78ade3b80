"""A table in the main window, edited as in a spreadsheet while the analyses that use it follow."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from engine.tables.table import Table
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.tables.asking import AskPanel
from gui.tables.cell_commands import CellCommands
from gui.tables.cells_view import CellsView
from gui.tables.column_dialog import ColumnDialog
from gui.tables.notices import Notices
from gui.tables.preview import size_in_words
from gui.tables.side import TableSide
from gui.widgets.basics import button, column, label, menu_button, row, show_text
from gui.widgets.elided import ElidedLabel
from gui.widgets.tab_order import order_tabs, tab_stops


def _add_all(actions: list[QAction], menu: QMenu) -> None:
    menu.addActions(actions)


class TablePage(QWidget):
    """This is the right side of the window. `side` goes to its left."""

    status_changed = Signal()

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._workspace = workspace
        self.side = TableSide(workspace, results)
        self._headline = ElidedLabel("headline")
        self._back = button("Back to the analysis", self._go_back, "arrow-left", "quiet")
        self._about = ElidedLabel("muted")
        self.view = CellsView("Cells of the table", editable=True, profiled=True)
        self.commands = CellCommands(self.view)
        self._menus = [menu_button(title, partial(_add_all, each)) for title, each in self.commands.groups.items()]
        self._notices = Notices(self.view)
        self._refusal = label(look="wrong", wrap=True)
        self.asking = AskPanel()
        self._lay_out()
        self._notices.question.answered.connect(workspace.keep_table)
        self.commands.edited.connect(workspace.keep_table)
        self.commands.refused.connect(partial(show_text, self._refusal))
        self.commands.column_asked.connect(self._describe_column)
        self.view.changed.connect(self._follow_view)
        self.asking.asked.connect(workspace.edit)
        workspace.typing_ends.connect(self.view.end_typing)
        workspace.pointed_out.connect(self._point_at)

    def _lay_out(self) -> None:
        tools = row(self._back, self._about, *self._menus, spacing=4)
        tools.setStretch(1, 1)
        layout = column(column(self._headline, tools, spacing=2), self._notices, self._refusal, self.view, self.asking)
        layout.setContentsMargins(20, 14, 20, 6)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        self._refusal.hide()

    @property
    def table(self) -> Table:
        """The one whose cells are in view."""
        return self.view.cells.table

    @property
    def status(self) -> str:
        if self.commands.sorting.busy:
            return "Sorting…"
        return self.view.cells.reading_of(*self.view.place) or size_in_words(self.table)

    def refresh(self) -> None:
        table = self._workspace.table
        if table is not self.table:
            self.commands.sorting.cancel()  # its result would undo the newer edit
            self.view.cells.blamed = None
            self._refusal.hide()
            self.view.show_table(table or Table())
        if table is None:
            return
        self.side.show_table(table)
        self._headline.show_text(f"{table.name}: {size_in_words(table)}")
        recipe = self._workspace.recipe
        self._back.setVisible(recipe is not None and recipe.data is table)

    def _follow_view(self) -> None:
        self.asking.show_column(self.table, self.view.place[1])
        fits = self.table.rows and self._notices.isHidden() and not self.view.surveyor.busy
        self._about.show_text("✓ Every cell fits its column" if fits else "")
        self.status_changed.emit()

    def _go_back(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.select(recipe.id)

    def _point_at(self, row: int, place: int, message: str) -> None:
        self.view.cells.blamed = (row, place)
        self.view.go_to(row, place)
        self.view.setFocus()
        show_text(self._refusal, message)

    def _describe_column(self, place: int) -> None:
        ColumnDialog(self, self._workspace, self.table, place).open()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Its controls come and go."""
        order_tabs(list(tab_stops(self.side, self)))
        return super().focusNextPrevChild(forward)
