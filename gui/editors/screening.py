"""The base rate and the true and false positive rates of a test, each with a slider."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analyses.hypotheses.inputs import TARGET, TESTED, ScreeningInput
from engine.contract.cards import Input
from engine.wording.numbers import PERCENT
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column, holder, label, row, tip
from gui.widgets.chance_slider import ChanceSlider
from gui.widgets.fields import ChoiceBox, NumberField


class ScreeningEditor(Editor[ScreeningInput]):
    def __init__(self, workspace: Workspace, given: ScreeningInput) -> None:
        super().__init__(workspace, given)
        self._recipe_id = self.recipe.id
        self._fields = {key: NumberField(rate.label, PERCENT, characters=6) for key, rate in given.rates.items()}
        self._sliders = {key: ChanceSlider(f"{rate.label} slider") for key, rate in given.rates.items()}
        self._rates = {}
        for key, rate in given.rates.items():
            self._fields[key].edited.connect(partial(self._set, key))
            self._sliders[key].moved.connect(partial(self._set, key))
            named = row(label(rate.label, "muted"), None, self._fields[key])
            self._rates[key] = holder(column(named, self._sliders[key], spacing=2))
        self._which = ChoiceBox(TESTED.label)
        self._which.setMaximumWidth(220)
        self._which.chosen.connect(lambda name: self.edit(TESTED.write(self.recipe, name)))
        self._target = NumberField(TARGET.label, PERCENT, PERCENT.exact(TARGET.default), 6)
        self._target.edited.connect(lambda value, typing: self.edit(TARGET.write(self.recipe, value), typing))
        self._choice = holder(row(label(TESTED.label, "muted"), self._which))
        self._goal = holder(row(label(TARGET.label, "muted"), self._target))
        rates = row(*self._rates.values(), spacing=22)
        self.setLayout(column(rates, row(self._goal, self._choice, None, spacing=22), spacing=2))

    def _set(self, key: str, value: Any, gesture: object) -> None:
        if self.recipe.id == self._recipe_id:  # another analysis may be selected while this result is still showing
            self.edit(self.input.write(self.recipe, key, value), gesture)

    def suits(self, given: Input) -> bool:
        return isinstance(given, ScreeningInput) and self.recipe.id == self._recipe_id

    def refresh(self) -> None:
        given = self.input
        for key, rate in given.rates.items():
            if not (self._fields[key].hasFocus() and self._fields[key].isModified() and self.workspace.gesture):
                self._fields[key].show_value(rate.value)
            self._sliders[key].show_chance(rate.value)
            self._rates[key].setToolTip(tip(rate.tip))
            self._rates[key].setEnabled(given.editable(self.recipe))
        self._which.show_choices({name: name for name in given.choices}, given.evidence)
        self._choice.setVisible(len(given.choices) > 1)
        self._target.show_value(self.recipe.options.get(TARGET.key), TARGET.default)
        self._goal.setVisible(given.with_target)

    def fields(self) -> Mapping[str, QWidget]:
        return {TARGET.field: self._target}


EDITOR = ScreeningEditor
