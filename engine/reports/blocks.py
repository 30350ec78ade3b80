"""A report as a list of blocks, which each format writes in its own way. All text is plain, never markup."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class _Tagged(Struct, frozen=True, tag=str.lower, tag_field="kind"):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class HeadingBlock(_Tagged, frozen=True, tag="heading"):
    text: str
    level: int  # the title is 0
    new_page: bool = False


class Paragraph(_Tagged, frozen=True):
    text: str
    look: Literal["body", "lead", "muted", "warning", "listing"] = "body"


class KeyFigures(_Tagged, frozen=True):
    labels: Sequence[str]
    values: Sequence[str]


class TableBlock(_Tagged, frozen=True, tag="table"):
    caption: str
    headings: Sequence[str]
    numeric: Sequence[bool]
    rows: Sequence[Sequence[str]]


class Image(_Tagged, frozen=True):
    caption: str
    alt: str
    format: str
    data: bytes
    width: float  # inches
    height: float
    fontless: str  # the characters that show as boxes


ReportBlock = HeadingBlock | Paragraph | KeyFigures | TableBlock | Image


class ReportContents(Struct, frozen=True):
    title: str
    maker: str
    blocks: Sequence[ReportBlock]
    remarks: Sequence[str] = ()  # for the author: why some views or letters are missing
