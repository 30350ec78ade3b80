"""A setting that names one label of a column."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.inputs.fields import LabelInput
from engine.tables.survey import surveyed
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.tables.selection_editor import contents_of
from gui.tables.surveyor import Surveyor
from gui.widgets.basics import field_row, label, tip
from gui.widgets.fields import ChoiceBox

_UNSTATED = "Automatic"


class LabelEditor(Editor[LabelInput]):
    def __init__(self, workspace: Workspace, given: LabelInput) -> None:
        super().__init__(workspace, given)
        name = label(given.setting.label)
        self._box = ChoiceBox(given.setting.label, narrow=True)
        self._box.setToolTip(tip(given.setting.tip))
        self._box.chosen.connect(lambda chosen: self.edit(self.input.setting.write(self.recipe, chosen)))
        self._surveyor = Surveyor(self)
        self._surveyor.finished.connect(lambda: self.refresh() if self.isVisible() else None)
        self.setLayout(field_row(name, self._box))

    def suits(self, given: Input) -> bool:
        return given == self.input

    def refresh(self) -> None:
        recipe = self.recipe
        role = self.input.role
        contents = contents_of(recipe.data.reached, str(recipe.columns.get(role, role))) if recipe.data else None
        self._surveyor.look_at([contents] if contents else [])
        labels = found.labels if contents and (found := surveyed(contents)) else ()
        chosen = [str(recipe.options[key])] if (key := self.input.setting.key) in recipe.options else []
        self._box.show_choices(
            {None: _UNSTATED} | {each: each for each in (*labels, *chosen)}, next(iter(chosen), None)
        )

    def fields(self) -> Mapping[str, QWidget]:
        return {self.input.setting.field: self._box}


EDITOR = LabelEditor
