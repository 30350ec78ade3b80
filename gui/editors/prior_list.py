"""The priors of a guided model, each on a line. An empty line shows its default."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.bases.sampled.priors import PriorListInput
from engine.contract.cards import Input
from engine.inputs.scaled import rescaled
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, row, tip
from gui.widgets.fields import TextField

_ABOUT = (
    "Defaults are in grey. They were scaled to the data once, and stay put as rows arrive. "
    'Type a distribution, or a range that you are 90% sure of, such as "10 to 50".'
)


class PriorListEditor(Editor[PriorListInput]):
    def __init__(self, workspace: Workspace, given: PriorListInput) -> None:
        super().__init__(workspace, given)
        self._fields = {slot.key: TextField(f"Prior: {slot.label}") for slot in given.slots}
        lines = []
        for slot, field in zip(given.slots, self._fields.values(), strict=True):
            field.setToolTip(tip(slot.tip))
            field.edited.connect(partial(self._type, slot.key))
            lines.append(column(label(slot.label, wrap=True), field, spacing=2))
        self._reset = button("Reset the defaults", lambda: self.edit(rescaled(self.recipe)), "restore", "quiet")
        self._reset.setToolTip(tip("Scales the defaults to the data as they are now. Your own priors stay."))
        self.setLayout(column(label(_ABOUT, "muted", wrap=True), *lines, row(self._reset, None), spacing=6))

    def _type(self, key: str, text: str | None, gesture: object) -> None:
        self.edit(self.recipe.with_value("priors", key, text), gesture)

    def suits(self, given: Input) -> bool:
        return isinstance(given, PriorListInput) and [slot.key for slot in given.slots] == list(self._fields)

    def refresh(self) -> None:
        for slot in self.input.slots:
            self._fields[slot.key].setPlaceholderText(slot.default(self.recipe) or "Default")
            self._fields[slot.key].show_value(slot.typed(self.recipe))

    def fields(self) -> Mapping[str, QWidget]:
        return {f"priors.{key}": field for key, field in self._fields.items()}


EDITOR = PriorListEditor
