"""Says what is known about the spread of measurements."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.inputs.spread import JOINT, SD_PRIOR, SpreadInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import column, field_row, tip
from gui.widgets.fields import ChoiceBox, NumberField, TextField

_WAYS = {"unknown": "Unknown", "known": "Known to be", "prior": "In a range", "joint": "In a joint prior"}
_TIP = "How far single values typically lie from the average: their standard deviation."


class SpreadEditor(Editor[SpreadInput]):
    def __init__(self, workspace: Workspace, given: SpreadInput) -> None:
        super().__init__(workspace, given)
        self._way = ChoiceBox("What is known of the spread")
        self._way.setToolTip(tip(_TIP))
        self._way.chosen.connect(lambda way: self.edit(self.input.with_way(self.recipe, way)))
        self._known = NumberField("Known spread", characters=None)
        self._known.edited.connect(lambda value, typing: self.edit(self.input.with_known(self.recipe, value), typing))
        self._joint = TextField("Joint prior", "NormalInverseGamma(mean, count, shape, scale)")
        self._joint.edited.connect(
            lambda text, typing: self.edit(self.recipe.with_value("priors", JOINT, text or ""), typing)
        )
        self.setLayout(column(field_row("The spread is", self._way, self._known), self._joint, spacing=6))

    def refresh(self) -> None:
        way = self.input.way(self.recipe)
        self._way.show_choices({key: words for key, words in _WAYS.items() if key != "joint" or way == key}, way)
        self._known.setVisible(way == "known")
        self._known.show_value(self.input.known(self.recipe) if way == "known" else None)
        self._joint.setVisible(way == "joint")
        self._joint.show_value(self.recipe.priors.get(JOINT))

    def fields(self) -> Mapping[str, QWidget]:
        on_sd: dict[str, QWidget] = {"known": self._known, "unknown": self._way}
        widget = on_sd.get(self.input.way(self.recipe))
        return {f"priors.{JOINT}": self._joint, **({SD_PRIOR.field: widget} if widget else {})}

    def show_error(self, error: InputError | None) -> bool:
        for widget in (self._known, self._way):  # either may have been marked under another way
            set_look(widget, "")
        return super().show_error(error)


EDITOR = SpreadEditor
