"""How one analysis uses its table: which rows, and which column for each role."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.contract.recipe import Recipe
from engine.contract.roles import UNDECIDED, names_in
from engine.errors import InputError
from engine.inputs.as_labels import AS_LABELS
from engine.inputs.candidates import free_places
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.role import Role
from engine.inputs.suggestions import is_open, taken_by
from engine.observations.periods import dates_by_default
from engine.tables.labels import meaning
from engine.tables.selection import Selection, outline, source_row
from engine.tables.survey import surveyed
from engine.tables.table import Table
from engine.wording.nouns import listed
from gui.editors.column_list import ColumnList
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.tables.notices import ReadingQuestion
from gui.tables.selection_editor import SelectionEditor, contents_of, name_in
from gui.tables.surveyor import Surveyor
from gui.widgets.basics import button, column, discard, form, holder, label, show_text, tip
from gui.widgets.fields import ChoiceBox
from gui.widgets.several import SeveralBox
from gui.widgets.tab_order import order_tabs, tab_stops

_AUTOMATIC = None  # as a choice: the role is not stated


def _roles_to_show(roles: Sequence[Role], recipe: Recipe) -> list[Role]:
    """A role that is seldom stated is left out while the table has no column to spare that could play it."""
    table = recipe.outline
    assert table is not None
    lists = {role.key for role in roles if role.several}  # a role must not come or go while a list is being ticked
    free = free_places(table, taken_by({key: given for key, given in recipe.columns.items() if key not in lists}))

    def is_shown(role: Role) -> bool:
        if not (role.automatic or role.only_if_stated) or role.key in recipe.columns:
            return True
        return any(table.contents[place].likely_kind() in role.kinds for place in free)

    return list(filter(is_shown, roles))


class TableUse(Editor[ObservationsInput]):
    def __init__(self, workspace: Workspace, given: ObservationsInput, after: QWidget) -> None:
        """Tab leads here from `after`."""
        super().__init__(workspace, given)
        self._after = after
        self._error: InputError | None = None
        self._roles: list[Role] = []
        self._boxes: dict[str, ChoiceBox] = {}
        self._stops: list[QWidget] = []
        self._surveyor = Surveyor(self)
        self._surveyor.finished.connect(self._surveyed)
        self._selection = SelectionEditor()
        self._columns = label(look="muted", wrap=True)
        self._selection.edited.connect(self._select)
        self._layouts = ChoiceBox("How the table is laid out", narrow=True)
        self._grid = QWidget()
        self._layouts.chosen.connect(self._choose_layout)
        self._question = ReadingQuestion(narrow=True)
        self._question.answered.connect(lambda table: workspace.record(workspace.document.with_table(table)))
        self._point = button("Show that cell", self._show_cell, "table-search")
        parts = (self._selection, self._columns, self._layouts, self._grid, self._question, self._point)
        self._layout = column(*parts, spacing=6)
        self.setLayout(self._layout)
        self._point.hide()

    def _surveyed(self) -> None:
        if self.isVisible():
            self.refresh()

    def _select(self, selection: Selection, gesture: Hashable) -> None:
        """Counting gives other columns. Those that were chosen come back when it stops."""
        before = self.recipe
        recipe = replace(self.recipe, select=selection)
        assert recipe.data is not None
        if outline(recipe.data.reached, selection).names != outline(recipe.data.reached, before.select).names:
            recipe = self.input.attach(replace(self.input.set_aside(before), select=selection), recipe.data)
        self.edit(recipe, gesture)

    def _choose_layout(self, index: int) -> None:
        if (layout := self.input.layouts[index]) != self.input.layout(self.recipe):
            self.edit(self.input.attach(self.recipe, self.recipe.data, layout))

    def _choose_column(self, role: Role, names: str | list[str] | None) -> None:
        self.edit(self.input.choose(self.recipe, role, names))

    def _choose_success(self, role: Role, labels: list[str]) -> None:
        self.edit(self.input.choose_labels(self.recipe, role, labels))

    def _switch_type(self, role: Role, name: str) -> None:
        self.edit(self.input.switch_type(self.recipe, role, name))

    def _picker(self, role: Role) -> ChoiceBox:
        if not role.several:
            return ChoiceBox(role.label, narrow=True)
        picker = ColumnList(role.label, "None" if role.optional else "Choose")
        picker.switched.connect(partial(self._switch_type, role))
        return picker

    def _lay_out(self, roles: list[Role]) -> None:
        focused = next((field for field, box in self._boxes.items() if self.window().focusWidget() is box), "")
        self._roles = roles
        self._boxes = {}
        for role in roles:
            lines = [(f"columns.{role.key}", self._picker(role), partial(self._choose_column, role))]
            if role.success_option:
                success = SeveralBox(role.success_label)
                lines.append((f"options.{role.success_option}", success, partial(self._choose_success, role)))
            for field, box, choose in lines:
                self._boxes[field] = box
                box.setPlaceholderText("Choose")
                box.setToolTip(tip(role.automatic))
                box.chosen.connect(choose)
        old = self._grid
        self._grid = holder(form(*self._boxes.values()))
        self._layout.replaceWidget(old, self._grid)
        if focused in self._boxes:
            self._grid.show()
            self._boxes[focused].setFocus()
        discard(old)

    def refresh(self) -> None:
        recipe = self.recipe
        given = self.input
        data = recipe.data and recipe.data.reached
        table = recipe.outline
        assert data is not None and table is not None
        layout = given.layout(recipe) if given.layouts else None
        if (roles := _roles_to_show(layout.roles, recipe) if layout else []) != self._roles:
            self._lay_out(roles)
        labelled = [str(recipe.columns.get(role.key, role.key)) for role in roles if role.success_option]
        labelled += [condition.column for condition in recipe.select.where]
        self._surveyor.look_at(filter(None, (contents_of(data, name) for name in labelled)))
        self._selection.show_selection(data, recipe.select)
        show_text(self._columns, "" if layout else f"Columns: {listed(table.names, 12)}")
        self._layouts.setVisible(len(given.layouts) > 1)
        self._grid.setVisible(bool(roles))
        if layout is not None:
            titles = {index: each.label for index, each in enumerate(given.layouts)}
            self._layouts.show_choices(titles, given.layouts.index(layout))
        for role in roles:
            self._show_role(role, table, data)
        self._order_tabs()

    def _show_role(self, role: Role, table: Table, data: Table) -> None:
        by_name = table.has(role.key) and not role.only_if_stated
        stated = self.recipe.columns.get(role.key, role.key if by_name else "")
        names = [name_in(table, name) for name in names_in(stated)]
        box = self._boxes[f"columns.{role.key}"]
        if isinstance(box, ColumnList):
            kinds = {name: cells.likely_kind() for name, cells in zip(table.names, table.contents, strict=True)}
            as_labels = [name_in(table, name) for name in AS_LABELS.read(self.recipe) or ()]
            box.show_columns(kinds, names, as_labels if role.as_labels else None)
        else:
            self._show_column(box, role, table, next(iter(names), ""))
        if isinstance(success := self._boxes.get(f"options.{role.success_option}"), SeveralBox):
            contents = contents_of(data, names[0]) if names else None
            labels = contents.present(found.labels) if contents and (found := surveyed(contents)) else []
            wanted = names_in(self.recipe.options.get(role.success_option)) or names_in(
                role.evident_label(labels) if labels else None
            )
            meanings = set(map(meaning, wanted))
            present = set(map(meaning, labels))
            absent = [label for label in wanted if meaning(label) not in present]
            success.show_ticked(labels, [*(label for label in labels if meaning(label) in meanings), *absent])

    def _show_column(self, box: ChoiceBox, role: Role, table: Table, name: str) -> None:
        """A role that is still to be chosen shows no choice, not even None."""
        stated = self.recipe.columns
        choices: dict[str | None, str] = {}
        shown: str | None = UNDECIDED if is_open(role, stated) else name
        if role.automatic:
            found = dates_by_default(table) if role == DATE else ""
            choices[_AUTOMATIC] = f"Automatic: {found}" if found else "Automatic"
            shown = shown if role.key in stated else _AUTOMATIC
        if role.optional or (role.hint.none and stated.get(role.key) == ""):
            choices[""] = "None"
        box.show_choices(choices | {each: each for each in table.names}, shown)

    def _order_tabs(self) -> None:
        stops = list(tab_stops(self._selection, self._layouts, self._grid, self._question, self._point))
        if stops != self._stops:
            self._stops = stops
            order_tabs([self._after, *stops])

    def fields(self) -> Mapping[str, QWidget]:
        return {**self._selection.fields(), **self._boxes}

    def show_error(self, error: InputError | None) -> bool:
        self._error = error
        self._question.ask(self.recipe.data, error)
        self._point.setVisible(self._question.isHidden() and self._cell() is not None)
        return super().show_error(error)

    def _cell(self) -> tuple[int, int] | None:
        """The row and column that the error blames, in the rows after the last step that works."""
        error = self._error
        data = self.recipe.data
        if error is None or error.row is None or data is None or contents_of(data.reached, error.column) is None:
            return None
        row = error.row if data.replay.failure else source_row(data.reached, self.recipe.select, error.row)
        return None if row is None or row >= data.reached.rows else (row, data.reached.index(error.column))

    def _show_cell(self) -> None:
        if (cell := self._cell()) and self._error and self.recipe.data is not None:
            self.workspace.point_out(self.recipe.data.id, *cell, self._error.message)
