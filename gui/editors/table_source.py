"""Chooses a table, its rows, and the column that plays each role."""

from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.inputs.observations import ObservationsInput
from engine.running.live import Reply
from engine.running.sharing import with_table
from engine.wording.nouns import ROW
from gui.editors.editor import Editor
from gui.plots.figure_view import FigureView
from gui.session.workspace import Workspace
from gui.tables.commands import importing, renewing
from gui.widgets.basics import button, column, field_row, holder, label, row, show_text
from gui.widgets.fields import ChoiceBox

if TYPE_CHECKING:
    from gui.editors.table_use import TableUse

_OPEN = "Open a file…"
_PASTE = "Paste a table"


class TableSource(Editor[ObservationsInput]):
    def __init__(self, workspace: Workspace, given: ObservationsInput) -> None:
        super().__init__(workspace, given)
        self._tables = ChoiceBox("Table", narrow=True)
        self._tables.setPlaceholderText("Choose a table")
        self._tables.chosen.connect(self._choose_table)
        self._imports = {
            _OPEN: lambda: importing().choose_file(self, workspace),
            _PASTE: lambda: importing().paste_table(self, workspace),
        }
        self._open = button(_OPEN, self._imports[_OPEN], "table-arrow-down")
        self._paste = button("Paste", self._imports[_PASTE], "content-paste")
        self._paste.setAccessibleName(_PASTE)
        self._paste.setToolTip("Paste cells copied from a spreadsheet")
        self._ways_in = holder(row(self._open, self._paste, spacing=4))
        self._about = label(look="muted", wrap=True)
        self._reload = button("Reload", self._reload_table, "refresh", "quiet")
        self._reload.setAccessibleName("Reload from file")
        show = button("Show table", self._show_table, "table", "quiet")
        self._links = holder(row(show, self._reload, spacing=0))
        self._use: TableUse | None = None
        self._preview = FigureView()
        self._preview.setFixedHeight(130)
        self._choice = holder(field_row("Table", self._tables))
        line = row(self._about, self._links)
        line.setStretch(0, 1)
        self._layout = column(self._choice, self._ways_in, line, self._preview, spacing=6)
        self.setLayout(self._layout)
        self._preview.hide()

    def _choose_table(self, table_id: str) -> None:
        if table_id in self._imports:
            self.refresh()  # the table in use stays chosen until another has been read
            self._imports[table_id]()
        elif self.recipe.data is None or self.recipe.data.id != table_id:
            table = next(table for table in self.workspace.document.tables if table.id == table_id)
            self.edit(with_table(self.recipe, self.input, table))

    def _reload_table(self) -> None:
        renewing().reload_table(self, self.workspace, self.recipe.data)

    def _show_table(self) -> None:
        if self.recipe.data is not None:
            self.workspace.show_table(self.recipe.data.id)

    def refresh(self) -> None:
        table, tables = self.recipe.data, self.workspace.document.tables
        choices = {each.id: each.name for each in tables} | {text: text for text in self._imports}
        self._tables.show_choices(choices, table and table.id)
        self._choice.setVisible(bool(tables))
        self._ways_in.setVisible(table is None)
        self._links.setVisible(table is not None)
        if table is None:
            self._preview.hide()
            show_text(self._about, "A CSV file or a spreadsheet. You can also drop one on this window.")
        else:
            self._reload.setVisible(table.source is not None and table.source.path is not None)
            show_text(self._about, ROW.counted(table.reached.rows))
            self._table_use().input = self.input
            self._table_use().refresh()
        if self._use is not None:
            self._use.setVisible(table is not None)

    def _table_use(self) -> "TableUse":
        if self._use is None:
            from gui.editors.table_use import TableUse  # not needed until there is a table

            self._use = TableUse(self.workspace, self.input, self._reload)
            self._layout.insertWidget(3, self._use)
        return self._use

    def show_error(self, error: InputError | None) -> bool:
        if error is not None:
            self._preview.hide()
        return self._use is not None and self.recipe.data is not None and self._use.show_error(error)

    def show_reply(self, reply: Reply) -> None:
        self._preview.setVisible(reply.preview is not None)
        self._preview.show_figure(reply.preview)
