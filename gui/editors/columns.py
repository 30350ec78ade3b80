"""Optional roles that each take several columns."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.contract.roles import names_in
from engine.inputs.fields import ColumnsInput
from engine.inputs.role import Role
from gui.editors.column_list import ColumnList
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.tables.selection_editor import name_in
from gui.widgets.basics import form, tip


class ColumnsEditor(Editor[ColumnsInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: ColumnsInput) -> None:
        super().__init__(workspace, given)
        self._boxes = {role.key: ColumnList(role.label, "None") for role in given.roles}
        for role in given.roles:
            self._boxes[role.key].chosen.connect(partial(self._choose, role))
        self.setLayout(form(*self._boxes.values()))

    def suits(self, given: Input) -> bool:
        return given == self.input

    def _choose(self, role: Role, names: list[str]) -> None:
        self.edit(self.input.choose(self.recipe, role, names))

    def refresh(self) -> None:
        table = self.recipe.outline
        assert table is not None
        kinds = {name: cells.likely_kind() for name, cells in zip(table.names, table.contents, strict=True)}
        for key, box in self._boxes.items():
            stated = self.recipe.columns.get(key, key if table.has(key) else "")
            box.show_columns(kinds, [name_in(table, name) for name in names_in(stated)], None)
            box.setToolTip(box.toolTip() + tip(self.input.tips[key]))

    def fields(self) -> Mapping[str, QWidget]:
        return {f"columns.{key}": box for key, box in self._boxes.items()}


EDITOR = ColumnsEditor
