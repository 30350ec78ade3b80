"""What to print and how. This module is light; the others of the package load matplotlib."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from engine.errors import InputError
from engine.figures.figure import Figure, Panel
from engine.figures.house import NO_HOUSE_STYLE, HouseStyle
from engine.figures.palette import GREY, Palette
from engine.figures.sheet import Sheet

FORMATS = ("png", "svg", "pdf")
LEAST_DPI, MOST_DPI = 50, 600


class Size(NamedTuple):
    """In inches. A crowded figure grows as far as `tallest` before its text shrinks from `text` points."""

    label: str
    width: float
    height: float
    tallest: float
    text: float
    plain_words: bool = False  # an audience gets a footnote with no notation


SIZES = {
    "page": Size("Page width", 6.5, 4.4, 8.8, 9),
    "slide": Size("Slide, 16:9", 40 / 3, 7.5, 7.5, 15, plain_words=True),
    "column": Size("Journal column", 3.5, 3.2, 8, 7),
    "square": Size("Square", 6, 6, 6, 10),
}


@dataclass(frozen=True)
class Style:
    size: Size = SIZES["page"]
    dpi: int = 300
    grey: bool = False
    transparent: bool = False
    house: HouseStyle = NO_HOUSE_STYLE  # its logo goes only on a plate with a title

    def __post_init__(self) -> None:
        if not LEAST_DPI <= self.dpi <= MOST_DPI:
            raise InputError(f"The resolution is {self.dpi} dots an inch. Give {LEAST_DPI} to {MOST_DPI}.")

    @property
    def palette(self) -> Palette:
        return GREY if self.grey else self.house.palette


class AxisLabel(NamedTuple):
    side: Literal["x", "y"]
    text: str


@dataclass(frozen=True, eq=False)
class Plate:
    """A figure or table with the words that let it stand alone.

    `caution` says why it should not be trusted, and `context` what a reader must know to read it rightly.
    """

    body: Figure | Sheet
    title: str = ""
    subtitle: str = ""
    footnote: str = ""
    caution: str = ""
    context: str = ""
    plain_footnote: str = ""

    @property
    def description(self) -> str:
        """For those who cannot see it."""
        drawn = self.body.description if isinstance(self.body, Figure) else ""
        return " ".join(filter(None, [self.caution, self.title, self.context, drawn]))

    def axis_labels(self) -> list[AxisLabel]:
        """Each label once. A side that has none is listed with an empty one."""
        if isinstance(self.body, Sheet):
            return []
        labels = []
        for side in ("x", "y"):
            texts = dict.fromkeys(getattr(panel, side).label for _, _, panel in self.body.placed())
            labels += [AxisLabel(side, text) for text in list(filter(None, texts)) or [""]]
        return labels

    def relabelled(self, labels: Mapping[AxisLabel, str]) -> "Plate":
        """A new label goes on the outer axes only."""
        figure = self.body
        if isinstance(figure, Sheet):
            return self
        columns, panels = len(figure.widths), list(figure.panels)
        for row, column, panel in figure.placed():
            at = row * columns + column
            panel = _relabelled(panel, "x", labels, outer=at + columns >= len(panels))
            panels[at] = _relabelled(panel, "y", labels, outer=column == 0)
        return replace(self, body=replace(figure, panels=panels))


def _relabelled(panel: Panel, side: Literal["x", "y"], labels: Mapping[AxisLabel, str], outer: bool) -> Panel:
    axis = getattr(panel, side)
    if outer or axis.label:
        axis = replace(axis, label=labels.get(AxisLabel(side, axis.label), axis.label))
    return replace(panel, x=axis) if side == "x" else replace(panel, y=axis)
