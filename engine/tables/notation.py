"""What is known about how a column is written, beyond its own cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from unicodedata import normalize

import numpy as np

from engine.errors import InputError
from engine.tables.cells import BETWEEN

Kind = Literal["number", "yes_no", "date", "text"]
Mark = Literal[".", ","]

# In English, then as German, French, Spanish and Dutch spreadsheets write them.
SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#error!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#n/d", "#¡valor!", "#¡div/0!", "#n/b"}
)
MISSING_WORDS = frozenset({"na", "n/a", "nan", "null"})
UNSAVED = "#UNSAVED FORMULA"  # stands in a cell whose workbook holds a formula, but not its value
YEAR_FIRST = "year first"
_PLAIN_WIDTH = {0xFEFF: None, 0x200B: None} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def folded(text: str) -> str:
    """Text as it is compared: whatever its letter case, stray spaces and way of storing accents."""
    if not text.isascii():
        text = normalize("NFC", text.translate(_PLAIN_WIDTH))
    return " ".join(text.split()).casefold()


def each_folded(cells: Sequence[str]) -> list[str]:
    """All at once, which is several times as quick."""
    return [cell.strip() for cell in folded(BETWEEN.join(cells)).split(BETWEEN)] if cells else []


@dataclass(frozen=True)
class Notation:
    decimal: Mark | None = None  # stated by the user
    day_first: bool | None = None
    kind: Kind | None = None
    missing: tuple[str, ...] = ()  # the user's own codes, such as 9999
    separator: str = ""  # of the file; "" where there was none
    file_decimal: Mark | None = None  # what the file's columns show
    year_first: bool | None = field(default=None, repr=False)  # not in `repr`, on which the keys of saved tables rest

    def missing_labels(self) -> frozenset[str]:
        """Folded cells that are missing in any column."""
        return SPREADSHEET_ERRORS | {"", *map(folded, self.missing)}

    def missing_values(self) -> frozenset[str]:
        """Folded cells that are missing among numbers, dates or yes/no."""
        return self.missing_labels() | MISSING_WORDS


class NotationChoice(NamedTuple):
    value: str | bool  # for the key of `Reading`
    label: str


class AmbiguityError(InputError):
    """Cells can be read in two ways. Setting the key `key` of the `Reading` to one of `choices` settles it."""

    def __init__(
        self, message: str, *, question: str, key: str, choices: tuple[NotationChoice, ...], column: str, row: int
    ) -> None:
        super().__init__(message, field=key, column=column, row=row)
        self.question = question
        self.key = key
        self.choices = choices


class Parsed(NamedTuple):
    """A column's values, with masks of the cells that do not fit and of those that could be read otherwise."""

    values: np.ndarray
    misfits: np.ndarray
    doubtful: np.ndarray
    convention: str | bool | None  # the decimal mark, `day_first` or YEAR_FIRST that was used, if the cells needed one
    year_in_doubt: bool = False  # the doubt is whether the year comes first
