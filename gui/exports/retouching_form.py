"""The fields for one figure's ranges, colours and pinned notes."""

from collections.abc import Callable
from typing import Any

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.diagram import Diagram
from engine.figures.figure import Figure, Panel
from engine.figures.marks import MarkRole
from engine.figures.palette import Palette
from engine.figures.places import place_at, place_words, read_place
from engine.figures.retouching import (
    LONGEST_NOTE,
    MOST_NOTES,
    PinnedNote,
    Retouching,
    Side,
    adjustable_axis,
    chosen_range,
    coloured_parts,
    note_at,
    point_of,
    retouch,
    scale_of,
)
from engine.wording.printable import one_line
from gui.exports.colour_field import ColourField
from gui.theme.theme import set_look
from gui.widgets.basics import ENTER_KEYS, button, column, discard, label, line_edit, row
from gui.widgets.tab_order import order_tabs, tab_stops

_SIDES: dict[Side, str] = {"x": "Horizontal", "y": "Vertical"}
_MOST_COLOURS = 12


def can_retouch(figure: Figure) -> bool:
    """A diagram has no axes to set, or to pin a note to."""
    return not any(isinstance(mark, Diagram) for _, _, panel in figure.placed() for mark in panel.marks)


class _PlaceField(QLineEdit):
    """`place` is the last that was read. It is None while the field is empty."""

    def __init__(self, name: str, axis: Axis, place: Any, edited: Callable[[], object]) -> None:
        super().__init__("" if place is None else place_words(place, axis))
        self.setAccessibleName(name)
        self.setCursorPosition(0)
        self.place = place
        self.mistake = ""
        self._axis = axis
        self.textEdited.connect(self._read)
        self.textEdited.connect(lambda: edited())

    def _read(self, text: str) -> None:
        try:
            self.place = read_place(text, self._axis) if text.strip() else None
            self.mistake = ""
        except InputError as error:
            self.mistake = error.message
        set_look(self, "wrong" if self.mistake else "")


class _NoteRow(QWidget):
    def __init__(
        self, note: PinnedNote, panel: Panel, edited: Callable[[], object], remove: Callable[["_NoteRow"], object]
    ) -> None:
        super().__init__()
        self._given = note
        self.words = line_edit("Note", note.text, "What to say here")
        self.words.setMaxLength(LONGEST_NOTE)
        self.words.setCursorPosition(0)
        self.words.textEdited.connect(lambda: edited())
        x = _PlaceField("Horizontal place of the note", panel.x, note.x, edited)
        y = _PlaceField("Vertical place of the note", panel.y, note.y, edited)
        y.setPlaceholderText("on the curve")
        self.places = x, y
        self.lost = label("This point is not in view, so the note does not show.", "wrong", wrap=True)
        cross = button("", lambda: remove(self), "close", "quiet")
        cross.setAccessibleName("Remove the note")
        cross.setToolTip("Remove the note")
        self.setLayout(column(row(self.words, cross), row(label("at", "muted"), x, y), self.lost, spacing=4))
        y.setVisible(not panel.y.hidden)
        self.lost.hide()

    @property
    def note(self) -> PinnedNote:
        x, y = (field.place for field in self.places)
        return PinnedNote(one_line(self.words.text()), self._given.x if x is None else x, y, self._given.panel)


class RetouchingForm(QWidget):
    """Made for one figure. Whatever `given` says of parts that the figure lacks today is kept."""

    edited = Signal()

    def __init__(self, figure: Figure, given: Retouching, palette: Palette) -> None:
        super().__init__()
        self._figure = figure
        self._given = given
        self._ends: dict[Side, list[_PlaceField]] = {}
        self._colours: dict[str, ColourField] = {}
        self._rows: list[_NoteRow] = []
        self._notes = column(spacing=10)
        self._add = button("Add a note", self._pin_in_the_middle, "plus", "quiet")
        parts = [("Range", self._range_fields()), ("Colours", self._colour_fields(palette))]
        sections = [column(label(title, "muted"), grid, spacing=4) for title, grid in parts if grid.count()]
        notes = column(label("Notes", "muted"), self._notes, row(self._add, None), spacing=4)
        self.setLayout(column(*sections, notes, None, spacing=14))
        for note in given.notes:
            self._add_row(note)
        self._mark_lost_notes()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter ends a note or a number. It must not save the figure."""
        event.setAccepted(event.key() in ENTER_KEYS)

    def _range_fields(self) -> QGridLayout:
        grid = QGridLayout()
        for side, name in _SIDES.items():
            if (axis := adjustable_axis(self._figure, side)) is None:
                continue
            names = f"{name} axis from", f"{name} axis to"
            ends = zip(names, self._given.ends(side), strict=True)
            self._ends[side] = low, high = [_PlaceField(each, axis, end, self._follow) for each, end in ends]
            for field, usual in zip((low, high), scale_of(axis), strict=True):
                field.setPlaceholderText(place_words(place_at(usual, axis), axis))
            line = grid.rowCount()
            for at, widget in enumerate((label(name), low, label("to", "muted"), high)):
                grid.addWidget(widget, line, at)
        return grid

    def _colour_fields(self, palette: Palette) -> QGridLayout:
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        for line, (part, mark) in enumerate(list(coloured_parts(self._figure).items())[:_MOST_COLOURS]):
            name = one_line(mark.label)[:60] if mark.role is MarkRole.SERIES and mark.label else part.capitalize()
            self._colours[part] = field = ColourField(f"Colour of {name}")
            field.show_usual(palette.colour(mark))
            field.show_colour(self._given.colours.get(part, ""))
            field.edited.connect(self._follow)
            grid.addWidget(label(name, wrap=True), line, 0)
            grid.addWidget(field, line, 1)
        return grid

    def retouching(self, *, unwritten: bool = False) -> Retouching:
        """With the notes that have no words yet, if `unwritten`."""
        ends: dict[str, Any] = {}
        for side, (low, high) in self._ends.items():
            ends |= {f"{side}_from": low.place, f"{side}_to": high.place}
        colours = self._given.colours | {part: field.colour for part, field in self._colours.items()}
        notes = [each.note for each in self._rows if unwritten or each.note.text]
        given = {part: colour for part, colour in colours.items() if colour}
        return structs.replace(self._given, colours=given, notes=notes, **ends)

    @property
    def mistake(self) -> str:
        places = [field for fields in (*self._ends.values(), *(each.places for each in self._rows)) for field in fields]
        mistakes = [*(field.mistake for field in places), *(field.mistake for field in self._colours.values())]
        for side, (low, high) in self._ends.items():
            axis = adjustable_axis(self._figure, side)
            if axis is not None and chosen_range(axis, (low.place, high.place)) is None:
                mistakes.append(f"The {_SIDES[side].lower()} axis must go from a lower value to a higher one.")
        return next(filter(None, mistakes), "")

    def pin(self, panel: Panel, number: int, x: float, y: float) -> None:
        """A note that has no words yet moves to the new point."""
        for unwritten in [each for each in self._rows if not each.note.text]:
            self._remove(unwritten)
        if len(self._rows) < MOST_NOTES:
            self._add_row(note_at(panel, number, x, y)).words.setFocus()
            self._follow()

    def _pin_in_the_middle(self) -> None:
        panel = self._drawn_panels()[0]
        self.pin(panel, 1, sum(scale_of(panel.x)) / 2, sum(scale_of(panel.y)) / 2)

    def _drawn_panels(self) -> list[Panel]:
        return [panel for _, _, panel in retouch(self._figure, self.retouching()).placed()]

    def _add_row(self, note: PinnedNote) -> _NoteRow:
        panels = [panel for _, _, panel in self._figure.placed()]
        added = _NoteRow(note, panels[min(max(note.panel, 1), len(panels)) - 1], self._follow, self._remove)
        self._rows.append(added)
        self._notes.addWidget(added)
        added.show()
        order_tabs(tab_stops(*self._colours.values(), *self._rows, self._add))
        return added

    def _remove(self, removed: _NoteRow) -> None:
        self._rows.remove(removed)
        discard(removed)
        self._follow()

    def _mark_lost_notes(self) -> None:
        panels = dict(enumerate(self._drawn_panels(), 1))
        for each in self._rows:
            panel = panels.get(each.note.panel)
            each.lost.setVisible(panel is None or point_of(each.note, panel) is None)
        self._add.setEnabled(len(self._rows) < MOST_NOTES)

    def _follow(self) -> None:
        self._mark_lost_notes()
        self.edited.emit()
