"""Observations added singly: by a button, a key, a typed number or a pasted list."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.inputs.entries import OneByOne, Row
from engine.wording.numbers import PLAIN, WHOLE
from gui.editors.editor import Editor
from gui.editors.latest import LATEST, so_far, without_last
from gui.editors.steps import StepButtons
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, field_row, holder, label, row, show_text
from gui.widgets.fields import NumberField


class OneByOneEditor(Editor[OneByOne]):
    def __init__(self, workspace: Workspace, given: OneByOne) -> None:
        super().__init__(workspace, given)
        self._prompt = label(wrap=True)
        self._field = NumberField("Next observation", WHOLE if given.whole else PLAIN, characters=None)
        self._field.edited.connect(lambda value, _: self._field.show_value(value))
        self._field.returnPressed.connect(lambda: self._add_typed({}))
        line = field_row(self._prompt, self._field, button("Add", lambda: self._add_typed({})))
        other = given.otherwise
        second = (
            [row(None, button(f"Add as {other.label.lower()}", lambda: self._add_typed(other.row)))] if other else []
        )
        typed = holder(column(line, *second, spacing=4))
        self._mistake = label(look="wrong", wrap=True)
        self._steps = StepButtons(given.steps, anywhere=True)
        self._steps.stepped.connect(lambda added: self._add([added]))
        self._latest = label(look="muted", wrap=True)
        self._remove = button("Remove last", lambda: self.edit(without_last(self.recipe)), look="quiet")
        self._clear = button("Clear", lambda: self.edit(replace(self.recipe, table=None)), look="quiet")
        actions = row(button("Paste a list…", self._paste, look="quiet"), None, self._remove, self._clear, spacing=0)
        self.setLayout(column(typed, self._mistake, self._steps, self._latest, actions, spacing=6))
        typed.setVisible(bool(given.prompt))
        self._steps.setVisible(bool(given.steps))
        self._mistake.hide()

    def _add(self, rows: Sequence[Row]) -> None:
        self.edit(self.input.add(self.recipe, rows))

    def _add_typed(self, changes: Row) -> None:
        try:
            typed = self.input.typed_row(self._field.read(self._field.text()))
        except InputError as error:
            show_text(self._mistake, error.message)
            return
        show_text(self._mistake, "")
        self._field.show_value(None)
        self._add([{**typed, **changes}])

    def _paste(self) -> None:
        from gui.editors.list_dialog import ListDialog  # brings in the table reader

        dialog = ListDialog(self, self.input)
        dialog.accepted.connect(lambda: self._add(dialog.rows))
        dialog.open()

    def refresh(self) -> None:
        latest = self.input.latest(self.recipe, LATEST)
        keys = " or ".join(step.keys[0] for step in self.input.steps)
        hint = f" You can also press {keys}." if keys and not self.input.prompt else ""
        self._latest.setText(so_far(self.recipe, latest) + hint)
        self._prompt.setText(self.input.prompt)
        self._steps.show_steps(self.input.steps)
        self._remove.setEnabled(bool(latest))
        self._clear.setEnabled(bool(latest))


EDITOR = OneByOneEditor
