"""Chance that the quantity is above a target, below it, or between two."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine.inputs.question import SIDE, QuestionInput
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column, field_row, holder, label, tip
from gui.widgets.fields import ChoiceBox, NumberField


class QuestionEditor(Editor[QuestionInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: QuestionInput) -> None:
        super().__init__(workspace, given)
        self._lead = label()
        self._side = ChoiceBox("Above, below or between")
        self._threshold = NumberField("Target", given.unit, "target", characters=None)
        self._threshold.setToolTip(tip("You can also drag the dotted line on the plot."))
        self._upper = NumberField("Upper target", given.unit, characters=None)
        self._second = holder(field_row("and", self._upper))
        self.setLayout(column(field_row(self._lead, self._side, self._threshold), self._second, spacing=6))
        self._side.chosen.connect(lambda side: self.edit(self.input.with_side(self.recipe, side)))
        self._threshold.edited.connect(
            lambda at, typing: self.edit(self.input.threshold.write(self.recipe, at), typing)
        )
        self._upper.edited.connect(lambda at, typing: self.edit(self.input.upper.write(self.recipe, at), typing))

    def refresh(self) -> None:
        options = self.recipe.options
        side = options.get(SIDE.key, "above")
        self._lead.setText(f"Is {self.input.subject}")
        self._side.show_choices(SIDE.choices, side)
        if not self.input.in_unit_of_result:
            self._threshold.unit = self._upper.unit = self.input.unit
        self._threshold.show_value(options.get(self.input.threshold.key))
        self._upper.show_value(options.get(self.input.upper.key))
        self._second.setVisible(side == "between")

    def show_reply(self, reply: Reply) -> None:
        result = next(iter(reply.finding.posterior.marginals.values()), None)
        if self.input.in_unit_of_result and result and (unit := replace(result.unit, whole=False)) != self._upper.unit:
            self._threshold.unit = self._upper.unit = unit
            self.refresh()

    def fields(self) -> Mapping[str, QWidget]:
        return {
            SIDE.field: self._side,
            self.input.threshold.field: self._threshold,
            self.input.upper.field: self._upper,
        }


EDITOR = QuestionEditor
