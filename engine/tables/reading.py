"""How a file is to be read, where its cells do not say."""

from typing import Annotated

import msgspec

from engine.tables.notation import Kind, Mark

Codes = tuple[str | int | float, ...]


class Reading(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The recipe keys beside `data`. Each one left out is decided from the file."""

    sheet: str | None = None
    decimal: Mark | None = None
    day_first: bool | None = None
    header_row: Annotated[int, msgspec.Meta(ge=0)] | None = None  # from 1; 0 = the file has no header
    separator: str | None = None  # "" = one column
    missing: Codes | dict[str, Codes] = ()  # for every column, or by column
    types: dict[str, Kind] = {}

    def __hash__(self) -> int:
        return hash((self.sheet, self.decimal, self.day_first, self.header_row, self.separator))
