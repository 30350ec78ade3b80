"""A report as a list of blocks, which each format writes in its own way. All text is plain, never markup."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from engine.reports.looks import DocumentLayout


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
    look: Literal["body", "lead", "muted", "warning", "listing", "advice", "point", "reference", "caption", "small"] = (
        "body"
    )
    label: str = ""  # goes before it, in bold


class KeyFigures(_Tagged, frozen=True):
    labels: Sequence[str]
    values: Sequence[str]
    ranges: Sequence[str]  # one under each value, perhaps empty

    @property
    def readings(self) -> list[str]:
        return [f"{value} ({span})" if span else value for value, span in zip(self.values, self.ranges, strict=True)]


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
    header: str  # on every page, beside any logo
    footer: str  # likewise, beside its number
    maker: str
    layout: DocumentLayout
    blocks: Sequence[ReportBlock]
    remarks: Sequence[str] = ()  # for the author: why some views, words or letters are missing
