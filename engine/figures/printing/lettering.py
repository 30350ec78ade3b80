"""Text measured, wrapped and placed on a page, in points from its top left corner."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.figures.figure import Panel
from engine.figures.frame import Frame
from engine.figures.printing.fonts import width_in_ems
from engine.figures.rect import Point, Rect
from engine.wording.printable import one_line, printable

_LEADING = 1.3
_NARROWEST = 0.2  # ems a letter, which bounds how much of a long text is worth measuring


class Lines(NamedTuple):
    """Wrapped text. It is `cut` if some was left out."""

    face: "Face"
    texts: Sequence[str]
    cut: bool = False

    @property
    def width(self) -> float:
        return max(map(self.face.width, self.texts), default=0)

    @property
    def height(self) -> float:
        return len(self.texts) * self.face.line

    def at(self, x: float, y: float, colour: str, anchor: tuple[float, float] = (0, 0)) -> list["PlacedText"]:
        """`anchor` is the point of the block that lies at (x, y), as a share of its size from the top left."""
        first = y - anchor[1] * self.height + self.face.line / 2
        return [
            PlacedText(text, self.face, x, first + n * self.face.line, colour, anchor[0])
            for n, text in enumerate(self.texts)
        ]

    def upright_at(self, left: float, y: float, colour: str, align: float = 0.5) -> list["PlacedText"]:
        first = left + self.face.line / 2
        return [
            PlacedText(text, self.face, first + n * self.face.line, y, colour, align, True)
            for n, text in enumerate(self.texts)
        ]


class Face(NamedTuple):
    size: float
    bold: bool = False

    @property
    def line(self) -> float:
        return self.size * _LEADING

    def width(self, text: str) -> float:
        return width_in_ems(text, self.bold) * self.size

    def wrapped(self, text: str, width: float, most: int = 1) -> Lines:
        """On at most so many lines. What is too long loses its middle, since names often differ only at the end."""
        lines: list[str] = []
        rest = printable(text).strip()
        while rest and len(lines) < most - 1:
            paragraph, _, later = rest.partition("\n")
            paragraph = one_line(paragraph)
            end = self._break(paragraph, width)
            lines.append(paragraph[:end].rstrip())
            rest = f"{paragraph[end:]}\n{later}".strip()
        rest = one_line(rest)
        last = self._shortened(rest, width)
        return Lines(self, [line for line in (*lines, last) if line], last != rest)

    def _fits(self, text: str, width: float) -> bool:
        return len(text) * _NARROWEST * self.size <= width + self.size and self.width(text) <= width + 1e-6

    def _break(self, text: str, width: float) -> int:
        """How many characters go on this line. Scripts with no spaces, and very long words, break anywhere."""
        if self._fits(text, width):
            return len(text)
        spaces = [at for at, letter in enumerate(text[: int(width / self.size / _NARROWEST) + 1]) if letter == " "]
        fitting = bisect_right(spaces, False, key=lambda at: not self._fits(text[:at], width))
        if fitting and self._fits(text[spaces[fitting - 1] :].split(maxsplit=1)[0], width):
            return spaces[fitting - 1]
        return max(bisect_right(range(1, len(text)), False, key=lambda at: not self._fits(text[:at], width)), 1)

    def _shortened(self, text: str, width: float) -> str:
        def keeping(count: int) -> str:
            return f"{text[: count - count // 3].rstrip()}…{text[len(text) - count // 3 :].lstrip()}"

        if self._fits(text, width):
            return text
        return keeping(bisect_right(range(1, len(text)), False, key=lambda n: not self._fits(keeping(n), width)))


class PlacedText(NamedTuple):
    """One line of text, whose middle line passes through (x, y) at the share `align` of its length."""

    text: str
    face: Face
    x: float
    y: float
    colour: str
    align: float = 0.0
    upright: bool = False
    backed: bool = False  # by a veil of paper, where it could not keep clear of the lines

    @property
    def box(self) -> Rect:
        length = self.face.width(self.text)
        thickness = self.face.size * 1.1
        if self.upright:
            return Rect(self.x - thickness / 2, self.y - (1 - self.align) * length, thickness, length)
        return Rect(self.x - self.align * length, self.y - thickness / 2, length, thickness)


class Plot(NamedTuple):
    """`pixel` is the size in points of what marks call a pixel."""

    panel: Panel
    area: Rect
    pixel: float

    @property
    def frame(self) -> Frame:
        return Frame(self.panel.x, self.panel.y, self.area.width, self.area.height)

    def x(self, value: float) -> float:
        return self.area.left + float(self.frame.x(value))

    def y(self, value: float) -> float:
        return self.area.top + float(self.frame.y(value))


@dataclass
class PageLayout:
    """Everything on a page. `losses` counts the texts that were cut or left out for want of room."""

    width: float
    height: float
    text: float  # the size of that in the figure or table
    words: list[PlacedText] = field(default_factory=list)
    rules: list[tuple[float, float, float, float]] = field(default_factory=list)
    leaders: list[tuple[Point, Point, str]] = field(default_factory=list)  # from a mark to its label, and the colour
    plots: list[Plot] = field(default_factory=list)
    losses: float = 0
    logo: Rect | None = None
