"""Asks for an event that the user knows of: its name, its dates and what to do about it."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.bases.series.events import EFFECTS
from engine.wording.dates import spelt_date
from gui.widgets.basics import button, column, label, line_edit, row
from gui.widgets.dialog import Dialog
from gui.widgets.fields import ChoiceBox

_INTRO = (
    "Its effect is learned from the rows, and kept out of the level. Events with the same name share one effect, "
    "so a coming one is forecast from those before it."
)


class EventDialog(Dialog):
    chosen = Signal(object)  # the event, as a recipe has it

    def __init__(self, parent: QWidget, stated: Mapping[str, Any]) -> None:
        super().__init__(parent, "An event you know of")
        self._fields = {
            "name": line_edit("Name", str(stated.get("name", "")), "such as Black Friday"),
            "start": line_edit("First date", spelt_date(str(stated.get("start", ""))), "such as 27 Nov 2026"),
            "end": line_edit("Last date", spelt_date(str(stated.get("end", ""))), "the same"),
        }
        self._effect = ChoiceBox("What it does")
        self._effect.show_choices(EFFECTS, str(stated.get("effect", "passing")))
        self._done = button("Save" if stated else "Add", self._choose, look="primary")
        self._done.setDefault(True)
        form = QFormLayout()
        for field in (*self._fields.values(), self._effect):
            form.addRow(label(field.accessibleName()), field)
        buttons = row(None, button("Cancel", self.reject), self._done)
        self.setLayout(column(label(_INTRO, "muted", wrap=True), form, buttons, spacing=12, margin=16))
        self._fields["start"].textChanged.connect(lambda text: self._done.setEnabled(bool(text.strip())))
        self._done.setEnabled("start" in stated)

    def _choose(self) -> None:
        event = {part: text for part, field in self._fields.items() if (text := field.text().strip())}
        if self._effect.currentIndex() > 0:
            event["effect"] = list(EFFECTS)[self._effect.currentIndex()]
        self.chosen.emit(event)
        self.accept()
