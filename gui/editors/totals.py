"""Observations as running totals."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.inputs.entries import TotalsEntry
from engine.wording.numbers import PLAIN, WHOLE
from gui.editors.editor import Editor
from gui.editors.steps import StepButtons
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, label, row, tip
from gui.widgets.fields import NumberField


class TotalsEditor(Editor[TotalsEntry]):
    def __init__(self, workspace: Workspace, given: TotalsEntry) -> None:
        super().__init__(workspace, given)
        self._fields = {
            each.role: NumberField(each.role, WHOLE if each.whole else PLAIN, "0", 5) for each in given.totals
        }
        self._words = {role: label(wrap=True) for role in self._fields}
        self._sentence = sentence = row()
        for role, field in self._fields.items():
            field.edited.connect(partial(self._type, role))
            sentence.addWidget(field)
            sentence.addWidget(self._words[role], 1)
        self._steps = StepButtons(given.steps)
        self._steps.stepped.connect(lambda added: self.edit(self.input.add(self.recipe, added)))
        self._sum = label(look="muted")
        merge = button("Merge to edit", lambda: self.edit(self.input.write(self.recipe, {})), look="quiet")
        merge.setToolTip(tip("Replace the separate entries by one total that you can type over."))
        self._summed = holder(row(self._sum, None, merge))
        self.setLayout(column(sentence, self._summed, self._steps))

    def _type(self, role: str, value: Any, gesture: object) -> None:
        self.edit(self.input.write(self.recipe, {role: 0 if value is None else value}), gesture)

    def refresh(self) -> None:
        table, values = self.recipe.table, self.input.values(self.recipe)
        entries = table.rows if table is not None else 0
        for total in self.input.totals:
            field = self._fields[total.role]
            field.show_value(values[total.role] or None, 0)
            field.setReadOnly(entries > 1)
            field.setAccessibleName(f"Total {total.name}")
            self._words[total.role].setText(f"{total.name} {total.joint}".strip())
            self._sentence.setStretchFactor(self._words[total.role], len(self._words[total.role].text()))
        self._sum.setText(f"The sum of {entries:,} entries")
        self._summed.setVisible(entries > 1)
        self._steps.show_steps(self.input.steps)

    def fields(self) -> Mapping[str, QWidget]:
        return {f"columns.{role}": field for role, field in self._fields.items()}


EDITOR = TotalsEditor
