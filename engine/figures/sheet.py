"""A table of results as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Heading(NamedTuple):
    text: str
    tip: str = ""  # one sentence on what the column means
    numeric: bool = True


@dataclass(frozen=True, eq=False)
class Sheet:
    headings: Sequence[Heading]
    rows: Sequence[Sequence[str]]
