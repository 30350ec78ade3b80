"""The metrics of an experiment: a line for each with its role, which opens to say how it is measured."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from engine.analyses.experiment.inputs import MetricsInput, with_metric
from engine.analyses.experiment.metrics import (
    GUARDRAIL,
    METRICS,
    MOST_METRICS,
    PER_UNIT,
    ROLES,
    SECONDARY,
    Measure,
    Typed,
    higher_is_better,
)
from engine.errors import InputError
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, discard, form, holder, literal, menu_button, row, tip
from gui.widgets.elided import ElidedLabel
from gui.widgets.fields import ChoiceBox, NumberField
from gui.widgets.tab_order import order_tabs, tab_stops

_ROLE_TIP = (
    "The primary metric decides. A guardrail can stop a variant that harms it. A secondary one is only read out."
)
_HARM_TIP = "The harm that you would put up with, as a share of the control's level. Left empty, any real harm counts."
_GAIN_TIP = "The smallest change that matters, as a share of the control's level. Left empty, it is about 2%."


class _MetricLine(QFrame):
    changed = Signal(str, object, object)  # a key of the metric, its value, and the gesture
    removed = Signal()

    def __init__(self) -> None:
        super().__init__()
        set_look(self, "ruled")
        self._shown: object = None
        self._name, self._about = ElidedLabel(), ElidedLabel("small")
        self.opener = button("", self._show_details, look="entry")
        self.opener.setCheckable(True)
        self.opener.setToolTip(tip("How it is measured, which way is good, and its tolerance"))
        self.opener.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.opener.setFixedHeight(2 * self.fontMetrics().height() + 6)
        self.opener.setLayout(column(self._name, self._about, spacing=0, margin=3))
        self._role = self._box("Role", "role", narrow=False)
        self._role.setToolTip(tip(_ROLE_TIP))
        self._edit = button("", self.opener.click, "pencil-outline", "quiet")
        self._edit.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.column = self._box("Column", "column")
        self._per_unit = self._box("Of the rows", "per_unit")
        self._over = self._box("Divide by", "over")
        self._better = self._box("Better is", "higher_is_better")
        self.tolerance = NumberField("Tolerance", LIFT, "automatic", characters=None)
        self.tolerance.edited.connect(partial(self.changed.emit, "tolerance"))
        remove = button("Remove this metric", self.removed.emit, "trash-can-outline", "quiet")
        fields = form(self.column, self._per_unit, self._over, self._better, self.tolerance)
        self._details = holder(column(fields, row(None, remove), spacing=2, margin=3))
        top = row(self.opener, self._edit, self._role, spacing=2)
        top.setStretch(0, 1)
        layout = column(top, self._details, spacing=4)
        layout.setContentsMargins(0, 2, 0, 2)
        self.setLayout(layout)
        self._details.hide()

    def _box(self, name: str, key: str, *, narrow: bool = True) -> ChoiceBox:
        box = ChoiceBox(name, narrow=narrow)
        box.chosen.connect(lambda value: self.changed.emit(key, value, None))
        return box

    def _show_details(self) -> None:
        self._details.setVisible(self.opener.isChecked())

    def open(self) -> None:
        self.opener.setChecked(True)
        self._show_details()

    def show_metric(self, given: MetricsInput, typed: Typed, name: str) -> None:
        if self._shown == (given, typed, name):
            return
        self._shown = given, typed, name
        measure = Measure.of(typed)
        role = str(typed.get("role", SECONDARY))
        self._name.show_text(name)
        self._about.show_text(given.describe(typed))
        self.opener.setAccessibleName(f"Edit {name}")
        self._role.setAccessibleName(f"Role of {name}")
        self._role.show_choices(ROLES, role)
        set_look(self._role, f"{role} role" if role in ROLES else "")
        columns = {each: each for each in (*given.candidates, measure.column, measure.over) if each}
        self.column.show_choices(columns, measure.column)
        self._per_unit.show_choices(PER_UNIT, measure.per_unit)
        self._per_unit.setToolTip(tip(f"How one {given.unit.one}'s rows add up to one value."))
        self._over.show_choices({None: "Nothing", **columns}, measure.over or None)
        self._over.setToolTip(tip("For a ratio of totals, such as revenue per order."))
        self._better.show_choices({True: "Higher", False: "Lower"}, higher_is_better(typed))
        self.tolerance.show_value(typed.get("tolerance"))
        self.tolerance.setToolTip(tip(_HARM_TIP if role == GUARDRAIL else _GAIN_TIP))


class MetricsEditor(Editor[MetricsInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: MetricsInput) -> None:
        super().__init__(workspace, given)
        self._lines: list[_MetricLine] = []
        self._list = column(spacing=0)
        self._add = menu_button("Add metric", self._offer, "plus")
        self.setLayout(column(holder(self._list), holder(row(self._add, None)), spacing=2))

    def _offer(self, menu: QMenu) -> None:
        for name in self.input.candidates:
            menu.addAction(literal(name), partial(self._add_metric, name))
        if not self.input.candidates:
            menu.addAction("No column holds numbers, or yes and no").setEnabled(False)

    def _add_metric(self, name: str) -> None:
        self.edit(with_metric(self.recipe, name))

    def _change(self, place: int, key: str, value: Any, gesture: Hashable) -> None:
        self.edit(METRICS.changed(self.recipe, place, key, value), gesture)

    def _remove(self, place: int) -> None:
        for line in self._lines[place:]:
            if line.opener.isChecked():
                line.opener.click()
        self._add.setFocus()
        self.edit(METRICS.removed(self.recipe, place))

    def refresh(self) -> None:
        metrics = METRICS.typed(self.recipe)[: MOST_METRICS + 1]
        while len(self._lines) > len(metrics):
            discard(self._lines.pop())
        if len(self._lines) < len(metrics):
            self._add_lines(len(metrics))
        for line, typed, words in zip(self._lines, metrics, METRICS.words(self.recipe), strict=True):
            line.show_metric(self.input, typed, capitalised(words))

    def _add_lines(self, count: int) -> None:
        """Tab reaches them just before the button that adds more."""
        first = len(self._lines)
        for place in range(first, count):
            line = _MetricLine()
            line.changed.connect(partial(self._change, place))
            line.removed.connect(partial(self._remove, place))
            self._lines.append(line)
            self._list.addWidget(line)
        if self.isVisible():
            order_tabs([self._add, *tab_stops(*self._lines[first:]), self._add])

    def fields(self) -> Mapping[str, QWidget]:
        fields: dict[str, QWidget] = {}
        for place, line in enumerate(self._lines):
            fields |= {METRICS.field_of(place): line.column, f"{METRICS.field_of(place)}.tolerance": line.tolerance}
        return fields

    def show_error(self, error: InputError | None) -> bool:
        """The metric at fault is opened."""
        super().show_error(error)
        field = f"{error.field}." if error else ""
        for place, line in enumerate(self._lines):
            if field.startswith(f"{METRICS.field_of(place)}."):
                line.open()
        return field.startswith(f"{METRICS.field}.")


EDITOR = MetricsEditor
