"""Chooses a table, and the column that plays each role."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.analyses.contract.observations import ObservationsInput, Role
from engine.analyses.running.live import Reply
from engine.errors import InputError
from engine.tables.table import Table
from engine.wording.nouns import ROW, listed
from gui.editors.editor import Editor
from gui.plots.figure_view import FigureView
from gui.tables.importing import choose_table
from gui.widgets.basics import button, column, discard, holder, label, row, show_text
from gui.widgets.fields import ChoiceBox
from gui.window.workspace import Workspace

_MOST_LABELS = 200


class TableSource(Editor[ObservationsInput]):
    def __init__(self, workspace: Workspace, given: ObservationsInput) -> None:
        super().__init__(workspace, given)
        self._tables = ChoiceBox("Table")
        self._tables.setPlaceholderText("Choose a table")
        self._tables.chosen.connect(self._choose_table)
        self._open = button("Open a file…", lambda: choose_table(self, self._use), "table-arrow-down")
        self._about = label(look="muted", wrap=True)
        self._layouts = ChoiceBox("How the table is laid out")
        self._layouts.chosen.connect(self._choose_layout)
        self._roles: list[Role] = []
        self._boxes: dict[str, ChoiceBox] = {}
        self._grid = QWidget()
        self._preview = FigureView()
        self._preview.setFixedHeight(130)
        first = row(self._tables, self._open)
        first.setStretch(0, 1)
        self._layout = column(first, self._about, self._layouts, self._grid, self._preview, spacing=6)
        self.setLayout(self._layout)
        self._preview.hide()

    def _use(self, table: Table) -> None:
        self.edit(self.input.attach(self.recipe, table))

    def _choose_table(self, table_id: str) -> None:
        if self.recipe.data is None or self.recipe.data.id != table_id:
            self._use(next(table for table in self.workspace.document.tables if table.id == table_id))

    def _choose_layout(self, index: int) -> None:
        self.edit(self.input.attach(self.recipe, self.recipe.data, self.input.layouts[index]))

    def _choose_column(self, role: Role, name: str) -> None:
        recipe = self.recipe.with_value("columns", role.key, name)
        self.edit(recipe.with_value("options", role.success_option, None))

    def _choose_success(self, role: Role, name: str) -> None:
        self.edit(self.recipe.with_value("options", role.success_option, name))

    def _lay_out(self, roles: list[Role]) -> None:
        self._roles, self._boxes = roles, {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        for role in roles:
            lines = [(f"columns.{role.key}", role.label, self._choose_column)]
            if role.success_option:
                lines.append((f"options.{role.success_option}", "Count when it is", self._choose_success))
            for field, name, choose in lines:
                self._boxes[field] = box = ChoiceBox(name)
                box.setPlaceholderText("Choose")
                box.chosen.connect(partial(choose, role))
                grid.addWidget(label(name), grid.rowCount(), 0)
                grid.addWidget(box, grid.rowCount() - 1, 1)
        old, self._grid = self._grid, holder(grid)
        self._layout.replaceWidget(old, self._grid)
        discard(old)

    def refresh(self) -> None:
        table, given, tables = self.recipe.data, self.input, self.workspace.document.tables
        self._tables.show_choices({each.id: each.name for each in tables}, table and table.id)
        self._tables.setVisible(bool(tables))
        layout = given.layout(self.recipe) if given.layouts and table is not None else None
        self._layouts.setVisible(layout is not None and len(given.layouts) > 1)
        if (roles := list(layout.roles) if layout else []) != self._roles:
            self._lay_out(roles)
        self._grid.setVisible(bool(roles))
        if table is None:
            self._preview.hide()
            show_text(self._about, "A CSV file or a spreadsheet, with a name at the top of each column.")
            return
        show_text(self._about, ROW.counted(table.rows) + ("" if layout else f" of {listed(table.names, 12)}"))
        if layout is not None:
            titles = {index: each.label for index, each in enumerate(given.layouts)}
            self._layouts.show_choices(titles, given.layouts.index(layout))
        for role in roles:
            self._show_role(role, table)

    def _show_role(self, role: Role, table: Table) -> None:
        name = str(self.recipe.columns.get(role.key, role.key))
        try:
            chosen = table.column(name) if name and table.has(name) else None
        except InputError:  # the name heads two columns, which the result reports
            chosen = None
        choices = ({"": "None"} if role.optional else {}) | {name: name for name in table.names}
        self._boxes[f"columns.{role.key}"].show_choices(choices, "" if chosen is None else chosen.name)
        if role.success_option:
            stated = self.recipe.options.get(role.success_option)
            labels = () if chosen is None else chosen.labels().names[:_MOST_LABELS]
            if stated is None and chosen is not None and chosen.kind == "yes_no":
                stated = next(iter(chosen.yes_no().successes), None)
            shown = listed([str(each) for each in stated]) if isinstance(stated, list) else stated
            choices = {each: each for each in (*labels, *([] if shown is None else [str(shown)]))}
            self._boxes[f"options.{role.success_option}"].show_choices(choices, str(shown))

    def fields(self) -> Mapping[str, QWidget]:
        return self._boxes

    def show_reply(self, reply: Reply) -> None:
        self._preview.setVisible(reply.preview is not None)
        self._preview.show_figure(reply.preview)
