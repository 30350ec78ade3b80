"""Which variant of an experiment is the control, and how the variants were meant to be shared out."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.analyses.experiment.inputs import CONTROL, ControlInput
from engine.contract.roles import UNDECIDED
from engine.inputs.arms import EQUAL_SPLIT, SPLIT
from engine.wording.nouns import listed
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import form, tip
from gui.widgets.fields import ChoiceBox, TextField


class ControlEditor(Editor[ControlInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: ControlInput) -> None:
        super().__init__(workspace, given)
        self._control = ChoiceBox(CONTROL.label, narrow=True)
        self._control.setPlaceholderText("Choose")
        self._control.setToolTip(tip(CONTROL.tip))
        self._control.chosen.connect(lambda name: self.edit(CONTROL.write(self.recipe, name)))
        self._split = TextField("Split", EQUAL_SPLIT)
        self._split.edited.connect(lambda text, gesture: self.edit(SPLIT.write(self.recipe, text), gesture))
        self.setLayout(form(self._control, self._split))

    def refresh(self) -> None:
        arms = self.input.arms
        control = CONTROL.name(self.recipe, arms)
        self._control.show_choices({name: name for name in (*arms, control) if name != UNDECIDED}, control)
        self._split.show_value(SPLIT.text(self.recipe))
        self._split.setToolTip(tip(f"{SPLIT.tip} The order is {listed(arms)}." if arms else SPLIT.tip))

    def fields(self) -> Mapping[str, QWidget]:
        return {CONTROL.field: self._control, SPLIT.field: self._split}


EDITOR = ControlEditor
