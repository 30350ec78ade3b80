"""What was found in a series, each with a tick, and the events that the user knows of."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.bases.series.events import EVENTS, IGNORE, EventsInput, dates_of, name_of
from engine.contract.finding import Found
from engine.running.live import Reply
from engine.wording.chances import shortened
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, label, literal, row, tip
from gui.widgets.tab_order import order_tabs, tab_stops

_LONGEST_NAME = 14


class _FoundLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tick, self._detail = QCheckBox(), label(look="small")
        self.setLayout(row(self.tick, None, self._detail))

    def show_found(self, found: Found) -> None:
        self.tick.setText(literal(found.label))
        self.tick.setAccessibleName(f"{found.label}: {found.detail}")
        self.tick.setChecked(found.on)
        self.setToolTip(tip(found.detail))
        self._detail.setText(found.detail if len(found.label + found.detail) <= 44 else "")


class _EventLine(QWidget):
    def __init__(self, editor: "EventsEditor", place: int) -> None:
        super().__init__()
        self._name = button("", partial(editor.open_event, place), look="link")
        self._dates = label(look="small")
        self._remove = button("", partial(editor.remove_event, place), "close", "link")
        self.setLayout(row(self._name, None, self._dates, self._remove, spacing=2))

    def show_event(self, name: str, dates: str) -> None:
        self._name.setText(literal(shortened(name, _LONGEST_NAME)))
        self._name.setAccessibleName(f"Edit {name}")
        self._remove.setAccessibleName(f"Remove {name}")
        self._dates.setText(shortened(dates, 26))
        self.setToolTip(tip(f"{name}: {dates}"))


class EventsEditor(Editor[EventsInput]):
    shows_priors = False

    def __init__(self, workspace: Workspace, given: EventsInput) -> None:
        super().__init__(workspace, given)
        self._found: Sequence[Found] = ()
        self._found_lines: list[_FoundLine] = []
        self._event_lines: list[_EventLine] = []
        self._lead = label("Nothing found yet", "small")
        self._found_column, self._event_column = column(spacing=6), column(spacing=4)
        self._add = button("Add an event you know of…", self._add_event, "plus", "quiet")
        self._add.setToolTip(tip("Such as a holiday or a sale, past or coming, or rows to leave out."))
        self._own = holder(column(self._event_column, row(self._add, None), spacing=4))
        self.setLayout(column(self._lead, self._found_column, self._own, spacing=6))

    def _add_event(self) -> None:
        self.open_event(len(self.input.stated(self.recipe)))

    def open_event(self, place: int) -> None:
        from gui.editors.event_dialog import EventDialog  # not needed for the first plot

        stated = self.input.stated(self.recipe)
        dialog = EventDialog(self, stated[place] if place < len(stated) else {})
        dialog.chosen.connect(lambda event: self.edit(self.input.replaced(self.recipe, place, event)))
        dialog.open()

    def remove_event(self, place: int) -> None:
        self.edit(self.input.replaced(self.recipe, place, None))

    def _switch(self, place: int, *_: object) -> None:
        self.edit(self._found[place].switch(self.recipe, self._found_lines[place].tick.isChecked()))

    def refresh(self) -> None:
        stated = self.input.stated(self.recipe)
        while len(self._event_lines) < len(stated):
            self._event_lines.append(_EventLine(self, len(self._event_lines)))
            self._event_column.addWidget(self._event_lines[-1])
            self._order_tabs()
        for place, line in enumerate(self._event_lines):
            line.setVisible(place < len(stated))
            if place < len(stated):
                line.show_event(name_of(stated[place]), dates_of(stated[place]))

    def show_reply(self, reply: Reply) -> None:
        self._found = found = reply.finding.found
        self._lead.setText("Found in the data" if found else "No pattern or change stands out")
        while len(self._found_lines) < len(found):
            line = _FoundLine()
            line.tick.clicked.connect(partial(self._switch, len(self._found_lines)))
            self._found_lines.append(line)
            self._found_column.addWidget(line)
            self._order_tabs()
        for place, line in enumerate(self._found_lines):
            line.setVisible(place < len(found))
            if place < len(found):
                line.show_found(found[place])

    def _order_tabs(self) -> None:
        """New lines go just before the button, wherever that stands in the window's order."""
        lines = list(tab_stops(*self._found_lines, *self._event_lines))
        before = self._add.previousInFocusChain()
        while before is not None and before in lines:
            before = before.previousInFocusChain()
        order_tabs([before or self, *lines, self._add])

    def fields(self) -> Mapping[str, QWidget]:
        return {EVENTS.field: self._own, IGNORE.field: self._own}


EDITOR = EventsEditor
