"""The controls that correct how a file is read."""

from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.tables.decoding import ENCODINGS
from engine.tables.notation import YEAR_FIRST
from engine.tables.reading import UNKNOWN, Codes, Preview, Reading, reading_of
from engine.tables.table import Table
from gui.tables.cells import KINDS
from gui.widgets.basics import column, holder, label, tip
from gui.widgets.fields import ChoiceBox, TextField

_AUTOMATIC = "Automatic"
_SEPARATORS = {",": "Commas", ";": "Semicolons", "\t": "Tabs", "|": "Bars", " ": "Spaces", "": "Nothing (one column)"}
_DECIMALS = {None: _AUTOMATIC, ".": "Point, as in 1,234.5", ",": "Comma, as in 1.234,5"}
_ORDERS = {
    None: _AUTOMATIC,
    True: "Day first, as in 31/12",
    False: "Month first, as in 12/31",
    YEAR_FIRST: "Year first, as in 26/12/31",
}
_CODES_TIP = "Cells that hold one of these count as missing. Put a semicolon between two."


def _titled(control: QWidget) -> QWidget:
    return holder(column(label(control.accessibleName(), "muted"), control, spacing=2))


def _codes(text: str) -> Codes:
    """A comma parts two codes only before a space, since `-9,9` is one."""
    return tuple(code for part in text.replace(", ", ";").split(";") if (code := part.strip()))


class LayoutCorrections(QWidget):
    """Where the table is in its file. `corrected` carries the keys that changed, and the file must be read again."""

    corrected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        names = {
            "sheet": "Sheet",
            "encoding": "Encoding",
            "separator": "Cells are split by",
            "header_row": "Column names are in",
        }
        self._boxes = {key: ChoiceBox(name, narrow=True) for key, name in names.items()}
        self._parts = {key: _titled(box) for key, box in self._boxes.items()}
        for key, box in self._boxes.items():
            box.chosen.connect(partial(self._correct, key))
        self._all_rows = QCheckBox("Keep totals and notes as data")
        self._all_rows.clicked.connect(lambda ticked: self._correct("all_rows", ticked))
        self._visible_only = QCheckBox("Leave out hidden rows")
        self._visible_only.clicked.connect(lambda ticked: self._correct("visible_only", ticked))
        self._boxes["encoding"].setToolTip(tip("How the file stores its letters. Change it if they look wrong."))
        self.setLayout(column(*self._parts.values(), self._all_rows, self._visible_only))

    def _correct(self, key: str, value: Any) -> None:
        anew: dict[str, Any] = {"header_row": None} if key in ("sheet", "separator") else {}
        if key == "sheet":
            anew["leave_out"] = ()
        self.corrected.emit({**anew, key: value})

    def show_layout(self, found: Preview, reading: Reading) -> None:
        rows = {
            number: f"Row {number}: {', '.join(filter(None, cells[:8]))[:60]}"
            for number, cells in enumerate(found.top_rows, 1)
            if any(cells)
        }
        self._boxes["sheet"].show_choices({name: name for name in found.sheets}, found.sheet)
        other = {found.encoding: found.encoding} if found.encoding not in (*ENCODINGS, "", UNKNOWN) else {}
        self._boxes["encoding"].show_choices(ENCODINGS | other, found.encoding)
        self._parts["encoding"].setVisible(bool(found.encoding))
        self._boxes["separator"].show_choices(_SEPARATORS, found.separator)
        self._boxes["header_row"].show_choices({0: "No row (there are no names)"} | rows, found.header_row)
        self._all_rows.setChecked(reading.all_rows)
        self._parts["sheet"].setVisible(bool(found.sheets))
        self._parts["separator"].setVisible(found.separator is not None)
        self._parts["header_row"].setVisible(bool(rows))
        source = found.table.source
        guessed = source is not None and any(row.reason not in ("title", "left out") for row in source.aside)
        self._all_rows.setVisible(reading.all_rows or guessed)
        self._visible_only.setChecked(reading.visible_only)
        self._visible_only.setVisible(source is not None and source.hidden_rows > 0)


class CellCorrections(QWidget):
    """How cells are read, in all columns and in the current one. `corrected` carries a Reading."""

    corrected = Signal(object)
    column_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._table = Table()
        self._place = 0
        self._decimal = ChoiceBox("Decimal mark", narrow=True)
        self._order = ChoiceBox("Dates", narrow=True)
        self._column = ChoiceBox("Column", narrow=True)
        self._kind = ChoiceBox("It holds", narrow=True)
        self._shared = TextField("Codes for missing", "Such as 9999; -")
        self._own = TextField("Its own codes for missing")
        self._decimal.chosen.connect(lambda mark: self._correct(decimal=mark))
        self._order.chosen.connect(self._choose_order)
        self._column.chosen.connect(self.column_chosen)
        self._kind.chosen.connect(self._choose_kind)
        for field in (self._shared, self._own):
            field.setToolTip(tip(_CODES_TIP))
            field.edited.connect(partial(self._state_codes, field))
        self._shared_codes: Codes | None = None
        controls = (self._decimal, self._order, self._shared, self._column, self._kind, self._own)
        parts = [_titled(control) for control in controls]
        self.setLayout(column(*parts[:3], label("One column", "title"), *parts[3:]))

    def _correct(self, **keys: Any) -> None:
        self.corrected.emit(structs.replace(reading_of(self._table), **keys))

    def _choose_order(self, order: bool | str | None) -> None:
        if order == YEAR_FIRST:
            self._correct(year_first=True, day_first=None)
        else:
            self._correct(year_first=None, day_first=order)

    def _choose_kind(self, kind: str | None) -> None:
        types = {**reading_of(self._table).types, self._table.names[self._place]: kind}
        self._correct(types={name: kind for name, kind in types.items() if kind})

    def _own_codes(self, place: int) -> Codes:
        return tuple(
            code for code in self._table.contents[place].notation.missing if code not in (self._shared_codes or ())
        )

    def _state_codes(self, field: TextField, *_: object) -> None:
        names = self._table.names
        own = {name: self._own_codes(place) for place, name in enumerate(names)}
        if field is self._own:
            own[names[self._place]] = _codes(field.text())
        self._shared_codes = shared = _codes(self._shared.text())
        by_column = {name: shared + codes for name, codes in own.items() if shared + codes}
        self._correct(missing=by_column if any(own.values()) else shared)

    def show_table(self, table: Table, place: int) -> None:
        if not table.names:
            return
        if table.id != self._table.id:
            common = set.intersection(*(set(contents.notation.missing) for contents in table.contents))
            self._shared_codes = tuple(code for code in table.contents[0].notation.missing if code in common)
        self._table = table
        self._place = min(place, len(table.names) - 1)
        contents = table.contents[self._place]
        notation = contents.notation
        self._decimal.show_choices(_DECIMALS, notation.decimal)
        self._order.show_choices(_ORDERS, YEAR_FIRST if notation.year_first else notation.day_first)
        self._column.show_choices(dict(enumerate(table.names)), self._place)
        self._kind.show_choices({None: _AUTOMATIC, **KINDS}, notation.kind)
        for field, codes in ((self._shared, self._shared_codes or ()), (self._own, self._own_codes(self._place))):
            if not field.hasFocus():
                field.setText(text := "; ".join(map(str, codes)))
                field.show_value(text)
            else:
                field.show_value(field.read(field.text()))
