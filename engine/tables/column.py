"""One named column of a table, read as numbers, yes/no, labels or dates."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from engine.errors import InputError, UnclearLabelsError, suggestion
from engine.tables.cells import Cells, stored, written
from engine.tables.contents import Contents, Remembering
from engine.tables.dates import is_date, moments
from engine.tables.durations import has_two_parts
from engine.tables.labels import FEW_LABELS, SUCCESS_OPTION, Labels, YesNo, YesOption, among, evident_success, meaning
from engine.tables.notation import UNSAVED, YEAR_FIRST, AmbiguityError, Kind, Notation, NotationChoice, Parsed, folded
from engine.tables.numerals import MARKS, is_amount, number, without_below
from engine.tables.settings import NO_SETTINGS, ColumnSettings
from engine.tables.units import Clash, unit_clash, written_unit
from engine.wording.amounts import with_unit
from engine.wording.nouns import ROW, listed

_LARGEST = 1e60  # so that the square of a product of two stays finite, summed over any rows
OR_A_CODE = " or, if it marks a missing value, add it to Codes for missing, under How it is read"
_OR_MISSING = "or empty the cell if the value is missing."
_UNAMBIGUOUSLY = {
    "decimal": "Leave out thousands marks, and write decimals with a point.",
    "day_first": "Write dates like 2026-02-01.",
    "year_first": "Write dates like 2026-02-01.",
}
_MARK_NAMES = {".": "point", ",": "comma"}


class CensoredNumbers(NamedTuple):
    values: np.ndarray  # the limit, for a cell such as `<10`
    below: np.ndarray  # a mask of the values that are known only to lie below their limit


class RowTimes(NamedTuple):
    """When each row happened."""

    values: np.ndarray  # seconds since 1970 if `dated`, else the column's numbers; NaN where missing
    dated: bool
    # For cells that name no year, what to call each row. Its year in `values` is made up, and must not be shown.
    names: np.ndarray | None = None


def _in_words(moment: int | None) -> str:
    day = np.datetime64(moment or 0, "s").item()
    return f"{day.day} {day:%B %Y}"


def _seconds(dates: np.ndarray) -> np.ndarray:
    return _read_only((dates - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _quoted(text: str) -> str:
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


class Column(Remembering):
    """Immutable. `order` picks its rows from `contents`, and `row_numbers` says where the user finds each.

    The decimal mark and date order are decided from all of `contents`, so that a filter never changes them.
    """

    def __init__(
        self,
        name: str,
        contents: Contents,
        order: np.ndarray | None = None,
        row_numbers: range | np.ndarray | None = None,
        settings: ColumnSettings = NO_SETTINGS,
    ) -> None:
        super().__init__()
        self.name = name
        self.title = settings.title or name  # for findings; messages on its cells use the name, as its file does
        self._stated_unit = settings.unit
        self.contents = contents
        self._order = order
        self._row_numbers = range(1, len(self) + 1) if row_numbers is None else row_numbers

    @classmethod
    def of(cls, name: str, values: Iterable[object]) -> "Column":
        return cls(name, Contents(Cells.of(values), Notation()))

    def __len__(self) -> int:
        return len(self.contents.cells if self._order is None else self._order)

    @property
    def unit(self) -> str:
        """The one that the user gave, or else the one that its cells are written in."""
        if self._stated_unit or self.contents.likely_kind() != "number":
            return self._stated_unit
        return self.contents.once("written unit", lambda: written_unit(self.contents.cells.sample(40)))

    @property
    def in_percent(self) -> bool:
        """Whether its numbers are written with a % sign, and so are read as fractions."""
        written_so = self.contents.once("percent", lambda: any("%" in cell for cell in self.contents.cells.sample(40)))
        return written_so and self.contents.likely_kind() == "number"

    @property
    def heading(self) -> str:
        """Its title with its unit, for an axis."""
        return with_unit(self.title, self.unit)

    def cell(self, row: int) -> str:
        """The cell as written."""
        return written(self._stored(row))

    def stored_cells(self) -> list[str]:
        """Every cell, in the form that `cells.stored` gives."""
        cells = list(self.contents.cells)
        return cells if self._order is None else [cells[row] for row in self._order.tolist()]

    @property
    def kind(self) -> Kind:
        """A column of 0 and 1 is `yes_no`; `numbers` reads every such column too."""
        return self.contents.kind()

    @property
    def decimal(self) -> str | None:
        """The decimal mark that a column of numbers is read with; None if it needs none, or it is ambiguous."""
        return str(mark) if self.kind == "number" and (mark := self.contents.numbers().convention) else None

    @property
    def day_first(self) -> bool | None:
        """The order that a column of dates is read in; None if it needs none, or it is ambiguous."""
        order = self.contents.dates().convention if self.kind == "date" else None
        return order if isinstance(order, bool) else None

    def problem(self) -> InputError | None:
        """What stops the column from being read as its kind. An unnamed success is for the analysis to settle."""
        try:
            {"number": self.censored_numbers, "date": self.dates}.get(self.kind, self.labels)()
        except InputError as error:
            return error
        return None

    def ambiguity(self, kind: Kind) -> AmbiguityError | None:
        """The question to ask if, as numbers or as dates, its cells can be read in two ways."""
        parsed = self.contents.dates() if kind == "date" else self.contents.numbers()
        if (row := self._first(parsed.doubtful)) is None:
            return None
        cell = self._stored(row)
        from engine.tables.date_columns import year_first  # not needed for the first plot

        if parsed.year_in_doubt:
            leading = _in_words(moments(year_first(cell))[0])
            trailing = _in_words(int(self.own_rows(parsed.values)[row].astype(np.int64)))
            remedy = "Say whether the year comes first, under How it is read."
            return self._ambiguity(
                row, "year_first", (NotationChoice(True, leading), NotationChoice(False, trailing)), remedy
            )
        if kind == "date":
            day_first, month_first = map(_in_words, moments(cell))
            remedy = "Say which comes first, under How it is read."
            return self._ambiguity(
                row, "day_first", (NotationChoice(True, day_first), NotationChoice(False, month_first)), remedy
            )
        point, comma = (NotationChoice(mark, f"{number(without_below(cell), mark):.12g}") for mark in MARKS)
        remedy = "Say which is the decimal mark, under How it is read."
        return self._ambiguity(row, "decimal", (point, comma), remedy)

    def numbers(self) -> np.ndarray:
        return self.once("numbers", self._numbers)

    def censored_numbers(self) -> CensoredNumbers:
        """As `numbers`, but a cell such as `<10` is allowed."""
        return self.once("censored numbers", self._censored_numbers)

    def unit_clash(self) -> Clash | None:
        """The first number that is in another currency or unit than the rest."""
        values = self.own_rows(self.contents.numbers().values)
        return unit_clash(self.contents.marked_text(), self.stored_cells, values)

    def workable_numbers(self) -> np.ndarray:
        """For arithmetic, which the very largest would overflow."""
        return self.once("workable numbers", self._workable_numbers)

    def _workable_numbers(self) -> np.ndarray:
        if (beyond := np.abs(self.numbers()) > _LARGEST).any():
            raise self._misfit(int(beyond.argmax()), "which is too large to work with. Use larger units.")
        return self.numbers()

    def dates(self) -> np.ndarray:
        return self.once("dates", self._dates)

    def times(self) -> RowTimes:
        """For a series, whose time may be dates, dates with no year such as `Jan`, or plain numbers."""
        return self.once("times", self._times)

    def is_dated(self) -> bool:
        """Whether `times` gives dates, as it does for quarters and month names too."""
        return self._names_dates() or self._yearless_times() is not None

    def labels(self) -> Labels:
        return self.once("labels", self._labels)

    def identities(self) -> np.ndarray:
        """A code for each row, or -1 if it is missing. For a million ids this is far quicker than `labels`."""
        return self.own_rows(self.contents.identities())

    def yes_no(self, success: object = None, option: YesOption = SUCCESS_OPTION) -> YesNo:
        """`success` is a label or a list of them. Without it, the labels must say themselves which it is."""
        given = success if isinstance(success, list | tuple) else [success]
        wanted = tuple(label for value in given if (label := written(stored(value))))
        return self.once(("yes_no", wanted), lambda: self._yes_no(wanted, option))

    def own_rows(self, array: np.ndarray) -> np.ndarray:
        """This column's part of an array that has an entry for each cell of `contents`."""
        return array if self._order is None else array[self._order]

    def _stored(self, row: int) -> str:
        return self.contents.cells[int(row if self._order is None else self._order[row])]

    def _first(self, mask: np.ndarray) -> int | None:
        own = self.own_rows(mask)
        return int(own.argmax()) if own.any() else None

    def _holds(self, row: int) -> str:
        where = f'Row {self._row_numbers[row]} of "{self.name}"' if self.name else f"Entry {row + 1}"
        return f"{where} holds {_quoted(self.cell(row))}"

    def _misfit(self, row: int, fault: str) -> InputError:
        return InputError(f"{self._holds(row)}, {fault}", column=self.name, row=row)

    def _ambiguity(
        self, row: int, key: str, choices: tuple[NotationChoice, NotationChoice], remedy: str
    ) -> AmbiguityError:
        either = f"{choices[0].label} or {choices[1].label}"
        return AmbiguityError(
            f"{self._holds(row)}, which could be {either}. {remedy if self.name else _UNAMBIGUOUSLY[key]}",
            question=f"{self._holds(row)}. Is that {either}?",
            key=key,
            choices=choices,
            column=self.name,
            row=row,
        )

    def _numbers(self) -> np.ndarray:
        values, below = self.censored_numbers()
        if below.any():
            remedy = "This analysis needs exact values. Give one, or leave the row out."
            raise self._misfit(int(below.argmax()), f"which says only that the value lies below a limit. {remedy}")
        return values

    def _censored_numbers(self) -> CensoredNumbers:
        parsed = self.contents.numbers()
        below = _read_only(self.own_rows(self.contents.below_limit()))
        if (row := self._first(parsed.misfits)) is not None:
            self._check_saved()
            if self.kind == "yes_no":
                return CensoredNumbers(self.yes_no().values, below)
            raise self._misfit(row, self._number_fault(row, parsed))
        if doubt := self.ambiguity("number"):
            raise doubt
        if clash := self.unit_clash():
            raise self._misfit(*clash)
        return CensoredNumbers(_read_only(self.own_rows(parsed.values)), below)

    def _check_saved(self) -> None:
        if UNSAVED.casefold() in self.contents.notation.missing_labels():
            return
        if (row := self._first(self.contents.holding(UNSAVED))) is not None:
            raise InputError(
                f'Row {self._row_numbers[row]} of "{self.name}" is a formula whose value was never saved. '
                "Open the workbook in a spreadsheet, save it there, and read it again.",
                column=self.name,
                row=row,
            )

    def _times(self) -> RowTimes:
        if self._names_dates():
            return RowTimes(_seconds(self.dates()), dated=True)
        if times := self._yearless_times():
            return times
        from engine.tables.yearless import could_be_dates  # not needed for the first plot

        if (labels := self._short_labels()) and could_be_dates(labels.names):
            remedy = "Write dates like 2026-02-01, or say under How it is read that the column holds numbers."
            if (row := self._first(labels.codes >= 0)) is not None:
                raise self._misfit(row, f"which could be a date or a decimal. {remedy}")
        return RowTimes(self.numbers(), dated=False)

    def _names_dates(self) -> bool:
        from engine.tables.date_columns import are_periods  # not needed for the first plot

        return self.kind == "date" or are_periods(self.contents.present(tuple(self.contents.cells.sample(40))))

    def _short_labels(self) -> Labels | None:
        """Those of all `contents`, less the missing, if a first look finds that they may be parts of dates."""
        first = self.contents.present(tuple(self.contents.cells.sample(40)))
        from engine.tables.yearless import could_be_part_of_date  # not needed for the first plot

        if self.contents.notation.kind == "number" or not first or not all(map(could_be_part_of_date, first)):
            return None
        codes, names = self.contents.labels()
        present = tuple(self.contents.present(names))
        places = {name: place for place, name in enumerate(present)}
        return Labels(np.array([*(places.get(name, -1) for name in names), -1])[codes], present)

    def _yearless_times(self) -> RowTimes | None:
        if (labels := self._short_labels()) is None:
            return None
        from engine.tables.yearless import yearless_dates, yearless_names  # not needed for the first plot

        if (dates := yearless_dates(labels.names, labels.codes, self.contents.notation.day_first)) is None:
            return None
        names = yearless_names(labels.names, labels.codes, dates)
        return RowTimes(_seconds(self.own_rows(dates)), dated=True, names=self.own_rows(names))

    def _number_fault(self, row: int, parsed: Parsed) -> str:
        if has_two_parts(self.cell(row)):
            return "which could be hours and minutes, or minutes and seconds. Write durations like 0:12:30."
        if is_amount(self._stored(row)) and isinstance(parsed.convention, str):
            return f"but the column is read with a decimal {_MARK_NAMES[parsed.convention]}. Use one mark throughout."
        if self.name and not any(map(str.isdigit, self.cell(row))):  # likely one of many, such as "-"
            return f"which is not a number. Correct it{OR_A_CODE}."
        return f"which is not a number. Correct it, {_OR_MISSING}"

    def _dates(self) -> np.ndarray:
        parsed = self.contents.dates()
        if (row := self._first(parsed.misfits)) is not None:
            self._check_saved()
            if is_date(self._stored(row)):
                first = {True: "day", YEAR_FIRST: "year"}.get(parsed.convention, "month")
                raise self._misfit(row, f"but the column is read with the {first} first. Use one order throughout.")
            raise self._misfit(row, f"which is not a date. Write it like 2026-02-01, {_OR_MISSING}")
        if doubt := self.ambiguity("date"):
            raise doubt
        return _read_only(self.own_rows(parsed.values))

    def _labels(self) -> Labels:
        self._check_saved()
        labels = self.contents.labels() if self._order is None else among(self.contents.labels(), self._order)
        _read_only(labels.codes)
        return labels

    def _yes_no(self, wanted: Sequence[str], option: YesOption) -> YesNo:
        codes, names = self.labels()
        meanings = self._named_successes(wanted, option) if wanted else {self._evident_success(option)}
        successes = tuple(name for name in names if meaning(name) in meanings)
        failures = tuple(name for name in self.contents.present(names) if meaning(name) not in meanings)
        outcomes = dict.fromkeys(successes, 1.0) | dict.fromkeys(failures, 0.0)
        values = np.array([*(outcomes.get(name, np.nan) for name in names), np.nan])[codes]
        return YesNo(_read_only(values), successes, failures)

    def _named_successes(self, wanted: Sequence[str], option: YesOption) -> set[str]:
        """A label that never occurs is allowed (no success yet), unless it looks like a slip."""
        meanings = set(map(meaning, wanted))
        labels = self.contents.labels().names
        found = set(map(meaning, labels))
        others = [name for name in self.contents.present(labels) if meaning(name) not in meanings]
        for label in wanted:
            absent = meaning(label) not in found
            if absent and (
                (len(set(map(meaning, others))) > 1 and not meanings & found)
                or get_close_matches(folded(label), [folded(name) for name in others[:200]], cutoff=0.82)
            ):
                message = f'No row of "{self.name}" holds the label {_quoted(label)}. {suggestion(label, others[:200])}'
                raise InputError(message, field=f"options.{option.key}", column=self.name)
        return meanings

    def _evident_success(self, option: YesOption) -> str:
        """A filter that leaves only the 1 of a column of 1 and 2 does not make that a yes."""
        codes, names = self.labels()
        present = self.contents.present(names)
        whole = self.contents.present(self.contents.labels().names)
        if success := evident_success(whole):
            return success
        meanings = list(dict.fromkeys(map(meaning, present)))
        if evident_success(present) and {"yes", "no"} <= set(map(meaning, whole)):
            return "yes"
        remedy = f"name the label that {option.meaning}."
        if not present:
            return "yes"
        if len(meanings) <= FEW_LABELS and not {"yes", "no"} <= set(meanings):
            rows = np.bincount(codes[codes >= 0], minlength=len(names))
            counts = {name: int(rows[names.index(name)]) for name in present}
            labels = listed([f"{_quoted(name)} ({ROW.counted(count)})" for name, count in counts.items()], FEW_LABELS)
            message = f"{_quoted(self.name) if self.name else 'The list'} holds {labels}. Please {remedy}"
            raise UnclearLabelsError(message, field=f"options.{option.key}", column=self.name, counts=counts)
        usual = {"yes", "no"} if {"yes", "no"} <= set(meanings) else set(meanings[:2])
        odd = next(name for name in present if meaning(name) not in usual)
        row = int((codes == names.index(odd)).argmax())
        raise self._misfit(row, f"but a yes/no column has only two labels. Correct it, or {remedy}")
