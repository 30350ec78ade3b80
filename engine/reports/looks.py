"""The measures, type and colours of a report, in points. Every format and the fitting of a page follow them."""

from collections.abc import Mapping

from msgspec import Struct

from engine.figures.house import HouseStyle
from engine.reports.options import PAPER_SIZES, ReportOptions

TEXT_WIDTH = 476.0
TOP_MARGIN = 66.0
BOTTOM_MARGIN = 58.0
LOGO_ROOM = 120.0, 26.0
PADDING = 7.0  # inside a panel
INDENT = 13.0  # of a point in a list
CELL_PADDING = 3.0  # above and below
BLOCK_GAP = 8.0  # after key figures or a table
KEY_GAP = 6.0  # between key figures
INK = "#1b2130"
MUTED = "#5d6880"
RULE = "#d5dae3"
PANEL = "#f4f6f9"
WARNING = "#fff4dc"
_WARNING_BAR = "#d9962b"
_TINT = 0.08  # of the accent, in white


class Look(Struct, frozen=True):
    """Lines are exactly `line` apart in any font. A panel has a `fill`, and perhaps a `bar` down its left side."""

    size: float
    line: float
    colour: str = INK
    bold: bool = False
    before: float = 0
    after: float = 6
    fill: str = ""
    bar: str = ""


class DocumentLayout(Struct, frozen=True):
    """`looks` has those of paragraphs, of each level of heading, and of the parts of other blocks."""

    width: float
    height: float
    looks: Mapping[str, Look]
    house: HouseStyle

    @property
    def side_margin(self) -> float:
        return (self.width - TEXT_WIDTH) / 2

    @property
    def text_height(self) -> float:
        return self.height - TOP_MARGIN - BOTTOM_MARGIN


def _tint(colour: str) -> str:
    return "#" + bytes(round(255 - _TINT * (255 - channel)) for channel in bytes.fromhex(colour[1:])).hex()


def _halves(points: float) -> float:
    """Word has no finer sizes."""
    return round(2 * points) / 2


def layout_of(options: ReportOptions, *, several: bool, scale: float = 1.0) -> DocumentLayout:
    """`several` analyses each have a heading above those of their sections."""
    accent = options.house.accent
    brief = options.form == "brief"

    def look(size: float, colour: str = INK, *, bold: bool = False, before: float = 0, after: float = 6) -> Look:
        size = _halves(size * scale)
        line = _halves(size * (1.22 if size > 12 else 1.38))
        return Look(size, line, colour, bold, _halves(before * scale), _halves(after * scale))

    def panel(size: float, fill: str, bar: str = "") -> Look:
        plain = look(size, after=8)
        return Look(plain.size, plain.line, after=plain.after, fill=fill, bar=bar)

    section = look(11.5, accent, bold=True, before=13, after=5)
    chapter = look(11.5, accent, bold=True, after=5) if brief else look(17, bold=True, before=10, after=6)
    looks = {
        "heading0": look(21, bold=True, after=3),
        "heading1": chapter if several or brief else section,
        "heading2": section,
        "lead": look(18 if brief else 13, bold=True, after=7),
        "body": look(10.5 if brief else 10, after=8 if brief else 6),
        "muted": look(9, MUTED),
        "point": look(9.5, after=2),
        "reference": look(8.5, after=2),
        "small": look(8, MUTED, before=8, after=0),
        "advice": panel(11, _tint(accent), accent),
        "warning": panel(10, WARNING, _WARNING_BAR),
        "listing": panel(8.5, PANEL),
        "caption": look(8.5, MUTED, before=2, after=4),
        "key_label": look(8.5, MUTED, after=0),
        "key_value": look(13.5, bold=True, after=0),
        "key_range": look(8, MUTED, after=0),
        "cell": look(9, after=0),
        "wide_cell": look(8, after=0),
        "margin": look(8, MUTED, after=0),
    }
    paper = PAPER_SIZES[options.paper]
    return DocumentLayout(paper.width, paper.height, looks, options.house)
