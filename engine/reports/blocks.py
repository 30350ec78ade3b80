"""A report as a list of blocks, which each format writes in its own way. All text is plain, never markup."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class _Block(Struct, frozen=True, tag=str.lower, tag_field="kind"):
    @property
    def kind(self) -> str:
        return type(self).__name__.lower()


class Heading(_Block, frozen=True):
    text: str
    level: int  # the title is 0
    new_page: bool = False


class Paragraph(_Block, frozen=True):
    text: str
    look: Literal["body", "lead", "muted", "warning", "listing"] = "body"


class KeyFigures(_Block, frozen=True):
    labels: Sequence[str]
    values: Sequence[str]


class Table(_Block, frozen=True):
    caption: str
    headings: Sequence[str]
    numeric: Sequence[bool]
    rows: Sequence[Sequence[str]]


class Image(_Block, frozen=True):
    caption: str
    alt: str
    format: str
    data: bytes
    width: float  # inches
    height: float
    fontless: str  # the characters that show as boxes


Block = Heading | Paragraph | KeyFigures | Table | Image


class Report(Struct, frozen=True):
    title: str
    maker: str
    blocks: Sequence[Block]
    remarks: Sequence[str] = ()  # for the author: why some views or letters are missing
