"""What a network's finding is to be about."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.analyses.network.graph import graph_of
from engine.analyses.network.inputs import NetworkQuestionInput
from engine.analyses.network.question import AMONG, CHECKS, FIND, NAMING, nodes_named
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import form
from gui.widgets.fields import ChoiceBox
from gui.widgets.several import SeveralBox


class NetworkQuestionEditor(Editor[NetworkQuestionInput]):
    def __init__(self, workspace: Workspace, given: NetworkQuestionInput) -> None:
        super().__init__(workspace, given)
        self._shown: object = None
        self._find = ChoiceBox(FIND.label, narrow=True)
        self._find.chosen.connect(lambda name: self.edit(FIND.write(self.recipe, name or None)))
        self._lists = {
            AMONG: SeveralBox(AMONG.label, "All first causes"),
            CHECKS: SeveralBox(CHECKS.label, "Any symptom"),
        }
        for setting, box in self._lists.items():
            box.chosen.connect(lambda names, setting=setting: self.edit(setting.write(self.recipe, names or None)))
        self.setLayout(form(self._find, *self._lists.values()))

    def refresh(self) -> None:
        names = list(graph_of(self.recipe.nodes))
        stated = {setting: nodes_named(setting, self.recipe) for setting in NAMING}
        if (names, stated) == self._shown:
            return
        self._shown = names, stated
        choices = {"": "The likeliest cause", **{name: name for name in (*names, *stated[FIND])}}
        self._find.show_choices(choices, next(iter(stated[FIND]), ""))
        for setting, box in self._lists.items():
            box.show_ticked(names, stated[setting])

    def fields(self) -> Mapping[str, QWidget]:
        return {FIND.field: self._find, **{setting.field: box for setting, box in self._lists.items()}}


EDITOR = NetworkQuestionEditor
