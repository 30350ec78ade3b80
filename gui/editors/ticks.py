"""A setting that takes any number of some choices."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.inputs.fields import TicksInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import field_row, label, tip
from gui.widgets.several import SeveralBox


class TicksEditor(Editor[TicksInput]):
    def __init__(self, workspace: Workspace, given: TicksInput) -> None:
        super().__init__(workspace, given)
        name, self._box = label(given.setting.label), SeveralBox(given.setting.label, given.empty)
        name.setToolTip(tip(given.setting.tip))
        self._box.chosen.connect(lambda ticked: self.edit(self.input.setting.write(self.recipe, ticked or None)))
        self.setLayout(field_row(name, self._box))

    def suits(self, given: Input) -> bool:
        return isinstance(given, TicksInput) and given.setting == self.input.setting

    def refresh(self) -> None:
        self._box.show_ticked(self.input.choices, self.input.setting.read(self.recipe) or ())

    def fields(self) -> Mapping[str, QWidget]:
        return {self.input.setting.field: self._box}


EDITOR = TicksEditor
