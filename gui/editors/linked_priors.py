"""Beneath a model's text: the priors that come from other analyses, and the way to link another."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.analyses.custom.linked import LinkedPriorsInput, suits, with_link, without_link
from engine.contract.cards import Input
from engine.contract.links import Link
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.editors.link_chip import FROM_ANOTHER, LinkChip, ask_for_link
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, label, literal, row


class LinkedPriorsEditor(Editor[LinkedPriorsInput]):
    def __init__(self, workspace: Workspace, given: LinkedPriorsInput) -> None:
        super().__init__(workspace, given)
        self._chips = {name: LinkChip(workspace, f"the prior on {name}", prior=True) for name in given.linked}
        self._menu = QMenu(self)
        self._offer = button(FROM_ANOTHER, self._offer_unknowns, "link-variant", "quiet")
        lines = []
        for name, chip in self._chips.items():
            chip.edited.connect(partial(self._change, name))
            lines.append(column(label(f"The prior on {name}", wrap=True), chip, spacing=2))
        self.setLayout(column(*lines, row(self._offer, None), spacing=4))

    def _offer_unknowns(self) -> None:
        self._menu.clear()
        for name in self.input.unknowns:
            ask = partial(ask_for_link, self, self.workspace, partial(self._link, name), suits)
            self._menu.addAction(literal(f"The prior on {name}…"), ask)
        self._menu.popup(self._offer.mapToGlobal(self._offer.rect().bottomLeft()))

    def _link(self, name: str, link: Link, _: str) -> None:
        self.edit(with_link(self.recipe, link, name))

    def _change(self, name: str, stored: object) -> None:
        link = Link.of(stored)
        self.edit(with_link(self.recipe, link, name) if link else without_link(self.recipe, name))

    def suits(self, given: Input) -> bool:
        return isinstance(given, LinkedPriorsInput) and list(given.linked) == list(self._chips)

    def refresh(self) -> None:
        for name, chip in self._chips.items():
            chip.show_link(Link.of(self.recipe.priors.get(name)) or Link("", ""))
        self._offer.setVisible(bool(self.input.unknowns) and len(self.workspace.document.recipes) > 1)

    def show_reply(self, reply: Reply) -> None:
        for name, chip in self._chips.items():
            chip.show_finding(reply.finding, f"priors.{name}")

    def fields(self) -> Mapping[str, QWidget]:
        return {f"priors.{name}": chip.marked for name, chip in self._chips.items()}


EDITOR = LinkedPriorsEditor
