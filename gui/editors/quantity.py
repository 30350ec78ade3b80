"""A setting that names one of the finding's quantities."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.inputs.fields import QuantityInput
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import field_row, tip
from gui.widgets.fields import ChoiceBox

_UNSTATED = "Automatic"
_MOST_MEMBERS = 40  # beyond which only whole families are offered


class QuantityEditor(Editor[QuantityInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: QuantityInput) -> None:
        super().__init__(workspace, given)
        self._names: list[str] = []
        self._box = ChoiceBox(given.setting.label, narrow=True)
        self._box.setToolTip(tip(given.setting.tip))
        self._box.chosen.connect(lambda chosen: self.edit(self.input.setting.write(self.recipe, chosen)))
        self.setLayout(field_row(given.setting.label, self._box))

    def suits(self, given: Input) -> bool:
        return given == self.input

    def refresh(self) -> None:
        chosen = self.recipe.options.get(self.input.setting.key)
        names = self._names if chosen is None else [*self._names, str(chosen)]
        self._box.show_choices({None: _UNSTATED} | {name: name for name in names}, chosen and str(chosen))

    def show_reply(self, reply: Reply) -> None:
        posterior = reply.finding.posterior
        if posterior.run is None or not posterior.run.final:
            return
        keys = [posterior.keys[name] for name in posterior.chained]
        members = map(str, keys) if len(keys) <= _MOST_MEMBERS else ()
        self._names = list(dict.fromkeys([*(key.name for key in keys), *members]))
        self.refresh()

    def fields(self) -> Mapping[str, QWidget]:
        return {self.input.setting.field: self._box}


EDITOR = QuantityEditor
