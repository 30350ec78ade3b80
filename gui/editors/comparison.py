"""The question of a comparison: the baseline, what is better, the tolerance for loss, and the intended split."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QWidget

from engine.analyses.compare.inputs import HIGHER_IS_BETTER, ROPE, TOLERANCE, ComparisonInput
from engine.contract.settings import Setting
from engine.inputs.arms import BASELINE, SPLIT
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column, field_row, label, tip
from gui.widgets.fields import ChoiceBox, NumberField, TextField


def _line(setting: Setting, *widgets: QWidget) -> QHBoxLayout:
    name = label(setting.label, wrap=True)
    for widget in (name, *widgets):
        widget.setToolTip(tip(setting.tip))
    return field_row(name, *widgets)


class ComparisonEditor(Editor[ComparisonInput]):
    def __init__(self, workspace: Workspace, given: ComparisonInput) -> None:
        super().__init__(workspace, given)
        self._baseline = ChoiceBox(BASELINE.label)
        self._better = ChoiceBox(HIGHER_IS_BETTER.label)
        self._tolerance = NumberField(TOLERANCE.label, placeholder="automatic", characters=None)
        self._split = TextField(SPLIT.label)
        ends = ("from", "to")
        self._rope = [NumberField(f"{ROPE.label}, {end}", placeholder=end, characters=None) for end in ends]
        self._baseline.chosen.connect(partial(self._set, BASELINE))
        self._better.chosen.connect(partial(self._set, HIGHER_IS_BETTER))
        self._tolerance.edited.connect(partial(self._set, TOLERANCE))
        self._split.edited.connect(partial(self._set, SPLIT))
        for place, field in enumerate(self._rope):
            field.edited.connect(partial(self._set_end, place))
        lines = [
            _line(BASELINE, self._baseline),
            _line(HIGHER_IS_BETTER, self._better),
            _line(TOLERANCE, self._tolerance),
            _line(ROPE, *self._rope),
            _line(SPLIT, self._split),
        ]
        self.setLayout(column(*lines, spacing=6))

    def _set(self, setting: Setting, value: Any, gesture: object = None) -> None:
        self.edit(setting.write(self.recipe, value), gesture)

    def _set_end(self, place: int, value: Any, gesture: object) -> None:
        self.edit(ROPE.with_end(self.recipe, place, value), gesture)

    def refresh(self) -> None:
        options = self.recipe.options
        given = self.input
        baseline = BASELINE.name(self.recipe, given.groups)
        self._baseline.show_choices({name: name for name in (*given.groups, baseline)}, baseline)
        directions = dict(zip((True, False), given.directions, strict=True))
        if given.directed:
            self._better.show_choices(directions, options.get(HIGHER_IS_BETTER.key, True))
        else:
            self._better.show_choices({None: "Not said yet", **directions}, None)
        values = [options.get(TOLERANCE.key), *ROPE.ends(self.recipe)]
        for field, value in zip([self._tolerance, *self._rope], values, strict=True):
            field.unit = given.unit
            field.show_value(value)
        self._split.setPlaceholderText(given.split)
        self._split.show_value(SPLIT.text(self.recipe))

    def fields(self) -> Mapping[str, QWidget]:
        return {
            BASELINE.field: self._baseline,
            HIGHER_IS_BETTER.field: self._better,
            TOLERANCE.field: self._tolerance,
            ROPE.field: self._rope[0],
            f"{ROPE.field}.high": self._rope[1],
            SPLIT.field: self._split,
        }


EDITOR = ComparisonEditor
