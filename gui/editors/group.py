"""Several editors one above another, each with room for an error beneath it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLabel, QWidget

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.live import Reply
from gui.editors.editor import Editor, editor_for
from gui.session.workspace import Workspace
from gui.widgets.basics import column, discard, label, show_text


class EditorGroup(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._editors: list[tuple[Editor[Any], QLabel]] = []
        self._shown: Recipe | None = None
        self._layout = column()
        self.setLayout(self._layout)

    def show_inputs(self, inputs: Sequence[Input]) -> bool:
        """Editors that still suit are kept, and with them the keyboard's focus. Says whether any was replaced."""
        kept = 0
        while kept < min(len(inputs), len(self._editors)) and self._editors[kept][0].suits(inputs[kept]):
            kept += 1
        replaced = kept < max(len(inputs), len(self._editors))
        while len(self._editors) > kept:
            for widget in self._editors.pop():
                discard(widget)
        for given in inputs[kept:]:
            self._editors.append((editor_for(self._workspace, given), label(look="wrong", wrap=True)))
            for widget in self._editors[-1]:
                self._layout.addWidget(widget)
            self._editors[-1][1].hide()
        only_priors = not replaced and self._only_priors_moved()
        self._shown = self._workspace.recipe
        for (editor, _), given in zip(self._editors, inputs, strict=True):
            if editor.shows_priors or not only_priors or editor.input != given:
                editor.input = given
                editor.refresh()
        return replaced

    def _only_priors_moved(self) -> bool:
        """As in each frame of a drag, which should not pay for the editors that it leaves alone."""
        old, new = self._shown, self._workspace.recipe
        if old is None or new is None or old.id != new.id or old.priors == new.priors:
            return False
        return replace(old, priors=new.priors) == new

    def show_error(self, error: InputError | None) -> bool:
        """Says whether the error belongs to one of these editors."""
        placed = False
        for editor, message in self._editors:
            own = editor.show_error(None if placed else error)
            show_text(message, editor.explained(error) if error and own and not editor.explains_errors else "")
            placed |= own
        return placed

    def show_reply(self, reply: Reply) -> None:
        for editor, _ in self._editors:
            editor.show_reply(reply)
