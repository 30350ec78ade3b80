"""Gives one group a prior of its own, or takes it away."""

from engine.analyses.compare.inputs import OwnPriorsInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column
from gui.widgets.fields import ChoiceBox


class OwnPriorsEditor(Editor[OwnPriorsInput]):
    def __init__(self, workspace: Workspace, given: OwnPriorsInput) -> None:
        super().__init__(workspace, given)
        self._groups = ChoiceBox("A prior for one group")
        self._groups.setPlaceholderText("A prior for one group…")
        self._groups.chosen.connect(lambda group: self.edit(self.input.toggled(self.recipe, group)))
        self.setLayout(column(self._groups))

    def refresh(self) -> None:
        choices = {group: f"Give {group} its own prior" for group in self.input.groups}
        choices |= {group: f"Drop the prior for {group}" for group in self.input.owners(self.recipe)}
        self._groups.show_choices(choices, None)
        self._groups.setEnabled(bool(choices))


EDITOR = OwnPriorsEditor
