"""Ticks the analyses to compare with, and takes a prior probability for each."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QWidget

from engine.contract.comparable import OWN, RIVALS, RivalsInput
from engine.running.catalogue import comparable
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import column, discard, holder, label, literal, tip
from gui.widgets.fields import NumberField

_ACROSS = 2
_ROWS_IN_SIGHT = 2
_LONGEST_NAME = 24
_CHOOSE = "Tick other models of the same observations. Beside each, give its probability before the data."
_NO_OTHERS = "To compare models, duplicate this analysis, change the copy, and tick it here."


class _Line(NamedTuple):
    tick: QCheckBox
    prior: NumberField


class RivalsEditor(Editor[RivalsInput]):
    def __init__(self, workspace: Workspace, given: RivalsInput) -> None:
        super().__init__(workspace, given)
        self._names: dict[str, str] = {}
        self._lines: dict[str, _Line] = {}
        self._hint, self._grid = label(look="muted", wrap=True), QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnMinimumWidth(2, 16)
        self._grid.setColumnStretch(3 * _ACROSS - 1, 1)
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QScrollArea.Shape.NoFrame)
        self._area.setAccessibleName("Models to compare")
        self._area.setWidget(holder(self._grid))
        self.setLayout(column(self._hint, self._area, spacing=4))

    def _lay_out(self, names: dict[str, str]) -> None:
        for line in self._lines.values():
            discard(line.tick)
            discard(line.prior)
        self._names, self._lines = names, {key: self._line(key, name) for key, name in names.items()}
        for at, line in enumerate(self._lines.values()):
            for place, widget in enumerate(line, 3 * (at % _ACROSS)):
                self._grid.addWidget(widget, at // _ACROSS, place)
        rows = min(-(-len(names) // _ACROSS), _ROWS_IN_SIGHT + 0.5)
        self._area.setFixedHeight(round(rows * (self._lines[OWN].prior.sizeHint().height() + 4)))
        self._area.setVisible(len(names) > 1)
        self._hint.setText(_CHOOSE if len(names) > 1 else _NO_OTHERS)

    def _line(self, key: str, name: str) -> _Line:
        tick = QCheckBox(literal(shortened(name, _LONGEST_NAME)))
        tick.setAccessibleName(f"Compare with {name}")
        tick.setToolTip(tip(name))
        tick.setEnabled(key != OWN)
        tick.clicked.connect(lambda: self.edit(RIVALS.with_entry(self.recipe, key, "" if tick.isChecked() else None)))
        prior = NumberField(f"Prior probability of {name}", PERCENT, "equal", 6)
        prior.setToolTip(tip("Models that are left empty share equally what the others leave."))
        prior.edited.connect(partial(self._set_prior, key))
        return _Line(tick, prior)

    def _set_prior(self, key: str, value: Any, gesture: Hashable) -> None:
        self.edit(RIVALS.with_entry(self.recipe, key, "" if value is None else value), gesture)

    def refresh(self) -> None:
        if (recipe := self.workspace.recipe) is None:
            return
        others = [each for each in self.workspace.document.recipes if each.id != recipe.id and comparable(each)]
        others.sort(key=lambda each: each.data is not recipe.data)  # the likeliest rivals are then in sight
        names, chosen = {OWN: recipe.name} | {each.id: each.name for each in others}, RIVALS.read(recipe)
        if list(names.items()) != list(self._names.items()):
            self._lay_out(names)
        for key, (tick, prior) in self._lines.items():
            tick.setChecked(key == OWN or key in chosen)
            prior.setEnabled(tick.isChecked())
            prior.show_value(chosen.get(key))

    def fields(self) -> Mapping[str, QWidget]:
        return {f"{RIVALS.field}.{key}": line.prior for key, line in self._lines.items()}


EDITOR = RivalsEditor
