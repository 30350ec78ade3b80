"""The priors of a guided model, each on a line. An empty line shows its default."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.bases.sampled.priors import PriorListInput
from engine.contract.cards import Input
from engine.contract.links import Link
from engine.inputs.scaled import rescaled
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.editors.link_chip import LinkChip, link_button
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, row, tip
from gui.widgets.fields import TextField

_ABOUT = (
    "Defaults are in grey. They were scaled to the data once, and stay put as rows arrive. "
    "Type a distribution, or a range that you are 90% sure of, such as 10 to 50."
)


class PriorListEditor(Editor[PriorListInput]):
    def __init__(self, workspace: Workspace, given: PriorListInput) -> None:
        super().__init__(workspace, given)
        self._fields = {slot.key: TextField(f"Prior: {slot.label}") for slot in given.slots}
        self._chips = {slot.key: LinkChip(workspace, slot.label, prior=True) for slot in given.slots}
        self._links = []
        lines = []
        for slot, field in zip(given.slots, self._fields.values(), strict=True):
            field.setToolTip(tip(slot.tip))
            field.edited.connect(partial(self._type, slot.key))
            chip = self._chips[slot.key]
            chip.edited.connect(partial(self._type, slot.key, gesture=None))
            self._links.append(link := link_button(self, workspace, partial(self._link, slot.key), slot.input.takes))
            link.setToolTip(link.text())
            link.setAccessibleName(f"{link.text()} {slot.label}")
            link.setText("")
            lines.append(column(label(slot.label, wrap=True), row(field, link, spacing=2), chip, spacing=2))
        self._reset = button("Reset the defaults", lambda: self.edit(rescaled(self.recipe)), "restore", "quiet")
        self._reset.setToolTip(tip("Scales the defaults to the data as they are now. Your own priors stay."))
        self.setLayout(column(label(_ABOUT, "muted", wrap=True), *lines, row(self._reset, None), spacing=6))

    def _type(self, key: str, stored: object, gesture: object) -> None:
        self.edit(self.recipe.with_value("priors", key, stored), gesture)

    def _link(self, key: str, link: Link, _: str) -> None:
        self._type(key, link.stored, None)

    def suits(self, given: Input) -> bool:
        return isinstance(given, PriorListInput) and [slot.key for slot in given.slots] == list(self._fields)

    def refresh(self) -> None:
        for slot, offer in zip(self.input.slots, self._links, strict=True):
            link = Link.of(self.recipe.priors.get(slot.key))
            self._chips[slot.key].show_link(link)
            self._fields[slot.key].setVisible(link is None)
            offer.setVisible(link is None and len(self.workspace.document.recipes) > 1)
            self._fields[slot.key].setPlaceholderText(slot.default(self.recipe) or "Default")
            self._fields[slot.key].show_value(slot.typed(self.recipe))

    def show_reply(self, reply: Reply) -> None:
        for key, chip in self._chips.items():
            chip.show_finding(reply.finding, f"priors.{key}")

    def fields(self) -> Mapping[str, QWidget]:
        return {f"priors.{key}": field for key, field in self._fields.items()}


EDITOR = PriorListEditor
